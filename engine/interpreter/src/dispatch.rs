//! The dispatch loop.
#![allow(unsafe_code)]

use crate::fast;
use t8_bytecode::{CacheSlot, Const, Instruction, Reg, Slot};
use t8_config::Tier;
use t8_runtime::helpers::{self, StoreMode};
use t8_runtime::{
    BinaryOp, Cache, CallTarget, Comparison, Frame, Gc, GcArray, Generator, JsResult, Key, Shared, UnaryOp, Value, Vm,
    Word,
};

pub extern "C" fn enter<const FAST: bool>(vm: &mut Vm, frame: Frame) -> JsResult {
    crate::prologue(vm, frame)?;
    run::<FAST>(vm, frame, 0, Value::UNDEFINED)
}

pub fn resume(vm: &mut Vm, frame: Frame, pc: u32, accumulator: Value) -> JsResult {
    if vm.config.fast_paths {
        run::<true>(vm, frame, pc, accumulator)
    } else {
        run::<false>(vm, frame, pc, accumulator)
    }
}

fn generator<'a>(value: Value) -> &'a Generator {
    value.data().expect("bytecode keeps a generator in this register")
}

fn list(value: Value) -> GcArray<Value> {
    value.as_list().expect("bytecode names a list here")
}

#[inline(always)]
fn constant(function: Gc<Shared>, index: Const) -> Value {
    // SAFETY: the bytecode builder gave out the index.
    unsafe { function.constants.get().items().add(index.0 as usize).read() }
}

#[inline(always)]
fn word<'a>(feedback: *mut u64, index: u32) -> &'a Word {
    // SAFETY: the bytecode builder gave out the index, and the function keeps its vector alive.
    unsafe { &*feedback.add(index as usize).cast() }
}

#[inline(never)]
fn run<const FAST: bool>(vm: &mut Vm, frame: Frame, pc: u32, mut acc: Value) -> JsResult {
    use Instruction::*;
    let function = frame.shared();
    let feedback = function.feedback.get().items();
    let at = |pc: u32| function.instructions.get().wrapping_add(pc as usize);
    let pc_before = |next: *const Instruction| ((next.addr() - at(1).addr()) / size_of::<Instruction>()) as u32;
    let slot = |slot: Slot| word(feedback, slot.0);
    let cache = |cache: CacheSlot| Cache::at(word(feedback, cache.0));
    let name = |index: Const| Key::from_raw(constant(function, index));
    let mut ip = at(pc);

    let result = 'function: loop {
        let thrown = 'dispatch: loop {
            macro_rules! attempt {
                ($result:expr) => {
                    match $result {
                        Ok(value) => value,
                        Err(thrown) => break 'dispatch thrown,
                    }
                };
            }
            macro_rules! either {
                ($fast:expr, $slow:expr) => {
                    match if FAST { $fast } else { None } {
                        Some(value) => value,
                        None => attempt!($slow),
                    }
                };
            }
            macro_rules! binary {
                ($op:ident, $left:expr, $right:expr, $slot:expr) => {{
                    let (op, left, right) = (BinaryOp::$op, $left, $right);
                    acc = either!(
                        fast::binary(op, left, right, || slot($slot)),
                        helpers::binary(vm, op, left, right, slot($slot))
                    );
                }};
            }
            macro_rules! unary {
                ($op:ident, $as_binary:ident $right:literal, $slot:expr) => {{
                    let fast = || fast::binary(BinaryOp::$as_binary, acc, Value::int($right), || slot($slot));
                    acc = either!(fast(), helpers::unary(vm, UnaryOp::$op, acc, slot($slot)));
                }};
            }
            macro_rules! compare {
                ($comparison:ident, $left:expr, $slot:expr) => {{
                    let (comparison, left) = (Comparison::$comparison, frame.get($left));
                    let fast = || fast::compare(comparison, left, acc, || slot($slot)).map(Value::boolean);
                    acc = either!(fast(), helpers::compare(vm, comparison, left, acc, slot($slot)));
                    // A test is nearly always followed by this jump, which then needs no dispatch.
                    // SAFETY: a test falls through.
                    if FAST && let JumpIfFalse(target) = unsafe { &*ip } {
                        ip = if acc == Value::FALSE { at(target.0) } else { ip.wrapping_add(1) };
                    }
                }};
            }
            macro_rules! call {
                ($callee:expr, $receiver:expr, $arguments:expr, $slot:expr) => {{
                    let (callee, callee_frame) = (frame.get($callee), vm.stack_top);
                    CallTarget::record(slot($slot), callee);
                    callee_frame.prepare(callee, Value::UNDEFINED, $receiver, $arguments);
                    acc = attempt!(vm.call_frame(callee_frame));
                }};
            }
            macro_rules! jump_if {
                ($condition:expr, $target:expr) => {
                    if $condition {
                        ip = at($target.0);
                    }
                };
            }
            macro_rules! store {
                ($fast:expr, $slow:expr) => {
                    either!($fast, $slow.map(drop))
                };
            }

            if !FAST && !vm.statistics.probes.is_empty() && !vm.config.check_frames {
                vm.compare_frame(frame, pc_before(ip.wrapping_add(1)), acc);
            }
            // SAFETY: jumps stay inside the bytecode, whose last instruction does not fall through.
            let instruction = unsafe { &*ip };
            ip = ip.wrapping_add(1);
            match *instruction {
                LdaZero => acc = Value::int(0),
                LdaSmi(value) => acc = Value::int(value),
                LdaUndefined => acc = Value::UNDEFINED,
                LdaNull => acc = Value::NULL,
                LdaTheHole => acc = Value::HOLE,
                LdaTrue => acc = Value::TRUE,
                LdaFalse => acc = Value::FALSE,
                LdaConstant(index) => acc = constant(function, index),
                Ldar(source) => acc = frame.get(source),
                Star(target) => frame.set(target.0, acc),
                Mov(source, target) => frame.set(target.0, frame.get(source)),

                LdaGlobal(key, at) => {
                    acc = either!(fast::load_global(slot(at)), helpers::load_global(vm, name(key), false, slot(at)))
                }
                LdaGlobalInsideTypeof(key, at) => acc = attempt!(helpers::load_global(vm, name(key), true, slot(at))),
                StaGlobal(key, at) => store!(
                    fast::store_global(slot(at), acc).then_some(()),
                    helpers::store_global(vm, name(key), acc, function.strict, slot(at))
                ),

                CreateFunctionContext(scope, size) => {
                    acc = helpers::create_context(
                        vm,
                        frame.context(),
                        constant(function, scope),
                        size as usize,
                        Value::UNDEFINED,
                    );
                }
                CreateBlockContext(scope, size) => {
                    acc = helpers::create_context(
                        vm,
                        frame.context(),
                        constant(function, scope),
                        size as usize,
                        Value::HOLE,
                    );
                }
                CloneContext => frame.set(Reg::CONTEXT, helpers::clone_context(vm, frame.context())),
                PushContext(saved) => {
                    frame.set(saved.0, frame.get(Reg::CONTEXT));
                    frame.set(Reg::CONTEXT, acc);
                }
                PopContext(saved) => frame.set(Reg::CONTEXT, frame.get(saved)),
                LdaCurrentContextSlot(index) => acc = frame.context().slots()[index as usize].get(),
                StaCurrentContextSlot(index) => frame.context().slots()[index as usize].set(acc),
                LdaContextSlot(index, depth) | LdaImmutableContextSlot(index, depth) => {
                    acc = frame.context().ancestor(depth).slots()[index as usize].get();
                }
                StaContextSlot(index, depth) => frame.context().ancestor(depth).slots()[index as usize].set(acc),
                ThrowReferenceErrorIfHole(key) => {
                    store!((!acc.is_hole()).then_some(()), helpers::throw_if_hole(vm, acc, name(key)))
                }

                GetNamedProperty(object, key, at) => {
                    let object = frame.get(object);
                    acc = either!(fast::load_named(object, &cache(at)), vm.load_named(object, name(key), cache(at)));
                }
                GetKeyedProperty(object, at) => {
                    let object = frame.get(object);
                    acc = either!(fast::load_keyed(vm, object, acc, &cache(at)), vm.load_keyed(object, acc, cache(at)));
                }
                SetNamedProperty(object, key, at) => store!(
                    fast::store_named(frame.get(object), acc, &cache(at)),
                    helpers::store_named(
                        vm,
                        frame.get(object),
                        name(key),
                        acc,
                        cache(at),
                        StoreMode::assignment(function.strict)
                    )
                ),
                DefineNamedOwnProperty(object, key, at) => store!(
                    fast::store_named(frame.get(object), acc, &cache(at)),
                    helpers::store_named(vm, frame.get(object), name(key), acc, cache(at), StoreMode::Define)
                ),
                SetKeyedProperty(object, key, at) => store!(
                    fast::store_keyed(vm, frame.get(object), frame.get(key), acc, &cache(at)),
                    helpers::store_keyed(
                        vm,
                        frame.get(object),
                        frame.get(key),
                        acc,
                        cache(at),
                        StoreMode::assignment(function.strict)
                    )
                ),
                DefineKeyedOwnProperty(object, key, at) => {
                    attempt!(helpers::store_keyed(
                        vm,
                        frame.get(object),
                        frame.get(key),
                        acc,
                        cache(at),
                        StoreMode::Define
                    ));
                }
                StaInArrayLiteral(array) => vm.push_element(attempt!(vm.require_object(frame.get(array))), acc),
                DeletePropertySloppy(object) => acc = attempt!(helpers::delete(vm, frame.get(object), acc, false)),
                DeletePropertyStrict(object) => acc = attempt!(helpers::delete(vm, frame.get(object), acc, true)),

                Add(left, at) => binary!(Add, frame.get(left), acc, at),
                Sub(left, at) => binary!(Sub, frame.get(left), acc, at),
                Mul(left, at) => binary!(Mul, frame.get(left), acc, at),
                Div(left, at) => binary!(Div, frame.get(left), acc, at),
                Mod(left, at) => binary!(Mod, frame.get(left), acc, at),
                Exp(left, at) => binary!(Exp, frame.get(left), acc, at),
                BitwiseOr(left, at) => binary!(Or, frame.get(left), acc, at),
                BitwiseXor(left, at) => binary!(Xor, frame.get(left), acc, at),
                BitwiseAnd(left, at) => binary!(And, frame.get(left), acc, at),
                ShiftLeft(left, at) => binary!(ShiftLeft, frame.get(left), acc, at),
                ShiftRight(left, at) => binary!(ShiftRight, frame.get(left), acc, at),
                ShiftRightLogical(left, at) => binary!(ShiftRightLogical, frame.get(left), acc, at),
                AddSmi(right, at) => binary!(Add, acc, Value::int(right), at),
                SubSmi(right, at) => binary!(Sub, acc, Value::int(right), at),
                MulSmi(right, at) => binary!(Mul, acc, Value::int(right), at),
                DivSmi(right, at) => binary!(Div, acc, Value::int(right), at),
                ModSmi(right, at) => binary!(Mod, acc, Value::int(right), at),
                BitwiseOrSmi(right, at) => binary!(Or, acc, Value::int(right), at),
                BitwiseXorSmi(right, at) => binary!(Xor, acc, Value::int(right), at),
                BitwiseAndSmi(right, at) => binary!(And, acc, Value::int(right), at),
                ShiftLeftSmi(right, at) => binary!(ShiftLeft, acc, Value::int(right), at),
                ShiftRightSmi(right, at) => binary!(ShiftRight, acc, Value::int(right), at),
                ShiftRightLogicalSmi(right, at) => binary!(ShiftRightLogical, acc, Value::int(right), at),
                Inc(at) => unary!(Inc, Add 1, at),
                Dec(at) => unary!(Dec, Sub 1, at),
                Negate(at) => unary!(Negate, Mul - 1, at),
                BitwiseNot(at) => unary!(BitwiseNot, Xor - 1, at),
                ToNumber(at) => unary!(ToNumber, Sub 0, at),
                ToNumeric(at) => unary!(ToNumeric, Sub 0, at),
                ToString => acc = attempt!(helpers::to_string(vm, acc)),
                ToName => acc = attempt!(helpers::to_name(vm, acc)),
                ToObject => acc = attempt!(helpers::to_object(vm, acc)),
                LogicalNot => acc = Value::boolean(acc == Value::FALSE),
                ToBooleanLogicalNot => acc = Value::boolean(!acc.to_boolean()),
                TypeOf => acc = helpers::type_of(vm, acc),
                ConvertReceiver if frame.get(Reg::THIS).is_object() => {}
                ConvertReceiver => frame.set(Reg::THIS, helpers::convert_receiver(vm, frame.get(Reg::THIS))),

                TestEqual(left, at) => compare!(Equal, left, at),
                TestEqualStrict(left, at) => compare!(StrictEqual, left, at),
                TestLessThan(left, at) => compare!(Less, left, at),
                TestGreaterThan(left, at) => compare!(Greater, left, at),
                TestLessThanOrEqual(left, at) => compare!(LessOrEqual, left, at),
                TestGreaterThanOrEqual(left, at) => compare!(GreaterOrEqual, left, at),
                TestInstanceOf(left, at) => acc = attempt!(helpers::instance_of(vm, frame.get(left), acc, slot(at))),
                TestIn(left) => acc = attempt!(helpers::has_in(vm, frame.get(left), acc)),
                TestReferenceEqual(left) => acc = Value::boolean(frame.get(left) == acc),
                TestUndetectable => acc = Value::boolean(acc.is_undetectable()),
                TestNull => acc = Value::boolean(acc.is_null()),
                TestUndefined => acc = Value::boolean(acc.is_undefined()),
                TestTypeOf(literal) => acc = Value::boolean(acc.type_of() == literal),

                CallProperty(callee, values, at) => {
                    call!(callee, frame.get(values.first), &frame.list(values)[1..], at)
                }
                CallProperty0(callee, receiver, at) => call!(callee, frame.get(receiver), &[], at),
                CallProperty1(callee, receiver, first, at) => {
                    call!(callee, frame.get(receiver), &[frame.get(first)], at)
                }
                CallProperty2(callee, receiver, first, second, at) => {
                    call!(callee, frame.get(receiver), &[frame.get(first), frame.get(second)], at);
                }
                CallUndefinedReceiver(callee, values, at) => call!(callee, Value::UNDEFINED, frame.list(values), at),
                CallUndefinedReceiver0(callee, at) => call!(callee, Value::UNDEFINED, &[], at),
                CallUndefinedReceiver1(callee, first, at) => call!(callee, Value::UNDEFINED, &[frame.get(first)], at),
                CallUndefinedReceiver2(callee, first, second, at) => {
                    call!(callee, Value::UNDEFINED, &[frame.get(first), frame.get(second)], at)
                }
                CallForwardArguments(apply, target, receiver, at) => {
                    acc = attempt!(helpers::call_forward_arguments(
                        vm,
                        frame.get(apply),
                        frame.get(target),
                        frame.get(receiver),
                        frame,
                        slot(at)
                    ));
                }
                Construct(callee, values, at) => {
                    let callee_frame = vm.stack_top;
                    callee_frame.prepare(frame.get(callee), acc, Value::HOLE, frame.list(values));
                    acc = attempt!(helpers::construct_frame(vm, callee_frame, Some(slot(at))));
                }
                CallRuntime(intrinsic, values) => {
                    acc = attempt!(helpers::call_runtime(
                        vm,
                        intrinsic,
                        frame.offset(values.first.index()),
                        values.count.into()
                    ));
                }

                CreateClosure(index) => acc = helpers::create_closure(vm, constant(function, index), frame.context()),
                CreateEmptyObjectLiteral => acc = helpers::create_empty_object(vm),
                CreateObjectLiteral(keys, values, at) => {
                    let first = frame.offset(values.first.index());
                    acc = helpers::create_object_literal(
                        vm,
                        list(constant(function, keys)),
                        first,
                        values.count.into(),
                        slot(at),
                    );
                }
                CreateArrayLiteral(values, at) => {
                    acc = helpers::create_array_literal(
                        vm,
                        frame.offset(values.first.index()),
                        values.count.into(),
                        slot(at),
                    );
                }
                CreateConstantArrayLiteral(values, at) => {
                    acc = helpers::create_constant_array(vm, list(constant(function, values)), slot(at))
                }
                CreateUnmappedArguments => {
                    acc = helpers::create_arguments(vm, list(frame.get(Reg::ARGUMENTS)), Value::UNDEFINED)
                }
                CreateMappedArguments => {
                    acc = helpers::create_arguments(vm, list(frame.get(Reg::ARGUMENTS)), frame.get(Reg::CALLEE))
                }
                CreateRestParameter(start) => {
                    acc = helpers::create_rest(vm, list(frame.get(Reg::ARGUMENTS)), start as usize)
                }

                Jump(target) => ip = at(target.0),
                JumpLoop(header) => {
                    function.budget.set(function.budget.get().wrapping_sub(1));
                    if function.budget.get() < 0 {
                        match (vm.hooks.hot_loop)(vm, frame, pc_before(ip), Tier::Ignition) {
                            Some(Ok(Value::RESUME)) => {
                                (ip, acc) = (at(vm.resume_at.0), vm.resume_at.1);
                                continue;
                            }
                            Some(result) => break 'function result,
                            None => {}
                        }
                    }
                    attempt!(vm.tick());
                    ip = at(header.0);
                }
                JumpIfTrue(target) => jump_if!(acc == Value::TRUE, target),
                JumpIfFalse(target) => jump_if!(acc == Value::FALSE, target),
                JumpIfToBooleanTrue(target) => jump_if!(acc.to_boolean(), target),
                JumpIfToBooleanFalse(target) => jump_if!(!acc.to_boolean(), target),
                JumpIfNull(target) => jump_if!(acc.is_null(), target),
                JumpIfNotNull(target) => jump_if!(!acc.is_null(), target),
                JumpIfUndefined(target) => jump_if!(acc.is_undefined(), target),
                JumpIfNotUndefined(target) => jump_if!(!acc.is_undefined(), target),
                JumpIfUndefinedOrNull(target) => jump_if!(acc.is_nullish(), target),
                JumpIfJSReceiver(target) => jump_if!(acc.is_object(), target),
                JumpIfTheHole(target) => jump_if!(acc.is_hole(), target),
                SwitchOnSmiNoFeedback(table, first) => {
                    let index = helpers::switch_index(vm, acc, first).bits() as u32;
                    function.bytecode().jump_table(table).get(index as usize).inspect(|target| ip = at(target.0));
                }
                Return => break 'function Ok(acc),
                Throw => break vm.throw(acc),
                ReThrow => break vm.rethrow(acc),

                ForInEnumerate => acc = attempt!(helpers::for_in_enumerate(vm, acc)),
                ForInNext(enumerator) => acc = attempt!(helpers::for_in_next(vm, frame.get(enumerator))),
                GetIterator(object, at) => acc = attempt!(helpers::get_iterator(vm, frame.get(object), cache(at))),
                ForOfNext(iterator, next, at) => {
                    acc = attempt!(helpers::for_of_next(vm, frame.get(iterator), frame.get(next), slot(at)))
                }

                SwitchOnGeneratorState(_) if frame.get(Reg::NEW_TARGET).is_undefined() => {}
                SwitchOnGeneratorState(table) => {
                    let index = generator(frame.get(Reg::NEW_TARGET)).resume_index.get();
                    ip = at(function.bytecode().jump_table(table)[index as usize].0);
                }
                SuspendGenerator(object, registers, index) => {
                    generator(frame.get(object)).suspend(frame, registers, index);
                    break 'function Ok(acc);
                }
                ResumeGenerator(registers) => acc = generator(frame.get(Reg::NEW_TARGET)).restore(frame, registers),
                GetResumeMode(object) => acc = Value::int(generator(frame.get(object)).mode.get() as i32),
            }
        };
        match vm.unwind(frame, pc_before(ip), thrown) {
            Ok((target, exception)) => (ip, acc) = (at(target), exception),
            Err(thrown) => break Err(thrown),
        }
    };
    vm.stack_top = frame;
    result
}
