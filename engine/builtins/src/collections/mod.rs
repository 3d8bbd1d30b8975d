//! Map (§24.1) and Set (§24.2).

mod set_algebra;
mod table;
mod weak;
pub mod weak_ref;

use t8_runtime::{Args, Field, JsResult, Obj, Payload, Value, Vm, WellKnown};

use crate::array::iterator::Yield;
use crate::define::Builtin;
use crate::operations::{create_instance, for_each_entry, for_each_of, group_by, require_slots};
use table::{Cursor, Table, canonical};

const MAP: bool = true;
const SET: bool = false;

/// A Map or a Set. Each member of a set is its own value.
#[derive(Default)]
struct Collection<const IS_MAP: bool>(Table);

impl<const IS_MAP: bool> Payload for Collection<IS_MAP> {}

struct CollectionIterator<const IS_MAP: bool> {
    /// `None` once it is done.
    table: Field<Option<&'static Table>>,
    cursor: Field<Cursor>,
    yields: Yield,
}

impl<const IS_MAP: bool> Payload for CollectionIterator<IS_MAP> {}

pub fn install(vm: &Vm) {
    let (constructor, prototype) = Collection::<MAP>::install(vm, "Map");
    constructor.method("groupBy", 2, group);
    prototype
        .method("get", 1, |vm, args| Ok(this_map(vm, args)?.get(vm, args.get(0)).unwrap_or_default()))
        .method("getOrInsert", 2, |vm, args| get_or_insert(vm, this_map(vm, args)?, args.get(0), |_| Ok(args.get(1))))
        .method("getOrInsertComputed", 2, |vm, args| {
            let (map, key, callback) = (this_map(vm, args)?, canonical(args.get(0)), vm.require_callable(args.get(1))?);
            get_or_insert(vm, map, key, |vm| vm.call(callback, Value::UNDEFINED, &[key]))
        })
        .method("keys", 0, |vm, args| Collection::<MAP>::iterate(vm, args, Yield::Keys))
        .method("set", 2, |vm, args| {
            this_map(vm, args)?.insert(vm, args.get(0), args.get(1))?;
            Ok(args.this())
        })
        .alias(vm.names.symbol_iterator, "entries");

    let (_, prototype) = Collection::<SET>::install(vm, "Set");
    prototype
        .method("add", 1, |vm, args| {
            Collection::<SET>::this(vm, args)?.add(vm, args.get(0))?;
            Ok(args.this())
        })
        .alias("keys", "values")
        .alias(vm.names.symbol_iterator, "values");
    set_algebra::install(prototype);
    weak::install(vm);
    weak_ref::install(vm);
}

#[inline]
fn this_map(vm: &Vm, args: Args) -> JsResult<&'static Table> {
    Collection::<MAP>::this(vm, args)
}

/// What the constructors of all four collections do with their argument, through `set` or `add`.
fn populate(vm: &mut Vm, collection: Obj, iterable: Value, is_map: bool) -> JsResult {
    if !iterable.is_nullish() {
        let adder =
            vm.get(collection, if is_map { "set" } else { "add" }).and_then(|adder| vm.require_callable(adder))?;
        if is_map {
            for_each_entry(vm, iterable, &mut |vm, key, value| {
                vm.call(adder, collection.into(), &[key, value]).map(drop)
            })?;
        } else {
            for_each_of(vm, iterable, &mut |vm, member| vm.call(adder, collection.into(), &[member]).map(drop))?;
        }
    }
    Ok(collection.into())
}

impl<const IS_MAP: bool> Collection<IS_MAP> {
    const PROTOTYPE: WellKnown = if IS_MAP { WellKnown::MapPrototype } else { WellKnown::SetPrototype };
    const ITERATOR_PROTOTYPE: WellKnown =
        if IS_MAP { WellKnown::MapIteratorPrototype } else { WellKnown::SetIteratorPrototype };

    fn install<'a>(vm: &'a Vm, name: &str) -> (Builtin<'a>, Builtin<'a>) {
        let construct = |vm: &mut Vm, args: Args| {
            create_instance(vm, args, Self::PROTOTYPE, Self::default())
                .and_then(|this| populate(vm, this, args.get(0), IS_MAP))
        };
        let constructor = Builtin::constructor(vm, name, 0, construct, Self::PROTOTYPE).species();
        let prototype = Builtin::prototype(vm, Self::PROTOTYPE)
            .method("clear", 0, |vm, args| Self::this(vm, args).map(Table::clear).map(|()| Value::UNDEFINED))
            .method("delete", 1, |vm, args| Ok(Self::this(vm, args)?.remove(vm, args.get(0)).into()))
            .method("entries", 0, |vm, args| Self::iterate(vm, args, Yield::Entries))
            .method("forEach", 1, Self::for_each)
            .method("has", 1, |vm, args| Ok(Self::this(vm, args)?.has(vm, args.get(0)).into()))
            .getter("size", |vm, args| Ok(Self::this(vm, args)?.len().into()))
            .method("values", 0, |vm, args| Self::iterate(vm, args, Yield::Values))
            .tag(name);
        vm.define_iterator_next(
            Builtin::prototype(vm, Self::ITERATOR_PROTOTYPE).tag(&format!("{name} Iterator")).object,
            Self::step,
        );
        (constructor, prototype)
    }

    #[inline]
    fn this(vm: &Vm, args: Args) -> JsResult<&'static Table> {
        require_slots::<Self>(vm, args.this(), if IS_MAP { "a Map" } else { "a Set" }).map(|collection| &collection.0)
    }

    fn from_table(vm: &Vm, table: Table) -> Value {
        vm.new_object_with(vm.well_known(Self::PROTOTYPE), Self(table)).into()
    }

    /// §24.1.3.5 Map.prototype.forEach and §24.2.4.7 Set.prototype.forEach.
    fn for_each(vm: &mut Vm, args: Args) -> JsResult {
        let (table, callback) = (Self::this(vm, args)?, vm.require_callable(args.get(0))?);
        for (key, value) in table.iter() {
            vm.charge(1)?;
            vm.call(callback, args.get(1), &[value, key, args.this()])?;
        }
        Ok(Value::UNDEFINED)
    }

    fn iterate(vm: &mut Vm, args: Args, yields: Yield) -> JsResult {
        let iterator = CollectionIterator::<IS_MAP> {
            table: Some(Self::this(vm, args)?).into(),
            cursor: Field::default(),
            yields,
        };
        Ok(vm.new_object_with(vm.well_known(Self::ITERATOR_PROTOTYPE), iterator).into())
    }

    fn step(vm: &mut Vm, this: Value) -> JsResult<Option<Value>> {
        let iterator: &CollectionIterator<IS_MAP> =
            require_slots(vm, this, if IS_MAP { "a Map iterator" } else { "a Set iterator" })?;
        let mut cursor = iterator.cursor.get();
        let entry = iterator.table.get().and_then(|table| table.advance(&mut cursor));
        match entry {
            Some(_) => iterator.cursor.set(cursor),
            None => iterator.table.set(None),
        }
        Ok(entry.map(|(key, value)| iterator.yields.select(vm, key, value)))
    }
}

fn get_or_insert(vm: &mut Vm, map: &Table, key: Value, compute: impl FnOnce(&mut Vm) -> JsResult) -> JsResult {
    map.get(vm, key).map_or_else(|| compute(vm).and_then(|value| map.insert(vm, key, value).map(|()| value)), Ok)
}

/// §24.1.2.1 Map.groupBy.
fn group(vm: &mut Vm, args: Args) -> JsResult {
    let groups = Table::default();
    group_by(vm, args, &mut |vm, key, item| {
        let group = get_or_insert(vm, &groups, key, |vm| Ok(vm.new_array(&[]).into()))?;
        vm.require_object(group).map(|group| vm.push_element(group, item))
    })?;
    Ok(Collection::<MAP>::from_table(vm, groups))
}
