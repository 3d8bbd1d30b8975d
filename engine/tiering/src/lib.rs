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

use t8_runtime::Hooks;

pub fn hooks(fast_paths: bool) -> Hooks {
    Hooks {
        interpret: t8_interpreter::entry(fast_paths),
        linked: policy::linked,
        hot_call: policy::hot_call,
        hot_loop: policy::hot_loop,
        discarded: policy::discarded,
    }
}
