//! The engine as an embedder sees it.

mod bad_input;
mod builtins;
mod fresh_realms;
mod limits;

use t8::{Config, Engine, Program, Report};

fn run(text: &str, config: &Config) -> Report {
    t8::with_engine_stack(|| Engine::new().run(&Program::parse("test.js", text, config).unwrap(), config))
}

/// What a program that has to complete prints.
fn output(text: &str, config: &Config) -> String {
    let report = run(text, config);
    assert_eq!(report.ending, t8::Ending::Completed, "{text}\n{}", report.output);
    report.output
}
