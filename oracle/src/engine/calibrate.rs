//! Finds out which modes a build really has. Flags are often accepted and ignored, so only what is seen to run counts.

use super::{Engine, is_compiled};
use crate::program::Program;
use crate::run::{Budget, Setup, Way};
use anyhow::{Result, bail, ensure};
use t8_config::Mode;

/// Finely spaced where the answer decides how long each generated program warms up.
const FORCED_CALLS: &[u32] = &[12, 15, 18, 22, 27, 40, 60, 90, 140, 1000, 30_000];
/// Its deopt schedule has short gaps, so that a short program meets one.
const STRESS_SEED: u64 = 1;
/// All the modes start at once, and a busy machine must not make a tier seem missing.
const PATIENCE: u64 = 4;

/// How many calls it takes to reach the mode's tier.
pub fn calls_to_reach(engine: &dyn Engine, mode: Mode) -> Result<u32> {
    let counts: &[u32] = match mode {
        _ if !is_compiled(mode) => &[1],
        Mode::Maglev | Mode::Turbofan => FORCED_CALLS,
        Mode::Tiered => &[3000, 100_000],
        _ => &[200, 5000],
    };
    for &calls in counts {
        let setup = Setup::new(mode, STRESS_SEED, Budget::GENERATED.times(PATIENCE));
        let run = engine.run(&Program::script(sample(calls)), &setup, Way::Proven)?;
        if run.seen.output != "42\n" {
            bail!("a small test program did not print 42: {}", run.seen.describe(&run.seen).trim_end());
        }
        if run.proof.ran != Some(0) {
            // Where deopts are not logged, a second compilation shows that there was one.
            let deopts = run.proof.deopts.or(run.proof.compilations.map(|count| count - 1));
            ensure!(!setup.is_stressed() || deopts != Some(0), "this build accepts its flags, but nothing deoptimised");
            return Ok(calls);
        }
    }
    bail!("this build accepts its flags, but the tier never ran")
}

/// A small function, called through a proxy so that it is not inlined into a helper.
fn sample(calls: u32) -> String {
    format!(
        "var $log = function (s) {{ (typeof print === 'function' ? print : console.log)('' + s); }};
        function sample(a, b) {{ var c = (a + b.x) | 0; if (c > 1e6) c = c * a - b.y; return (c ^ b.y) + (c & 7); }}
        function $run(f) {{ for (var i = 0; i < {calls}; i++) f(i, {{ x: 1, y: 2 }}); }}
        $run(typeof Proxy === 'function' ? new Proxy(sample, {{}}) : sample); $log(42);"
    )
}
