//! Objects, arrays, contexts and closures, allocated inline so that escape analysis can see into them.

use crate::builder::Builder;
use crate::elements::contents;
use crate::properties::property;
use t8_bytecode::{Const, Instruction, Reg, Slot};
use t8_config::{DeoptReason, Rule};
use t8_ir::{Field, Inputs, Kinds, NodeId, Op};
use t8_runtime::helpers::Helper;
use t8_runtime::layout::*;
use t8_runtime::{ElementKind, Gc, Kind, Object, Shape, Shared, Value, Vm};

/// Anything with more values than this is left to the runtime.
const MAX_VALUES: usize = 16;

impl Builder<'_> {
    pub fn creation(&mut self, instruction: Instruction) -> Option<NodeId> {
        let values = |this: &Self, list: t8_bytecode::RegList| -> Option<Inputs> {
            (usize::from(list.count) <= MAX_VALUES).then(|| list.iter().map(|register| this.get(register)).collect())
        };
        match instruction {
            Instruction::CreateFunctionContext(scope, size) => self.create_context(scope, size, Value::UNDEFINED),
            Instruction::CreateBlockContext(scope, size) => self.create_context(scope, size, Value::HOLE),
            Instruction::CreateClosure(function) => Some(self.create_closure(function)),
            Instruction::CreateEmptyObjectLiteral => {
                let shape = self.frame.function.realm.shapes().plain;
                self.allow(Rule::Allocation).then(|| self.allocate_object(shape, &[]))
            }
            Instruction::CreateObjectLiteral(keys, list, slot) => {
                let (keys, word) = (self.constant(keys).as_list()?, self.feedback(slot.0));
                let shape = self.vm.in_realm(self.frame.function.realm, |vm| vm.literal_shape(keys, word));
                let values = values(self, list).filter(|values| values.len() <= shape.inline_slots())?;
                self.allow(Rule::Allocation).then(|| self.allocate_object(shape, &values))
            }
            Instruction::CreateArrayLiteral(list, slot) => self.array_literal(values(self, list)?, slot),
            Instruction::CreateConstantArrayLiteral(list, slot) => {
                let list = self.constant(list).as_list().filter(|list| list.len() <= MAX_VALUES)?;
                let values = list.as_slice().iter().map(|&value| self.value(value)).collect();
                self.array_literal(values, slot)
            }
            _ => None,
        }
    }

    pub fn allocate(&mut self, kind: Kind, flags: u8, bytes: usize) -> NodeId {
        let cell = self.emit(Op::Allocate(bytes as u32, Kinds::of_cell(kind)), &[]);
        self.store_int(Field::Kind, cell, i32::from(flags) << (8 * FLAGS) | kind as i32);
        cell
    }

    pub fn store_int(&mut self, field: Field, cell: NodeId, value: i32) {
        let value = self.graph.int32(value);
        self.store(field, cell, value);
    }

    /// Its items are still to be stored.
    pub fn allocate_list(&mut self, length: usize) -> NodeId {
        let list = self.emit(Op::Allocate(LIST_ITEMS as u32 + 8 * length as u32, Kinds::of_cell(Kind::List)), &[]);
        self.store_int(Field::FixedLength, list, length as i32);
        list
    }

    pub fn list_of(&mut self, values: &[NodeId]) -> NodeId {
        if values.is_empty() {
            return self.value(self.vm.empty_list());
        }
        if values.len() > MAX_VALUES {
            let inputs = [self.emit(Op::List, values), self.word(values.len())];
            return self.helper(Helper::CreateList, &inputs);
        }
        let list = self.allocate_list(values.len());
        for (index, &value) in values.iter().enumerate() {
            let index = self.graph.int32(index as i32);
            self.emit(Op::Store(Field::Element), &[list, index, value]);
        }
        list
    }

    pub fn allocate_with_elements(&mut self, shape: Gc<Shape>, flags: u8, bytes: usize, elements: &[NodeId]) -> NodeId {
        let (empty, list) = (self.list_of(&[]), self.list_of(elements));
        let object = self.allocate(shape.kind(), flags, bytes);
        if shape.kind() == Kind::Array {
            self.store_int(Field::Length, object, elements.len() as i32);
        }
        // An array's shape changes with what is stored in it.
        if shape.kind() == Kind::Object {
            self.likely_shapes.insert(object, [shape][..].into());
            self.untouched_object = Some(object);
        }
        let shape = self.word(shape.address());
        for (field, value) in [(Field::Shape, shape), (Field::Slots, empty), (Field::Elements, list)] {
            self.store(field, object, value);
        }
        object
    }

    /// The values, one for each property of the shape, all fit inside the object.
    pub fn allocate_object(&mut self, shape: Gc<Shape>, values: &[NodeId]) -> NodeId {
        let object = self.allocate_with_elements(shape, 0, OBJECT_SIZE as usize + 8 * shape.inline_slots(), &[]);
        for (index, (key, &value)) in shape.keys().flatten().zip(values).enumerate() {
            self.store(property(OBJECT_SIZE + 8 * index as i32, key), object, value);
        }
        object
    }

    fn array_literal(&mut self, mut values: Inputs, slot: Slot) -> Option<NodeId> {
        let seen = Vm::literal_kind(self.feedback(slot.0));
        let guesses = self.has_feedback && !self.failed(DeoptReason::NotASmi) && !self.failed(DeoptReason::NotANumber);
        let kind = values.iter().try_fold(seen, |kind, &value| {
            let kinds = self.kinds(value);
            Some(kind.join(match self.graph.as_value(value) {
                Some(constant) => ElementKind::of(constant),
                None if kinds == Kinds::SMI => ElementKind::PackedSmi,
                None if kinds == Kinds::NUMBER => ElementKind::PackedDouble,
                None if !kinds.intersects(Kinds::NUMBER | Kinds::HOLE) || !seen.holds_only_numbers() => {
                    ElementKind::Packed
                }
                None => guesses.then_some(seen)?,
            }))
        })?;
        if !self.speculate(Rule::Allocation) {
            return None;
        }
        let hole = self.value(Value::HOLE);
        for value in values.iter_mut().filter(|value| **value != hole) {
            // A hole can come back from a generator's saved registers, but then the literal has been holey before.
            if seen.holds_only_numbers() && !kind.holds_only_numbers() {
                self.check_is(*value, contents(kind), DeoptReason::NotANumber);
            }
            *value = self.fit_element(*value, kind);
        }
        let shape = self.frame.function.realm.shapes().arrays[kind as usize];
        Some(self.allocate_with_elements(shape, 0, OBJECT_SIZE as usize, &values))
    }

    fn create_context(&mut self, scope: Const, size: u32, fill: Value) -> Option<NodeId> {
        if size as usize > MAX_VALUES || !self.allow(Rule::Allocation) {
            return None;
        }
        let context = self.allocate(Kind::Context, 0, (CONTEXT_SLOTS as u32 + 8 * size) as usize);
        let (parent, scope, fill) = (self.get(Reg::CONTEXT), self.value(self.constant(scope)), self.value(fill));
        self.store_int(Field::FixedLength, context, size as i32);
        self.store(Field::Fixed(CONTEXT_PARENT), context, parent);
        self.store(Field::Fixed(CONTEXT_SCOPE), context, scope);
        (0..size).for_each(|index| self.store(Field::ContextSlot(index), context, fill));
        self.enclosing_contexts.insert(context, parent);
        Some(context)
    }

    fn create_closure(&mut self, constant: Const) -> NodeId {
        let (function, context) = (Shared::from_constant(self.constant(constant)), self.get(Reg::CONTEXT));
        // The runtime counts a function's first two closures.
        let closure = if function.closures.get() > 1 && self.allow(Rule::Allocation) {
            let flags = if function.kind.is_constructor() { Object::CONSTRUCTOR } else { 0 };
            let closure = self.allocate_with_elements(function.closure_shape, flags, CLOSURE_SIZE as usize, &[]);
            let shared = self.word(function.address());
            self.store(Field::Fixed(CLOSURE_SHARED), closure, shared);
            self.store(Field::Fixed(CLOSURE_CONTEXT), closure, context);
            closure
        } else {
            self.generic(Instruction::CreateClosure(constant))
        };
        self.enclosing_contexts.insert(closure, context);
        self.closure_functions.insert(closure, function);
        closure
    }
}
