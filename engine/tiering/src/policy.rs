//! When to compile, and when a running loop changes tier.
//!
//! Code below the top tier spends its function's budget, and calls here when that runs out. What was spent is added
//! to the function's heat, which is compared with the thresholds.

use crate::compile::{self, Optimised};
use crate::{background, natives, stress};
use t8_bytecode::{FunctionKind, Instruction};
use t8_config::{Thresholds, Tier};
use t8_graph_builder::{Profile, Request};
use t8_runtime::{Code, Frame, Gc, JsResult, Shared, Vm};
use t8_sparkplug::BaselineCode;

const OPTIMISERS: [Tier; 3] = [Tier::Maglev, Tier::Turboprop, Tier::Turbofan];

/// The optimisers that the config has switched on, lowest first.
pub fn optimisers(vm: &Vm) -> impl Iterator<Item = Tier> + use<> {
    let thresholds = vm.config.thresholds;
    OPTIMISERS.into_iter().filter(move |&tier| thresholds.of(tier).is_some())
}

/// The heat at which a function is due for an optimiser. Each loss of its code adds a longer wait for better feedback.
fn threshold(vm: &Vm, function: Gc<Shared>, tier: Tier) -> Option<u64> {
    const MAX_DOUBLINGS: u32 = 6;
    let (profile, base) = (Profile::of(function), u64::from(vm.config.thresholds.of(tier)?));
    let forced = u64::from(Thresholds::FORCED);
    let wait = match profile.discards.get() {
        0 => base,
        discards => base.max(forced) + (forced << discards.min(MAX_DOUBLINGS)) - forced,
    };
    (!profile.never_optimise.get()).then_some(wait)
}

/// The highest optimiser whose threshold the function has passed `times` over.
fn due(vm: &Vm, function: Gc<Shared>, times: u64) -> Option<Tier> {
    let heat = Profile::of(function).heat.get();
    optimisers(vm).filter(|&tier| threshold(vm, function, tier).is_some_and(|wait| heat >= wait * times)).last()
}

fn entry_tier(function: Gc<Shared>) -> Option<Tier> {
    function.optimised.get().map(|code| code.tier)
}

fn request(vm: &Vm, function: Gc<Shared>, tier: Tier, frame: Option<Frame>, osr_pc: Option<u32>) -> Request {
    Request { function, tier, frame, has_feedback: true, osr_pc, counts_heat: optimisers(vm).any(|other| other > tier) }
}

/// Compiles a function that has been linked, whether or not it is hot.
pub fn compile_now(vm: &mut Vm, function: Gc<Shared>, tier: Tier) {
    match tier {
        Tier::Ignition => {}
        Tier::Sparkplug if function.baseline.get().is_some() => {}
        Tier::Sparkplug => compile::baseline(vm, function),
        _ => compile::optimise(vm, request(vm, function, tier, None, None), false),
    }
}

pub fn linked(vm: &mut Vm, function: Gc<Shared>) {
    if Tier::ALL[1..].iter().all(|&tier| vm.config.thresholds.of(tier).is_none()) {
        return;
    }
    let profile = Profile::of(function);
    profile.stays_interpreted.set(function.is_helper(&vm.config));
    profile.never_optimise.update(|never| never || profile.stays_interpreted.get());
    profile.may_ask_for_osr.set(natives::may_ask_for_osr(vm, function));
    stress::start(vm);
    compile_baseline_if_due(vm, function);
    if let Some(tier) = due(vm, function, 1) {
        compile::optimise(vm, Request { has_feedback: false, ..request(vm, function, tier, None, None) }, false);
    }
    grant(vm, function);
}

/// Adds what has been spent to the function's heat, and installs any code that is ready.
fn take_stock(vm: &mut Vm, function: Gc<Shared>) {
    let profile = Profile::of(function);
    let spent = i64::from(profile.granted.replace(function.budget.get())) - i64::from(function.budget.get());
    profile.heat.set(profile.heat.get().saturating_add_signed(spent));
    background::collect(vm);
    compile_baseline_if_due(vm, function);
}

/// The heat at which a function is due for Sparkplug, if it is still to get that code.
fn baseline_threshold(vm: &Vm, function: Gc<Shared>) -> Option<u64> {
    let is_wanted = function.baseline.get().is_none() && !Profile::of(function).stays_interpreted.get();
    vm.config.thresholds.of(Tier::Sparkplug).filter(|_| is_wanted).map(u64::from)
}

fn compile_baseline_if_due(vm: &mut Vm, function: Gc<Shared>) {
    if baseline_threshold(vm, function).is_some_and(|wait| Profile::of(function).heat.get() >= wait) {
        compile::baseline(vm, function);
    }
}

/// Sets the budget to last until the next threshold, but not so long that a loop misses code that is there for it.
fn grant(vm: &Vm, function: Gc<Shared>) {
    let profile = Profile::of(function);
    let waits = optimisers(vm).filter_map(|tier| threshold(vm, function, tier)).chain(baseline_threshold(vm, function));
    let until = |wait: u64| {
        wait.checked_sub(profile.heat.get()).filter(|&left| left > 0).unwrap_or(wait.max(Thresholds::FORCED.into()))
    };
    let awaits_call = function.kind != FunctionKind::TopLevel
        && due(vm, function, 1) > entry_tier(function)
        && !profile.is_compiling.get();
    let budget = match waits.map(until).min() {
        _ if profile.may_ask_for_osr.get() => 0,
        _ if awaits_call => Thresholds::CALL_HEAT as i32 - 1,
        heat => heat.and_then(|heat| i32::try_from(heat - 1).ok()).unwrap_or(i32::MAX),
    };
    function.budget.set(budget);
    profile.granted.set(budget);
}

/// Ends the budget now, without counting what is left of it as spent.
pub fn look_at_once(function: Gc<Shared>) {
    function.budget.set(0);
    Profile::of(function).granted.set(0);
}

pub fn discarded(vm: &Vm, code: Gc<Code>) {
    let profile = Profile::of(code.function);
    profile.discards.set(profile.discards.get() + 1);
    profile.heat.set(0);
    grant(vm, code.function);
}

/// Compiles the function for its next call, if a higher tier is due.
fn compile_entry_if_due(vm: &mut Vm, frame: Frame) {
    let function = frame.shared();
    if let Some(tier) = due(vm, function, 1).filter(|&tier| Some(tier) > entry_tier(function)) {
        compile::optimise(vm, request(vm, function, tier, Some(frame), None), true);
    }
}

pub fn hot_call(vm: &mut Vm, frame: Frame) {
    let function = frame.shared();
    take_stock(vm, function);
    compile_entry_if_due(vm, frame);
    grant(vm, function);
}

/// The optimiser that a running loop is due for.
fn due_for_loop(vm: &Vm, function: Gc<Shared>) -> Option<Tier> {
    /// A function that is called again soon gets its entry compiled, and should not be compiled twice.
    const DELAY: u64 = 3;
    let now = due(vm, function, 1)
        .filter(|&tier| function.kind == FunctionKind::TopLevel || Some(tier) <= entry_tier(function));
    now.or(due(vm, function, DELAY)).filter(|_| vm.config.osr)
}

/// For a loop in optimised code: whether it should leave, so as to come back in the top tier.
pub fn hot_optimised_loop(vm: &mut Vm, frame: Frame) -> bool {
    let function = frame.shared();
    // Once calls go to the top tier, a loop that is still running here is a long one.
    let leaves = due_for_loop(vm, function) == optimisers(vm).last() && vm.config.osr;
    take_stock(vm, function);
    if function.kind != FunctionKind::TopLevel {
        compile_entry_if_due(vm, frame);
    }
    grant(vm, function);
    leaves && !Profile::of(function).is_compiling.get()
}

/// The best code for entering at this `JumpLoop`.
fn osr_code(function: Gc<Shared>, pc: u32) -> Option<Gc<Code>> {
    let all = std::iter::successors(function.osr.get(), |code| code.next.get());
    all.filter(|code| code.osr_pc == Some(pc) && code.is_valid()).max_by_key(|code| code.tier)
}

pub fn hot_loop(vm: &mut Vm, frame: Frame, pc: u32, running: Tier) -> Option<JsResult> {
    let function = frame.shared();
    take_stock(vm, function);

    let (asked, mut best) = (natives::take_osr_request(vm), osr_code(function, pc));
    if let Some(tier) = asked.or(due_for_loop(vm, function)).filter(|&tier| Some(tier) > best.map(|code| code.tier)) {
        compile::optimise(vm, request(vm, function, tier, Some(frame), Some(pc)), asked.is_none());
        best = osr_code(function, pc);
    }
    grant(vm, function);
    let fits = |code: &Gc<Code>| frame.offset(Optimised::of(*code).stack_extent as usize) <= vm.stack_limit;
    let has_native_room = std::ptr::from_ref(&fits).addr() > vm.native_stack_middle();
    if let Some(code) = best.filter(fits).filter(|_| has_native_room) {
        vm.statistics.tiers[code.tier as usize].osr_entries += 1;
        let result = code.entry.get()?(vm, frame);
        // The code may have been discarded meanwhile, and nothing else keeps it alive.
        std::hint::black_box(code);
        return Some(result);
    }
    let baseline = BaselineCode::of(frame).filter(|_| running == Tier::Ignition && vm.config.osr)?;
    let Instruction::JumpLoop(header) = function.bytecode().instructions[pc as usize] else { return None };
    vm.statistics.tiers[Tier::Sparkplug as usize].osr_entries += 1;
    Some(vm.tick().and_then(|()| baseline.enter_loop(vm, frame, header.0)))
}
