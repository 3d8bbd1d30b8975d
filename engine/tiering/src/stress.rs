//! Deopt stress: the schedule of guards to fail. Stressed code counts [`Vm::stress_countdown`] down at each guard.

use t8_config::DeoptStress;
use t8_runtime::{Vm, number};

/// Sets the first countdown of a run.
pub fn start(vm: &mut Vm) {
    if vm.statistics.guards_granted == 0 && vm.config.deopt_stress != DeoptStress::Off {
        grant(vm);
    }
}

/// A guard has been failed.
pub fn advance(vm: &mut Vm) {
    const MAX_RECORDED: usize = 1 << 14;
    if vm.statistics.stress_points.len() < MAX_RECORDED {
        vm.statistics.stress_points.push(vm.statistics.guards_granted);
    }
    grant(vm);
}

fn grant(vm: &mut Vm) {
    const NEVER: u64 = 1 << 62;
    /// The mean gap starts at half of this, and grows by one for every hundred guards.
    const FIRST_SPREAD: u64 = 60;
    let passed = vm.statistics.guards_granted;
    let gap = match &vm.config.deopt_stress {
        DeoptStress::Off => NEVER,
        DeoptStress::Every(gap) => *gap,
        DeoptStress::Seeded => {
            1 + number::split_mix(&mut (vm.config.seed ^ passed << 20)) % (FIRST_SPREAD + passed / 50)
        }
        DeoptStress::At(guards) => {
            guards.get(guards.partition_point(|&guard| guard <= passed)).map_or(NEVER, |next| next - passed)
        }
    };
    vm.stress_countdown = gap.clamp(1, NEVER) as i64;
    vm.statistics.guards_granted += vm.stress_countdown as u64;
}
