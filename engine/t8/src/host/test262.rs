//! `$262`, the host object that test262's INTERPRETING.md describes.

use crate::{Engine, Source};
use std::rc::Rc;
use t8_runtime::{Args, Attributes, Exotic, JsResult, Kind, Obj, Payload, Value, Vm, WellKnown};

pub use t8_builtins::set_can_block;

/// Like `document.all`: `typeof` calls it undefined, and calling it gives `null`.
struct HtmlAll;

impl Payload for HtmlAll {
    const KIND: Kind = Kind::Undetectable;
    const EXOTIC: Option<&'static dyn Exotic> = Some(&HtmlAll);
}

impl Exotic for HtmlAll {
    fn call(&self, _vm: &mut Vm, _args: Args) -> JsResult {
        Ok(Value::NULL)
    }
}

/// `gc()`.
pub fn collect_garbage(vm: &mut Vm, _args: Args) -> JsResult {
    vm.collect_thoroughly();
    Ok(Value::UNDEFINED)
}

fn create_realm(vm: &mut Vm, _args: Args) -> JsResult {
    let realm = vm.new_realm();
    vm.in_realm(realm, |vm| {
        Engine::fill_realm(vm);
        Ok(install(vm).into())
    })
}

fn eval_script(vm: &mut Vm, args: Args) -> JsResult {
    let text = t8_bytecode_generator::text::from_utf16(vm.to_string(args.get(0))?.chars(vm).iter());
    vm.evaluate_script(&Rc::new(Source::new("<evalScript>", text)))
}

/// Defines `$262` in the current realm.
pub fn install(vm: &mut Vm) -> Obj {
    let (global, host) = (vm.realm().global, vm.new_plain_object());
    vm.define_value(host, "global", global, Attributes::DEFAULT);
    vm.define_method(host, "createRealm", 0, create_realm);
    vm.define_method(host, "evalScript", 1, eval_script);
    vm.define_method(host, "gc", 0, collect_garbage);
    vm.define_method(host, "detachArrayBuffer", 1, |vm, args| {
        t8_builtins::detach_array_buffer(vm, args.get(0)).map(|()| Value::NULL)
    });
    vm.define_value(host, "agent", super::agents::create(vm), Attributes::DEFAULT);
    let html_all = vm.new_object_with(vm.well_known(WellKnown::ObjectPrototype), HtmlAll);
    vm.define_value(host, "IsHTMLDDA", html_all, Attributes::DEFAULT);
    vm.define_value(global, "$262", host, Attributes::HIDDEN);
    host
}
