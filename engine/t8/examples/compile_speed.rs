//! Runs a script in the interpreter, and then times each compiler on every function that has run.

use std::time::Instant;
use t8::{Config, Engine, Mode, Program, Tier};

fn main() {
    let path = std::env::args().nth(1).expect("usage: compile_speed FILE");
    let text = std::fs::read_to_string(&path).expect("a readable script");
    t8::with_engine_stack(|| {
        let config = Config::new(Mode::Interpreter);
        let program = Program::parse(&path, &text, &config).expect("valid JavaScript");
        Engine::new().run_with(&config, &mut |vm| {
            Engine::evaluate(vm, &program)?;
            let functions = vm.linked_functions();
            let bytecodes: usize = functions.iter().map(|function| function.bytecode().instructions.len()).sum();
            println!("{} functions, {bytecodes} bytecodes", functions.len());
            for tier in [Tier::Sparkplug, Tier::Maglev, Tier::Turboprop, Tier::Turbofan] {
                let start = Instant::now();
                functions.iter().for_each(|&function| t8_tiering::compile_now(vm, function, tier));
                let seconds = start.elapsed().as_secs_f64();
                println!("{tier:?}: {:.1} ms, {:.0} ns a bytecode", 1e3 * seconds, 1e9 * seconds / bytecodes as f64);
            }
            Ok(())
        });
    });
}
