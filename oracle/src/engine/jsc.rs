//! JavaScriptCore's shell.

use super::family::{Family, Forcing, PERIOD, ask, words};
use super::process::Stream;
use super::proof::{Event, Evidence, Log, Owner};
use super::{Identity, Suite, Word};
use crate::program::Loading;
use anyhow::Result;
use std::path::{Path, PathBuf};
use t8_config::{Mode, Tier};

const DFG_SWITCHES: &str = "useOSREntryToDFG useAccessInlining usePolymorphicAccessInlining usePolymorphicCallInlining \
    usePolyvariantDevirtualization useArityFixupInlining useIterationIntrinsics useArchitectureSpecificOptimizations";
const FTL_SWITCHES: &str = "useOSREntryToFTL useLoopUnrolling useMovHintRemoval usePutStackSinking \
    useObjectAllocationSinking useValueRepElimination useB3TailDup useB3HoistLoopInvariantValues";
/// DFG code that keeps exiting never gets hot, so it is compiled again at once. `--forceEagerCompilation` would
/// overwrite these thresholds.
const EAGER_FTL: &str = "--thresholdForJITAfterWarmUp=10 --thresholdForJITSoon=10 --thresholdForOptimizeSoon=20 \
    --thresholdForOptimizeAfterWarmUp=20 --thresholdForOptimizeAfterLongWarmUp=20 --thresholdForFTLOptimizeSoon=1 \
    --thresholdForFTLOptimizeAfterWarmUp=1 --osrExitCountForReoptimization=1";

pub fn family(program: &str) -> Result<Family> {
    let listing = ask(program, &["--options"])?;
    let off = |tier, names: &'static str| {
        let listed = names.split_whitespace().filter(|name| listing.contains(&format!(" {name}=true")));
        listed.map(move |name| (tier, format!("--{name}=false"))).collect::<Vec<_>>()
    };
    let no_inlining = |tier| vec![(tier, "--maximumInliningDepth=1".to_owned())];
    let (dfg, ftl) = (Tier::Maglev, Tier::Turbofan);
    let switches =
        [no_inlining(dfg), off(dfg, DFG_SWITCHES), no_inlining(ftl), off(ftl, DFG_SWITCHES), off(ftl, FTL_SWITCHES)];
    let eager_dfg = "--useFTLJIT=false --forceEagerCompilation=true";
    // Once exits are forced they all are, so no function would get past the DFG: the FTL has no such mode.
    let stress = format!("--useOSRExitFuzz=true --verboseOSRExitFuzz=false --fireOSRExitFuzzAtOrAfter={PERIOD}");
    let log = Log { flags: words("--reportCompileTimes=true"), read, has_deopts: false };
    Ok(Family {
        identity: Identity {
            name: "jsc".to_owned(),
            version: packaged_version(program).unwrap_or_else(|| "(version unknown)".to_owned()),
        },
        suite: Suite::JsTests,
        command: [vec![program.to_owned()], words("--useConcurrentJIT=false --validateOptions=true")].concat(),
        modes: vec![
            Forcing::new(Mode::Interpreter, "LLInt", "--useJIT=false"),
            // Without the LLInt, the Baseline compiler logs nothing.
            Forcing::new(
                Mode::Baseline,
                "Baseline",
                "--useDFGJIT=false --thresholdForJITAfterWarmUp=0 --thresholdForJITSoon=0",
            ),
            Forcing::new(Mode::Maglev, "DFG", eager_dfg),
            Forcing::new(Mode::MaglevDeopt, "DFG", &format!("{eager_dfg} {stress}")),
            Forcing::new(Mode::Turbofan, "FTL", EAGER_FTL),
            Forcing::new(Mode::Tiered, "all tiers", ""),
        ],
        switches: switches.concat(),
        helper_flags: Vec::new(),
        deep_stack: Some("--maxPerThreadStackUsage=7800000".to_owned()),
        evidence: Evidence::Log { in_worker: log.clone(), alone: log },
        worker: Some(Stream::Stdout),
        as_in_worker: None,
        has_console: false,
        files,
        exception_prefix: Some("Exception: "),
    })
}

/// The shell cannot say its version, but Debian's package manager knows that of its own build.
fn packaged_version(program: &str) -> Option<String> {
    let folders = std::env::var_os("PATH")?;
    let path = match program.contains('/') {
        true => PathBuf::from(program),
        false => std::env::split_paths(&folders).map(|folder| folder.join(program)).find(|path| path.is_file())?,
    };
    path.canonicalize().ok().filter(|path| path == Path::new("/usr/bin/jsc"))?;
    let format = "--showformat=${db:Status-Status} ${source:Upstream-Version}\n";
    let packages = ask("dpkg-query", &["--show", format, "libjavascriptcoregtk-*bin"]).ok()?;
    packages.lines().find_map(|line| line.strip_prefix("installed ")).map(str::to_owned)
}

fn files(loading: Loading, pins: bool) -> Vec<Word> {
    let module = (loading == Loading::Module).then(|| Word::Text("-m".to_owned()));
    pins.then_some(Word::Pins).into_iter().chain(module).chain([Word::Program]).collect()
}

fn read(line: &str) -> Option<Event<'_>> {
    let (function, rest) = line.strip_prefix("Optimized ")?.split_once('#')?;
    let tiers = [(" using Baseline", Tier::Sparkplug), (" using DFG", Tier::Maglev), (" using FTL", Tier::Turbofan)];
    let tier = tiers.into_iter().find(|(words, _)| rest.contains(words))?.1;
    let owner = if matches!(function, "<global>" | "<module>") { Owner::Program("") } else { Owner::Named(function) };
    Some(Event::Compiled(owner, tier))
}
