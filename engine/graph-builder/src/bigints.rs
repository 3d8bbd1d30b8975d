//! BigInts that fit in 64 bits, computed in words. Each result is allocated inline, so escape analysis removes those
//! that only feed the next operator.

use crate::builder::Builder;
use t8_config::{DeoptReason, Fault, Rule};
use t8_ir::{Checks, Field, Kinds, NodeId, Op};
use t8_runtime::layout::{BIGINT_DIGITS, BIGINT_LOW, BIGINT_SIZE};
use t8_runtime::{BinaryOp, Comparison, Kind};

const DIGITS: Field = Field::Fixed(BIGINT_DIGITS);
const LOW: Field = Field::Fixed(BIGINT_LOW);

impl Builder<'_> {
    fn small_constant(&self, value: NodeId) -> Option<i64> {
        self.graph.as_value(value)?.as_bigint()?.as_i64()
    }

    fn guesses_int64(&mut self, operands: &[NodeId]) -> bool {
        let is_large =
            |&operand: &NodeId| self.graph.op(operand).is_constant() && self.small_constant(operand).is_none();
        !operands.iter().any(is_large)
            && !self.failed(DeoptReason::Overflow)
            && !self.failed(DeoptReason::NotABigInt)
            && self.speculate(Rule::BigIntArithmetic)
    }

    /// The low 64 bits. Deoptimises unless the value is a BigInt.
    fn low_word(&mut self, value: NodeId) -> NodeId {
        if let Some(constant) = self.small_constant(value) {
            return self.word(constant as usize);
        }
        self.check_is(value, Kinds::BIGINT, DeoptReason::NotABigInt);
        self.load(LOW, value)
    }

    /// Deoptimises unless the value is a BigInt that fits.
    fn int64(&mut self, value: NodeId) -> NodeId {
        let low = self.low_word(value);
        if !self.graph.op(low).is_constant() {
            let inputs = [self.load(DIGITS, value), self.word(0)];
            self.check_that(Op::Same, inputs, DeoptReason::Overflow);
        }
        low
    }

    /// The result of an operator on words, as a BigInt.
    fn int64_op(&mut self, op: BinaryOp, checks: Checks, inputs: [NodeId; 2]) -> NodeId {
        let low = self.emit(Op::Int64(op, checks), &inputs);
        let (bigint, nothing) = (self.allocate(Kind::BigInt, 0, BIGINT_SIZE as usize), self.word(0));
        self.store(DIGITS, bigint, nothing);
        self.store(LOW, bigint, low);
        bigint
    }

    pub fn bigint_arithmetic(&mut self, op: BinaryOp, [left, right]: [NodeId; 2]) -> Option<NodeId> {
        use BinaryOp::*;
        let count = self.small_constant(right).filter(|count| (0..63).contains(count));
        let (op, checks, constant) = match op {
            Mul if self.planted(Fault::BigIntProductWraps) => (op, Checks::empty(), None),
            Add | Sub | Mul => (op, Checks::OVERFLOW, None),
            And | Or | Xor => (op, Checks::empty(), None),
            ShiftLeft => (Mul, Checks::OVERFLOW, Some(1 << count?)),
            ShiftRight => (op, Checks::empty(), Some(count?)),
            _ => return None,
        };
        self.guesses_int64(&[left, right]).then(|| {
            let left = self.int64(left);
            let right = match constant {
                Some(constant) => self.word(constant as usize),
                None => self.int64(right),
            };
            self.int64_op(op, checks, [left, right])
        })
    }

    /// An operator on one BigInt, given as the binary one that does the same.
    pub fn bigint_unary(&mut self, op: BinaryOp, operand: NodeId, right: i32) -> Option<NodeId> {
        self.guesses_int64(&[operand]).then(|| {
            let inputs = [self.int64(operand), self.word(right as usize)];
            self.int64_op(op, if op.is_bitwise() { Checks::empty() } else { Checks::OVERFLOW }, inputs)
        })
    }

    pub fn compare_bigints(&mut self, comparison: Comparison, operands: [NodeId; 2]) -> Option<NodeId> {
        self.guesses_int64(&operands).then(|| {
            let inputs = operands.map(|operand| self.int64(operand));
            let condition = self.emit(Op::CompareInt64(comparison), &inputs);
            self.box_bool(condition)
        })
    }

    /// `BigInt.asIntN` or `asUintN`, where the result is sure to fit. The argument may be of any size.
    pub fn wrap_bigint(&mut self, is_signed: bool, bits: NodeId, value: NodeId) -> Option<NodeId> {
        let bits = self.graph.as_value(bits)?.as_int().filter(|bits| (1..64 + i32::from(is_signed)).contains(bits))?;
        (!self.failed(DeoptReason::NotABigInt) && self.speculate(Rule::BigIntCall)).then(|| {
            let (low, spare) = (self.low_word(value), self.word(64 - bits as usize));
            let raised = self.emit(Op::Int64(BinaryOp::ShiftLeft, Checks::empty()), &[low, spare]);
            let keeps_sign = is_signed && !self.planted(Fault::AsIntNUnsigned);
            let shift = if keeps_sign { BinaryOp::ShiftRight } else { BinaryOp::ShiftRightLogical };
            self.int64_op(shift, Checks::empty(), [raised, spare])
        })
    }
}
