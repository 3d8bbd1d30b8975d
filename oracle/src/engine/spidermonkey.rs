//! SpiderMonkey's shell.

use super::family::{Family, Forcing, ask};
use super::process::Stream;
use super::proof::Evidence;
use super::{Identity, Suite, Word};
use crate::program::Loading;
use anyhow::Result;
use t8_config::{Mode, Tier};

const SWITCHES: &str = "ion-osr ion-inlining ion-pruning ion-scalar-replacement ion-gvn ion-licm ion-range-analysis \
    ion-edgecase-analysis ion-sink ion-optimize-shapeguards ion-instruction-reordering";

pub fn family(program: &str) -> Result<Family> {
    let help = ask(program, &["--help"])?;
    let version = ask(program, &["--version"])?.trim().trim_start_matches("JavaScript-C").to_owned();
    let listed = SWITCHES.split_whitespace().filter(|name| help.contains(&format!("--{name}=")));
    Ok(Family {
        identity: Identity { name: "spidermonkey".to_owned(), version },
        suite: Suite::JitTest,
        command: vec![program.to_owned(), "--no-threads".to_owned()],
        modes: vec![
            Forcing::new(Mode::Interpreter, "interpreter", "--no-blinterp --no-baseline --no-ion"),
            Forcing::new(Mode::Baseline, "Baseline", "--baseline-eager --no-ion"),
            Forcing::new(Mode::Turbofan, "Ion", "--fast-warmup"),
            Forcing::new(Mode::TurbofanEager, "Ion", "--ion-eager"),
            Forcing::new(Mode::Tiered, "all tiers", ""),
        ],
        switches: listed.map(|name| (Tier::Turbofan, format!("--{name}=off"))).collect(),
        helper_flags: Vec::new(),
        // No flag sets the stack's size, but the Baseline Interpreter overflows at another depth.
        deep_stack: Some("--blinterp".to_owned()),
        // A release build keeps no log. Any answer but `true` is a string that says why not.
        evidence: Evidence::Probe(|mode| match mode {
            Mode::Baseline | Mode::Tiered => "inJit",
            _ => "inIon",
        }),
        worker: Some(Stream::Stdout),
        as_in_worker: None,
        has_console: true,
        files,
        exception_prefix: None,
    })
}

fn files(loading: Loading, pins: bool) -> Vec<Word> {
    let text = |text: &str| Word::Text(text.to_owned());
    let program = [text(if loading == Loading::Module { "-m" } else { "-f" }), Word::Program];
    let pinned = |words: [Word; 2]| words.into_iter().filter(move |_| pins);
    pinned([text("-f"), Word::Pins]).chain(program).chain(pinned([text("-e"), text("$runTimers()")])).collect()
}
