//! Access by index: dense elements, typed arrays and the characters of strings.

use crate::builder::{Builder, Join};
use crate::properties::shape_of;
use t8_bytecode::CacheSlot;
use t8_config::{DeoptReason, Fault, Rule};
use t8_ir::{Field, Kinds, NodeId, Op};
use t8_runtime::{
    Access, BinaryOp, Cache, CacheEntry, Comparison, ElementKind, Fact, Handler, Kind, Object, TypedKind,
};

/// What elements of a kind may be, holes aside.
pub(crate) fn contents(kind: ElementKind) -> Kinds {
    match kind {
        _ if kind.holds_only_smis() => Kinds::SMI,
        _ if kind.holds_only_numbers() => Kinds::NUMBER,
        _ => !Kinds::HOLE,
    }
}

fn typed_kind(entry: &CacheEntry) -> TypedKind {
    TypedKind::ALL[entry.offset as usize]
}

impl Builder<'_> {
    /// A load, or a store of the accumulator.
    pub fn keyed(&mut self, access: Access, receiver: NodeId, key: NodeId, slot: CacheSlot) -> Option<NodeId> {
        let cache = Cache::at(self.feedback(slot.0));
        if let Some(name) = cache.name() {
            return self.named(access, receiver, name, slot, Some(key));
        }
        let Some(first) = cache.entries().next() else {
            return if cache.is_megamorphic() { None } else { self.unreached() };
        };
        let is_load = access == Access::Load;
        let out_of_bounds = cache.entries().any(|entry| entry.out_of_bounds);
        let is_usable = |entry: CacheEntry| match entry.handler {
            Handler::TypedElement => {
                !typed_kind(&entry).is_bigint()
                    && typed_kind(&entry) != TypedKind::Float16
                    && !self.failed(DeoptReason::NotANumber)
            }
            Handler::Character => !out_of_bounds || self.vm.no_inherited_elements(),
            _ if is_load => !out_of_bounds || self.vm.no_inherited_elements(),
            _ => !out_of_bounds || self.may_add_elements(&entry),
        };
        let rule = match (first.handler, is_load) {
            (Handler::Character, _) => Rule::LoadCharacter,
            (Handler::TypedElement, true) => Rule::LoadTyped,
            (Handler::TypedElement, false) => Rule::StoreTyped,
            (_, true) => Rule::LoadElement,
            (_, false) => Rule::StoreElement,
        };
        if !cache.entries().all(is_usable) || !self.speculate(rule) {
            return None;
        }
        let (index, value) = (self.index(key), self.accumulator());
        let entries = cache.entries().map(|entry| CacheEntry { out_of_bounds, ..entry });
        if is_load {
            // One load serves every kind of dense elements.
            let dense = cache.entries().filter(|entry| entry.handler == Handler::Element);
            let kind = dense.map(|entry| shape_of(&entry).elements).reduce(ElementKind::join);
            let groups = self.group(entries, |entry| (entry.handler, entry.offset));
            return Some(
                self.by_shape(receiver, &groups, |this, entry| this.load_indexed(receiver, index, entry, kind)),
            );
        }
        let groups = self.group(entries, |entry| match entry.handler {
            Handler::TypedElement => (entry.offset, None),
            _ => {
                let transition = (entry.next_shape() != shape_of(entry)).then_some(entry.data);
                (-1, Some((entry.next_shape().elements, transition, self.may_add_elements(entry))))
            }
        });
        Some(self.by_shape(receiver, &groups, |this, entry| {
            match entry.handler {
                Handler::TypedElement => this.store_typed(receiver, index, value, entry),
                _ => this.store_element(receiver, index, value, entry),
            }
            value
        }))
    }

    fn may_add_elements(&self, entry: &CacheEntry) -> bool {
        let shape = shape_of(entry);
        !shape.is_dictionary && matches!(shape.kind(), Kind::Object | Kind::Array) && self.vm.no_inherited_elements()
    }

    /// Carries on where the index is below `length`. Past it, the access gives `undefined` or deoptimises.
    fn within(&mut self, index: NodeId, length: NodeId, out_of_bounds: bool) -> Join {
        let (mut join, is_within) = (Join::new(), self.emit(Op::Below, &[index, length]));
        if !out_of_bounds {
            self.check(is_within, DeoptReason::OutOfBounds);
            return join;
        }
        let is_outside = self.not(is_within);
        self.when(is_outside, &mut join, |this| {
            // A negative index is a name like any other.
            let zero = this.graph.int32(0);
            this.check_that(Op::CompareInt32(Comparison::GreaterOrEqual), [index, zero], DeoptReason::OutOfBounds);
            this.undefined()
        });
        join
    }

    fn load_indexed(
        &mut self,
        receiver: NodeId,
        index: NodeId,
        entry: &CacheEntry,
        kind: Option<ElementKind>,
    ) -> NodeId {
        let is_forgotten = entry.handler == Handler::Element && self.planted(Fault::HoleIgnoresPrototype);
        if entry.out_of_bounds && entry.handler != Handler::TypedElement && !is_forgotten {
            self.depend(Fact::NoInheritedElements);
        }
        let length =
            self.load(if entry.handler == Handler::Character { Field::FixedLength } else { Field::Length }, receiver);
        let join = self.within(index, length, entry.out_of_bounds);
        let value = match entry.handler {
            Handler::Character => {
                let unit = self.emit(Op::CharCodeAt, &[receiver, index]);
                self.emit(Op::FromCharCode, &[unit])
            }
            Handler::TypedElement => {
                let (kind, data) = (typed_kind(entry), self.load(Field::TypedData, receiver));
                let element = self.emit(Op::Load(Field::Typed(kind), Kinds::ANY), &[data, index]);
                match kind {
                    TypedKind::Uint32 if !self.planted(Fault::Uint32ElementSigned) => self.box_uint32(element, false),
                    TypedKind::Float32 | TypedKind::Float64 => self.emit(Op::BoxNumber, &[element]),
                    _ => self.emit(Op::BoxInt32, &[element]),
                }
            }
            _ => self.load_element(receiver, index, kind.expect("this entry is dense"), entry.out_of_bounds),
        };
        self.merge(join, value)
    }

    /// The index is in bounds. A hole gives `undefined` or deoptimises.
    pub fn load_element(&mut self, object: NodeId, index: NodeId, kind: ElementKind, reads_holes: bool) -> NodeId {
        let kinds = contents(kind) | if kind.is_holey() { Kinds::HOLE } else { Kinds::empty() };
        let elements = self.load(Field::Elements, object);
        let mut element = self.emit(Op::Load(Field::Element, kinds), &[elements, index]);
        let mut join = Join::new();
        if reads_holes {
            let is_hole = self.is(element, Kinds::HOLE);
            self.when(is_hole, &mut join, Self::undefined);
        } else {
            self.check_is(element, contents(kind), DeoptReason::Hole);
        }
        if kind.holds_only_smis() {
            let int = self.emit(Op::UnboxInt32, &[element]);
            element = self.emit(Op::BoxInt32, &[int]);
        }
        self.merge(join, element)
    }

    /// The value, held as elements of this kind must hold it.
    pub fn fit_element(&mut self, value: NodeId, kind: ElementKind) -> NodeId {
        if kind.holds_only_smis() {
            let int = self.int32(value);
            return self.emit(Op::BoxInt32, &[int]);
        }
        if kind.holds_only_numbers() {
            self.check_is(value, Kinds::NUMBER, DeoptReason::NotANumber);
        }
        value
    }

    fn store_element(&mut self, object: NodeId, index: NodeId, value: NodeId, entry: &CacheEntry) {
        let next = entry.next_shape();
        let value = if next.elements.holds_only_smis() && self.planted(Fault::ElementKindUnchecked) {
            let int = self.truncated(value);
            self.emit(Op::BoxInt32, &[int])
        } else {
            self.fit_element(value, next.elements)
        };
        let length = self.load(Field::Length, object);
        let elements = if entry.out_of_bounds {
            let is_adjacent = self.emit(Op::Below, &[length, index]);
            let is_adjacent = self.not(is_adjacent);
            self.check(is_adjacent, DeoptReason::OutOfBounds);
            self.extend_elements(object, index, length)
        } else {
            self.within(index, length, false);
            let elements = self.load(Field::Elements, object);
            if next.elements.is_holey() && self.may_add_elements(entry) {
                self.depend(Fact::NoInheritedElements);
            } else if next.elements.is_holey() {
                let old = self.emit(Op::Load(Field::Element, Kinds::ANY), &[elements, index]);
                self.check_is(old, !Kinds::HOLE, DeoptReason::Hole);
            }
            elements
        };
        if next != shape_of(entry) {
            self.change_shape(object, shape_of(entry), next);
        }
        self.emit(Op::Store(Field::Element), &[elements, index, value]);
    }

    /// Makes room at `index`, which is at most `length`, and gives the elements.
    pub fn extend_elements(&mut self, object: NodeId, index: NodeId, length: NodeId) -> NodeId {
        self.depend(Fact::NoInheritedElements);
        let (limit, one) = (self.graph.int32(Object::MAX_DENSE_LENGTH as i32), self.graph.int32(1));
        self.within(index, limit, false);
        let elements = self.load(Field::Elements, object);
        let elements = self.emit(Op::Reserve, &[object, elements, index]);
        let end = self.int32_op(BinaryOp::Add, [index, one]);
        let length = if index == length { end } else { self.emit(Op::Int32Max, &[length, end]) };
        self.store(Field::Length, object, length);
        elements
    }

    fn store_typed(&mut self, array: NodeId, index: NodeId, value: NodeId, entry: &CacheEntry) {
        let kind = typed_kind(entry);
        let element = match kind {
            TypedKind::Float32 | TypedKind::Float64 => self.float64(value),
            TypedKind::Uint8Clamped => {
                let number = self.float64(value);
                self.emit(Op::Clamp, &[number])
            }
            _ => self.truncated(value),
        };
        let length = self.load(Field::Length, array);
        let join = self.within(index, length, entry.out_of_bounds);
        let data = self.load(Field::TypedData, array);
        self.emit(Op::Store(Field::Typed(kind)), &[data, index, element]);
        let nothing = self.undefined();
        self.merge(join, nothing);
    }
}
