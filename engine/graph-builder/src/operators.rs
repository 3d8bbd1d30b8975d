//! Arithmetic, comparisons and tests.

use crate::builder::{Builder, Join};
use t8_bytecode::{Instruction, Slot, TypeofLiteral};
use t8_config::{DeoptReason, Fault, Rule};
use t8_ir::{Checks, Kinds, NodeId, Op};
use t8_runtime::helpers::Helper;
use t8_runtime::{BinaryOp, Comparison, Fact, Seen, UnaryOp};

const INTS: Seen = Seen(Seen::INT.0 | Seen::OVERFLOW.0);
const NUMBERS: Seen = Seen(INTS.0 | Seen::NUMBER.0);
const NUMBERS_AND_ODDBALLS: Seen = Seen(NUMBERS.0 | Seen::ODDBALL.0);

impl Builder<'_> {
    /// What an operator has met, with what is plain from its operands; `None` if nothing is known.
    fn seen(&self, slot: Slot, operands: [NodeId; 2]) -> Option<Seen> {
        let table = [
            (Kinds::SMI, Seen::INT),
            (Kinds::NUMBER, if self.has_feedback { Seen::INT } else { Seen::NUMBER }),
            (Kinds::ODDBALL, Seen::ODDBALL),
            (Kinds::STRING, Seen::STRING),
            (Kinds::BIGINT, Seen::BIGINT),
            (Kinds::RECEIVER, Seen::OBJECT),
        ];
        operands.into_iter().try_fold(Seen(self.feedback(slot.0).get()), |seen, operand| {
            let kinds = self.kinds(operand);
            let plain = table.iter().find(|row| row.0.contains(kinds)).map(|row| row.1);
            let plain = if kinds == Kinds::DOUBLE { Some(Seen::NUMBER) } else { plain };
            Some(seen | plain.or(self.has_feedback.then_some(Seen::NOTHING))?)
        })
    }

    fn lost_int32(&self) -> bool {
        use DeoptReason::*;
        [Overflow, MinusZero, LostPrecision, DivisionByZero].into_iter().any(|reason| self.failed(reason))
    }

    fn numbers(&mut self, seen: Seen, operands: [NodeId; 2]) -> [NodeId; 2] {
        operands.map(|operand| if seen.is_within(NUMBERS) { operand } else { self.oddball_to_number(operand) })
    }

    pub fn binary(&mut self, op: BinaryOp, left: NodeId, right: NodeId, slot: Slot) -> Option<NodeId> {
        let seen = self.seen(slot, [left, right])?;
        if op == BinaryOp::Add && seen == Seen::STRING && self.speculate(Rule::StringConcat) {
            [left, right]
                .into_iter()
                .for_each(|operand| self.check_is(operand, Kinds::STRING, DeoptReason::NotAString));
            return Some(self.helper(Helper::Concat, &[left, right]));
        }
        if seen == Seen::BIGINT {
            return self.bigint_arithmetic(op, [left, right]);
        }
        self.arithmetic(op, [left, right], seen)
    }

    fn arithmetic(&mut self, op: BinaryOp, operands: [NodeId; 2], seen: Seen) -> Option<NodeId> {
        if !seen.is_within(NUMBERS_AND_ODDBALLS) {
            return None;
        }
        let stays_int32 = seen.is_within(Seen::INT) && !self.lost_int32();
        let takes_int32s = seen.is_within(INTS) && !self.failed(DeoptReason::LostPrecision);
        if op.is_bitwise() {
            return self.speculate(Rule::Bitwise).then(|| {
                let operands = self.numbers(seen, operands);
                let inputs = operands.map(|operand| {
                    let is_unboxed = self.graph.op(operand).is_box();
                    if takes_int32s && !is_unboxed { self.int32(operand) } else { self.truncated(operand) }
                });
                let bits = self.int32_op(op, inputs);
                if op == BinaryOp::ShiftRightLogical {
                    self.box_uint32(bits, stays_int32)
                } else {
                    self.emit(Op::BoxInt32, &[bits])
                }
            });
        }
        if stays_int32 && op != BinaryOp::Exp && self.speculate(Rule::Int32Arithmetic) {
            let checks = if matches!(op, BinaryOp::Add | BinaryOp::Sub) { Checks::OVERFLOW } else { Checks::all() };
            return Some(self.checked(op, operands, checks));
        }
        self.speculate(Rule::Float64Arithmetic).then(|| {
            let inputs = self.numbers(seen, operands).map(|operand| {
                if takes_int32s && !self.graph.op(operand).is_box() && !self.graph.op(operand).is_constant() {
                    let int = self.int32(operand);
                    return self.emit(Op::Int32ToFloat64, &[int]);
                }
                self.float64(operand)
            });
            let result = self.emit(Op::Float64(op), &inputs);
            // Where the lower tiers would often give a Smi, so must this code, or it spoils the feedback of others.
            let is_often_whole =
                !seen.is_within(NUMBERS) || takes_int32s || matches!(op, BinaryOp::Mod | BinaryOp::Exp);
            self.emit(if is_often_whole { Op::BoxNumber } else { Op::BoxFloat64 }, &[result])
        })
    }

    fn checked(&mut self, op: BinaryOp, operands: [NodeId; 2], checks: Checks) -> NodeId {
        let inputs = operands.map(|operand| self.int32(operand));
        let result = self.emit(Op::Int32(op, checks), &inputs);
        self.emit(Op::BoxInt32, &[result])
    }

    pub fn box_uint32(&mut self, bits: NodeId, expects_int32: bool) -> NodeId {
        let number = self.emit(Op::Uint32ToFloat64, &[bits]);
        if !expects_int32 {
            return self.emit(Op::BoxNumber, &[number]);
        }
        let zero = self.graph.int32(0);
        self.check_that(Op::CompareInt32(Comparison::GreaterOrEqual), [bits, zero], DeoptReason::Overflow);
        self.emit(Op::BoxInt32, &[bits])
    }

    pub fn unary(&mut self, op: UnaryOp, operand: NodeId, slot: Slot) -> Option<NodeId> {
        let (as_binary, right) = op.as_binary();
        let operands = [operand, self.value(right)];
        let seen = self.seen(slot, operands)?;
        // The constant beside the operand counts as an int32.
        let is_bigint = seen == Seen::BIGINT | Seen::INT && self.feedback(slot.0).get() == Seen::BIGINT.0;
        match op {
            UnaryOp::ToNumeric if is_bigint => self.assume(operand, Kinds::BIGINT, DeoptReason::NotABigInt),
            _ if is_bigint && op != UnaryOp::ToNumber => self.bigint_unary(as_binary, operand, right),
            UnaryOp::ToNumber | UnaryOp::ToNumeric => {
                (seen.is_within(NUMBERS_AND_ODDBALLS) && self.speculate(Rule::Conversion)).then(|| {
                    let [number, _] = self.numbers(seen, operands);
                    let is_int = seen.is_within(Seen::INT) && !self.failed(DeoptReason::NotASmi);
                    if is_int && !self.graph.op(number).is_box() {
                        let int = self.int32(number);
                        return self.emit(Op::BoxInt32, &[int]);
                    }
                    self.check_is(number, Kinds::NUMBER, DeoptReason::NotANumber);
                    number
                })
            }
            UnaryOp::Negate if seen.is_within(Seen::INT) && !self.lost_int32() && self.speculate(Rule::Negation) => {
                let checks = if self.planted(Fault::NegateZero) { Checks::OVERFLOW } else { Checks::all() };
                Some(self.checked(as_binary, operands, checks))
            }
            _ => self.arithmetic(as_binary, operands, seen),
        }
    }

    pub fn compare(&mut self, comparison: Comparison, left: NodeId, right: NodeId, slot: Slot) -> Option<NodeId> {
        let operands = [left, right];
        let seen = self.seen(slot, operands);
        if let Some(result) = (seen == Some(Seen::BIGINT)).then(|| self.compare_bigints(comparison, operands)).flatten()
        {
            return Some(result);
        }
        let numeric = if comparison.is_equality() { NUMBERS } else { NUMBERS_AND_ODDBALLS };
        let condition = match seen.filter(|seen| seen.is_within(numeric)) {
            Some(seen) if self.speculate(Rule::NumberCompare) => self.compare_numbers(comparison, operands, seen),
            _ if comparison.is_equality() => return self.equality(comparison, operands, seen),
            _ => return None,
        };
        Some(self.box_bool(condition))
    }

    fn compare_numbers(&mut self, comparison: Comparison, operands: [NodeId; 2], seen: Seen) -> NodeId {
        if seen.is_within(Seen::INT) && !self.lost_int32() {
            let inputs = operands.map(|operand| self.index(operand));
            return self.emit(Op::CompareInt32(comparison), &inputs);
        }
        let inputs = self.numbers(seen, operands).map(|operand| self.float64(operand));
        if comparison == Comparison::LessOrEqual && self.planted(Fault::NanCompare) {
            let greater = self.emit(Op::CompareFloat64(Comparison::Greater), &inputs);
            return self.not(greater);
        }
        self.emit(Op::CompareFloat64(comparison), &inputs)
    }

    fn equality(&mut self, comparison: Comparison, operands: [NodeId; 2], seen: Option<Seen>) -> Option<NodeId> {
        let seen = seen.filter(|_| !self.frame.failures.is_hopeless());
        let is_strict = comparison == Comparison::StrictEqual;
        let may_be_nullish = seen == Some(Seen::OBJECT | Seen::ODDBALL) && !self.failed(DeoptReason::NotAnObject);
        let (op, expected, reason) = match seen {
            _ if is_strict && operands.iter().any(|&operand| Kinds::UNIQUE.contains(self.kinds(operand))) => {
                (Op::Same, Kinds::ANY, DeoptReason::NotAnObject)
            }
            Some(Seen::OBJECT) => (Op::Same, Kinds::RECEIVER, DeoptReason::NotAnObject),
            _ if is_strict => (Op::StrictEqual, Kinds::ANY, DeoptReason::NotAnObject),
            Some(Seen::STRING) => (Op::StrictEqual, Kinds::STRING, DeoptReason::NotAString),
            _ if may_be_nullish => {
                (Op::Same, (Kinds::TRUTHY - Kinds::SYMBOL) | Kinds::NULLISH, DeoptReason::NotAnObject)
            }
            _ => return None,
        };
        if !self.allow(Rule::Equality) {
            return None;
        }
        operands
            .into_iter()
            .take(if is_strict { 1 } else { 2 })
            .for_each(|operand| self.check_is(operand, expected, reason));
        let mut join = Join::new();
        if !is_strict && may_be_nullish && !self.planted(Fault::NullIsNotUndefined) {
            let is_nullish = self.is(operands[0], Kinds::NULLISH);
            self.when(is_nullish, &mut join, |this| {
                let both = this.is(operands[1], Kinds::NULLISH);
                this.box_bool(both)
            });
        }
        let equal = self.emit(op, &operands);
        let equal = self.box_bool(equal);
        Some(self.merge(join, equal))
    }

    /// The tests without feedback.
    pub fn test(&mut self, instruction: Instruction) -> Option<NodeId> {
        let value = self.accumulator();
        let condition = match instruction {
            Instruction::TestReferenceEqual(left) => self.emit(Op::Same, &[self.get(left), value]),
            Instruction::TestUndetectable if self.vm.nothing_is_undetectable() => {
                self.depend(Fact::NothingUndetectable);
                self.is(value, Kinds::NULLISH)
            }
            Instruction::TestUndetectable => self.is(value, Kinds::FALSY),
            Instruction::TestNull => self.is(value, Kinds::NULL),
            Instruction::TestUndefined => self.is(value, Kinds::UNDEFINED),
            Instruction::TestTypeOf(literal) if self.allow(Rule::Equality) => self.is(value, kinds_of_type(literal)),
            Instruction::LogicalNot => {
                let truth = self.is_true(value);
                self.not(truth)
            }
            Instruction::ToBooleanLogicalNot => {
                let truth = self.truth(value);
                self.not(truth)
            }
            _ => return None,
        };
        Some(self.box_bool(condition))
    }
}

fn kinds_of_type(literal: TypeofLiteral) -> Kinds {
    match literal {
        TypeofLiteral::Number => Kinds::NUMBER,
        TypeofLiteral::String => Kinds::STRING,
        TypeofLiteral::Symbol => Kinds::SYMBOL,
        TypeofLiteral::Boolean => Kinds::BOOLEAN,
        TypeofLiteral::BigInt => Kinds::BIGINT,
        TypeofLiteral::Undefined => Kinds::UNDEFINED | Kinds::UNDETECTABLE,
        TypeofLiteral::Function => Kinds::FUNCTION,
        TypeofLiteral::Object => Kinds::OBJECT | Kinds::ARRAY | Kinds::TYPED_ARRAY | Kinds::NULL,
    }
}
