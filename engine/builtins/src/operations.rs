//! Abstract operations that several families of built-ins use.

use std::ops::Range;

use t8_runtime::{
    Args, Chars, IntoKey, IteratorRecord, JsResult, Key, Obj, Payload, Str, Thrown, Value, Vm, WellKnown,
};

pub const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

#[cold]
pub fn incompatible(vm: &Vm, value: Value, expected: &str) -> Thrown {
    vm.type_error(format!("{} is not {expected}", vm.describe(value)))
}

/// RequireInternalSlot. `expected` completes "… is not".
#[inline]
pub fn require_slots<'a, T: Payload>(vm: &Vm, value: Value, expected: &str) -> JsResult<&'a T> {
    value.data().ok_or_else(|| incompatible(vm, value, expected))
}

/// RequireObjectCoercible.
#[inline]
pub fn require_coercible(vm: &Vm, value: Value) -> JsResult {
    if value.is_nullish() { Err(vm.type_error("Cannot convert undefined or null to object")) } else { Ok(value) }
}

/// `new.target`, for a constructor that cannot be called without `new`.
pub fn require_new(vm: &Vm, args: Args) -> JsResult {
    if args.new_target().is_undefined() {
        return Err(vm.type_error(format!("{} must be called with 'new'", vm.describe(args.callee().into()))));
    }
    Ok(args.new_target())
}

/// OrdinaryCreateFromConstructor, for a constructor that cannot be called without `new`.
pub fn create_instance<T: Payload>(vm: &mut Vm, args: Args, fallback: WellKnown, slots: T) -> JsResult<Obj> {
    let prototype = vm.prototype_from_constructor(require_new(vm, args)?, fallback)?;
    Ok(vm.new_object_with(prototype, slots))
}

/// What `Boolean`, `Number` and `String` give: the primitive, wrapped if they were called with `new`.
pub fn wrap_if_constructing(vm: &mut Vm, args: Args, fallback: WellKnown, primitive: Value) -> JsResult {
    if args.new_target().is_undefined() {
        return Ok(primitive);
    }
    let prototype = vm.prototype_from_constructor(args.new_target(), fallback)?;
    Ok(vm.wrap(prototype, primitive).into())
}

/// §7.3.22 SpeciesConstructor.
pub fn species_constructor(vm: &mut Vm, object: Obj, default: Obj) -> JsResult {
    let constructor = vm.get(object, vm.names.constructor)?;
    if constructor.is_undefined() {
        return Ok(default.into());
    }
    match vm.get(vm.require_object(constructor)?, vm.names.symbol_species)? {
        species if species.is_nullish() => Ok(default.into()),
        species if species.is_constructor() => Ok(species),
        species => Err(incompatible(vm, species, "a constructor")),
    }
}

/// §7.1.22 ToIndex.
#[inline]
pub fn to_index(vm: &mut Vm, value: Value, what: &str) -> JsResult<u64> {
    let index = vm.to_integer(value)?;
    if (0.0..=MAX_SAFE_INTEGER as f64).contains(&index) {
        Ok(index as u64)
    } else {
        Err(vm.range_error(format!("Invalid {what}")))
    }
}

/// An index that counts from the end if it is negative. It may be out of range.
#[inline]
pub fn absolute_index(vm: &mut Vm, value: Value, length: u64) -> JsResult<i64> {
    let index = value.as_int().map_or_else(|| vm.to_integer(value).map(|index| index as i64), |int| Ok(int.into()))?;
    Ok(if index < 0 { index + length as i64 } else { index })
}

/// As [`absolute_index`], clamped to `0..=length`.
#[inline]
pub fn clamped_index(vm: &mut Vm, value: Value, length: u64) -> JsResult<u64> {
    Ok(absolute_index(vm, value, length)?.clamp(0, length as i64) as u64)
}

/// The `start` and `end` arguments of `slice` and its like. The range never runs backwards.
#[inline]
pub fn clamped_range(vm: &mut Vm, start: Value, end: Value, length: u64) -> JsResult<Range<u64>> {
    let start = clamped_index(vm, start, length)?;
    let end = if end.is_undefined() { length } else { clamped_index(vm, end, length)? };
    Ok(start..end.max(start))
}

/// `None` for `undefined`.
#[inline]
pub fn defined(value: Value) -> Option<Value> {
    (!value.is_undefined()).then_some(value)
}

/// An optional callback: `undefined` or a function.
pub fn optional_callback(vm: &Vm, value: Value) -> JsResult<Option<Value>> {
    defined(value).map(|callback| vm.require_callable(callback)).transpose()
}

/// Reads from an options argument, which is an object or `undefined`.
pub fn option(vm: &mut Vm, options: Value, name: impl IntoKey) -> JsResult {
    defined(options).map_or(Ok(Value::UNDEFINED), |options| vm.get(vm.require_object(options)?, name))
}

/// What a string option stands for. `undefined` selects the first choice.
pub fn choose<T: Copy>(vm: &Vm, value: Value, choices: &[(&str, T)]) -> JsResult<T> {
    let matches = |name: &str| value.as_string().is_some_and(|text| text.chars(vm) == Chars::Latin1(name.as_bytes()));
    let choice = choices.iter().find(|(name, _)| value.is_undefined() || matches(name));
    choice.map(|choice| choice.1).ok_or_else(|| incompatible(vm, value, "a valid option"))
}

/// A Rust string of any length as a result.
pub fn text(vm: &Vm, text: &str) -> JsResult {
    vm.check_string_length(text.len())?;
    Ok(vm.string(text).into())
}

/// ToString, for a built-in that will read the whole string.
#[inline]
pub fn charged_string(vm: &mut Vm, value: Value) -> JsResult<Str> {
    let string = vm.to_string(value)?;
    vm.charge(string.len() as u64 / 8)?;
    Ok(string)
}

/// §7.4.3 GetIteratorFromMethod.
pub fn iterator_from_method(vm: &mut Vm, value: Value, method: Value) -> JsResult<IteratorRecord> {
    let iterator = vm.call(method, value, &[])?;
    vm.get_iterator_direct(vm.require_object(iterator)?)
}

/// Visits each value of an iterable, closing its iterator if `visit` fails.
pub fn for_each_of(
    vm: &mut Vm,
    iterable: Value,
    visit: &mut dyn FnMut(&mut Vm, Value) -> JsResult<()>,
) -> JsResult<()> {
    let record = vm.get_iterator(iterable)?;
    vm.iterate(record, visit)
}

/// §24.1.1.2 AddEntriesFromIterable.
pub fn for_each_entry(
    vm: &mut Vm,
    iterable: Value,
    add: &mut dyn FnMut(&mut Vm, Value, Value) -> JsResult<()>,
) -> JsResult<()> {
    for_each_of(vm, iterable, &mut |vm, entry| {
        let entry = vm.require_object(entry)?;
        let (key, value) = (vm.get(entry, 0)?, vm.get(entry, 1)?);
        add(vm, key, value)
    })
}

/// §7.3.35 GroupBy: gives `add` each key, as the callback returned it, and item.
pub fn group_by(vm: &mut Vm, args: Args, add: &mut dyn FnMut(&mut Vm, Value, Value) -> JsResult<()>) -> JsResult<()> {
    let (items, callback) = (require_coercible(vm, args.get(0))?, vm.require_callable(args.get(1))?);
    let mut index = 0u64;
    for_each_of(vm, items, &mut |vm, item| {
        let key = vm.call(callback, Value::UNDEFINED, &[item, index.into()])?;
        index += 1;
        add(vm, key, item)
    })
}

/// §7.3.37 SetterThatIgnoresPrototypeProperties.
pub fn set_unless_on_prototype(vm: &mut Vm, args: Args, home: WellKnown, key: Key) -> JsResult {
    let object = vm.require_object(args.this())?;
    if object == vm.well_known(home) {
        return Err(vm.type_error(format!("Cannot assign to property '{}' of a built-in prototype", key.describe(vm))));
    }
    match vm.get_own_property(object, key)? {
        Some(_) => vm.set(object, key, args.get(0))?,
        None => vm.create_data_property(object, key, args.get(0))?,
    }
    Ok(Value::UNDEFINED)
}

/// An ordinary object with these properties.
pub fn record(vm: &Vm, properties: &[(&str, Value)]) -> Value {
    let object = vm.new_plain_object();
    properties.iter().for_each(|&(name, value)| vm.define_value(object, name, value, t8_runtime::Attributes::DEFAULT));
    object.into()
}

/// `null` for `None`.
pub fn or_null(object: Option<Obj>) -> Value {
    object.map_or(Value::NULL, Value::from)
}
