//! `Array`, `push` and `pop`.

use crate::builder::{Builder, Join, Shapes};
use crate::calls::Call;
use crate::elements::contents;
use crate::properties::shape_of;
use t8_config::{DeoptReason, Fault, Rule};
use t8_ir::{CallKind, Field, Kinds, NodeId, Op};
use t8_runtime::helpers::Helper;
use t8_runtime::layout::OBJECT_SIZE;
use t8_runtime::{BinaryOp, CacheEntry, ElementKind, Fact, Gc, Kind, KnownNative, Shape, Value};

fn entries_for(shapes: &[Gc<Shape>]) -> impl Iterator<Item = CacheEntry> {
    shapes.iter().map(|&shape| CacheEntry { shape: Some(shape), ..CacheEntry::default() })
}

impl Builder<'_> {
    /// `Array()` or `Array(length)`, with or without `new`.
    pub fn create_array(&mut self, length: Option<NodeId>) -> Option<NodeId> {
        /// A longer one counts against the budgets of work and memory.
        const MAX_LENGTH: i32 = 1 << 12;
        let Some(length) = length else {
            let shape = self.frame.function.realm.shapes().arrays[ElementKind::PackedSmi as usize];
            return self
                .allow(Rule::Allocation)
                .then(|| self.allocate_with_elements(shape, 0, OBJECT_SIZE as usize, &[]));
        };
        let has_failed = self.failed(DeoptReason::NotASmi) || self.failed(DeoptReason::OutOfBounds);
        (self.has_feedback
            && !has_failed
            && self.kinds(length).contains(Kinds::SMI)
            && self.speculate(Rule::Allocation))
        .then(|| {
            self.check_is(length, Kinds::SMI, DeoptReason::NotASmi);
            let bounds = [self.emit(Op::UnboxInt32, &[length]), self.graph.int32(MAX_LENGTH)];
            self.check_that(Op::Below, bounds, DeoptReason::OutOfBounds);
            self.helper(Helper::CreateArrayOfLength, &[length])
        })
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

    pub fn array_method(&mut self, native: KnownNative, call: Call) -> Option<NodeId> {
        let shapes = self.plain_array_shapes(call.this)?;
        if !self.vm.no_inherited_elements() || !self.speculate(Rule::ArrayCall) {
            return None;
        }
        if native == KnownNative::Pop {
            let kind = shapes.iter().map(|shape| shape.elements).reduce(ElementKind::join)?;
            self.check_array(call.this, &shapes);
            return Some(self.pop(call.this, kind));
        }
        let mut kinds = shapes.iter().map(|shape| contents(shape.elements));
        let may_widen = self.failed(DeoptReason::NotANumber) || kinds.any(|kind| kind != contents(shapes[0].elements));
        let groups = self.group(entries_for(&shapes), |entry| {
            let kind = shape_of(entry).elements;
            (contents(kind), entry.shape.filter(|_| may_widen && kind.holds_only_numbers()))
        });
        Some(self.by_shape(call.this, &groups, |this, entry| this.push(call, shape_of(entry), may_widen)))
    }

    /// Gives an array that has no named properties the element kind that `value` needs.
    fn widen(&mut self, array: NodeId, shape: Gc<Shape>, value: NodeId) {
        let (mut join, initial) = (Join::new(), self.frame.function.realm.shapes().arrays);
        for (kinds, needed) in [(!Kinds::NUMBER, ElementKind::Packed), (Kinds::DOUBLE, ElementKind::PackedDouble)] {
            let wider = initial[shape.elements.join(needed) as usize];
            if wider != shape {
                let is_needed = self.is(value, kinds);
                self.when(is_needed, &mut join, |this| {
                    this.change_shape(array, shape, wider);
                    value
                });
            }
        }
        self.merge(join, value);
    }

    fn push(&mut self, call: Call, shape: Gc<Shape>, may_widen: bool) -> NodeId {
        let (array, value, kind, mut join) = (call.this, call.arguments[0], shape.elements, Join::new());
        if may_widen && shape == self.frame.function.realm.shapes().arrays[kind as usize] {
            self.widen(array, shape, value);
        } else if kind.holds_only_numbers() {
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
        if !self.planted(Fault::PopLeavesElement) {
            self.emit(Op::Store(Field::Element), &[elements, last, hole]);
        }
        self.store(Field::Length, array, last);
        self.merge(join, value)
    }
}
