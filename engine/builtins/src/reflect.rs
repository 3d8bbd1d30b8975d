//! Reflect (§28.1).

use t8_runtime::{Args, JsResult, Key, Obj, Value, Vm};

use crate::define::Builtin;
use crate::function::argument_list;
use crate::object::descriptor::{from_property, to_descriptor};
use crate::object::{own_keys, to_prototype};
use crate::operations::{incompatible, or_null};

pub fn install(vm: &Vm) {
    Builtin::namespace(vm, "Reflect")
        .method("apply", 3, |vm, args| {
            let (function, arguments) = (vm.require_callable(args.get(0))?, argument_list(vm, args.get(2))?);
            vm.call(function, args.get(1), arguments)
        })
        .method("construct", 2, construct)
        .method("defineProperty", 3, |vm, args| {
            let ((target, key), descriptor) = (target_and_key(vm, args)?, to_descriptor(vm, args.get(2))?);
            vm.define_own_property(target, key, descriptor).map(Value::from)
        })
        .method("deleteProperty", 2, |vm, args| {
            target_and_key(vm, args).and_then(|(target, key)| vm.delete(target, key)).map(Value::from)
        })
        .method("get", 2, |vm, args| {
            target_and_key(vm, args).and_then(|(target, key)| vm.get_with_receiver(target, key, or_target(args, 2)))
        })
        .method("getOwnPropertyDescriptor", 2, |vm, args| {
            let property = target_and_key(vm, args).and_then(|(target, key)| vm.get_own_property(target, key))?;
            from_property(vm, property)
        })
        .method("getPrototypeOf", 1, |vm, args| vm.get_prototype_of(target(vm, args)?).map(or_null))
        .method("has", 2, |vm, args| {
            target_and_key(vm, args).and_then(|(target, key)| vm.has_property(target, key)).map(Value::from)
        })
        .method("isExtensible", 1, |vm, args| vm.is_extensible(target(vm, args)?).map(Value::from))
        .method("ownKeys", 1, |vm, args| own_keys(vm, target(vm, args)?.into(), |_| true))
        .method("preventExtensions", 1, |vm, args| vm.prevent_extensions(target(vm, args)?).map(Value::from))
        .method("set", 3, |vm, args| {
            let (target, key) = target_and_key(vm, args)?;
            vm.set_with_receiver(target, key, args.get(2), or_target(args, 3)).map(Value::from)
        })
        .method("setPrototypeOf", 2, |vm, args| {
            vm.set_prototype_of(target(vm, args)?, to_prototype(vm, args.get(1))?).map(Value::from)
        });
}

fn target(vm: &Vm, args: Args) -> JsResult<Obj> {
    vm.require_object(args.get(0))
}

fn target_and_key(vm: &mut Vm, args: Args) -> JsResult<(Obj, Key)> {
    Ok((target(vm, args)?, vm.to_key(args.get(1))?))
}

/// An argument that defaults to the first when it is not passed.
fn or_target(args: Args, index: usize) -> Value {
    args.get(if index < args.len() { index } else { 0 })
}

/// §28.1.2 Reflect.construct.
fn construct(vm: &mut Vm, args: Args) -> JsResult {
    let [target, new_target] = [args.get(0), or_target(args, 2)];
    if let Some(unfit) = [target, new_target].into_iter().find(|value| !value.is_constructor()) {
        return Err(incompatible(vm, unfit, "a constructor"));
    }
    let arguments = argument_list(vm, args.get(1))?;
    vm.construct(target, arguments, new_target).map(Value::from)
}
