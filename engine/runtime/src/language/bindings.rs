//! Names that are looked up at run time, because of a `with` or a sloppy direct `eval`.

use crate::{Context, External, Gc, JsResult, Key, Obj, Thrown, Value, Vm};
use std::rc::Rc;
use t8_bytecode::{ScopeInfo, ScopeKind, VariableKind};
use t8_bytecode_generator::Slot;

pub(super) fn scope_of(context: Gc<Context>) -> Option<External<Rc<ScopeInfo>>> {
    context.scope.as_external()
}

/// `context` and those around it that have variables.
pub(super) fn chain(context: Gc<Context>) -> impl Iterator<Item = (Gc<Context>, External<Rc<ScopeInfo>>)> {
    std::iter::successors(Some(context), |context| context.parent)
        .filter_map(|context| Some((context, scope_of(context)?)))
}

/// The object of a `with`, or the one in which `eval` has declared variables.
pub(super) fn extension(context: Gc<Context>) -> Option<Obj> {
    let scope = scope_of(context)?;
    let has_extension = scope.is_extensible || scope.kind == ScopeKind::With;
    has_extension.then(|| context.slots()[ScopeInfo::EXTENSION_SLOT as usize].get().as_object())?
}

pub(super) fn with_object(context: Gc<Context>) -> Option<Obj> {
    extension(context).filter(|_| scope_of(context).is_some_and(|scope| scope.kind == ScopeKind::With))
}

/// Where a holder keeps a name.
enum Binding {
    Unresolvable,
    Global,
    Slot(Gc<Context>, Slot),
    Property(Obj),
    /// A variable of `eval`'s that has been deleted since it was resolved.
    Deleted(Obj),
}

fn binding(vm: &Vm, holder: Value, name: Key) -> Binding {
    let Some(context) = holder.as_context() else {
        return if holder.is_null() { Binding::Global } else { Binding::Unresolvable };
    };
    let slot = || scope_of(context)?.slot(&name.describe(vm));
    match extension(context) {
        Some(object) if with_object(context).is_some() || vm.stored_property(object, name).is_some() => {
            Binding::Property(object)
        }
        variables => slot()
            .map(|slot| Binding::Slot(context, slot))
            .or(variables.map(Binding::Deleted))
            .unwrap_or(Binding::Unresolvable),
    }
}

fn not_defined(vm: &Vm, name: Key) -> Thrown {
    vm.reference_error(format!("{} is not defined", name.describe(vm)))
}

/// HasBinding (9.1.1.2.1) of a `with`.
fn with_has(vm: &mut Vm, object: Obj, name: Key) -> JsResult<bool> {
    if !vm.has_property(object, name)? {
        return Ok(false);
    }
    let Some(unscopables) = vm.get(object, vm.names.symbol_unscopables)?.as_object() else { return Ok(true) };
    Ok(!vm.get(unscopables, name)?.to_boolean())
}

/// ResolveBinding (9.4.2), giving a holder.
pub(super) fn resolve(vm: &mut Vm, context: Gc<Context>, name: Key) -> JsResult {
    let spelling = name.describe(vm);
    for (context, scope) in chain(context) {
        let is_here = match extension(context) {
            Some(object) if scope.kind == ScopeKind::With => with_has(vm, object, name)?,
            Some(variables) if vm.stored_property(variables, name).is_some() => true,
            _ => scope.slot(&spelling).is_some(),
        };
        if is_here {
            return Ok(context.into());
        }
    }
    let is_global = vm.has_global_lexical(name) || vm.has_property(vm.realm().global, name)?;
    Ok(if is_global { Value::NULL } else { Value::UNDEFINED })
}

fn initialized(vm: &Vm, context: Gc<Context>, slot: Slot, name: Key) -> JsResult {
    let value = context.slots()[slot.index as usize].get();
    if value.is_hole() { Err(vm.uninitialised(name)) } else { Ok(value) }
}

pub(super) fn get(vm: &mut Vm, holder: Value, name: Key, is_strict: bool) -> JsResult {
    match binding(vm, holder, name) {
        Binding::Global => vm.load_global(name, !is_strict, None),
        Binding::Slot(context, slot) => initialized(vm, context, slot, name),
        Binding::Property(object) if vm.has_property(object, name)? => vm.get(object, name),
        Binding::Property(_) | Binding::Deleted(_) if !is_strict => Ok(Value::UNDEFINED),
        _ => Err(not_defined(vm, name)),
    }
}

pub(super) fn set(vm: &mut Vm, holder: Value, name: Key, value: Value, is_strict: bool) -> JsResult<()> {
    match binding(vm, holder, name) {
        Binding::Global => vm.store_global(name, value, is_strict, None),
        Binding::Unresolvable if is_strict => Err(not_defined(vm, name)),
        Binding::Unresolvable => vm.put_value(vm.realm().global.into(), name, value, false),
        Binding::Property(object) | Binding::Deleted(object) => {
            if !vm.has_property(object, name)? && is_strict {
                return Err(not_defined(vm, name));
            }
            vm.put_value(object.into(), name, value, is_strict)
        }
        Binding::Slot(context, slot) => {
            initialized(vm, context, slot, name)?;
            if !slot.kind.is_read_only() {
                context.slots()[slot.index as usize].set(value);
            } else if is_strict || slot.kind != VariableKind::FunctionName {
                return Err(vm.type_error("Assignment to constant variable."));
            }
            Ok(())
        }
    }
}

pub(super) fn delete(vm: &mut Vm, holder: Value, name: Key) -> JsResult<bool> {
    match binding(vm, holder, name) {
        Binding::Unresolvable | Binding::Deleted(_) => Ok(true),
        Binding::Slot(..) => Ok(false),
        Binding::Global => Ok(!vm.has_global_lexical(name) && vm.delete(vm.realm().global, name)?),
        Binding::Property(object) => vm.delete(object, name),
    }
}
