//! An array-like object or a typed array, as the methods of both see it.

use t8_runtime::{Args, JsResult, Kind, Obj, Value, Vm};

use crate::operations::MAX_SAFE_INTEGER;
use crate::typed_array::View;

/// An object and its length when the method began. Every access to an element is charged as work.
#[derive(Clone, Copy)]
pub struct Indexed {
    pub object: Obj,
    pub length: u64,
    /// Whether the method is one of `%TypedArray%.prototype`, which know no holes.
    pub typed: bool,
}

impl Indexed {
    /// The first steps of a method: `this` and its length.
    #[inline]
    pub fn this<const TYPED: bool>(vm: &mut Vm, args: Args) -> JsResult<Self> {
        if TYPED { View::validate(vm, args.this()).map(View::indexed) } else { Self::of(vm, args.this()) }
    }

    #[inline]
    pub fn of(vm: &mut Vm, value: Value) -> JsResult<Self> {
        let object = vm.to_object(value)?;
        Ok(Self { object, length: vm.length_of_array_like(object)?, typed: false })
    }

    /// The elements with their holes, if reading them has no effects and the length is still the same.
    #[inline]
    pub fn dense<'a>(self, vm: &Vm) -> Option<&'a [Value]> {
        let is_dense = vm.is_fast_array(self.object) && u64::from(self.object.length()) == self.length;
        is_dense.then(|| &self.object.elements().as_slice()[..self.length as usize])
    }

    #[inline(always)]
    fn own_element(self, vm: &Vm, index: u64) -> Option<Value> {
        match self.object.kind() {
            _ if !vm.config.fast_paths => None,
            Kind::TypedArray => vm.typed_element(self.object, index as usize),
            _ => self.object.own_element(index.try_into().ok()?),
        }
    }

    /// Get.
    #[inline]
    pub fn get(self, vm: &mut Vm, index: u64) -> JsResult {
        vm.charge(1)?;
        self.own_element(vm, index).map_or_else(|| vm.get(self.object, index), Ok)
    }

    /// HasProperty, and then Get.
    #[inline]
    pub fn get_present(self, vm: &mut Vm, index: u64) -> JsResult<Option<Value>> {
        vm.charge(1)?;
        match self.own_element(vm, index) {
            Some(element) => Ok(Some(element)),
            None => self.look_up(vm, index),
        }
    }

    fn look_up(self, vm: &mut Vm, index: u64) -> JsResult<Option<Value>> {
        vm.has_property(self.object, index)?.then(|| vm.get(self.object, index)).transpose()
    }

    /// The element, unless the method skips it as a hole.
    #[inline]
    pub fn visit(self, vm: &mut Vm, index: u64) -> JsResult<Option<Value>> {
        if self.typed { self.get(vm, index).map(Some) } else { self.get_present(vm, index) }
    }

    /// Set, or for `None` DeletePropertyOrThrow.
    pub fn put(self, vm: &mut Vm, index: u64, value: Option<Value>) -> JsResult<()> {
        vm.charge(1)?;
        match value {
            Some(value) => vm.set(self.object, index, value),
            None => vm.delete_or_throw(self.object, vm.key(index)),
        }
    }

    /// Copies `count` elements or holes, last first if `backwards`.
    pub fn copy_within(self, vm: &mut Vm, from: u64, to: u64, count: u64, backwards: bool) -> JsResult<()> {
        (0..count).map(|step| if backwards { count - 1 - step } else { step }).try_for_each(|offset| {
            let element = self.get_present(vm, from + offset)?;
            self.put(vm, to + offset, element)
        })
    }

    /// Calls the method's callback, its first argument, with its second as `this`.
    #[inline]
    pub fn call_back(self, vm: &mut Vm, args: Args, element: Value, index: u64) -> JsResult {
        vm.call(args.get(0), args.get(1), &[element, index.into(), self.object.into()])
    }
}

pub fn set_length(vm: &mut Vm, object: Obj, length: u64) -> JsResult<()> {
    if vm.is_fast_array(object) && u64::from(object.length()) == length {
        return Ok(());
    }
    vm.set(object, vm.names.length, length)
}

pub fn check_length(vm: &Vm, length: u64) -> JsResult<u64> {
    if length > MAX_SAFE_INTEGER {
        Err(vm.type_error("The array would be longer than 2⁵³ − 1"))
    } else {
        Ok(length)
    }
}
