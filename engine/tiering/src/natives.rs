//! V8's `%Name(…)` functions for steering the tiers from a script.
//!
//! A request for an optimiser that the mode does not have goes to the best one that it has, and with none does
//! nothing, so that one script runs in every mode.

use crate::policy;
use std::cell::Cell;
use t8_bytecode::Constant;
use t8_config::Tier;
use t8_graph_builder::Profile;
use t8_runtime::{Args, Attributes, Closure, ElementKind, Gc, JsResult, NativeFn, Shared, Value, Vm};

#[derive(Default)]
struct OsrRequest(Cell<bool>);

/// Accepted because V8's tests call them; t8 needs no such preparation. The builder makes `DeoptimizeNow` a deopt.
const WITHOUT_EFFECT: &[&str] = &[
    "DeoptimizeNow",
    "EnsureFeedbackVectorForFunction",
    "ClearFunctionFeedback",
    "DisableOptimizationFinalization",
    "WaitForBackgroundOptimization",
    "FinalizeOptimization",
    "SetAllocationTimeout",
    "HeapObjectVerify",
    "VerifyType",
    "TurbofanStaticAssert",
    "CompleteInobjectSlackTracking",
    "ToFastProperties",
    "FlattenString",
    "BaselineOsr",
];

const NATIVES: &[(&str, NativeFn)] = &[
    ("PrepareFunctionForOptimization", |vm, args| linked(vm, args).map(|_| Value::UNDEFINED)),
    ("OptimizeFunctionOnNextCall", |vm, args| optimise(vm, args, policy::optimisers(vm).last())),
    ("OptimizeMaglevOnNextCall", |vm, args| optimise(vm, args, policy::optimisers(vm).next())),
    ("CompileBaseline", |vm, args| {
        let function = linked(vm, args)?.filter(|_| vm.config.thresholds.of(Tier::Sparkplug).is_some());
        function.inspect(|&function| policy::compile_now(vm, function, Tier::Sparkplug));
        Ok(Value::UNDEFINED)
    }),
    ("OptimizeOsr", |vm, _| {
        vm.state::<OsrRequest>().0.set(true);
        Ok(Value::UNDEFINED)
    }),
    ("DeoptimizeFunction", |vm, args| {
        function(args).inspect(|&function| deoptimise(vm, function));
        Ok(Value::UNDEFINED)
    }),
    ("NeverOptimizeFunction", |vm, args| {
        function(args).inspect(|&function| {
            Profile::of(function).never_optimise.set(true);
            deoptimise(vm, function);
        });
        Ok(Value::UNDEFINED)
    }),
    ("GetOptimizationStatus", |_, args| Ok(function(args).map_or(0, status).into())),
    ("ActiveTierIsIgnition", |_, args| Ok((active_tier(args) == Some(Tier::Ignition)).into())),
    ("ActiveTierIsSparkplug", |_, args| Ok((active_tier(args) == Some(Tier::Sparkplug)).into())),
    ("ActiveTierIsMaglev", |_, args| Ok((active_tier(args) == Some(Tier::Maglev)).into())),
    ("ActiveTierIsTurbofan", |_, args| Ok((active_tier(args) > Some(Tier::Maglev)).into())),
    ("DebugPrint", |vm, args| {
        vm.write_output(&format!("DebugPrint: {}\n", vm.describe(args.get(0)))).map(|()| args.get(0))
    }),
    ("CollectGarbage", |vm, _| {
        vm.collect_garbage();
        Ok(Value::UNDEFINED)
    }),
    ("IsSmi", |_, args| Ok(args.get(0).as_number().is_some_and(|number| Value::number(number).is_int()).into())),
    ("HaveSameMap", |_, args| {
        let [left, right] = [0, 1].map(|index| args.get(index).as_object().map(|object| object.shape()));
        Ok((left == right).into())
    }),
    ("HasFastProperties", |_, args| {
        Ok(args.get(0).as_object().is_some_and(|object| !object.shape().is_dictionary).into())
    }),
    ("HasSmiElements", |_, args| has_elements(args, ElementKind::holds_only_smis)),
    ("HasDoubleElements", |_, args| has_elements(args, |kind| kind.holds_only_numbers() && !kind.holds_only_smis())),
    ("HasObjectElements", |_, args| {
        has_elements(args, |kind| matches!(kind, ElementKind::Packed | ElementKind::Holey))
    }),
    ("HasHoleyElements", |_, args| has_elements(args, ElementKind::is_holey)),
    ("HasDictionaryElements", |_, args| has_elements(args, |kind| kind == ElementKind::Sparse)),
];

/// Registers them in the current realm. Only `--allow-natives-syntax` lets a script name one.
pub fn install_natives(vm: &Vm) {
    let identity: NativeFn = |_, args| Ok(args.get(0));
    for (name, native) in NATIVES.iter().copied().chain(WITHOUT_EFFECT.iter().map(|&name| (name, identity))) {
        let key = vm.key(format!("%{name}").as_str());
        vm.define_value(vm.realm().registry, key, vm.new_native(key, 0, native), Attributes::HIDDEN);
    }
}

fn function(args: Args) -> Option<Gc<Shared>> {
    args.get(0).data::<Closure>().map(|closure| closure.shared)
}

fn linked(vm: &mut Vm, args: Args) -> JsResult<Option<Gc<Shared>>> {
    function(args).map(|function| vm.link(function).map(|()| function)).transpose()
}

fn optimise(vm: &mut Vm, args: Args, tier: Option<Tier>) -> JsResult {
    if let Some((function, tier)) = linked(vm, args)?.zip(tier)
        && !Profile::of(function).never_optimise.get()
        && active_tier(args) < Some(tier)
    {
        policy::compile_now(vm, function, tier);
    }
    Ok(Value::UNDEFINED)
}

fn deoptimise(vm: &Vm, function: Gc<Shared>) {
    let for_loops = std::iter::successors(function.osr.get(), |code| code.next.get());
    for_loops.chain(function.optimised.get()).for_each(|code| vm.discard_code(code));
}

fn tier_of(function: Gc<Shared>) -> Tier {
    function.optimised.get().or(function.baseline.get()).map_or(Tier::Ignition, |code| code.tier)
}

fn active_tier(args: Args) -> Option<Tier> {
    function(args).map(tier_of)
}

/// The bits that V8 12 and 13 give.
fn status(function: Gc<Shared>) -> i32 {
    const IS_FUNCTION: i32 = 1;
    const OPTIMISED: i32 = 1 << 4;
    IS_FUNCTION
        | match tier_of(function) {
            Tier::Ignition => 1 << 7,
            Tier::Sparkplug => 1 << 15,
            Tier::Maglev => OPTIMISED | 1 << 5,
            Tier::Turboprop | Tier::Turbofan => OPTIMISED | 1 << 6,
        }
}

fn has_elements(args: Args, test: fn(ElementKind) -> bool) -> JsResult {
    Ok(args.get(0).as_object().is_some_and(|object| test(object.shape().elements)).into())
}

/// Whether the function mentions `%OptimizeOsr`, and so has to be looked at on every back edge.
pub fn may_ask_for_osr(vm: &Vm, function: Gc<Shared>) -> bool {
    let is_its_name = |constant: &Constant| matches!(constant, Constant::String(text) if text.iter().copied().eq("OptimizeOsr".encode_utf16()));
    vm.config.natives
        && policy::optimisers(vm).next().is_some()
        && function.bytecode().constants.iter().any(is_its_name)
}

pub fn take_osr_request(vm: &Vm) -> Option<Tier> {
    policy::optimisers(vm).last().filter(|_| vm.config.natives && vm.state::<OsrRequest>().0.take())
}
