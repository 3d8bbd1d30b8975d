//! GlobalDeclarationInstantiation (16.1.7) and EvalDeclarationInstantiation (19.2.1.3).
//!
//! Conflicts with the variables of enclosing functions and blocks are early errors, found by scope analysis.

use super::{Operands, bindings};
use crate::{Attributes, Context, Descriptor, Gc, JsResult, Key, Thrown, Value, Vm};
use t8_bytecode::{ScopeInfo, VariableKind};

fn names(list: &[Value]) -> impl Iterator<Item = Key> + Clone {
    list.iter().map(|&name| Key::from_raw(name))
}

fn redeclaration(vm: &Vm, name: Key) -> Thrown {
    vm.syntax_error(format!("Identifier '{}' has already been declared", name.describe(vm)))
}

fn global_attributes(is_eval: bool) -> Attributes {
    Attributes::DEFAULT.with(Attributes::CONFIGURABLE, is_eval)
}

fn can_declare_var(vm: &Vm, name: Key) -> bool {
    let global = vm.realm().global;
    global.shape().extensible || vm.stored_property(global, name).is_some()
}

/// The last three operands are the names of the functions, of all `var`s and functions, and of Annex B's functions.
fn declare_global_vars(vm: &mut Vm, args: Operands<'_>, is_eval: bool) -> JsResult<()> {
    let [functions, vars, hoisted] = [3, 2, 1].map(|from_end| names(args.list(args.0.len() - from_end)));
    let global = vm.realm().global;
    if let Some(name) = vars.clone().find(|&name| vm.has_global_lexical(name)) {
        return Err(redeclaration(vm, name));
    }
    let is_fixed = |&name: &Key| {
        let existing = vm.stored_property(global, name);
        existing.is_some_and(|found| !(found.is_configurable() || found.is_writable() && found.is_enumerable()))
    };
    if let Some(name) =
        functions.clone().find(is_fixed).or_else(|| vars.clone().find(|&name| !can_declare_var(vm, name)))
    {
        return Err(vm.type_error(format!("Cannot define the global variable '{}'", name.describe(vm))));
    }
    for name in hoisted.filter(|&name| !vm.has_global_lexical(name) && can_declare_var(vm, name)).chain(vars) {
        if vm.stored_property(global, name).is_none() {
            vm.define_value(global, name, Value::UNDEFINED, global_attributes(is_eval));
        }
    }
    Ok(())
}

pub(super) fn declare_globals(vm: &mut Vm, args: Operands<'_>) -> JsResult<()> {
    let lexicals = || names(args.list(0)).map(|name| (name, false)).chain(names(args.list(1)).map(|name| (name, true)));
    for (name, _) in lexicals() {
        let is_restricted = vm.stored_property(vm.realm().global, name).is_some_and(|found| !found.is_configurable());
        if is_restricted || vm.has_global_lexical(name) {
            return Err(redeclaration(vm, name));
        }
    }
    declare_global_vars(vm, args, false)?;
    lexicals().for_each(|(name, is_constant)| vm.declare_global_lexical(name, is_constant));
    Ok(())
}

/// The context to which a sloppy `eval` adds its variables; `None` for the global object.
fn variable_context(context: Gc<Context>) -> Option<Gc<Context>> {
    bindings::chain(context).find(|(_, scope)| scope.is_extensible).map(|(context, _)| context)
}

pub(super) fn declare_eval_variables(vm: &mut Vm, args: Operands<'_>) -> JsResult<()> {
    let Some(context) = variable_context(args.context(0)) else { return declare_global_vars(vm, args, true) };
    let variables = bindings::extension(context).unwrap_or_else(|| vm.new_object(None));
    context.slots()[ScopeInfo::EXTENSION_SLOT as usize].set(variables.into());
    for name in names(args.list(3)).chain(names(args.list(2))) {
        let slot = bindings::scope_of(context).and_then(|scope| scope.slot(&name.describe(vm)));
        if slot.is_none_or(|slot| slot.kind == VariableKind::FunctionName)
            && vm.stored_property(variables, name).is_none()
        {
            vm.define_value(variables, name, Value::UNDEFINED, Attributes::DEFAULT);
        }
    }
    Ok(())
}

pub(super) fn initialize_function(
    vm: &mut Vm,
    context: Gc<Context>,
    name: Key,
    function: Value,
    is_eval: bool,
) -> JsResult<()> {
    if let Some(context) = variable_context(context) {
        return bindings::set(vm, context.into(), name, function, false);
    }
    let global = vm.realm().global;
    let descriptor = match vm.stored_property(global, name) {
        Some(found) if !found.is_configurable() => Descriptor { value: Some(function), ..Descriptor::default() },
        _ => Descriptor::data(function, global_attributes(is_eval)),
    };
    vm.define_property_or_throw(global, name, descriptor)
}

pub(super) fn store_hoisted(vm: &mut Vm, context: Gc<Context>, name: Key, function: Value) -> JsResult<()> {
    match variable_context(context) {
        Some(context) => bindings::set(vm, context.into(), name, function, false),
        None if vm.has_global_lexical(name) => Ok(()),
        None => vm.store_global(name, function, false, None),
    }
}
