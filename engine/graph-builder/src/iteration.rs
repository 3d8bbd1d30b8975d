//! `for…of` and destructuring over arrays. The iterator is allocated inline, so escape analysis can remove it.

use crate::builder::{Builder, Join};
use crate::builtins::known;
use crate::properties::shape_of;
use t8_bytecode::{CacheSlot, Slot};
use t8_config::{DeoptReason, Fault, Rule};
use t8_ir::{Field, Kinds, NodeId, Op};
use t8_runtime::layout::*;
use t8_runtime::{
    Access, ArrayIterator, BinaryOp, Cache, CacheEntry, CallTarget, Fact, Gc, Handler, Kind, KnownNative, Shape, Value,
    WellKnown, Yield,
};

const OBJECT: Field = Field::InternalWord(ARRAY_ITERATOR_OBJECT);
/// The low half of the index, which is all that an array needs.
const INDEX: Field = Field::InternalInt(ARRAY_ITERATOR_NEXT);
const YIELDS: Field = Field::InternalInt(ARRAY_ITERATOR_YIELDS);

impl Builder<'_> {
    fn array_iterator_shape(&self) -> Gc<Shape> {
        self.vm.shape_for::<ArrayIterator>(self.frame.function.realm.try_get(WellKnown::ArrayIteratorPrototype))
    }

    pub fn get_iterator(&mut self, iterable: NodeId, cache: CacheSlot) -> Option<NodeId> {
        let cache = Cache::at(self.feedback(cache.0));
        if cache.is_unused() {
            return self.unreached();
        }
        let values = Value::from(self.frame.function.realm.try_get(WellKnown::ArrayValues)?);
        let is_plain = |entry: CacheEntry| {
            entry.handler == Handler::Constant && entry.value() == values && shape_of(&entry).kind() == Kind::Array
        };
        let first =
            cache.entries().next().filter(|_| cache.entries().all(is_plain) && self.speculate(Rule::ArrayIteration))?;
        let is_forgotten = self.planted(Fault::StaleArrayIterator);
        first.facts(self.vm.names.symbol_iterator).filter(|_| !is_forgotten).for_each(|fact| self.depend(fact));
        self.check_shapes(iterable, cache.entries());
        let iterator = self.allocate_with_elements(self.array_iterator_shape(), 0, ARRAY_ITERATOR_SIZE as usize, &[]);
        self.store(OBJECT, iterator, iterable);
        self.store_int(INDEX, iterator, 0);
        self.store_int(YIELDS, iterator, Yield::Values as i32);
        Some(iterator)
    }

    /// The next value, or the hole.
    pub fn for_of_next(&mut self, iterator: NodeId, next: NodeId, slot: Slot) -> Option<NodeId> {
        let step = match CallTarget::read(self.feedback(slot.0)) {
            CallTarget::Nothing => return self.unreached(),
            CallTarget::One(step) if known(step.into()) == Some(KnownNative::ArrayIteratorNext) => step,
            _ => return None,
        };
        let reason = DeoptReason::WrongValue;
        if self.failed(reason) || !self.vm.no_inherited_elements() || !self.speculate(Rule::ArrayIteration) {
            return None;
        }
        self.depend(Fact::NoInheritedElements);
        self.check_value(next, step.into(), reason);
        self.check_is(iterator, Kinds::CELL, reason);
        let inputs = [self.load(Field::Shape, iterator), self.word(self.array_iterator_shape().address())];
        self.check_that(Op::IsOneOf, inputs, reason);
        let inputs = [self.load(YIELDS, iterator), self.graph.int32(Yield::Values as i32)];
        self.check_that(Op::CompareInt32(t8_runtime::Comparison::Equal), inputs, reason);
        // A finished iterator has zero there, which is not a value.
        let (array, nothing) = (self.load(OBJECT, iterator), self.word(0));
        let is_finished = self.emit(Op::Same, &[array, nothing]);
        let is_running = self.not(is_finished);
        self.check(is_running, reason);
        self.check_is(array, Kinds::ARRAY, reason);

        let (index, length) = (self.load(INDEX, iterator), self.load(Field::Length, array));
        let (mut join, has_more) = (Join::new(), self.emit(Op::Below, &[index, length]));
        self.when(has_more, &mut join, |this| {
            // A sparse array has no room for elements.
            let elements = this.load(Field::Elements, array);
            let capacity = this.load(Field::FixedLength, elements);
            this.check_that(Op::Below, [index, capacity], reason);
            let value = this.load_element(array, index, t8_runtime::ElementKind::Holey, true);
            let one = this.graph.int32(1);
            let following = this.int32_op(BinaryOp::Add, [index, one]);
            this.store(INDEX, iterator, following);
            value
        });
        self.store(OBJECT, iterator, nothing);
        let hole = self.value(Value::HOLE);
        Some(self.merge(join, hole))
    }

    /// Closing an iterator that has no `return` method does nothing.
    pub fn close_iterator(&mut self, iterator: NodeId) -> Option<NodeId> {
        let (key, &[shape]) = (self.vm.names.return_, &self.likely_shapes.get(&iterator)?[..]) else { return None };
        let is_absent = |entry: &CacheEntry| entry.handler == Handler::Constant && entry.value().is_undefined();
        let entry = self.vm.plan_access(Access::Load, shape, key).filter(is_absent)?;
        (!self.failed(DeoptReason::WrongMap) && self.speculate(Rule::ArrayIteration)).then(|| {
            entry.facts(key).for_each(|fact| self.depend(fact));
            self.check_shapes(iterator, std::iter::once(entry));
            self.undefined()
        })
    }
}
