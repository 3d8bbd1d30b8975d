//! Calls of the built-ins that have code of their own.

use crate::builder::{Builder, Join};
use crate::calls::Call;
use t8_bytecode::Reg;
use t8_config::{DeoptReason, Fault, Rule};
use t8_ir::{Checks, Field, Kinds, MathFunction, NodeId, Op};
use t8_runtime::{BinaryOp, KnownNative, Native, Value};

pub(crate) fn known(callee: Value) -> Option<KnownNative> {
    callee.data::<Native>()?.known.get()
}

impl Builder<'_> {
    pub fn known_native(&mut self, call: Call) -> Option<NodeId> {
        use KnownNative::*;
        let callee = self.graph.as_value(call.callee)?;
        let native = known(callee)
            .filter(|_| callee.data::<Native>().is_some_and(|it| it.realm == self.frame.function.realm))?;
        let takes_numbers = |this: &Self| {
            !this.failed(DeoptReason::NotANumber)
                && call.arguments.iter().all(|&value| this.kinds(value).intersects(Kinds::NUMBER))
        };
        match (native, call.arguments) {
            (KnownNative::Call, [this, arguments @ ..]) => self.allow(Rule::FunctionCall).then(|| {
                // The built-in's own frame would have been below the callee's.
                let offset = call.offset + u32::from(Reg::HEADER_SIZE) + call.arguments.len() as u32;
                let inner = crate::calls::Call { callee: call.this, this: *this, arguments, new_target: None, offset };
                self.call(inner, Rule::InlineCall)
            }),
            (Array, [] | [_]) => self.create_array(call.arguments.first().copied()),
            (Callbacks(method), _) => self.callback_loop(method, call),
            (AsIntN | AsUintN, &[bits, value]) => self.wrap_bigint(native == AsIntN, bits, value),
            (Push, &[_]) | (Pop, []) => self.array_method(native, call),
            (CharAt | CharCodeAt, &[index]) if takes_numbers(self) => self.character(native, call.this, index),
            (FromCharCode, &[unit]) if takes_numbers(self) => self.speculate(Rule::StringCall).then(|| {
                let mut unit = self.truncated(unit);
                if self.planted(Fault::NarrowCharCode) {
                    let inputs = [unit, self.graph.int32(0xff)];
                    unit = self.int32_op(BinaryOp::And, inputs);
                }
                self.emit(Op::FromCharCode, &[unit])
            }),
            _ if takes_numbers(self) => self.math(native, call.arguments),
            _ => None,
        }
    }

    fn math(&mut self, native: KnownNative, arguments: &[NodeId]) -> Option<NodeId> {
        use KnownNative::*;
        let op = match (native, arguments.len()) {
            (Abs, 1) => Op::Math(MathFunction::Abs),
            (Ceil, 1) => Op::Math(MathFunction::Ceil),
            (Floor, 1) => Op::Math(MathFunction::Floor),
            (Trunc, 1) => Op::Math(MathFunction::Trunc),
            (Round, 1) => Op::Math(MathFunction::Round),
            (Sqrt, 1) => Op::Math(MathFunction::Sqrt),
            (Fround, 1) => Op::Math(MathFunction::Fround),
            (Sign, 1) => Op::Math(MathFunction::Sign),
            (Sin, 1) => Op::Math(MathFunction::Sin),
            (Cos, 1) => Op::Math(MathFunction::Cos),
            (Exp, 1) => Op::Math(MathFunction::Exp),
            (Log, 1) => Op::Math(MathFunction::Log),
            (Min, 2) => Op::Math(MathFunction::Min),
            (Max, 2) => Op::Math(MathFunction::Max),
            (Pow, 2) => Op::Float64(BinaryOp::Exp),
            (Imul, 2) => Op::Int32(BinaryOp::Mul, Checks::empty()),
            (Clz32, 1) => Op::CountLeadingZeros,
            _ => return None,
        };
        if !self.speculate(Rule::MathCall) {
            return None;
        }
        if matches!(native, Imul | Clz32) {
            let inputs: Vec<_> = arguments.iter().map(|&value| self.truncated(value)).collect();
            let result = self.emit(op, &inputs);
            return Some(self.emit(Op::BoxInt32, &[result]));
        }
        // A call has no feedback on its arguments, so anything not plainly a double is first taken for an int32.
        let may_be_int = |&value: &NodeId| match self.graph.op(value) {
            Op::BoxFloat64 | Op::BoxNumber => false,
            op => op.kinds() == Kinds::SMI || (op.kinds().contains(Kinds::SMI) && !self.failed(DeoptReason::NotASmi)),
        };
        if matches!(native, Min | Max | Abs) && arguments.iter().all(may_be_int) && !self.failed(DeoptReason::Overflow)
        {
            let first = self.int32(arguments[0]);
            let zero = self.graph.int32(0);
            let second = match arguments.get(1) {
                Some(&second) => self.int32(second),
                None => self.emit(Op::Int32(BinaryOp::Sub, Checks::OVERFLOW), &[zero, first]),
            };
            let result = self.emit(if native == Min { Op::Int32Min } else { Op::Int32Max }, &[first, second]);
            return Some(self.emit(Op::BoxInt32, &[result]));
        }
        let inputs: Vec<_> = arguments.iter().map(|&value| self.float64(value)).collect();
        let result = self.emit(op, &inputs);
        Some(self.emit(Op::BoxNumber, &[result]))
    }

    fn character(&mut self, native: KnownNative, string: NodeId, index: NodeId) -> Option<NodeId> {
        if self.failed(DeoptReason::NotAString)
            || self.failed(DeoptReason::LostPrecision)
            || !self.speculate(Rule::StringCall)
        {
            return None;
        }
        self.check_is(string, Kinds::STRING, DeoptReason::NotAString);
        let (index, length) = (self.index(index), self.load(Field::FixedLength, string));
        let (mut join, is_within) = (Join::new(), self.emit(Op::Below, &[index, length]));
        if self.failed(DeoptReason::OutOfBounds) {
            let is_outside = self.not(is_within);
            let nothing = if native == KnownNative::CharAt { self.vm.names.empty.raw() } else { Value::NAN };
            self.when(is_outside, &mut join, |this| this.value(nothing));
        } else {
            self.check(is_within, DeoptReason::OutOfBounds);
        }
        let unit = self.emit(Op::CharCodeAt, &[string, index]);
        let result = self.emit(if native == KnownNative::CharAt { Op::FromCharCode } else { Op::BoxInt32 }, &[unit]);
        Some(self.merge(join, result))
    }
}
