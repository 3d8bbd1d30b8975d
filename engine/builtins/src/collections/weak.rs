//! WeakMap (§24.3) and WeakSet (§24.4).

use t8_runtime::{Args, Ephemerons, External, JsResult, Payload, Value, Vm, WellKnown};

use super::{MAP, SET, populate};
use crate::define::Builtin;
use crate::operations::{create_instance, incompatible, require_slots};

struct WeakCollection<const IS_MAP: bool>(External<Ephemerons>);

impl<const IS_MAP: bool> Payload for WeakCollection<IS_MAP> {}

type WeakMap = WeakCollection<MAP>;

pub fn install(vm: &Vm) {
    WeakMap::install(vm, "WeakMap")
        .method("get", 1, |vm, args| Ok(WeakMap::this(vm, args)?.get(args.get(0)).unwrap_or_default()))
        .method("getOrInsert", 2, |vm, args| get_or_insert(vm, args, |_| Ok(args.get(1))))
        .method("getOrInsertComputed", 2, |vm, args| {
            WeakMap::this(vm, args).and_then(|_| vm.require_callable(args.get(1)))?;
            get_or_insert(vm, args, |vm| vm.call(args.get(1), Value::UNDEFINED, &[args.get(0)]))
        })
        .method("set", 2, WeakMap::insert);
    WeakCollection::<SET>::install(vm, "WeakSet").method("add", 1, WeakCollection::<SET>::insert);
}

/// Checks §9.13 CanBeHeldWeakly.
pub fn require_weakly_holdable(vm: &Vm, value: Value) -> JsResult {
    if value.is_object() || value.as_symbol().is_some_and(|symbol| !symbol.registered.get()) {
        return Ok(value);
    }
    Err(incompatible(vm, value, "an object or an unregistered symbol"))
}

impl<const IS_MAP: bool> WeakCollection<IS_MAP> {
    const PROTOTYPE: WellKnown = if IS_MAP { WellKnown::WeakMapPrototype } else { WellKnown::WeakSetPrototype };

    fn install<'a>(vm: &'a Vm, name: &str) -> Builtin<'a> {
        let construct = |vm: &mut Vm, args: Args| {
            let this = create_instance(vm, args, Self::PROTOTYPE, Self(vm.new_ephemerons()))?;
            populate(vm, this, args.get(0), IS_MAP)
        };
        Builtin::constructor(vm, name, 0, construct, Self::PROTOTYPE);
        Builtin::prototype(vm, Self::PROTOTYPE)
            .method("delete", 1, |vm, args| Ok(Self::this(vm, args)?.remove(args.get(0)).into()))
            .method("has", 1, |vm, args| Ok(Self::this(vm, args)?.get(args.get(0)).is_some().into()))
            .tag(name)
    }

    fn this(vm: &Vm, args: Args) -> JsResult<External<Ephemerons>> {
        require_slots::<Self>(vm, args.this(), if IS_MAP { "a WeakMap" } else { "a WeakSet" })
            .map(|collection| collection.0)
    }

    fn insert(vm: &mut Vm, args: Args) -> JsResult {
        let value = if IS_MAP { args.get(1) } else { Value::UNDEFINED };
        Self::this(vm, args)?.insert(vm, require_weakly_holdable(vm, args.get(0))?, value);
        Ok(args.this())
    }
}

fn get_or_insert(vm: &mut Vm, args: Args, compute: impl FnOnce(&mut Vm) -> JsResult) -> JsResult {
    let (map, key) = (WeakMap::this(vm, args)?, require_weakly_holdable(vm, args.get(0))?);
    map.get(key).map_or_else(|| compute(vm).inspect(|&value| map.insert(vm, key, value)), Ok)
}
