//! The commands that take findings: `replay`, `report`, `merge` and `file`.

use super::console;
use super::options::{self, CiOptions};
use super::outcome::{self, Exit};
use anyhow::{Context, Result, ensure};
use clap::Args;
use serde_json::{Value, json};
use std::path::PathBuf;
use std::process::Command;
use tierdiff_oracle::compare::{Kind, Verdict, compare_in};
use tierdiff_oracle::engine::Engine;
use tierdiff_oracle::finding::Finding;
use tierdiff_oracle::known::Known;
use tierdiff_oracle::run::{Ending, Way};
use tierdiff_oracle::store::{FORMAT, Store, write_whole};
use tierdiff_oracle::summary::Summary;
use tierdiff_oracle::{Fault, render};

/// How often a finding that does not always show is tried.
const FLAKY_TRIES: usize = 20;

#[derive(Args)]
pub struct Replay {
    /// A finding's folder, or a file in it
    finding: PathBuf,
    /// Another build of the engine than the one that it was found in
    #[arg(long, value_name = "NAME|PATH")]
    engine: Option<String>,
    /// One more argument for the engine
    #[arg(long = "engine-arg", value_name = "ARG", allow_hyphen_values = true)]
    args: Vec<String>,
    /// Plant these faults, and not those that it was found with
    #[arg(long = "plant", value_name = "FAULT")]
    faults: Vec<Fault>,
    /// Plant no fault
    #[arg(long, conflicts_with = "faults")]
    no_plant: bool,
    /// The list of filed findings, which do not fail the run
    #[arg(long, value_name = "FILE")]
    known: Option<PathBuf>,
}

pub fn run_again(engine: &dyn Engine, finding: &Finding) -> Result<Verdict> {
    let difference = &finding.difference;
    if let Some((mode, reason)) = engine.info().missing.iter().find(|missing| missing.0 == difference.failing.mode) {
        return Ok(Verdict::Inconclusive("mode", format!("there is no mode `{mode}`: {reason}")));
    }
    let setups = [difference.base.clone(), difference.failing.clone()];
    for _ in 0..if finding.kind() == Kind::Flaky { FLAKY_TRIES } else { 1 } {
        match compare_in(engine, &difference.program, &setups, Way::Fresh)?.verdict {
            Verdict::Consistent => {}
            verdict => return Ok(verdict),
        }
    }
    Ok(Verdict::Consistent)
}

impl Replay {
    pub fn run(self, json: bool) -> Result<Exit> {
        let known = self.known.as_deref().map(Known::read).transpose()?.unwrap_or_default();
        let (_, finding) = Store::locate(&self.finding)?;
        let mut spec = finding.spec.clone();
        if self.no_plant || !self.faults.is_empty() || self.engine.as_ref().is_some_and(|engine| engine != "t8") {
            spec.faults = self.faults;
        }
        spec.engine = self.engine.unwrap_or(spec.engine);
        spec.args.extend(self.args);
        let engine = options::open(&spec, &[finding.difference.base.mode, finding.difference.failing.mode])?;
        let is_settled = finding.kind() == Kind::Allowed || known.has(&finding.id);
        let (exit, reproduces, text) = match run_again(&*engine, &finding)? {
            Verdict::Different(difference) => {
                let text = format!("reproduces\n{}", render::output_diff(&difference));
                (if is_settled { Exit::Done } else { Exit::Finding }, Some(true), text)
            }
            Verdict::Consistent => (Exit::Done, Some(false), "does not reproduce".to_owned()),
            Verdict::Inconclusive(_, message) => (Exit::Skip, None, format!("cannot be run: {message}")),
        };
        let identity = &engine.info().identity;
        console::say(json, &format!("{} in {identity} {text}", finding.id))?;
        if json {
            console::print_json(
                &json!({ "format": FORMAT, "id": finding.id, "engine": identity, "reproduces": reproduces }),
            )?;
        }
        Ok(exit)
    }
}

#[derive(Args)]
pub struct Report {
    /// The --out folder of one or more runs
    folder: PathBuf,
    #[command(flatten)]
    ci: CiOptions,
}

impl Report {
    pub fn run(self, json: bool) -> Result<Exit> {
        write_reports(&Store::open(&self.folder)?, &self.ci, json).map(|_| Exit::Done)
    }
}

/// Writes the page and the job summary of all the runs in `store`, and returns their total.
fn write_reports(store: &Store, ci: &CiOptions, json: bool) -> Result<Option<Summary>> {
    let (known, runs, findings) = (ci.known()?, store.runs()?, store.findings()?);
    ensure!(!runs.is_empty() || !findings.is_empty(), "{} has no runs and no findings", store.root().display());
    let mut total = Summary::total(&runs);
    if let Some(total) = &mut total {
        known.mark(&mut total.findings);
        for entry in &mut total.findings {
            let stored = findings.binary_search_by(|finding| finding.id.cmp(&entry.id)).ok();
            entry.repro = stored.map(|index| store.repro_path(&findings[index]));
        }
        write_whole(&store.root().join("summary.md"), render::job_summary(total).as_bytes())?;
    }
    let page = store.root().join("index.html");
    write_whole(&page, render::page(store, &findings, &runs, total.as_ref())?.as_bytes())?;
    console::say(json, &page.display().to_string())?;
    match &total {
        Some(total) => outcome::publish(total, None, ci, json)?,
        None if json => console::print_json(&json!({ "format": FORMAT, "page": page }))?,
        None => {}
    }
    Ok(total)
}

#[derive(Args)]
pub struct Merge {
    /// The --out folders of the runs
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Where they are added
    #[arg(long, value_name = "DIR", default_value = "reports")]
    out: PathBuf,
    #[command(flatten)]
    ci: CiOptions,
}

impl Merge {
    pub fn run(self, json: bool) -> Result<Exit> {
        let sources = self.folders.iter().map(|folder| Store::open(folder)).collect::<Result<Vec<_>>>()?;
        let store = Store::create(&self.out)?;
        sources.iter().try_for_each(|source| store.absorb(source))?;
        if let Some(total) = write_reports(&store, &self.ci, json)? {
            store.write_summary(&total)?;
            console::say(json, &outcome::describe(&total))?;
        }
        Ok(Exit::Done)
    }
}

#[derive(Args)]
pub struct File {
    /// A finding's folder, or a file in it
    finding: PathBuf,
    /// File it in this GitHub repository, unless an issue there has its id
    #[arg(long, value_name = "OWNER/NAME")]
    repo: Option<String>,
    /// File a crash in a public repository all the same
    #[arg(long, requires = "repo")]
    disclose: bool,
}

impl File {
    pub fn run(self, json: bool) -> Result<Exit> {
        let (store, finding) = Store::locate(&self.finding)?;
        let title = format!("{} [{}]", finding.title(), finding.id);
        let body = render::report(&finding, &store.folder(&finding));
        let url = self.repo.as_deref().map(|repo| self.file_in(repo, &store, &finding, &title, &body)).transpose()?;
        match url {
            _ if json => console::print_json(&json!({ "format": FORMAT, "title": title, "body": body, "url": url }))?,
            Some(url) => console::say(false, &url)?,
            None => console::print(&body)?,
        }
        Ok(Exit::Done)
    }

    fn file_in(&self, repo: &str, store: &Store, finding: &Finding, title: &str, body: &str) -> Result<String> {
        // GitHub's search lags behind, so what was filed from here is also written down here.
        let record = store.folder(finding).join(format!("filed-{}.txt", repo.replace('/', "-")));
        let in_repo = format!("--repo={repo}");
        let search = format!("--search=\"{}\" in:title", finding.id);
        let earlier = match std::fs::read_to_string(&record) {
            Ok(url) => Some(url),
            Err(_) => {
                let issues: Vec<Value> = serde_json::from_str(&gh(&[
                    "issue",
                    "list",
                    &in_repo,
                    "--state=all",
                    &search,
                    "--json=title,url",
                ])?)?;
                let has_id = |issue: &&Value| issue["title"].as_str().is_some_and(|title| title.contains(&finding.id));
                issues.iter().find(has_id).and_then(|issue| issue["url"].as_str()).map(str::to_owned)
            }
        };
        if let Some(url) = earlier {
            console::note("already filed");
            return Ok(url);
        }
        if matches!(finding.difference.actual.ending, Ending::Crashed { .. }) && !self.disclose {
            let view: Value = serde_json::from_str(&gh(&["repo", "view", "--json=isPrivate", "--", repo])?)?;
            ensure!(
                view["isPrivate"] == true,
                "a crash may be a security bug: send it to the vendor privately, or add --disclose"
            );
        }
        let text = tempfile::NamedTempFile::new()?;
        std::fs::write(&text, body)?;
        let url = gh(&[
            "issue",
            "create",
            &in_repo,
            &format!("--title={title}"),
            &format!("--body-file={}", text.path().display()),
        ])?;
        write_whole(&record, url.as_bytes())?;
        Ok(url)
    }
}

fn gh(args: &[&str]) -> Result<String> {
    let output = Command::new("gh").args(args).output().context("cannot start gh, GitHub's command line")?;
    ensure!(output.status.success(), "gh failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
