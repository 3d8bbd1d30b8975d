//! A process that reads the paths of tests and answers each with a line: empty for a pass, else the reason.

use crate::metadata::Metadata;
use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::mpsc;
use std::time::Duration;
use t8::host::{self, FileLoader};
use t8::runtime::{Gc, JsResult, Shared, Vm};
use t8::{Config, Ending, Engine, Limit, Limits, Program, Source};

/// Collecting at every tick, a longer test would take minutes. It is stopped here, and judged on a run without stress.
const STRESSED_TICKS: u64 = 5_000;

/// Starts the name of each harness file's source.
const HARNESS: &str = "harness/";

/// The tiering manager's own hook for a function that has been linked.
#[derive(Default)]
struct Linked(OnceCell<fn(&mut Vm, Gc<Shared>)>);

/// Without feedback the harness compiles to the same code for every test, which would take most of a run's time.
fn interpret_harness(vm: &mut Vm) {
    vm.state::<Linked>().0.get_or_init(|| vm.hooks.linked);
    vm.hooks.linked = |vm, function| {
        if !function.info.template.source.name.starts_with(HARNESS) {
            vm.state::<Linked>().0.get().expect("set above")(vm, function);
        }
    };
}

struct Worker {
    engine: Engine,
    config: Config,
    harness_directory: PathBuf,
    harness: HashMap<String, Program>,
}

pub fn serve(root: &Path, config: Config, timeout: Duration) {
    let (progress, watchdog) = mpsc::channel();
    std::thread::spawn(move || {
        // One message starts a test and the next ends it.
        while watchdog.recv().is_ok() {
            if watchdog.recv_timeout(timeout) == Err(mpsc::RecvTimeoutError::Timeout) {
                println!("timed out");
                std::process::exit(1);
            }
        }
    });
    t8::with_engine_stack(|| {
        let mut worker =
            Worker { engine: Engine::new(), config, harness_directory: root.join("harness"), harness: HashMap::new() };
        for path in std::io::stdin().lines().map_while(Result::ok) {
            _ = progress.send(());
            let failure = worker.test(Path::new(&path)).err();
            _ = progress.send(());
            println!("{}", failure.unwrap_or_default().replace(['\n', '\r'], " "));
        }
    });
}

impl Worker {
    fn test(&mut self, path: &Path) -> Result<(), String> {
        let text = std::fs::read_to_string(path).map_err(|error| error.to_string())?;
        let front_matter = text.replace('\r', "\n");
        let metadata = Metadata::parse(&front_matter);
        let mut includes = if metadata.has("raw") { Vec::new() } else { vec!["assert.js", "sta.js"] };
        includes.extend(metadata.has("async").then_some("doneprintHandle.js"));
        includes.extend(&metadata.includes);
        for &name in &includes {
            self.load_harness(name)?;
        }
        if !metadata.has("onlyStrict") {
            self.run(path, &text, &includes, &metadata)?;
        }
        if !["noStrict", "raw", "module"].iter().any(|flag| metadata.has(flag)) {
            let strict = format!("\"use strict\";\n{text}");
            self.run(path, &strict, &includes, &metadata).map_err(|reason| format!("in strict mode: {reason}"))?;
        }
        Ok(())
    }

    fn load_harness(&mut self, name: &str) -> Result<(), String> {
        if !self.harness.contains_key(name) {
            let text = std::fs::read_to_string(self.harness_directory.join(name))
                .map_err(|error| format!("{name}: {error}"))?;
            let program = Program::parse(&format!("{HARNESS}{name}"), &text, &self.config)
                .map_err(|error| format!("{name}:{error}"))?;
            self.harness.insert(name.to_owned(), program);
        }
        Ok(())
    }

    fn run(&mut self, path: &Path, text: &str, includes: &[&str], metadata: &Metadata<'_>) -> Result<(), String> {
        let source = Rc::new(Source::new(path.to_string_lossy(), text.as_bytes()));
        let mut thrown = None;
        let mut work = |vm: &mut Vm| {
            if self.config.thresholds.turbofan == Some(0) {
                interpret_harness(vm);
            }
            host::test262::install(vm);
            host::test262::set_can_block(vm, !metadata.has("CanBlockIsFalse"));
            host::install_timers(vm);
            vm.set_module_loader(Rc::new(FileLoader { base: path.parent().unwrap_or(path).to_owned() }));
            includes.iter().try_for_each(|&name| Engine::evaluate(vm, &self.harness[name]).map(drop))?;
            let mut phase = "parse";
            let result = evaluate(vm, &source, metadata.has("module"), &mut phase);
            let Err(exception) = vm.catch(result)? else { return Ok(()) };
            let constructor = vm.get_value(exception, vm.names.constructor);
            let name = constructor.and_then(|constructor| vm.get_value(constructor, vm.names.name));
            thrown = Some((phase, vm.catch(name)?.map_or(String::new(), |name| vm.describe(name))));
            Err(vm.rethrow(exception))
        };
        let limits = Limits { fuel: self.config.gc_stress.then_some(STRESSED_TICKS), ..self.config.limits };
        let mut report = self.engine.run_with(&Config { limits, ..self.config.clone() }, &mut work);
        if report.ending == Ending::Limit(Limit::Fuel) {
            report = self.engine.run_with(&Config { gc_stress: false, ..self.config.clone() }, &mut work);
        }
        match (metadata.negative, report.ending) {
            (Some(expected), _) if thrown.as_ref().map(|(phase, name)| (*phase, name.as_str())) == Some(expected) => {
                Ok(())
            }
            (Some((phase, name)), ending) => Err(format!("expected a {name} in the {phase} phase, got {ending:?}")),
            (None, Ending::Completed) if !metadata.has("async") => Ok(()),
            (None, Ending::Completed) if report.output.contains("Test262:AsyncTestFailure") => Err(report.output),
            (None, Ending::Completed) if report.output.contains("Test262:AsyncTestComplete") => Ok(()),
            (None, Ending::Completed) => Err("the async test never finished".to_owned()),
            (None, Ending::Threw(exception)) => Err(format!("threw {exception}")),
            (None, ending) => Err(format!("{ending:?}")),
        }
    }
}

/// `phase` is left naming the step that threw.
fn evaluate(vm: &mut Vm, source: &Rc<Source>, is_module: bool, phase: &mut &str) -> JsResult<()> {
    if is_module {
        vm.parse_module(source)?;
        *phase = "resolution";
        vm.evaluate_module(source)?;
        *phase = "runtime";
        return host::run_module(vm, source);
    }
    let script = vm.instantiate(vm.compile_script(source)?, None);
    *phase = "runtime";
    vm.call(script.into(), vm.realm().global.into(), &[])?;
    host::run_event_loop(vm)
}
