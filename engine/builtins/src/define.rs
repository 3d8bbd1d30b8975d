//! Defines built-in objects and their properties, with the attributes of §18.

use t8_runtime::{Attributes, IntoKey, NativeFn, Obj, Value, Vm, WellKnown};

/// A built-in object that is being filled in.
#[derive(Clone, Copy)]
pub struct Builtin<'a> {
    vm: &'a Vm,
    pub object: Obj,
}

impl<'a> Builtin<'a> {
    pub fn of(vm: &'a Vm, object: Obj) -> Self {
        Self { vm, object }
    }

    pub fn global(vm: &'a Vm) -> Self {
        Self::of(vm, vm.realm().global)
    }

    pub fn prototype(vm: &'a Vm, which: WellKnown) -> Self {
        Self::of(vm, vm.well_known(which))
    }

    /// A global such as `Math`.
    pub fn namespace(vm: &'a Vm, name: &str) -> Self {
        let namespace = Self::of(vm, vm.new_plain_object());
        Self::global(vm).value(name, namespace.object);
        namespace.tag(name)
    }

    /// A global constructor.
    pub fn constructor(vm: &'a Vm, name: &str, length: u32, function: NativeFn, prototype: WellKnown) -> Self {
        let constructor = vm.new_native_constructor(name, length, function, vm.well_known(prototype));
        Self::global(vm).value(name, constructor);
        Self::of(vm, constructor)
    }

    /// Records the object in its realm.
    pub fn known_as(self, which: WellKnown) -> Self {
        self.vm.realm().set(which, self.object);
        self
    }

    pub fn method(self, name: impl IntoKey, length: u32, function: NativeFn) -> Self {
        self.vm.define_method(self.object, name, length, function);
        self
    }

    pub fn getter(self, name: impl IntoKey, getter: NativeFn) -> Self {
        self.vm.define_accessor(self.object, name, getter, None);
        self
    }

    pub fn accessor(self, name: impl IntoKey, getter: NativeFn, setter: NativeFn) -> Self {
        self.vm.define_accessor(self.object, name, getter, Some(setter));
        self
    }

    pub fn value(self, name: impl IntoKey, value: impl Into<Value>) -> Self {
        self.vm.define_value(self.object, name, value, Attributes::HIDDEN);
        self
    }

    pub fn constant(self, name: impl IntoKey, value: impl Into<Value>) -> Self {
        self.vm.define_value(self.object, name, value, Attributes::NONE);
        self
    }

    /// The value of a data property that is already defined.
    pub fn get(self, name: impl IntoKey) -> Value {
        self.vm.peek(self.object, self.vm.key(name)).expect("the property is defined first")
    }

    /// A second name for a method.
    pub fn alias(self, name: impl IntoKey, original: &str) -> Self {
        self.value(name, self.get(original))
    }

    pub fn tag(self, tag: &str) -> Self {
        let Self { vm, object } = self;
        vm.define_value(object, vm.names.symbol_to_string_tag, vm.string(tag), Attributes::CONFIGURABLE);
        self
    }

    pub fn species(self) -> Self {
        self.getter(self.vm.names.symbol_species, |_, args| Ok(args.this()))
    }

    /// Defines `[Symbol.toPrimitive]`, which unlike other methods is read-only.
    pub fn primitive_conversion(self, function: NativeFn) -> Self {
        let (vm, key) = (self.vm, self.vm.names.symbol_to_primitive);
        vm.define_value(self.object, key, vm.new_native(key, 1, function), Attributes::CONFIGURABLE);
        self
    }
}
