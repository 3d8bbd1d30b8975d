//! JSON (§25.5).

mod parse;
mod revive;
mod stringify;

use t8_runtime::{Args, Attributes, JsResult, Payload, Str, Value, Vm, WellKnown};

use crate::define::Builtin;
use crate::object::{Integrity, set_integrity};
use crate::operations::charged_string;

/// `[[IsRawJSON]]`, with the text.
struct RawJson(Str);

impl Payload for RawJson {}

pub fn install(vm: &Vm) {
    let json = Builtin::namespace(vm, "JSON")
        .method("isRawJSON", 1, |_, args| Ok(args.get(0).data::<RawJson>().is_some().into()))
        .method("rawJSON", 1, raw_json)
        .method("stringify", 3, stringify::stringify);
    vm.realm().set(WellKnown::JsonParse, vm.define_method(json.object, "parse", 2, parse));
}

/// §25.5.1 JSON.parse.
fn parse(vm: &mut Vm, args: Args) -> JsResult {
    let (text, reviver) = (charged_string(vm, args.get(0))?, args.get(1));
    let parsed = parse::parse(vm, text, reviver.is_callable())?;
    if reviver.is_callable() { revive::revive(vm, parsed, reviver) } else { Ok(parsed) }
}

/// JSON.rawJSON.
fn raw_json(vm: &mut Vm, args: Args) -> JsResult {
    let text = charged_string(vm, args.get(0))?;
    let is_padding = |unit: Option<u16>| unit.is_some_and(t8_runtime::number::is_white_space);
    let units = text.chars(vm);
    if is_padding(units.get(0)) || is_padding(units.iter().next_back()) || parse::parse(vm, text, false)?.is_object() {
        return Err(vm.syntax_error("Raw JSON must be a primitive with no white space around it"));
    }
    let raw = vm.new_object_with(None, RawJson(text));
    vm.define_value(raw, "rawJSON", text, Attributes::DEFAULT);
    set_integrity(vm, Value::from(raw), Integrity::Frozen)
}
