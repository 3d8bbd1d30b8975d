//! Runs any [`Family`] of outside engine: in workers, as a process for each run, and with proof of what ran.

use super::calibrate::calls_to_reach;
use super::family::{self, Family, Forcing, PERIOD};
use super::pool::{Pool, Worker};
use super::process::{Process, Stop};
use super::proof::{LOG_FILE, PROBED};
use super::{CommandLine, Engine, Info, ModeInfo, Spec, Word, crash};
use crate::program::{Loading, Program};
use crate::run::{Budget, Ending, Observation, Proof, Run, Setup, Twist, Way};
use anyhow::{Context, Result, bail};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use t8_config::{Mode, Tier};
use tempfile::{NamedTempFile, TempDir};

/// The script that pins the clock and randomness for a user's file.
pub const PINS: &str = include_str!("js/pins.js");

/// The name under which a command's script of pins is saved.
pub const PINS_FILE: &str = "tierdiff-pins.js";

const ANSWER: &str = "\n@tierdiff ";
const OVERFLOWS: &[&str] = &["Maximum call stack size", "too much recursion"];
/// Engines give up some optimisations for good once any realm has done one of these, so it gets a worker of its own.
const TAINTS: &[&str] = &[
    "Array.prototype[",
    "Object.prototype[",
    "Array.prototype, ",
    "Object.prototype, ",
    "Symbol.species, ",
    "String.prototype[",
    "]()).return",
    "[].keys()).",
    "prototype.constructor = ",
    "RegExp.prototype.",
    ".transfer",
];
const RUNS_PER_WORKER: u32 = 3000;
/// How the shells exit after an uncaught exception.
const UNCAUGHT_STATUSES: [i32; 2] = [1, 3];
const LEAST_WARM_UP: u32 = 5;
const MOST_WARM_UP: u32 = 2000;
const START_UP: Duration = Duration::from_secs(2);

/// Gaps between forced deopts. A user's file runs for much longer than a generated program, so its gaps are wider.
const PERIODS: [u64; 8] = [1499, 53, 13, 409, 101, 29, 211, 7];
const FILE_PERIOD_FACTOR: u64 = 11;

/// An outside engine, driven through its command line.
pub struct Shell {
    family: Family,
    info: Info,
    pool: Pool,
    scratch: TempDir,
}

#[derive(Deserialize)]
struct Answer {
    output: String,
    threw: Option<String>,
    probed: bool,
}

impl Shell {
    /// Finds the engine of `spec`, and which of the `wanted` modes it has.
    pub fn open(spec: &Spec, wanted: &[Mode]) -> Result<Shell> {
        let mut family = family::recognise(&spec.engine)?;
        family.command.extend(spec.args.iter().cloned());
        let scratch = tempfile::tempdir()?;
        std::fs::write(scratch.path().join(PINS_FILE), PINS)?;
        let (identity, suite) = (family.identity.clone(), family.suite);
        let info = Info {
            identity,
            suite,
            modes: Vec::new(),
            missing: Vec::new(),
            warm_up: 0,
            exact: false,
            workers_differ: family.as_in_worker.is_some(),
        };
        let mut shell = Shell { family, info, pool: Pool::default(), scratch };
        let modes = super::in_order(wanted);
        let results: Vec<Result<u32>> =
            modes.par_iter().map(|&mode| shell.forcing(mode).and_then(|_| calls_to_reach(&shell, mode))).collect();
        for (mode, result) in modes.into_iter().zip(results) {
            match result {
                Ok(calls) => {
                    let forcing = shell.forcing(mode)?;
                    let about = if forcing.flags.is_empty() {
                        "no flags".to_owned()
                    } else {
                        forcing.flags.join(" ").replace(PERIOD, "N")
                    };
                    shell.info.modes.push(ModeInfo { mode, tier: forcing.tier.clone(), about });
                    if matches!(mode, Mode::Maglev | Mode::Turbofan | Mode::Interpreter) {
                        shell.info.warm_up = shell.info.warm_up.max((calls * 3 / 2).clamp(LEAST_WARM_UP, MOST_WARM_UP));
                    }
                }
                Err(error) if mode == Mode::Interpreter => {
                    return Err(error.context(format!("cannot use {}", spec.engine)));
                }
                Err(error) => shell.info.missing.push((mode, error.to_string())),
            }
        }
        Ok(shell)
    }

    fn forcing(&self, mode: Mode) -> Result<&Forcing> {
        self.family.modes.iter().find(|forcing| forcing.mode == mode).context("this engine has no such mode")
    }

    /// The command up to the program's name.
    fn words(&self, program: &Program, setup: &Setup) -> Vec<String> {
        let factor = if program.loading == Loading::Script { 1 } else { FILE_PERIOD_FACTOR };
        let period = (PERIODS[setup.seed as usize % PERIODS.len()] * factor).to_string();
        let forced = self.forcing(setup.mode).into_iter().flat_map(|forcing| &forcing.flags);
        let has_optimiser = setup.mode.tier() > Tier::Sparkplug;
        let helpers = self.family.helper_flags.iter().filter(|_| program.has_helpers() && has_optimiser);
        let stack = self.family.deep_stack.as_ref().filter(|_| setup.twists.contains(&Twist::DeepStack));
        let opposite = stack.map(|flag| flag.replacen("--", "--no-", 1));
        let forced = forced.filter(|flag| Some(*flag) != opposite.as_ref());
        let flags = forced.chain(helpers).filter(|flag| !setup.without.contains(flag)).chain(stack).chain(&setup.off);
        self.family.command.iter().cloned().chain(flags.map(|flag| flag.replace(PERIOD, &period))).collect()
    }

    fn in_worker(&self, program: &Program, setup: &Setup, way: Way) -> Result<Run> {
        let mut words = self.words(program, setup);
        let evidence = &self.family.evidence;
        words.extend(evidence.flags(setup.mode, true).cloned());
        words.extend(["-e".to_owned(), include_str!("js/worker.js").to_owned()]);
        let taints = setup.mode.tier() > Tier::Sparkplug && TAINTS.iter().any(|taint| program.source.contains(taint));
        let mut worker = if taints { Worker::start(&words)? } else { self.pool.take(&words)? };
        worker.process.answers_on = self.family.worker;
        let probed = (way == Way::Proven).then(|| evidence.probed_alike(program, setup.mode)).flatten();
        let (first, sent) = probed.as_ref().map_or(("", program), |(first, probed)| (first, probed));
        let (helpers, rest) = sent.apart_from_helpers();
        let request = ascii_json((format!("{first}{helpers}"), rest))?;
        let start = Instant::now();
        let time = setup.budget.time().saturating_add(if worker.runs == 0 { START_UP } else { Duration::ZERO });
        let stop = worker.process.exchange(request.as_bytes(), time, |out| {
            // A warning of the engine's may follow the answer.
            out.ends_with(b"\n")
                && out.rsplit(|&byte| byte == b'\n').any(|line| line.starts_with(&ANSWER.as_bytes()[1..]))
        })?;
        match stop {
            Stop::Answered => {}
            Stop::Exited(status) if status.code().is_some() && !is_sanitized(&worker.process) => {
                if worker.runs == 0 && !status.success() && !worker.process.stderr.is_empty() {
                    bail!("it ended with {status}: {}", worker.process.complaint());
                }
                return Ok(Run::ended(Ending::Exited(status.code().unwrap_or_default())));
            }
            _ => return Ok(Run::ended(worker.process.failure(&stop))),
        }
        let (answer, log) = worker.process.answer_and_log();
        let answer = String::from_utf8_lossy(answer);
        let (_, answer) = answer.rsplit_once(ANSWER).context("the worker's answer is cut short")?;
        let answer = answer.lines().next().unwrap_or_default();
        // Half of a surrogate pair is valid in JavaScript's JSON, but not in Rust's strings.
        let answer: Answer =
            serde_json::from_str(answer).or_else(|_| serde_json::from_str(&answer.replace("\\ud", "\\\\ud")))?;
        let mut run = Run { elapsed: start.elapsed(), ..Run::default() };
        if way == Way::Proven {
            let log = String::from_utf8_lossy(log);
            run.proof = evidence.proof(program, setup.mode, true, if answer.probed { PROBED } else { &log });
        }
        run.overflowed = mentions_overflow(&answer.output) || answer.threw.as_deref().is_some_and(mentions_overflow);
        let ending = answer.threw.map_or(Ending::Completed, |error| thrown(&error, &answer.output));
        run.seen = Observation { output: answer.output, ending, digest: None };
        worker.runs += 1;
        if worker.runs < RUNS_PER_WORKER && !taints {
            self.pool.put_back(worker);
        }
        Ok(run)
    }

    fn alone(&self, program: &Program, setup: &Setup, way: Way) -> Result<Run> {
        let evidence = &self.family.evidence;
        let is_logged = way == Way::Proven && !evidence.disturbs_output(setup.mode);
        let log = NamedTempFile::new_in(&self.scratch)?;
        let flags = evidence.flags(setup.mode, false).filter(|_| is_logged);
        let flags = flags.map(|flag| flag.replace(LOG_FILE, &log.path().to_string_lossy()));
        let start = Instant::now();
        let (process, stop) = self.launch(program, &self.command_with(program, setup, flags), setup.budget)?;
        let elapsed = start.elapsed();
        let mut output = String::from_utf8_lossy(&process.stdout).into_owned();
        let mut errors = String::from_utf8_lossy(&process.stderr).into_owned();
        let mut proof = Proof::default();
        if is_logged {
            let text = [std::fs::read(&log)?, process.stderr.clone()].concat();
            proof = evidence.proof(program, setup.mode, false, &String::from_utf8_lossy(&text));
        } else if way == Way::Proven && matches!(stop, Stop::Exited(_)) {
            proof = self.prove_apart(program, setup)?;
        }
        let ending = match stop {
            Stop::Exited(status) if status.success() => Ending::Completed,
            Stop::Exited(status) if status.code().is_some() && !is_sanitized(&process) => {
                // The message and the stack differ between tiers; only the error's name is a result.
                if let Some(at) = self.family.exception_prefix.and_then(|prefix| output.rfind(prefix)) {
                    errors = output.split_off(at);
                }
                match status.code().unwrap_or_default() {
                    code if UNCAUGHT_STATUSES.contains(&code) && error_name(&errors) != UNNAMED => {
                        thrown(&errors, &output)
                    }
                    code => Ending::Exited(code),
                }
            }
            _ => process.failure(&stop),
        };
        let overflowed = mentions_overflow(&output) || mentions_overflow(&errors);
        Ok(Run { seen: Observation { output, ending, digest: None }, overflowed, elapsed, proof, ..Run::default() })
    }

    /// A second run, so that the engine's log never mixes with the output that is compared.
    fn prove_apart(&self, program: &Program, setup: &Setup) -> Result<Proof> {
        let evidence = &self.family.evidence;
        let report = format!("globalThis.$probed = globalThis.$probed || !print(\"\\n{PROBED}\")");
        let probed = evidence.probed(program, setup.mode, &report).map(|source| program.with_source(source));
        let command = self.command_with(program, setup, evidence.flags(setup.mode, false).cloned());
        let (process, _) = self.launch(probed.as_ref().unwrap_or(program), &command, setup.budget)?;
        let text = [&process.stdout[..], b"\n", &process.stderr].concat();
        Ok(evidence.proof(program, setup.mode, false, &String::from_utf8_lossy(&text)))
    }

    fn command_with(&self, program: &Program, setup: &Setup, flags: impl Iterator<Item = String>) -> CommandLine {
        let words = self.words(program, setup).into_iter().chain(flags);
        if let Some(script) = self.family.as_in_worker.filter(|_| setup.twists.contains(&Twist::NewRealm)) {
            return CommandLine::new(words.chain(["-e", script].map(str::to_owned)), [Word::ProgramOnStdin]);
        }
        // The pins also give a `console` to a shell that has none.
        let lacks_console = !self.family.has_console && program.source.contains("console.") && !program.finds_print();
        let pins =
            lacks_console || program.loading != Loading::Script && (program.has_imports() || program.has_clock());
        CommandLine::new(words, (self.family.files)(program.loading, pins))
    }

    fn launch(&self, program: &Program, line: &CommandLine, budget: Budget) -> Result<(Process, Stop)> {
        let (path, _copy) = self.file_of(program)?;
        let mut stdin = Stdio::null();
        let mut command = Command::new(&self.family.command[0]);
        for word in &line.0[1..] {
            match word {
                Word::Text(text) => _ = command.arg(text),
                Word::Program => _ = command.arg(&path),
                Word::Pins => _ = command.arg(self.scratch.path().join(PINS_FILE)),
                Word::ProgramOnStdin => stdin = std::fs::File::open(&path)?.into(),
            }
        }
        Process::complete(command, stdin, budget.time())
    }

    /// The user's own file if this is its text, or else a copy from which the same imports are found.
    fn file_of(&self, program: &Program) -> Result<(PathBuf, Option<NamedTempFile>)> {
        let is_unchanged = |origin: &&PathBuf| std::fs::read_to_string(origin).is_ok_and(|text| text == program.source);
        if let Some(origin) = program.origin.as_ref().filter(is_unchanged) {
            return Ok((origin.clone(), None));
        }
        let beside =
            program.origin.as_deref().and_then(Path::parent).filter(|home| program.has_imports() && home.is_dir());
        let suffix = if program.loading == Loading::Module { ".mjs" } else { ".cjs" };
        let folder = beside.unwrap_or(self.scratch.path());
        let copy = tempfile::Builder::new().prefix(".tierdiff-").suffix(suffix).tempfile_in(folder);
        let copy = copy.with_context(|| format!("cannot put a copy of the program in {}", folder.display()))?;
        std::fs::write(&copy, &program.source)?;
        Ok((copy.path().to_owned(), Some(copy)))
    }
}

impl Engine for Shell {
    fn info(&self) -> &Info {
        &self.info
    }

    fn run(&self, program: &Program, setup: &Setup, way: Way) -> Result<Run> {
        let fits_worker = program.loading == Loading::Script && !setup.twists.contains(&Twist::OwnProcess);
        if way != Way::Fresh && fits_worker && self.family.worker.is_some() {
            self.in_worker(program, setup, way)
        } else {
            self.alone(program, setup, way)
        }
    }

    fn switches(&self, mode: Mode) -> Vec<String> {
        let tier = if mode == Mode::Turboprop { Tier::Turbofan } else { mode.tier() };
        let own = self.family.switches.iter().filter(|switch| switch.0 == tier || mode == Mode::Tiered);
        own.map(|switch| switch.1.clone()).collect()
    }

    fn flags(&self, mode: Mode) -> Vec<String> {
        let forced = self.forcing(mode).into_iter().flat_map(|forcing| &forcing.flags);
        self.family.helper_flags.iter().chain(forced).cloned().collect()
    }

    fn command(&self, program: &Program, setup: &Setup) -> CommandLine {
        self.command_with(program, setup, std::iter::empty())
    }
}

const UNNAMED: &str = "a value";

/// The first word in `text` that names a class of error.
pub fn error_name(text: &str) -> &str {
    let mut names =
        text.split_whitespace().filter_map(|word| if word == text { Some(word) } else { word.strip_suffix(':') });
    names.find(|name| name.ends_with("Error") && name.chars().all(char::is_alphanumeric)).unwrap_or(UNNAMED)
}

fn thrown(error: &str, output: &str) -> Ending {
    match error_name(error) {
        "SyntaxError" if output.is_empty() => {
            let lines = error.trim().lines().take_while(|line| !line.starts_with("    at "));
            Ending::SyntaxError(
                lines.map(|line| line.chars().take(300).collect::<String>()).collect::<Vec<_>>().join("\n"),
            )
        }
        name => Ending::Threw(name.to_owned()),
    }
}

fn is_sanitized(process: &Process) -> bool {
    crash::is_sanitizer_report(&String::from_utf8_lossy(&process.stderr))
}

fn mentions_overflow(text: &str) -> bool {
    OVERFLOWS.iter().any(|words| text.contains(words))
}

/// JSON on one line, in ASCII because the shells disagree on how stdin is encoded.
fn ascii_json(value: impl Serialize) -> Result<String> {
    let json = serde_json::to_string(&value)?;
    if json.is_ascii() {
        return Ok(json + "\n");
    }
    let mut line = String::with_capacity(json.len());
    for unit in json.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii() => line.push(byte.into()),
            _ => _ = write!(line, "\\u{unit:04x}"),
        }
    }
    Ok(line + "\n")
}
