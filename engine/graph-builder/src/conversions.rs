//! From tagged values to unboxed ones, with the guards that this takes.

use crate::builder::Builder;
use t8_bytecode::Reg;
use t8_config::{DeoptReason, Rule};
use t8_ir::{Checks, Kinds, NodeId, Op};
use t8_runtime::BinaryOp;
use t8_runtime::number::to_int32;

impl Builder<'_> {
    /// Gives `value` if it is of these kinds, or if that is a fair guess; the guess is then guarded.
    pub fn assume(&mut self, value: NodeId, kinds: Kinds, reason: DeoptReason) -> Option<NodeId> {
        let guess = || self.has_feedback && !self.failed(reason);
        if !self.kinds(value).test(kinds).unwrap_or_else(guess) || !self.allow(Rule::Conversion) {
            return None;
        }
        self.check_is(value, kinds, reason);
        Some(value)
    }

    pub fn convert_receiver(&mut self) -> Option<NodeId> {
        let this = self.get(Reg::THIS);
        if Kinds::NULLISH.contains(self.kinds(this)) && self.allow(Rule::Conversion) {
            return Some(self.value(self.frame.function.realm.global));
        }
        self.assume(this, Kinds::RECEIVER, DeoptReason::NotAnObject)
    }

    fn number_in(&self, node: NodeId) -> Option<f64> {
        self.graph.as_value(node)?.as_number()
    }

    /// Deoptimises unless the value is exactly an int32.
    pub fn int32(&mut self, value: NodeId) -> NodeId {
        match self.graph.op(value) {
            Op::BoxInt32 => self.graph.input(value, 0),
            Op::Constant(constant, Kinds::SMI) => self.graph.int32(constant.bits() as i32),
            op if matches!(op, Op::BoxFloat64 | Op::BoxNumber) || self.failed(DeoptReason::NotASmi) => {
                let number = self.float64(value);
                self.emit(Op::Float64ToInt32(Checks::all()), &[number])
            }
            _ => {
                self.check_is(value, Kinds::SMI, DeoptReason::NotASmi);
                self.emit(Op::UnboxInt32, &[value])
            }
        }
    }

    /// As `int32`, but `-0` will do for 0.
    pub fn index(&mut self, value: NodeId) -> NodeId {
        let index = self.int32(value);
        if self.graph.op(index) == Op::Float64ToInt32(Checks::all()) && index.index() == self.graph.nodes.len() - 1 {
            self.graph[index].op = Op::Float64ToInt32(Checks::OVERFLOW);
        }
        index
    }

    /// Deoptimises unless the value is a number.
    pub fn float64(&mut self, value: NodeId) -> NodeId {
        match (self.graph.op(value), self.number_in(value)) {
            (_, Some(number)) => self.graph.float64(number),
            (Op::BoxFloat64 | Op::BoxNumber, _) => self.graph.input(value, 0),
            (Op::BoxInt32, _) => self.emit(Op::Int32ToFloat64, &[self.graph.input(value, 0)]),
            _ => {
                self.check_is(value, Kinds::NUMBER, DeoptReason::NotANumber);
                self.emit(Op::UnboxNumber, &[value])
            }
        }
    }

    /// ToInt32. Deoptimises unless the value is a number.
    pub fn truncated(&mut self, value: NodeId) -> NodeId {
        match (self.graph.op(value), self.number_in(value)) {
            (_, Some(number)) => self.graph.int32(to_int32(number)),
            (Op::BoxFloat64 | Op::BoxNumber, _) => self.emit(Op::TruncateFloat64, &[self.graph.input(value, 0)]),
            (Op::BoxInt32, _) => self.graph.input(value, 0),
            _ => {
                self.check_is(value, Kinds::NUMBER, DeoptReason::NotANumber);
                self.emit(Op::TruncateNumber, &[value])
            }
        }
    }

    /// ToNumber. Deoptimises unless the value is a number, a boolean, `null` or `undefined`.
    pub fn oddball_to_number(&mut self, value: NodeId) -> NodeId {
        if Kinds::NUMBER.contains(self.kinds(value)) {
            return value;
        }
        self.check_is(value, Kinds::NUMBER | Kinds::ODDBALL, DeoptReason::NotANumber);
        self.emit(Op::OddballToNumber, &[value])
    }

    /// ToBoolean, unboxed.
    pub fn truth(&mut self, value: NodeId) -> NodeId {
        match self.graph.op(value) {
            Op::Constant(constant, _) => self.graph.boolean(constant.to_boolean()),
            Op::BoxBool => self.graph.input(value, 0),
            op if op.is_box() => self.emit(Op::ToBoolean, &[self.graph.input(value, 0)]),
            _ => self.emit(Op::ToBoolean, &[value]),
        }
    }

    pub fn box_bool(&mut self, condition: NodeId) -> NodeId {
        match self.graph.op(condition) {
            Op::BoolConstant(known) => self.value(known),
            _ => self.emit(Op::BoxBool, &[condition]),
        }
    }

    /// Arithmetic that wraps.
    pub fn int32_op(&mut self, op: BinaryOp, inputs: [NodeId; 2]) -> NodeId {
        self.emit(Op::Int32(op, Checks::empty()), &inputs)
    }
}
