//! The Array constructor (§23.1.1, §23.1.2).

pub mod callbacks;
mod copy;
mod from_async;
pub mod indexed;
pub mod iterator;
mod merge_sort;
pub mod mutate;
pub mod read;
pub mod sort;

use t8_runtime::{Args, Attributes, JsResult, Obj, Value, Vm, WellKnown};

use crate::define::Builtin;
use crate::operations::{iterator_from_method, optional_callback};
use indexed::{Indexed, set_length};

const UNSCOPABLES: &str = "at copyWithin entries fill find findIndex findLast findLastIndex flat flatMap includes keys \
    toReversed toSorted toSpliced values";

pub fn install(vm: &Vm) {
    Builtin::constructor(vm, "Array", 1, construct, WellKnown::ArrayPrototype)
        .known_as(WellKnown::Array)
        .method("from", 1, from)
        .method("fromAsync", 1, from_async::start)
        .method("isArray", 1, |vm, args| vm.is_array(args.get(0)).map(Value::from))
        .method("of", 0, of)
        .species();
    let prototype = Builtin::prototype(vm, WellKnown::ArrayPrototype).method("toString", 0, to_string);
    read::install::<false>(vm, prototype);
    copy::install(prototype);
    mutate::install(prototype);
    sort::install(prototype);
    iterator::install(vm);
    prototype.get("values").as_object().inspect(|&values| vm.realm().set(WellKnown::ArrayValues, values));

    let unscopables = vm.new_object(None);
    UNSCOPABLES.split(' ').for_each(|name| vm.define_value(unscopables, name, true, Attributes::DEFAULT));
    vm.define_value(prototype.object, vm.names.symbol_unscopables, unscopables, Attributes::CONFIGURABLE);
}

/// §23.1.1.1 Array.
fn construct(vm: &mut Vm, args: Args) -> JsResult {
    let prototype = vm.prototype_from_constructor(args.new_target(), WellKnown::ArrayPrototype)?;
    if let Some(length) = args.get(0).as_number().filter(|_| args.len() == 1) {
        let length = if f64::from(length as u32) == length { length as u64 } else { u64::MAX };
        return create(vm, length, Some(prototype)).map(Value::from);
    }
    let array = vm.new_array(args.values());
    if array.prototype() != Some(prototype) {
        vm.store_prototype(array, Some(prototype));
    }
    Ok(array.into())
}

/// §10.4.2.2 ArrayCreate.
fn create(vm: &mut Vm, length: u64, prototype: Option<Obj>) -> JsResult<Obj> {
    let array = vm.array_create(length, prototype)?;
    vm.charge(array.elements().len() as u64 / 8).map(|()| array)
}

/// What `Array.from` and its like fill in: an instance of `constructor` if that is one, and otherwise an array.
fn create_like(vm: &mut Vm, constructor: Value, length: Option<u64>) -> JsResult<Obj> {
    if constructor.is_constructor() {
        vm.construct(constructor, length.map(Value::from).as_slice(), constructor)
    } else {
        create(vm, length.unwrap_or(0), None)
    }
}

/// §23.1.2.1 Array.from.
fn from(vm: &mut Vm, args: Args) -> JsResult {
    let (items, mapper) = (args.get(0), optional_callback(vm, args.get(1))?);
    let mut count = 0u64;
    let mut append = |vm: &mut Vm, array: Obj, item: Value| {
        let item = mapper.map_or(Ok(item), |mapper| vm.call(mapper, args.get(2), &[item, count.into()]))?;
        count += 1;
        vm.create_data_property(array, count - 1, item)
    };
    let array;
    if let Some(method) = vm.get_method(items, vm.names.symbol_iterator)? {
        array = create_like(vm, args.this(), None)?;
        let record = iterator_from_method(vm, items, method)?;
        vm.iterate(record, &mut |vm, item| append(vm, array, item))?;
    } else {
        let source = Indexed::of(vm, items)?;
        array = create_like(vm, args.this(), Some(source.length))?;
        (0..source.length).try_for_each(|index| source.get(vm, index).and_then(|item| append(vm, array, item)))?;
    }
    set_length(vm, array, count).map(|()| array.into())
}

/// §23.1.2.3 Array.of.
fn of(vm: &mut Vm, args: Args) -> JsResult {
    let array = create_like(vm, args.this(), Some(args.len() as u64))?;
    (0u64..).zip(args.values()).try_for_each(|(index, &item)| vm.create_data_property(array, index, item))?;
    set_length(vm, array, args.len() as u64).map(|()| array.into())
}

/// §23.1.3.36 Array.prototype.toString.
fn to_string(vm: &mut Vm, args: Args) -> JsResult {
    let array = vm.to_object(args.this())?;
    let join = vm.get(array, "join")?;
    if join.is_callable() {
        vm.call(join, array.into(), &[])
    } else {
        crate::object::prototype::to_string(vm, array.into())
    }
}

/// The constructor that §10.4.2.3 ArraySpeciesCreate uses; `None` if it makes a plain array.
#[derive(Clone, Copy)]
struct Species(Option<Value>);

impl Species {
    fn of(vm: &mut Vm, original: Obj) -> JsResult<Self> {
        if !vm.is_array(original.into())? {
            return Ok(Self(None));
        }
        let intrinsic = vm.well_known(WellKnown::Array);
        let mut constructor = vm.get(original, vm.names.constructor)?;
        if let Some(object) = constructor.as_object() {
            if object != intrinsic
                && object.is_constructor()
                && vm.function_realm(object)?.get(WellKnown::Array) == object
            {
                return Ok(Self(None));
            }
            constructor =
                Some(vm.get(object, vm.names.symbol_species)?).filter(|species| !species.is_null()).unwrap_or_default();
        }
        let is_plain = constructor.is_undefined() || vm.config.fast_paths && constructor == intrinsic.into();
        Ok(Self((!is_plain).then_some(constructor)))
    }

    fn is_plain(self) -> bool {
        self.0.is_none()
    }

    fn create(self, vm: &mut Vm, length: u64) -> JsResult<Obj> {
        match self.0 {
            Some(constructor) => vm.construct(constructor, &[length.into()], constructor),
            None => create(vm, length, None),
        }
    }
}
