//! `bisect`: which releases of an engine get a finding wrong.

use super::console;
use super::options::{self, FileOptions};
use super::outcome::Exit;
use anyhow::Result;
use clap::Args;
use serde_json::json;
use std::path::PathBuf;
use tierdiff_oracle::compare::{Verdict, compare_in};
use tierdiff_oracle::engine::{Identity, Spec};
use tierdiff_oracle::program::Program;
use tierdiff_oracle::run::{Ending, Way};
use tierdiff_oracle::store::{FORMAT, REPORT, Store, write_whole};
use tierdiff_oracle::{Mode, interrupt, render};

#[derive(Args)]
#[command(
    after_help = "Example:\n  tierdiff bisect reports/ID --engine v20/bin/node --engine v22/bin/node --engine v24/bin/node"
)]
pub struct Bisect {
    /// A finding's folder, or any JavaScript file
    finding: PathBuf,
    /// A release to try; give it once for each, in any order
    #[arg(long = "engine", required = true, value_name = "NAME|PATH")]
    engines: Vec<String>,
    /// One more argument for each engine
    #[arg(long = "engine-arg", value_name = "ARG", allow_hyphen_values = true)]
    args: Vec<String>,
    #[command(flatten)]
    file: FileOptions,
}

struct Release {
    identity: Identity,
    /// `None` where the program cannot be run.
    is_wrong: Option<bool>,
    detail: String,
}

impl Bisect {
    pub fn run(self, json: bool) -> Result<Exit> {
        let stored = match Store::locate(&self.finding) {
            Err(_) if self.finding.is_file() => None,
            located => Some(located?),
        };
        // A repro is only just hot enough for the release that it was reduced in; the original has room to spare.
        let programs = match &stored {
            Some((store, finding)) => vec![finding.difference.program.clone(), store.original(finding)?],
            None => vec![Program::read(&self.finding)?],
        };
        let completes =
            stored.as_ref().is_none_or(|(_, finding)| finding.difference.expected.ending == Ending::Completed);
        // Bugs come and go and come back, so each release is tried.
        let engines = self.engines.iter().take_while(|_| !interrupt::requested());
        let mut releases =
            engines.map(|name| self.try_release(name, &programs, completes)).collect::<Result<Vec<_>>>()?;
        releases.sort_by_key(|release| version_numbers(&release.identity));
        let wrong: Vec<&Identity> =
            releases.iter().filter(|release| release.is_wrong == Some(true)).map(|release| &release.identity).collect();
        let range = match wrong[..] {
            [] => "none of the releases tried is wrong".to_owned(),
            [first, .., last] | [first @ last] => format!("first wrong: {first}; last wrong: {last}"),
        };
        let lines: String =
            releases.iter().map(|release| format!("{}: {}\n", release.identity, release.detail)).collect();
        console::say(json, &(lines + &range))?;
        if let Some((store, finding)) = &stored {
            let folder = store.folder(finding);
            write_whole(&folder.join(render::RELEASES), range.as_bytes())?;
            write_whole(&folder.join(REPORT), render::report(finding, &folder).as_bytes())?;
        }
        if json {
            let releases: Vec<_> = releases
                .iter()
                .map(|release| json!({ "engine": release.identity, "wrong": release.is_wrong }))
                .collect();
            console::print_json(
                &json!({ "format": FORMAT, "first": wrong.first(), "last": wrong.last(), "releases": releases }),
            )?;
        }
        Ok(Exit::Done)
    }

    fn try_release(&self, name: &str, programs: &[Program], completes: bool) -> Result<Release> {
        let engine = options::open(&Spec { args: self.args.clone(), ..Spec::named(name) }, Mode::ALL)?;
        let info = engine.info();
        let mut release = Release { identity: info.identity.clone(), is_wrong: None, detail: String::new() };
        for program in programs {
            let comparison = compare_in(&*engine, program, &self.file.check(&[]).setups(info), Way::Fresh)?;
            let (is_wrong, detail) = match (comparison.verdict, comparison.ending) {
                (Verdict::Different(difference), _) => {
                    (Some(true), format!("wrong in {}", info.tier(difference.failing.mode)))
                }
                (Verdict::Inconclusive(reason, _), _) => (None, format!("cannot run it ({reason})")),
                (_, Ending::Threw(error)) if completes => (None, format!("cannot run it ({error})")),
                _ => (Some(false), "right".to_owned()),
            };
            if is_wrong >= release.is_wrong {
                (release.is_wrong, release.detail) = (is_wrong, detail);
            }
            if is_wrong == Some(true) {
                break;
            }
        }
        Ok(release)
    }
}

fn version_numbers(identity: &Identity) -> Vec<u64> {
    identity.version.split(|letter: char| !letter.is_ascii_digit()).filter_map(|number| number.parse().ok()).collect()
}
