//! Decides which tier runs a function, and moves frames between tiers.

use t8_config::Config;
use t8_runtime::Hooks;

pub fn hooks(config: &Config) -> Hooks {
    Hooks {
        interpret: t8_interpreter::entry(config.fast_paths),
        linked: |_, _| {},
        hot_call: |_, frame| frame.shared().budget.set(i32::MAX),
        hot_loop: |_, frame, _, _| {
            frame.shared().budget.set(i32::MAX);
            None
        },
        discarded: |_, _| {},
    }
}
