//! Symbol (§20.4).

use t8_runtime::{Args, Attributes, JsResult, Str, Sym, Value, Vm, WellKnown};

use crate::define::Builtin;
use crate::host_tasks::AgentState;
use crate::operations::{defined, incompatible};

pub fn install(vm: &Vm) {
    let constructor = Builtin::constructor(vm, "Symbol", 0, construct, WellKnown::SymbolPrototype)
        .method("for", 1, registered)
        .method("keyFor", 1, |vm, args| {
            let symbol = require_symbol(vm, args.get(0))?;
            Ok(if symbol.registered.get() { symbol.description } else { Value::UNDEFINED })
        });
    for (name, symbol) in vm.names.symbols() {
        constructor.constant(name, symbol.raw());
    }
    Builtin::prototype(vm, WellKnown::SymbolPrototype)
        .getter("description", |vm, args| Ok(require_symbol(vm, args.this().unwrapped())?.description))
        .method("toString", 0, |vm, args| describe(vm, require_symbol(vm, args.this().unwrapped())?).map(Value::from))
        .method("valueOf", 0, value_of)
        .primitive_conversion(value_of)
        .tag("Symbol");
}

fn require_symbol(vm: &Vm, value: Value) -> JsResult<Sym> {
    value.as_symbol().ok_or_else(|| incompatible(vm, value, "a symbol"))
}

/// §20.4.1.1 Symbol.
fn construct(vm: &mut Vm, args: Args) -> JsResult {
    if !args.new_target().is_undefined() {
        return Err(vm.type_error("Symbol is not a constructor"));
    }
    let description = defined(args.get(0)).map(|description| vm.to_string(description)).transpose()?;
    Ok(vm.new_symbol(description.map_or(Value::UNDEFINED, Value::from)).into())
}

/// §20.4.2.2 Symbol.for.
fn registered(vm: &mut Vm, args: Args) -> JsResult {
    let name = vm.to_string(args.get(0))?;
    let (registry, key) = (AgentState::of(vm).symbols, vm.key(name));
    Ok(vm.peek(registry, key).and_then(defined).unwrap_or_else(|| {
        let symbol = vm.new_symbol(name.into());
        symbol.registered.set(true);
        vm.define_value(registry, key, symbol, Attributes::DEFAULT);
        symbol.into()
    }))
}

fn value_of(vm: &mut Vm, args: Args) -> JsResult {
    require_symbol(vm, args.this().unwrapped()).map(Value::from)
}

/// §20.4.3.3.1 SymbolDescriptiveString.
pub fn describe(vm: &Vm, symbol: Sym) -> JsResult<Str> {
    let description = symbol.description.as_string().unwrap_or(vm.string(""));
    vm.concat(vm.concat(vm.string("Symbol("), description)?, vm.string(")"))
}
