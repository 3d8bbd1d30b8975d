//! What the frame oracle adds: how many programs show a planted fault under deopt stress, without it and with it.
//!
//! usage: cargo bench --bench frame_oracle -- FAULT…

use anyhow::{Error, Result};
use std::time::Instant;
use tierdiff_campaign::dialect_of;
use tierdiff_generator::{fresh_input, generate, rng_for};
use tierdiff_oracle::Mode;
use tierdiff_oracle::compare::{Verdict, compare};
use tierdiff_oracle::engine::Spec;
use tierdiff_oracle::program::Program;
use tierdiff_oracle::run::{Budget, Setup, Twist};
use tierdiff_worker::InProcess;

const PROGRAMS: u64 = 2000;

/// How many programs differ with these twists, and the time that they all take.
fn hits(t8: &InProcess, twists: &[Twist]) -> Result<String> {
    let dialect = dialect_of(t8, &Spec::named("t8"))?;
    let (start, mut hits) = (Instant::now(), 0);
    for index in 0..PROGRAMS {
        let program = Program::script(generate(&fresh_input(&mut rng_for(1, index)), &dialect).source());
        let mut setups = [Mode::Interpreter, Mode::MaglevDeopt].map(|mode| Setup::new(mode, index, Budget::GENERATED));
        setups[1].twists.extend(twists);
        hits += u32::from(matches!(compare(t8, &program, &setups)?.verdict, Verdict::Different(_)));
    }
    Ok(format!("{hits} in {:.1} s", start.elapsed().as_secs_f64()))
}

fn main() -> Result<()> {
    println!("| fault | without | with |\n|---|--:|--:|");
    // cargo adds `--bench`.
    for name in std::env::args().skip(1).filter(|word| word != "--bench") {
        let t8 = InProcess::start(vec![name.parse().map_err(Error::msg)?]);
        println!("| {name} | {} | {} |", hits(&t8, &[])?, hits(&t8, &[Twist::CheckFrames])?);
    }
    Ok(())
}
