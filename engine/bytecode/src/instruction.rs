//! The instruction table. It drives the printer, liveness and every tier.

use crate::{CacheSlot, Const, Intrinsic, JumpTable, Label, Operand, Out, Reg, RegList, Slot, TypeofLiteral};

/// What an instruction does with the accumulator. One that does not write it leaves it unchanged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accumulator {
    Ignores,
    Reads,
    Writes,
    Updates,
}

impl Accumulator {
    pub fn is_read(self) -> bool {
        matches!(self, Accumulator::Reads | Accumulator::Updates)
    }

    pub fn is_written(self) -> bool {
        matches!(self, Accumulator::Writes | Accumulator::Updates)
    }
}

macro_rules! instructions {
    ($($(#[$doc:meta])* $accumulator:ident $name:ident $(($($field:ident: $type:ty),*))?;)*) => {
        /// One bytecode with its operands, under V8's name where V8 has one. All are the same size.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u8)]
        pub enum Instruction { $($(#[$doc])* $name $(($($type),*))?,)* }

        impl Instruction {
            pub const NAMES: &[&str] = &[$(stringify!($name),)*];

            pub fn name(&self) -> &'static str {
                match self { $(Instruction::$name { .. } => stringify!($name),)* }
            }

            pub fn accumulator(&self) -> Accumulator {
                match self { $(Instruction::$name { .. } => Accumulator::$accumulator,)* }
            }

            /// Visits the operands in order.
            pub fn for_each_operand(&self, visit: &mut dyn FnMut(Operand)) {
                match *self { $(Instruction::$name $(($($field),*))? => { $($(visit($field.into());)*)? })* }
            }
        }
    };
}

instructions! {
    Writes LdaZero;
    Writes LdaSmi(value: i32);
    Writes LdaUndefined;
    Writes LdaNull;
    /// The marker of an uninitialised binding or a missing element. JavaScript never sees it.
    Writes LdaTheHole;
    Writes LdaTrue;
    Writes LdaFalse;
    Writes LdaConstant(constant: Const);
    Writes Ldar(source: Reg);
    Reads Star(target: Out);
    Ignores Mov(source: Reg, target: Out);

    /// Reads a script-level `let`, `const` or class, or else a property of the global object.
    Writes LdaGlobal(name: Const, slot: Slot);
    Writes LdaGlobalInsideTypeof(name: Const, slot: Slot);
    /// An assignment, with its checks. Declarations initialise through an intrinsic.
    Reads StaGlobal(name: Const, slot: Slot);

    /// A child of the current context, for a [`crate::Constant::Scope`], with every slot `undefined`.
    Writes CreateFunctionContext(scope: Const, size: u32);
    /// As `CreateFunctionContext`, with every slot the hole.
    Writes CreateBlockContext(scope: Const, size: u32);
    /// Replaces the current context by a copy, for the next iteration of a `for (let …)`.
    Ignores CloneContext;
    /// Saves the current context and makes the accumulator current.
    Reads PushContext(saved: Out);
    Ignores PopContext(saved: Reg);
    Writes LdaCurrentContextSlot(index: u32);
    Reads StaCurrentContextSlot(index: u32);
    /// `depth` counts parents from the current context.
    Writes LdaContextSlot(index: u32, depth: u32);
    Reads StaContextSlot(index: u32, depth: u32);
    /// For a slot that never changes again once it holds something other than the hole or `undefined`.
    Writes LdaImmutableContextSlot(index: u32, depth: u32);
    Reads ThrowReferenceErrorIfHole(name: Const);

    /// The name is never an array index; use the keyed form for those.
    Writes GetNamedProperty(object: Reg, name: Const, cache: CacheSlot);
    /// The key is in the accumulator. A private name reads an own field, or throws.
    Updates GetKeyedProperty(object: Reg, cache: CacheSlot);
    Reads SetNamedProperty(object: Reg, name: Const, cache: CacheSlot);
    /// A private name writes an existing own field, or throws.
    Reads SetKeyedProperty(object: Reg, key: Reg, cache: CacheSlot);
    /// CreateDataPropertyOrThrow.
    Reads DefineNamedOwnProperty(object: Reg, name: Const, cache: CacheSlot);
    /// CreateDataPropertyOrThrow. A private name adds a field, and throws if it is there already.
    Reads DefineKeyedOwnProperty(object: Reg, key: Reg, cache: CacheSlot);
    /// Appends the accumulator, which may be the hole, to an array literal under construction.
    Reads StaInArrayLiteral(array: Reg);
    /// The key is in the accumulator.
    Updates DeletePropertySloppy(object: Reg);
    Updates DeletePropertyStrict(object: Reg);

    /// The register is the left operand and the accumulator the right, here and in the tests below.
    Updates Add(left: Reg, slot: Slot);
    Updates Sub(left: Reg, slot: Slot);
    Updates Mul(left: Reg, slot: Slot);
    Updates Div(left: Reg, slot: Slot);
    Updates Mod(left: Reg, slot: Slot);
    Updates Exp(left: Reg, slot: Slot);
    Updates BitwiseOr(left: Reg, slot: Slot);
    Updates BitwiseXor(left: Reg, slot: Slot);
    Updates BitwiseAnd(left: Reg, slot: Slot);
    Updates ShiftLeft(left: Reg, slot: Slot);
    Updates ShiftRight(left: Reg, slot: Slot);
    Updates ShiftRightLogical(left: Reg, slot: Slot);
    /// In the Smi forms the accumulator is the left operand.
    Updates AddSmi(right: i32, slot: Slot);
    Updates SubSmi(right: i32, slot: Slot);
    Updates MulSmi(right: i32, slot: Slot);
    Updates DivSmi(right: i32, slot: Slot);
    Updates ModSmi(right: i32, slot: Slot);
    Updates BitwiseOrSmi(right: i32, slot: Slot);
    Updates BitwiseXorSmi(right: i32, slot: Slot);
    Updates BitwiseAndSmi(right: i32, slot: Slot);
    Updates ShiftLeftSmi(right: i32, slot: Slot);
    Updates ShiftRightSmi(right: i32, slot: Slot);
    Updates ShiftRightLogicalSmi(right: i32, slot: Slot);
    /// Includes ToNumeric, as do `Dec`, `Negate` and `BitwiseNot`.
    Updates Inc(slot: Slot);
    Updates Dec(slot: Slot);
    Updates Negate(slot: Slot);
    Updates BitwiseNot(slot: Slot);
    Updates ToNumber(slot: Slot);
    Updates ToNumeric(slot: Slot);
    Updates ToString;
    /// ToPropertyKey. A number may be left as it is.
    Updates ToName;
    Updates ToObject;
    /// The accumulator must be a boolean.
    Updates LogicalNot;
    Updates ToBooleanLogicalNot;
    Updates TypeOf;
    /// Coerces `this` in place, as a sloppy function that uses it must on entry.
    Ignores ConvertReceiver;

    Updates TestEqual(left: Reg, slot: Slot);
    Updates TestEqualStrict(left: Reg, slot: Slot);
    Updates TestLessThan(left: Reg, slot: Slot);
    Updates TestGreaterThan(left: Reg, slot: Slot);
    Updates TestLessThanOrEqual(left: Reg, slot: Slot);
    Updates TestGreaterThanOrEqual(left: Reg, slot: Slot);
    Updates TestInstanceOf(left: Reg, slot: Slot);
    /// A private name on the left is a brand check.
    Updates TestIn(left: Reg);
    /// Compares bits. For the hole, booleans, objects and the generator's own Smi tokens.
    Updates TestReferenceEqual(left: Reg);
    /// `== null`.
    Updates TestUndetectable;
    Updates TestNull;
    Updates TestUndefined;
    Updates TestTypeOf(literal: TypeofLiteral);

    /// The list starts with the receiver.
    Writes CallProperty(callee: Reg, receiver_and_arguments: RegList, slot: Slot);
    Writes CallProperty0(callee: Reg, receiver: Reg, slot: Slot);
    Writes CallProperty1(callee: Reg, receiver: Reg, first: Reg, slot: Slot);
    Writes CallProperty2(callee: Reg, receiver: Reg, first: Reg, second: Reg, slot: Slot);
    Writes CallUndefinedReceiver(callee: Reg, arguments: RegList, slot: Slot);
    Writes CallUndefinedReceiver0(callee: Reg, slot: Slot);
    Writes CallUndefinedReceiver1(callee: Reg, first: Reg, slot: Slot);
    Writes CallUndefinedReceiver2(callee: Reg, first: Reg, second: Reg, slot: Slot);
    /// `function.apply(receiver, arguments)`, where `apply` holds what `function.apply` gave. For a function whose
    /// `arguments` is unmapped or has nothing to map, and is mentioned only here, outside any loop.
    Writes CallForwardArguments(apply: Reg, function: Reg, receiver: Reg, slot: Slot);
    /// The accumulator holds `new.target`. For a base constructor the engine makes `this`, and uses it unless an
    /// object is returned. A derived one returns its `this` binding (perhaps the hole) in place of `undefined`, and
    /// the engine throws unless that is an object. A class constructor's own bytecode rejects a call without `new`.
    Updates Construct(callee: Reg, arguments: RegList, slot: Slot);
    /// Everything rare. It may run JavaScript and throw; it cannot see or change the frame.
    Writes CallRuntime(intrinsic: Intrinsic, arguments: RegList);

    /// Closes a [`crate::Constant::Function`] over the current context.
    Writes CreateClosure(function: Const);
    Writes CreateEmptyObjectLiteral;
    /// An object with the [`crate::Constant::Keys`] (distinct, no array index, at most 64) and these values.
    Writes CreateObjectLiteral(keys: Const, values: RegList, slot: Slot);
    /// An array of these values, of which any may be the hole.
    Writes CreateArrayLiteral(values: RegList, slot: Slot);
    /// A copy of a [`crate::Constant::List`].
    Writes CreateConstantArrayLiteral(values: Const, slot: Slot);
    /// This and the next two need [`crate::Bytecode::uses_actual_arguments`], and come before any suspend.
    Writes CreateUnmappedArguments;
    /// The sloppy kind, with `callee`, aliasing nothing yet. An intrinsic ties it to parameters.
    Writes CreateMappedArguments;
    Writes CreateRestParameter(start: u32);

    Ignores Jump(target: Label);
    /// The only backward jump. It spends fuel, and is where on-stack replacement happens.
    Ignores JumpLoop(header: Label);
    /// The accumulator must be a boolean, as for `JumpIfFalse`.
    Reads JumpIfTrue(target: Label);
    Reads JumpIfFalse(target: Label);
    Reads JumpIfToBooleanTrue(target: Label);
    Reads JumpIfToBooleanFalse(target: Label);
    Reads JumpIfNull(target: Label);
    Reads JumpIfNotNull(target: Label);
    Reads JumpIfUndefined(target: Label);
    Reads JumpIfNotUndefined(target: Label);
    Reads JumpIfUndefinedOrNull(target: Label);
    Reads JumpIfJSReceiver(target: Label);
    Reads JumpIfTheHole(target: Label);
    /// Jumps to entry `accumulator - first` if the accumulator is a number equal to an integer in the table's range.
    Reads SwitchOnSmiNoFeedback(table: JumpTable, first: i32);
    Reads Return;
    Reads Throw;
    /// As `Throw`, keeping the position at which the exception was first thrown.
    Reads ReThrow;

    /// From any value (`undefined` and `null` have no keys) to an enumerator.
    Updates ForInEnumerate;
    /// The next key, or `undefined` at the end.
    Writes ForInNext(enumerator: Reg);
    /// Calls `object[Symbol.iterator]()` and checks that the result is an object.
    Writes GetIterator(object: Reg, cache: CacheSlot);
    /// IteratorStepValue: the next value, or the hole when done.
    Writes ForOfNext(iterator: Reg, next: Reg, slot: Slot);

    /// First in a resumable function. Falls through on the first call; on a resume, jumps to the entry of the table
    /// that `SuspendGenerator` named, which is a `ResumeGenerator`.
    Ignores SwitchOnGeneratorState(table: JumpTable);
    /// Saves the context and the registers (from `this` up) in the generator object, and returns the accumulator.
    Reads SuspendGenerator(generator: Reg, registers: RegList, resume_index: u32);
    /// Restores what the `SuspendGenerator` just before it saved, and loads the value that was sent.
    Writes ResumeGenerator(registers: RegList);
    /// How the generator was resumed, as a Smi: 0 for `next`, 1 for `return`, 2 for `throw`.
    Writes GetResumeMode(generator: Reg);
}

const _: () = assert!(size_of::<Instruction>() == 16);

impl Instruction {
    /// Whether execution can go on to the next instruction.
    pub fn falls_through(&self) -> bool {
        use Instruction::*;
        !matches!(self, Jump(_) | JumpLoop(_) | Return | Throw | ReThrow | SuspendGenerator(..))
    }

    pub fn jump_target(mut self) -> Option<Label> {
        self.jump_target_mut().copied()
    }

    pub fn jump_table(&self) -> Option<JumpTable> {
        match *self {
            Instruction::SwitchOnSmiNoFeedback(table, _) | Instruction::SwitchOnGeneratorState(table) => Some(table),
            _ => None,
        }
    }

    pub(crate) fn jump_target_mut(&mut self) -> Option<&mut Label> {
        use Instruction::*;
        match self {
            Jump(target)
            | JumpLoop(target)
            | JumpIfTrue(target)
            | JumpIfFalse(target)
            | JumpIfToBooleanTrue(target)
            | JumpIfToBooleanFalse(target)
            | JumpIfNull(target)
            | JumpIfNotNull(target)
            | JumpIfUndefined(target)
            | JumpIfNotUndefined(target)
            | JumpIfUndefinedOrNull(target)
            | JumpIfJSReceiver(target)
            | JumpIfTheHole(target) => Some(target),
            _ => None,
        }
    }
}
