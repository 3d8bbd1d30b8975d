//! Decides which tier runs a function, and moves frames between tiers.

mod background;
mod compile;
mod deoptimiser;
mod inspect;
mod natives;
mod pipeline;
mod policy;
mod runtime_calls;
mod stress;
mod turbolizer;

pub use natives::install_natives;
pub use policy::compile_now;

use t8_config::Config;
use t8_runtime::Hooks;

pub fn hooks(config: &Config) -> Hooks {
    Hooks {
        interpret: t8_interpreter::entry(config.fast_paths),
        linked: policy::linked,
        hot_call: policy::hot_call,
        hot_loop: policy::hot_loop,
        discarded: policy::discarded,
    }
}
