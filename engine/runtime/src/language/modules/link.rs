//! Resolving exports (16.2.1.7.2), and binding imports to them.

use super::{namespace, record};
use crate::{JsResult, Obj, Value, Vm};
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;
use t8_bytecode_generator::{Export, Imported};

/// What an exported name comes to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Resolution {
    Slot(Obj, u32),
    Namespace(Obj),
    NotFound,
    Ambiguous,
}

const DEFAULT: [u16; 7] = [0x64, 0x65, 0x66, 0x61, 0x75, 0x6C, 0x74];

/// The modules and names that a resolution has passed. The registry keeps the modules alive.
type Visited = FxHashSet<(usize, Box<[u16]>)>;

impl Resolution {
    /// The two values that [`super::read_binding`] takes.
    pub fn binding(self, vm: &mut Vm) -> JsResult<Option<[Value; 2]>> {
        Ok(match self {
            Resolution::Slot(module, slot) => Some([record(module).context.into(), Value::int(slot as i32)]),
            Resolution::Namespace(module) => Some([namespace::of(vm, module)?.into(), Value::UNDEFINED]),
            Resolution::NotFound | Resolution::Ambiguous => None,
        })
    }
}

fn resolve_import(vm: &mut Vm, importer: Obj, import: &Imported, visited: &mut Visited) -> JsResult<Resolution> {
    let module = record(importer).requested.get(import.request);
    import.name.as_ref().map_or(Ok(Resolution::Namespace(module)), |name| resolve_export(vm, module, name, visited))
}

/// ResolveExport.
pub(super) fn resolve_export(vm: &mut Vm, module: Obj, name: &[u16], visited: &mut Visited) -> JsResult<Resolution> {
    let Some(template) = record(module).template else {
        return Ok(if name == DEFAULT { Resolution::Slot(module, 0) } else { Resolution::NotFound });
    };
    if !visited.insert((module.address(), name.into())) {
        return Ok(Resolution::NotFound);
    }
    vm.nested(|vm| match template.interface.exports.get(name) {
        Some(Export::Local(variable)) => {
            Ok(template.scope.slot(variable).map_or(Resolution::NotFound, |slot| Resolution::Slot(module, slot.index)))
        }
        Some(Export::Indirect(import)) => resolve_import(vm, module, import, visited),
        None if name == DEFAULT => Ok(Resolution::NotFound),
        None => {
            let mut found = Resolution::NotFound;
            for &request in &template.interface.star_exports {
                match resolve_export(vm, record(module).requested.get(request), name, visited)? {
                    Resolution::NotFound => {}
                    other if found == Resolution::NotFound || found == other => found = other,
                    _ => return Ok(Resolution::Ambiguous),
                }
            }
            Ok(found)
        }
    })
}

/// GetExportedNames, sorted. It may name a `default` that does not resolve.
pub(super) fn exported_names(root: Obj) -> BTreeSet<Box<[u16]>> {
    let (mut names, mut pending, mut seen) = (BTreeSet::from([DEFAULT.into()]), vec![root], FxHashSet::default());
    while let Some(module) = pending.pop() {
        if let Some(interface) = record(module).interface().filter(|_| seen.insert(module.address())) {
            names.extend(interface.exports.keys().cloned());
            pending.extend(interface.star_exports.iter().map(|&request| record(module).requested.get(request)));
        }
    }
    names
}

/// The rest of InitializeEnvironment.
pub(super) fn bind_imports(vm: &mut Vm, module: Obj) -> JsResult<()> {
    let Some(template) = record(module).template else { return Ok(()) };
    let interface = &template.interface;
    let resolve = |vm: &mut Vm, import: &Imported| {
        let resolution = resolve_import(vm, module, import, &mut Visited::default())?;
        let problem = match resolution {
            Resolution::NotFound => "does not provide an export named",
            Resolution::Ambiguous => "has conflicting star exports for the name",
            _ => return Ok(resolution),
        };
        let specifier = String::from_utf16_lossy(&interface.requests[import.request].specifier);
        let name = String::from_utf16_lossy(import.name.as_deref().unwrap_or_default());
        Err(vm.syntax_error(format!("The requested module '{specifier}' {problem} '{name}'")))
    };
    for export in interface.exports.values() {
        if let Export::Indirect(import) = export {
            resolve(vm, import)?;
        }
    }
    for (variable, import) in &interface.imports {
        if let Some((binding, slot)) = resolve(vm, import)?.binding(vm)?.zip(template.scope.slot(variable)) {
            let slots = &record(module).context.slots()[slot.index as usize..];
            slots.iter().zip(binding).for_each(|(slot, value)| slot.set(value));
        }
    }
    Ok(())
}
