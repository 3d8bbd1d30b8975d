//! Object and array literals, and `arguments`.
#![allow(unsafe_code)]

use crate::{Attributes, ElementKind, Gc, GcArray, Key, Obj, Payload, Shape, Value, Vm, WellKnown, Word};

/// Marks an `arguments` object that aliases no parameter.
pub struct Arguments;

impl Payload for Arguments {}

impl Vm {
    /// The shape of the objects that a literal makes, kept in its feedback slot.
    #[inline]
    pub fn literal_shape(&self, keys: GcArray<Value>, slot: &Word) -> Gc<Shape> {
        if slot.get() == 0 {
            let root = self.plain_shape(Some(self.well_known(WellKnown::ObjectPrototype)), keys.len().max(2));
            let shape = keys
                .as_slice()
                .iter()
                .fold(root, |shape, &key| shape.extend(self, Key::from_raw(key), Attributes::DEFAULT));
            slot.set(shape.address() as u64);
        }
        // SAFETY: an object literal's slot holds nothing else.
        unsafe { Gc::from_address(slot.get() as usize) }
    }

    /// The widest element kind that an array literal has needed.
    #[inline]
    pub fn literal_kind(slot: &Word) -> ElementKind {
        ElementKind::DENSE[slot.get() as usize % 8]
    }

    /// An array literal, of at least the kind that the literal has needed before.
    #[inline]
    pub fn new_array_literal(&self, values: &[Value], slot: &Word) -> Obj {
        let array = self.new_array_of_kind(Vm::literal_kind(slot), values);
        if self.config.fast_paths {
            slot.set(array.shape().elements as u64);
        }
        array
    }

    /// `callee` is `None` for the strict kind.
    pub fn new_arguments(&self, values: &[Value], callee: Option<Value>) -> Obj {
        let shapes = self.realm().shapes();
        let (shape, callee) = match callee {
            Some(callee) => (shapes.sloppy_arguments, callee),
            None => {
                (shapes.strict_arguments, self.new_list(&[self.well_known(WellKnown::ThrowTypeError).into(); 2]).into())
            }
        };
        let iterator = self.realm().try_get(WellKnown::ArrayValues).map_or(Value::UNDEFINED, Value::from);
        let arguments = self.new_object_of_shape_with(shape, Arguments, &[values.len().into(), callee, iterator]);
        arguments.elements.set(self.new_list(values).address());
        arguments.header.length.set(values.len() as u32);
        arguments
    }
}
