//! What optimised code calls in this crate.

use crate::compile::{Optimised, function_at};
use crate::{deoptimiser, policy};
use t8_config::{DeoptStress, Ending, Rule};
use t8_ir::Site;
use t8_lowering::Linkage;
use t8_passes::Type;
use t8_runtime::{Code, Frame, Gc, JsResult, Thrown, Value, Vm};

pub fn linkage(vm: &Vm, code: Gc<Code>) -> Linkage {
    let function = code.function;
    Linkage {
        tier: code.tier,
        vm: std::ptr::from_ref(vm).expose_provenance() as u64,
        code: code.address() as u64,
        function: function.address() as u64,
        realm: function.realm.address() as u64,
        cards: vm.heap.card_table() as u64,
        parameter_count: function.parameter_count.get(),
        uses_actual_arguments: function.uses_actual_arguments.get(),
        is_osr: code.osr_pc.is_some(),
        is_stressed: vm.config.deopt_stress != DeoptStress::Off,
        preserving_call: t8_code::x64::preserving_call() as u64,
        interpret: vm.hooks.interpret as *const () as u64,
        native_stack_limit: vm.native_stack_middle() as u64,
        leave: deoptimiser::leave as *const () as u64,
        catch: catch as *const () as u64,
        hot_call: hot_call as *const () as u64,
        hot_loop: hot_loop as *const () as u64,
        assert_type: assert_type as *const () as u64,
    }
}

/// A site and the calls that it is inlined into, innermost first.
pub fn sites_outwards(details: &Optimised, site: Site) -> impl Iterator<Item = Site> {
    std::iter::successors(Some(site), |site| details.frames[site.frame()].caller)
}

/// Leaves the same trace as the interpreter's search for the handler would have.
extern "C" fn catch(vm: &mut Vm, site: u32, code: Gc<Code>) -> JsResult {
    let details = Optimised::of(code);
    for site in sites_outwards(&details, Site(site)) {
        let function = function_at(&details.frames, site);
        if function.bytecode().handler_for(site.pc()).is_some() {
            return vm.enter_handler(function, site.pc(), Thrown);
        }
        vm.record_unwinding(function, site.pc());
    }
    unreachable!("the builder found a handler")
}

extern "C" fn hot_call(vm: &mut Vm, frame: Frame) {
    policy::hot_call(vm, frame);
}

extern "C" fn hot_loop(vm: &mut Vm, frame: Frame) -> usize {
    usize::from(!policy::hot_optimised_loop(vm, frame))
}

extern "C" fn assert_type(vm: &mut Vm, value: Value, claim: u64, lowest: u64, highest: u64) -> JsResult {
    let (expected, rule) = (Type::unpack([claim, lowest, highest]), Rule::ALL[(claim >> 32) as usize]);
    if expected.contains(value) {
        return Ok(value);
    }
    let found = value.as_number().map_or_else(|| vm.describe(value), |number| format!("{number}"));
    let message = format!("{} gave the type {expected}, but the value is {found}", rule.name());
    Err(vm.terminate(Ending::Assertion { rule: Some(rule), message }))
}
