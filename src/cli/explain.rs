//! `explain`: one run of t8, at every stage.

use super::check::why;
use super::console;
use super::options::FileOptions;
use super::outcome::Exit;
use crate::explain::Explained;
use anyhow::{Result, bail, ensure};
use clap::Args;
use serde_json::json;
use std::path::PathBuf;
use t8::Tier;
use tierdiff_oracle::engine::t8::T8;
use tierdiff_oracle::finding::Finding;
use tierdiff_oracle::program::Program;
use tierdiff_oracle::run::{Ending, Run, Setup};
use tierdiff_oracle::store::{FORMAT, Store, write_whole};
use tierdiff_oracle::{Fault, Mode};

/// A browser cannot show much more at every stage.
const MAX_SOURCE_BYTES: usize = 1 << 20;
const MOST_OUTPUT_LINES: usize = 1000;

#[derive(Args)]
#[command(after_help = "\
Examples:
  tierdiff explain app.js --mode maglev      writes app.explain.html
  tierdiff explain reports/ID                writes reports/ID/explain.html, open at the blamed rewrite")]
pub struct Explain {
    /// JavaScript, or a finding's folder
    #[arg(value_name = "FILE|FINDING")]
    subject: PathBuf,
    /// [default: a finding's own; for a file tiered, or turbofan if nothing gets hot enough for that]
    #[arg(long)]
    mode: Option<Mode>,
    /// The page to write, or a folder for it
    #[arg(long, value_name = "FILE|DIR")]
    out: Option<PathBuf>,
    /// Switch on one of t8's planted faults
    #[arg(long = "plant", value_name = "FAULT")]
    faults: Vec<Fault>,
    #[command(flatten)]
    options: FileOptions,
}

impl Explain {
    pub fn run(self, json: bool) -> Result<Exit> {
        let (finding, program, page) = self.subject()?;
        ensure!(
            program.source.len() <= MAX_SOURCE_BYTES,
            "{} is larger than explain's limit of 1 MB; reduce it first",
            self.subject.display()
        );
        let faults = finding.iter().flat_map(|finding| &finding.spec.faults).chain(&self.faults).copied().collect();
        let engine = T8::new(faults, Mode::ALL, &std::env::current_exe()?);
        let in_t8 = finding.as_ref().filter(|finding| finding.spec.engine == "t8" && self.mode.is_none());
        let mode = self.mode.or(finding.as_ref().map(|finding| finding.difference.failing.mode));
        let mut setup = match in_t8 {
            Some(finding) => finding.blame.rewrite_setup.as_ref().unwrap_or(&finding.difference.failing).clone(),
            None => self.options.check(&[]).setup(mode.unwrap_or(Mode::Tiered)),
        };
        let mut run = engine.record(&program, &setup)?;
        if let Ending::SyntaxError(message) = &run.seen.ending {
            bail!("{}", why(&program, "syntax", message));
        }
        if mode.is_none() && run.insight.events.iter().all(|event| event.tier < Tier::Maglev) {
            setup.mode = Mode::Turbofan;
            run = engine.record(&program, &setup)?;
        }
        let mut about = about(finding.as_ref(), &setup);
        let output = output(&run);
        // A crash takes the record with it, so the run is shown as it is one rewrite earlier.
        if let (Ending::Crashed { .. }, Some((_, count))) = (&run.seen.ending, &mut setup.rewrite_limit) {
            *count = count.saturating_sub(1);
            about += " That rewrite makes it crash, so the stages are shown without it.";
            run = engine.record(&program, &setup)?;
        }
        let title = finding.as_ref().map_or_else(|| self.subject.display().to_string(), Finding::title);
        let blamed =
            run.insight.last_rewrite.as_ref().filter(|_| in_t8.is_some_and(|finding| finding.blame.rewrite.is_some()));
        let explained = Explained { title, about, program: &program, output, events: &run.insight.events, blamed };
        write_whole(&page, explained.page()?.as_bytes())?;
        console::say(json, &page.display().to_string())?;
        if json {
            console::print_json(&json!({ "format": FORMAT, "page": page, "mode": setup.mode }))?;
        }
        Ok(Exit::Done)
    }

    /// What is explained, and where the page goes.
    fn subject(&self) -> Result<(Option<Finding>, Program, PathBuf)> {
        let is_in_finding = self.subject.ends_with("finding.json")
            || self.subject.ends_with("repro.js") && self.subject.with_file_name("finding.json").exists();
        let (finding, program, page) = if self.subject.is_dir() || is_in_finding {
            let (store, finding) = Store::locate(&self.subject)?;
            let (program, page) = (finding.difference.program.clone(), store.folder(&finding).join("explain.html"));
            (Some(finding), program, page)
        } else {
            let name = self.subject.with_extension("explain.html");
            (None, Program::read(&self.subject)?, name.file_name().unwrap_or_default().into())
        };
        let page = match &self.out {
            Some(out) if out.is_dir() || out.extension().is_none() => out.join(page.file_name().unwrap_or_default()),
            out => out.clone().unwrap_or(page),
        };
        ensure!(
            page.extension().is_some_and(|end| end == "html" || end == "htm"),
            "{} is no name for a page",
            page.display()
        );
        Ok((finding, program, page))
    }
}

fn about(finding: Option<&Finding>, setup: &Setup) -> String {
    let mut text = format!("t8 in {} mode.", setup.mode);
    if let Some(finding) = finding.filter(|finding| finding.spec.engine != "t8") {
        text += &format!(" The finding is in {}, whose own stages cannot be shown.", finding.engine);
    }
    text.extend(
        setup
            .rewrite_limit
            .as_ref()
            .map(|(rule, count)| format!(" The rule {rule} stops after rewrite {count}, the one at fault.")),
    );
    text
}

fn output(run: &Run) -> String {
    let text = run.seen.describe(&run.seen);
    let mut lines: Vec<&str> = text.lines().collect();
    if lines.len() > MOST_OUTPUT_LINES {
        lines.splice(MOST_OUTPUT_LINES..lines.len() - 1, ["[and more]"]);
    }
    lines.join("\n")
}
