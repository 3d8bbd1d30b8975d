//! Calls of the built-ins that have code of their own.

use crate::builder::{Builder, Join, Shapes};
use crate::calls::Call;
use crate::elements::contents;
use crate::properties::shape_of;
use t8_bytecode::Reg;
use t8_config::{DeoptReason, Rule};
use t8_ir::{CallKind, Checks, Field, Kinds, MathFunction, NodeId, Op};
use t8_runtime::{BinaryOp, CacheEntry, ElementKind, Fact, Gc, Kind, KnownNative, Native, Shape, Value};

pub(crate) fn known(callee: Value) -> Option<KnownNative> {
    callee.data::<Native>()?.known.get()
}

fn entries_for(shapes: &[Gc<Shape>]) -> impl Iterator<Item = CacheEntry> {
    shapes.iter().map(|&shape| CacheEntry { shape: Some(shape), ..CacheEntry::default() })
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
            (Callbacks(method), _) => self.callback_loop(method, call),
            (AsIntN | AsUintN, &[bits, value]) => self.wrap_bigint(native == AsIntN, bits, value),
            (Push, &[_]) | (Pop, []) => self.array_method(native, call),
            (CharAt | CharCodeAt, &[index]) if takes_numbers(self) => self.character(native, call.this, index),
            (FromCharCode, &[unit]) if takes_numbers(self) => self.speculate(Rule::StringCall).then(|| {
                let unit = self.truncated(unit);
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

    /// The shapes that a receiver likely has, if all are of dense arrays and guessing so has not failed here.
    pub fn plain_array_shapes(&self, receiver: NodeId) -> Option<Shapes> {
        let shapes = self.likely_shapes.get(&receiver)?;
        let is_plain = shapes
            .iter()
            .all(|shape| shape.kind() == Kind::Array && !shape.is_dictionary && shape.elements != ElementKind::Sparse);
        let has_failed = self.failed(DeoptReason::WrongMap) || self.failed(DeoptReason::OutOfBounds);
        (is_plain && !has_failed).then(|| shapes.clone())
    }

    pub fn check_array(&mut self, array: NodeId, shapes: &[Gc<Shape>]) {
        self.check_shapes(array, entries_for(shapes));
    }

    fn array_method(&mut self, native: KnownNative, call: Call) -> Option<NodeId> {
        let shapes = self.plain_array_shapes(call.this)?;
        if !self.vm.no_inherited_elements() || !self.speculate(Rule::ArrayCall) {
            return None;
        }
        if native == KnownNative::Pop {
            let kind = shapes.iter().map(|shape| shape.elements).reduce(ElementKind::join)?;
            self.check_array(call.this, &shapes);
            return Some(self.pop(call.this, kind));
        }
        let groups = self.group(entries_for(&shapes), |entry| contents(shape_of(entry).elements));
        let may_widen = groups.len() > 1 || self.failed(DeoptReason::NotANumber);
        Some(self.by_shape(call.this, &groups, |this, entry| this.push(call, shape_of(entry).elements, may_widen)))
    }

    fn push(&mut self, call: Call, kind: ElementKind, may_widen: bool) -> NodeId {
        let (array, value, mut join) = (call.this, call.arguments[0], Join::new());
        if kind.holds_only_numbers() {
            let fits = self.is(value, contents(kind));
            if may_widen {
                let widens = self.not(fits);
                self.when(widens, &mut join, |this| this.emit_call(CallKind::Any, call, None));
            } else {
                self.check(fits, DeoptReason::NotANumber);
            }
        }
        let (length, one) = (self.load(Field::Length, array), self.graph.int32(1));
        let elements = self.extend_elements(array, length, length);
        self.emit(Op::Store(Field::Element), &[elements, length, value]);
        let length = self.int32_op(BinaryOp::Add, [length, one]);
        let length = self.emit(Op::BoxInt32, &[length]);
        self.merge(join, length)
    }

    fn pop(&mut self, array: NodeId, kind: ElementKind) -> NodeId {
        self.depend(Fact::NoInheritedElements);
        let (mut join, length) = (Join::new(), self.load(Field::Length, array));
        let (any, one) = (self.emit(Op::ToBoolean, &[length]), self.graph.int32(1));
        let is_empty = self.not(any);
        self.when(is_empty, &mut join, Self::undefined);
        let last = self.int32_op(BinaryOp::Sub, [length, one]);
        let value = self.load_element(array, last, kind, true);
        let (elements, hole) = (self.load(Field::Elements, array), self.value(Value::HOLE));
        self.emit(Op::Store(Field::Element), &[elements, last, hole]);
        self.store(Field::Length, array, last);
        self.merge(join, value)
    }
}
