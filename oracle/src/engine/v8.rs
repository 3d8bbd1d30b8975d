//! V8, as node 6 and later or as d8. Its flags move between releases, so each is taken from what the build lists.

use super::family::{Family, Forcing, PERIOD, ask, words};
use super::process::Stream;
use super::proof::{Event, Evidence, LOG_FILE, Log, Owner};
use super::shell::PINS_FILE;
use super::{Identity, Suite, Word};
use crate::program::Loading;
use anyhow::Result;
use std::collections::HashSet;
use t8_config::{Mode, Tier};

pub const IN_NEW_CONTEXT: &str = r#"vm.runInNewContext(fs.readFileSync(0, "utf8"), { print: console.log, console })"#;

const MAGLEV_SWITCHES: &str = "use-osr maglev-inlining maglev-loop-peeling maglev-optimistic-peeled-loops \
    maglev-speculative-hoist-phi-untagging maglev-escape-analysis maglev-object-tracking maglev-licm maglev-cse \
    maglev-range-analysis maglev-truncation maglev-untagged-phis maglev-reuse-stack-slots";
const TOP_TIER_SWITCHES: &str = "use-osr use-inlining turbo-inlining turbo-inline-array-builtins turbo-loop-peeling \
    turbo-loop-variable turbo-load-elimination turbo-escape turbo-store-elimination turbo-allocation-folding \
    turbo-cf-optimization turbo-loop-rotation turboshaft-load-elimination turboshaft-loop-unrolling turbo-splitting \
    turbo-move-optimization turbo-frame-elision turbo-jt use-canonicalizing use-range use-gvn use-escape-analysis \
    fold-constants load-elimination check-elimination array-bounds-checks-elimination dead-code-elimination \
    loop-invariant-code-motion use-allocation-folding";

pub fn family(program: &str, name: &str, version: &str, v8: &str) -> Result<Family> {
    let listing = ask(program, &[if name == "node" { "--v8-options" } else { "--help" }])?.replace('_', "-");
    let listed: HashSet<&str> =
        listing.lines().filter_map(|line| line.trim().strip_prefix("--")?.split(' ').next()).collect();
    let has = |flag: &str| listed.contains(flag);
    // Of the flags in `text`, those that this build has.
    let known = |text: &str| {
        let is_known = |flag: &&str| has(flag[2..].trim_start_matches("no-").split('=').next().unwrap_or_default());
        text.split_whitespace().filter(is_known).collect::<Vec<_>>().join(" ")
    };
    let major: u32 = v8.split('.').next().and_then(|major| major.parse().ok()).unwrap_or(0);
    let crankshaft = has("crankshaft");
    let (bottom, top) = if crankshaft { ("Full-Codegen", "Crankshaft") } else { ("Ignition", "Turbofan") };
    let (unoptimised, baseline) = match (crankshaft, has("max-opt")) {
        (true, _) => ("--nocrankshaft", ""),
        (_, true) => ("--max-opt=0", "--max-opt=1 --always-sparkplug"),
        _ => ("--no-opt", "--no-opt --always-sparkplug"),
    };
    let maglev = known(
        "--maglev --no-turbofan --no-lazy-feedback-allocation --invocation-count-for-maglev=5 \
        --minimum-invocations-after-ic-update=9 --invocation-count-for-maglev-osr=10",
    );
    let hot = if has("invocation-count-for-turbofan") {
        // Any lower, and functions are compiled again for the few calls that follow their last deopt.
        "--invocation-count-for-turbofan=15 --invocation-count-for-osr=20"
    } else if has("self-opt-count") {
        // In these releases a call spends much less of the budget.
        "--interrupt-budget=40 --self-opt-count=10"
    } else {
        "--interrupt-budget=400"
    };
    let turbofan =
        known(&format!("--no-maglev --no-lazy-feedback-allocation --minimum-invocations-after-ic-update=9 {hot}"));
    let stress = format!("--deopt-every-n-times={PERIOD}");
    let mut modes = vec![
        Forcing::new(Mode::Interpreter, bottom, unoptimised),
        Forcing::new(Mode::Reference, bottom, &format!("{unoptimised} --no-use-ic")),
        Forcing::new(Mode::Turbofan, top, &turbofan),
        Forcing::new(Mode::TurbofanDeopt, top, &format!("{turbofan} {stress}")),
        Forcing::new(Mode::Tiered, "all tiers", ""),
    ];
    if has("always-sparkplug") {
        modes.push(Forcing::new(Mode::Baseline, "Sparkplug", baseline));
    }
    if has("maglev") {
        modes.push(Forcing::new(Mode::Maglev, "Maglev", &maglev));
        modes.push(Forcing::new(Mode::MaglevDeopt, "Maglev", &format!("{maglev} {stress}")));
    }
    // `turboprop` is whichever second pipeline the release has for its top tier.
    let second =
        [("turbo", "Turbofan", crankshaft), ("turboprop", "TurboProp", true), ("turbolev", "Turbolev", major >= 14)];
    if let Some((flag, tier, _)) = second.into_iter().find(|&(flag, _, ready)| ready && has(flag)) {
        modes.push(Forcing::new(Mode::Turboprop, tier, &format!("{turbofan} --{flag}")));
    }
    let off = |tier, names: &'static str| {
        names.split_whitespace().filter(|name| has(name)).map(move |name| (tier, format!("--no-{name}")))
    };
    // Older releases describe each deopt over many lines, which would slow a campaign down.
    let has_deopts = major >= 9;
    let log = known(&format!("--trace-opt --trace-baseline {}", if has_deopts { "--trace-deopt" } else { "" }));
    // `--log-deopt`, which later releases need for deopts, writes to stdout too.
    let code_log = known(&format!("--log-code --no-logfile-per-isolate --logfile={LOG_FILE}"));
    let version = if name == "node" { format!("{version} (V8 {v8})") } else { v8.to_owned() };
    Ok(Family {
        identity: Identity { name: name.to_owned(), version },
        suite: Suite::Mjsunit,
        command: vec![program.to_owned(), "--no-concurrent-recompilation".to_owned()],
        modes,
        switches: off(Tier::Maglev, MAGLEV_SWITCHES).chain(off(Tier::Turbofan, TOP_TIER_SWITCHES)).collect(),
        helper_flags: if major >= 7 { words(&known("--turbo-filter=-$* --maglev-filter=-$*")) } else { Vec::new() },
        deep_stack: Some("--stack-size=6000".to_owned()),
        evidence: Evidence::Log {
            in_worker: Log { flags: words(&log), read: read_trace, has_deopts },
            alone: Log { flags: words(&code_log), read: read_code_log, has_deopts: major >= 6 && !has("log-deopt") },
        },
        worker: Some(Stream::Stderr),
        as_in_worker: None,
        has_console: true,
        files: if name == "node" { node_files } else { d8_files },
        exception_prefix: None,
    })
}

fn node_files(loading: Loading, pins: bool) -> Vec<Word> {
    let mut words = if pins { vec![Word::Text("-r".to_owned()), Word::Pins] } else { Vec::new() };
    // A file would be a CommonJS module, whose variables are compiled differently from globals.
    words.push(if loading == Loading::Script { Word::ProgramOnStdin } else { Word::Program });
    words
}

fn d8_files(loading: Loading, pins: bool) -> Vec<Word> {
    let module = (loading == Loading::Module).then(|| Word::Text("--module".to_owned()));
    pins.then_some(Word::Pins).into_iter().chain(module).chain([Word::Program]).collect()
}

fn read_trace(line: &str) -> Option<Event<'_>> {
    let subject =
        ["<JSFunction ", "<JS Function ", "<SharedFunctionInfo"].iter().find_map(|tag| line.split_once(tag))?.1;
    let function = subject.trim_start().split([' ', '(', '>']).next()?;
    if line.starts_with("[bailout ") || line.starts_with("[deoptimizing ") {
        return Some(Event::Deoptimised(Owner::Named(function)));
    }
    let tier = match line {
        _ if !line.contains(" - took ") => return None,
        _ if line.contains("BASELINE") => Tier::Sparkplug,
        _ if line.contains("MAGLEV") => Tier::Maglev,
        _ => Tier::Turbofan,
    };
    // Node's own library has nameless functions too, but none that loops for long.
    let top_level = function.is_empty() && (tier == Tier::Sparkplug || line.contains("OSR"));
    Some(Event::Compiled(if top_level { Owner::Program("") } else { Owner::Named(function) }, tier))
}

/// This log gives each function's file, which tells the user's code from node's own and from the pins.
fn read_code_log(line: &str) -> Option<Event<'_>> {
    let (kind, rest) = line.split_once(',').filter(|(kind, _)| matches!(*kind, "code-creation" | "code-deopt"))?;
    let place = ["[stdin]:", "file://", " /", "</"].iter().find_map(|start| rest.find(start))?;
    if rest.contains(PINS_FILE) {
        return None;
    }
    if kind == "code-deopt" {
        return Some(Event::Deoptimised(Owner::Program("")));
    }
    let tier = match rest.rsplit(',').next()?.trim_matches(['o', '\'']) {
        "^" => Tier::Sparkplug,
        "+" => Tier::Maglev,
        "*" => Tier::Turbofan,
        _ => return None,
    };
    Some(Event::Compiled(Owner::Program(rest[..place].rsplit([',', '"']).next()?.trim()), tier))
}
