//! `bisect`: which releases of an engine get a finding wrong.

use super::console;
use super::options::{self, FileOptions};
use super::outcome::Exit;
use anyhow::Result;
use clap::Args;
use rayon::prelude::*;
use serde_json::json;
use std::path::PathBuf;
use tierdiff_oracle::check::never_compiled;
use tierdiff_oracle::compare::{Difference, Verdict, compare};
use tierdiff_oracle::engine::{Identity, Spec};
use tierdiff_oracle::outline::hotter;
use tierdiff_oracle::program::Program;
use tierdiff_oracle::run::{Ending, Twist};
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

/// How much longer a repro's loops are made for a release that compiles later.
const MORE_HEAT: u32 = 40;

struct Release {
    order: Vec<u64>,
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
        // A repro is only just hot enough for the release that it was reduced in. A user's original has room to spare,
        // but a generated one may as well meet another bug.
        let mut programs = Vec::new();
        match &stored {
            Some((store, finding)) => {
                let (repro, original) = (&finding.difference.program, store.original(finding)?);
                programs.push(repro.clone());
                programs.extend(hotter(repro, MORE_HEAT));
                programs.extend((!original.has_helpers()).then_some(original));
            }
            None => programs.push(Program::read(&self.finding)?),
        }
        let difference = stored.as_ref().map(|(_, finding)| &finding.difference);
        // Bugs come and go and come back, so each release is tried.
        let engines = self.engines.par_iter().filter(|_| !interrupt::requested());
        let mut releases =
            engines.map(|name| self.try_release(name, &programs, difference)).collect::<Result<Vec<_>>>()?;
        // Builds that cannot say their version stay in the order given.
        releases.sort_by(|first, second| first.order.cmp(&second.order));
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

    fn try_release(&self, name: &str, programs: &[Program], difference: Option<&Difference>) -> Result<Release> {
        let modes = &difference.map_or_else(|| Mode::ALL.to_vec(), modes_to_try);
        let completes = difference.is_none_or(|difference| difference.expected.ending == Ending::Completed);
        let engine = options::open(&Spec { args: self.args.clone(), ..Spec::named(name) }, modes)?;
        let info = engine.info();
        let mut identity = info.identity.clone();
        if version_numbers(&identity).is_empty() {
            identity.version = format!("at {name}");
        }
        let mut setups = self.file.check(&[]).setups(info);
        let needs_realm = difference.is_some_and(|difference| difference.failing.twists.contains(&Twist::NewRealm));
        for setup in &mut setups {
            setup.seed = setup.seed.wrapping_add(difference.map_or(0, |difference| difference.failing.seed));
            // Calibration has started a worker for each mode, which will do where its realms are like the report's.
            setup.twists.extend((info.workers_differ && !needs_realm).then_some(Twist::OwnProcess));
        }
        let mut release =
            Release { order: version_numbers(&info.identity), identity, is_wrong: None, detail: String::new() };
        for program in programs {
            let comparison = compare(&*engine, program, &setups)?;
            let is_cold = never_compiled(&comparison, info);
            let (is_wrong, detail) = match (comparison.verdict, comparison.ending) {
                (Verdict::Different(difference), _) => {
                    (Some(true), format!("wrong in {}", info.tier(difference.failing.mode)))
                }
                (Verdict::Inconclusive(reason, _), _) => (None, format!("cannot run it ({reason})")),
                (_, Ending::Threw(error)) if completes => (None, format!("cannot run it ({error})")),
                _ if is_cold => (None, "no compiled code ran".to_owned()),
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

/// The finding's own two modes. What one release's optimiser gets wrong, another release may leave to its other one.
fn modes_to_try(difference: &Difference) -> Vec<Mode> {
    let others: &[Mode] = match difference.failing.mode {
        Mode::Reference | Mode::Interpreter | Mode::Baseline => &[],
        _ if difference.failing.is_stressed() => &[Mode::MaglevDeopt, Mode::TurbofanDeopt],
        _ => &[Mode::Maglev, Mode::Turbofan],
    };
    [&[difference.base.mode, difference.failing.mode], others].concat()
}

fn version_numbers(identity: &Identity) -> Vec<u64> {
    identity.version.split(|letter: char| !letter.is_ascii_digit()).filter_map(|number| number.parse().ok()).collect()
}
