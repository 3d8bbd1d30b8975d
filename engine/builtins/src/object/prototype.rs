//! Object.prototype (§20.1.3).

use t8_runtime::{Args, Descriptor, ErrorData, JsResult, Property, StringBuilder, Value, Vm, WellKnown};

use super::{set_prototype, to_prototype};
use crate::define::Builtin;
use crate::operations::{or_null, require_coercible};

pub fn install(vm: &Vm) {
    let prototype = Builtin::prototype(vm, WellKnown::ObjectPrototype)
        .method("hasOwnProperty", 1, |vm, args| Ok(own_property(vm, args)?.is_some().into()))
        .method("isPrototypeOf", 1, |vm, args| {
            Ok((args.get(0).is_object() && vm.has_in_prototype_chain(args.get(0), vm.to_object(args.this())?)?).into())
        })
        .method("propertyIsEnumerable", 1, |vm, args| {
            Ok(own_property(vm, args)?.is_some_and(|property| property.is_enumerable()).into())
        })
        .method("toLocaleString", 0, |vm, args| vm.invoke(args.this(), vm.names.to_string, &[]))
        .method("toString", 0, |vm, args| to_string(vm, args.this()))
        .method("valueOf", 0, |vm, args| vm.to_object(args.this()).map(Value::from))
        .method("__defineGetter__", 2, |vm, args| define_accessor(vm, args, Some(args.get(1)), None))
        .method("__defineSetter__", 2, |vm, args| define_accessor(vm, args, None, Some(args.get(1))))
        .method("__lookupGetter__", 1, |vm, args| Ok(look_up(vm, args)?.get.unwrap_or_default()))
        .method("__lookupSetter__", 1, |vm, args| Ok(look_up(vm, args)?.set.unwrap_or_default()));
    prototype.accessor("__proto__", |vm, args| vm.get_prototype_of(vm.to_object(args.this())?).map(or_null), set_proto);
}

fn own_property(vm: &mut Vm, args: Args) -> JsResult<Option<Property>> {
    let key = vm.to_key(args.get(0))?;
    vm.get_own_property(vm.to_object(args.this())?, key)
}

/// §20.1.3.6 Object.prototype.toString.
pub fn to_string(vm: &mut Vm, this: Value) -> JsResult {
    let builtin_tag = match this.unwrapped() {
        Value::UNDEFINED => return Ok(vm.string("[object Undefined]").into()),
        Value::NULL => return Ok(vm.string("[object Null]").into()),
        value if vm.is_array(value)? => "[object Array]",
        value if value.as_object().is_some_and(|object| object.is_arguments()) => "[object Arguments]",
        value if value.is_callable() => "[object Function]",
        value if value.data::<ErrorData>().is_some() => "[object Error]",
        Value::TRUE | Value::FALSE => "[object Boolean]",
        value if value.is_number() => "[object Number]",
        value if value.is_string() => "[object String]",
        value if value.data::<crate::date::Date>().is_some() => "[object Date]",
        value if value.data::<crate::regexp::RegExp>().is_some() => "[object RegExp]",
        _ => "[object Object]",
    };
    let Some(tag) = vm.get(vm.to_object(this)?, vm.names.symbol_to_string_tag)?.as_string() else {
        return Ok(vm.string(builtin_tag).into());
    };
    let mut text = StringBuilder::default();
    text.push_str("[object ");
    text.push(vm, tag);
    text.push_str("]");
    text.finish(vm).map(Value::from)
}

/// §20.1.3.8.2 set Object.prototype.\_\_proto\_\_.
fn set_proto(vm: &mut Vm, args: Args) -> JsResult {
    let (this, prototype) = (require_coercible(vm, args.this())?, args.get(0));
    if prototype.is_object() || prototype.is_null() {
        set_prototype(vm, this, to_prototype(vm, prototype)?)?;
    }
    Ok(Value::UNDEFINED)
}

/// §20.1.3.9.1 and §20.1.3.9.2.
fn define_accessor(vm: &mut Vm, args: Args, get: Option<Value>, set: Option<Value>) -> JsResult {
    let object = vm.to_object(args.this())?;
    vm.require_callable(args.get(1))?;
    let key = vm.to_key(args.get(0))?;
    let descriptor = Descriptor { get, set, enumerable: Some(true), configurable: Some(true), ..Descriptor::default() };
    vm.define_property_or_throw(object, key, descriptor).map(|()| Value::UNDEFINED)
}

/// §20.1.3.9.3 and §20.1.3.9.4.
fn look_up(vm: &mut Vm, args: Args) -> JsResult<Descriptor> {
    let (mut link, key) = (Some(vm.to_object(args.this())?), vm.to_key(args.get(0))?);
    while let Some(object) = link {
        vm.charge(1)?;
        if let Some(property) = vm.get_own_property(object, key)? {
            return Ok(property.into());
        }
        link = vm.get_prototype_of(object)?;
    }
    Ok(Descriptor::default())
}
