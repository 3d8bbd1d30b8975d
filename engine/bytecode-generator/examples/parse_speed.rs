//! Times the front end on a script, lazily and eagerly, and checks that both ways give the same bytecode.
//!
//! `cargo run --release --example parse_speed -- FILE…`

use std::error::Error;
use std::rc::Rc;
use std::time::{Duration, Instant};
use t8_bytecode::Source;
use t8_bytecode_generator::{Options, compile_script, lazy_agrees_with_eager};
use t8_syntax::{Arena, Goal, ParseCache, parse_program};

const RUNS: usize = 7;

fn best_of_runs(
    mut work: impl FnMut() -> t8_bytecode_generator::Result<()>,
) -> t8_bytecode_generator::Result<Duration> {
    (0..RUNS).try_fold(Duration::MAX, |best, _| {
        let started = Instant::now();
        work().map(|()| best.min(started.elapsed()))
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    for path in std::env::args().skip(1) {
        let source = Rc::new(Source::new(&path, std::fs::read(&path)?));
        let megabytes = source.text.len() as f64 / 1e6;
        println!("{path}: {megabytes:.1} MB");
        for (name, lazy) in [("lazy", true), ("eager", false)] {
            let options = Options { lazy, natives: false };
            let parse = || {
                parse_program(&Arena::new(), &source.text, &mut ParseCache::default(), Goal::Script, options).map(drop)
            };
            let times = [best_of_runs(parse)?, best_of_runs(|| compile_script(&source, options).map(drop))?];
            let [parsed, compiled] = times.map(|time| megabytes / time.as_secs_f64());
            println!("  {name:5}  parse and analyse {parsed:5.1} MB/s   until it can run {compiled:5.1} MB/s");
        }
        lazy_agrees_with_eager(&source.text)?;
    }
    Ok(())
}
