//! The side of tierdiff that runs t8: in a worker process, or on a thread for libFuzzer.
//!
//! It is apart from the oracle so that a change to the engine does not rebuild the oracle.
//!
//! # The oracle in a `#[test]`
//!
//! ```
//! use tierdiff_oracle::check::Check;
//! use tierdiff_worker::InProcess;
//!
//! let t8 = InProcess::start(Vec::new());
//! Check::default().assert_consistent(&t8, "const half = (n) => n / 2; for (let i = 0; i < 50; i++) print(half(i));");
//! ```
//!
//! # From a difference to a finding
//!
//! ```
//! # #[cfg(all(target_arch = "x86_64", target_os = "linux"))] {
//! use tierdiff_oracle::{Fault, check::Check, compare::Verdict, engine::Spec, program::Program};
//! use tierdiff_oracle::{store::Store, triage::Triage};
//!
//! let spec = Spec { faults: vec![Fault::BaselineAddWraps], ..Spec::named("t8") };
//! let t8 = tierdiff_worker::InProcess::start(spec.faults.clone());
//! let program = Program::file("var unused = [1, 2]; function next(n) { return n + 1; } print(next(2147483647));");
//! let Verdict::Different(difference) = Check::default().run(&t8, &program)?.verdict else { panic!("consistent") };
//!
//! let folder = tempfile::tempdir()?;
//! let finding = Triage::new(&t8, &spec).reduce(&difference, &Store::create(folder.path())?, &|_| {})?;
//! assert_eq!(finding.blame.rule.as_deref(), Some("sparkplug/add"));
//! assert!(!finding.difference.program.source.contains("unused"));
//! # }
//! # anyhow::Ok(())
//! ```

use anyhow::{Context, Result};
use std::io::{BufRead, Write};
use std::rc::Rc;
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Instant;
use t8::runtime::Vm;
use t8::{Config, Source, SyntaxError, host};
use t8_bytecode_generator::{Options, compile_module};
use tierdiff_oracle::engine::t8::{Answer, Request, T8, to_runs};
use tierdiff_oracle::engine::{CommandLine, Engine, Info};
use tierdiff_oracle::program::{Loading, Program};
use tierdiff_oracle::run::{Run, Setup, Way};
use tierdiff_oracle::{Fault, Mode};

/// How much of a long line is shown on each side of a syntax error.
const MARGIN: usize = 60;

struct Runner {
    engine: t8::Engine,
    program: Program,
    /// The program as parsed eagerly and lazily.
    parsed: [Option<t8::Program>; 2],
}

impl Runner {
    fn new() -> Runner {
        Runner { engine: t8::Engine::new(), program: Program::script(""), parsed: [None, None] }
    }

    fn answer(&mut self, Request { program, configs }: Request) -> Vec<Answer> {
        if let Some(program) = program {
            (self.program, self.parsed) = (program, [None, None]);
        }
        configs.iter().map(|config| self.run(config)).collect()
    }

    fn run(&mut self, config: &Config) -> Answer {
        // One name for all, since a stack trace shows it and a repro must print what its original did.
        const NAME: &str = "program.js";
        let Program { source, loading, origin } = &self.program;
        if *loading == Loading::Module {
            let name = origin.as_ref().and_then(|path| path.canonicalize().ok()).unwrap_or_else(|| NAME.into());
            let module = Rc::new(Source::new(name.to_string_lossy(), source.as_bytes()));
            // Running it would only throw the error, with no position.
            if let Err(error) = compile_module(&module, Options { lazy: config.lazy, natives: config.natives }) {
                let (position, (line, column)) = (error.position, module.line_and_column(error.position));
                return Err(with_caret(&self.program, &SyntaxError { message: error.message, position, line, column }));
            }
            return Ok(self.engine.run_with(config, &mut |vm| {
                install_host(vm);
                host::run_module(vm, &module)
            }));
        }
        let script = match &mut self.parsed[usize::from(config.lazy)] {
            Some(script) => script,
            slot => slot
                .insert(t8::Program::parse(NAME, source, config).map_err(|error| with_caret(&self.program, &error))?),
        };
        Ok(match loading {
            Loading::Script => self.engine.run(script, config),
            _ => self.engine.run_with(config, &mut |vm| {
                install_host(vm);
                t8::Engine::evaluate(vm, script).and_then(|_| host::run_event_loop(vm))
            }),
        })
    }
}

/// What a file that was written for the shell, or for d8 with `--expose-gc`, expects.
fn install_host(vm: &mut Vm) {
    host::install_shell(vm);
    vm.define_method(vm.realm().global, "gc", 0, host::test262::collect_garbage);
}

fn with_caret(program: &Program, error: &SyntaxError) -> String {
    let (before, after) = program.source.split_at(program.source.floor_char_boundary(error.position as usize));
    let before = before.rsplit('\n').next().unwrap_or_default();
    let before = &before[before.ceil_char_boundary(before.len().saturating_sub(MARGIN))..];
    let after: String = after.lines().next().unwrap_or_default().chars().take(MARGIN).collect();
    let indent: String = before.chars().map(|letter| if letter == '\t' { '\t' } else { ' ' }).collect();
    let name = program.origin.as_ref().and_then(|path| path.file_name()).unwrap_or("program".as_ref());
    format!("{}:{error}\n{before}{after}\n{indent}^", name.display())
}

/// Answers the requests on stdin until it closes.
pub fn serve() -> Result<()> {
    // A panic is a finding, so it must end the process the way that any other crash does.
    std::panic::set_hook(Box::new(|panic| {
        eprintln!("{panic}");
        std::process::abort();
    }));
    t8::with_engine_stack(|| {
        let mut runner = Runner::new();
        for line in std::io::stdin().lock().lines() {
            let mut answer = serde_json::to_vec(&runner.answer(serde_json::from_str(&line?)?))?;
            answer.push(b'\n');
            std::io::stdout().write_all(&answer)?;
        }
        Ok(())
    })
}

/// t8 on a thread of this process, where libFuzzer sees its coverage and its crashes.
pub struct InProcess {
    t8: T8,
    thread: Mutex<Link>,
}

struct Link {
    requests: Sender<Request>,
    answers: Receiver<Vec<Answer>>,
    last: Option<Program>,
}

impl InProcess {
    /// Starts the thread, with `faults` planted. A crash of t8 is then a crash of this process.
    pub fn start(faults: Vec<Fault>) -> InProcess {
        let ((requests, incoming), (outgoing, answers)) = (channel::<Request>(), channel());
        let serve = move || {
            let mut runner = Runner::new();
            incoming.into_iter().all(|request| outgoing.send(runner.answer(request)).is_ok())
        };
        std::thread::spawn(|| t8::with_engine_stack(serve));
        InProcess {
            t8: T8::new(faults, Mode::ALL, "tierdiff".as_ref()),
            thread: Mutex::new(Link { requests, answers, last: None }),
        }
    }
}

impl Engine for InProcess {
    fn info(&self) -> &Info {
        self.t8.info()
    }

    fn run(&self, program: &Program, setup: &Setup, _: Way) -> Result<Run> {
        Ok(self.run_together(program, std::slice::from_ref(setup))?.remove(0))
    }

    fn run_together(&self, program: &Program, setups: &[Setup]) -> Result<Vec<Run>> {
        let start = Instant::now();
        let mut link = self.thread.lock().expect("no thread panics here");
        let new = (link.last.as_ref() != Some(program)).then(|| link.last.insert(program.clone()).clone());
        let sent = link.requests.send(Request { program: new, configs: self.t8.configs(program, setups)? });
        let answers = sent.ok().and_then(|()| link.answers.recv().ok()).context("t8's thread has ended")?;
        Ok(to_runs(answers, setups, start.elapsed()))
    }

    fn switches(&self, mode: Mode) -> Vec<String> {
        self.t8.switches(mode)
    }

    fn command(&self, program: &Program, setup: &Setup) -> CommandLine {
        self.t8.command(program, setup)
    }
}
