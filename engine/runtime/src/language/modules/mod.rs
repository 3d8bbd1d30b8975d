//! Modules (16.2): loading here, then `link` and `evaluate`.

mod evaluate;
mod link;
mod namespace;

use super::compile::{early_error, options, source_of};
use super::promise::{object, settlement};
use crate::{Attributes, Context, External, Field, Gc, JsResult, List, Obj, Payload, Value, Vm, WellKnown};
use std::cell::RefCell;
use std::rc::Rc;
use t8_bytecode::Source;
use t8_bytecode_generator::{ModuleInterface, ModuleRequest, ModuleTemplate, text};

/// How the host finds modules. An error becomes the message of a `TypeError`.
pub trait ModuleLoader {
    /// The name of the module that `specifier` means in the source called `referrer`. One module has one name.
    fn resolve(&self, referrer: &str, specifier: &str) -> Result<String, String>;

    /// The text of a module.
    fn read(&self, name: &str) -> Result<Vec<u8>, String>;
}

#[derive(Default)]
struct Loader(RefCell<Option<Rc<dyn ModuleLoader>>>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Unlinked,
    Linked,
    Evaluating,
    EvaluatingAsync,
    Evaluated,
}

/// A Cyclic Module Record.
struct Module {
    /// `None` for a JSON module, whose one slot is its default export.
    template: Option<External<ModuleTemplate>>,
    context: Gc<Context>,
    /// The module for each request, as far as they have been loaded.
    requested: List<Obj>,
    status: Field<Status>,
    namespace: Field<Option<Obj>>,
    import_meta: Field<Option<Obj>>,
    evaluation: evaluate::Evaluation,
}

impl Payload for Module {}

impl Module {
    fn interface(&self) -> Option<&ModuleInterface> {
        self.template.as_deref().map(|template| &template.interface)
    }
}

fn record<'a>(module: Obj) -> &'a Module {
    module.data().expect("the registry holds modules")
}

/// The value behind an import: a slot of a context, or a namespace object itself.
pub(super) fn read_binding(holder: Value, slot: Value) -> Value {
    match holder.as_context().zip(slot.as_whole()) {
        Some((context, slot)) => context.slots()[slot as usize].get(),
        None => holder,
    }
}

fn registry_key(vm: &Vm, name: &str, is_json: bool) -> crate::Key {
    vm.key(format!("{} {name}", if is_json { "json" } else { "module" }).as_str())
}

fn find(vm: &Vm, name: &str, is_json: bool) -> Option<Obj> {
    vm.stored_property(vm.realm().registry, registry_key(vm, name, is_json))?.value.as_object()
}

fn register(vm: &Vm, name: &str, template: Option<External<ModuleTemplate>>, context: Gc<Context>) -> Obj {
    let module = Module {
        template,
        context,
        requested: List::new(vm),
        status: Status::Unlinked.into(),
        namespace: None.into(),
        import_meta: None.into(),
        evaluation: evaluate::Evaluation::new(vm),
    };
    let module = vm.new_object_with(None, module);
    vm.define_value(vm.realm().registry, registry_key(vm, name, template.is_none()), module, Attributes::DEFAULT);
    module
}

/// ParseModule, and the part of InitializeEnvironment that does not depend on other modules.
fn parse(vm: &Vm, source: &Rc<Source>) -> JsResult<Obj> {
    let template =
        t8_bytecode_generator::compile_module(source, options(vm)).map_err(|error| early_error(vm, source, &error))?;
    let scope = &template.scope;
    let context = vm.new_context(None, vm.external(scope.clone()).into(), scope.slot_count as usize, Value::UNDEFINED);
    for slot in scope.variables.values().filter(|slot| slot.kind.has_dead_zone()) {
        context.slots()[slot.index as usize].set(Value::HOLE);
    }
    for (slot, function) in &template.functions {
        context.slots()[*slot as usize].set(vm.instantiate(function.clone(), Some(context)).into());
    }
    Ok(register(vm, &source.name, Some(vm.external(template)), context))
}

fn parse_json(vm: &mut Vm, name: &str, json: &[u8]) -> JsResult<Obj> {
    let units = text::to_utf16(json.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(json));
    vm.check_string_length(units.len())?;
    let string = vm.string_from_chars(crate::Chars::Utf16(&units));
    let value = vm.call(vm.well_known(WellKnown::JsonParse).into(), Value::UNDEFINED, &[string.into()])?;
    Ok(register(vm, name, None, vm.new_context(None, Value::UNDEFINED, 1, value)))
}

/// Whether a request is for JSON. `unsupported` throws the error for an attribute other than `type`.
fn is_json(vm: &Vm, request: &ModuleRequest, unsupported: fn(&Vm, String) -> crate::Thrown) -> JsResult<bool> {
    for (key, value) in &request.attributes {
        match (String::from_utf16_lossy(key).as_str(), String::from_utf16_lossy(value).as_str()) {
            ("type", "json") => {}
            ("type", other) => return Err(vm.type_error(format!("Modules of type '{other}' are not supported"))),
            (other, _) => return Err(unsupported(vm, format!("The import attribute '{other}' is not supported"))),
        }
    }
    Ok(!request.attributes.is_empty())
}

/// HostLoadImportedModule.
fn load(vm: &mut Vm, referrer: &str, specifier: &[u16], is_json: bool) -> JsResult<Obj> {
    let specifier = String::from_utf16_lossy(specifier);
    let failure = |vm: &Vm, reason: String| vm.type_error(format!("Cannot import '{specifier}': {reason}"));
    let loader =
        vm.state::<Loader>().0.borrow().clone().ok_or_else(|| failure(vm, "this host loads no modules".into()))?;
    let name = loader.resolve(referrer, &specifier).map_err(|reason| failure(vm, reason))?;
    if let Some(module) = find(vm, &name, is_json) {
        return Ok(module);
    }
    let text = loader.read(&name).map_err(|reason| failure(vm, reason))?;
    if is_json { parse_json(vm, &name, &text) } else { parse(vm, &Rc::new(Source::new(name, text))) }
}

/// LoadRequestedModules. Gives the modules of the graph that are not linked yet.
fn load_graph(vm: &mut Vm, root: Obj) -> JsResult<List<Obj>> {
    let unlinked = List::new(vm);
    let mut seen = rustc_hash::FxHashSet::default();
    let mut visit = |vm: &Vm, module: Obj| {
        if record(module).status.get() == Status::Unlinked && seen.insert(module.address()) {
            unlinked.push(vm, module);
        }
    };
    visit(vm, root);
    for module in unlinked.iter().map(record) {
        let Some(template) = module.template else { continue };
        for request in template.interface.requests.iter().skip(module.requested.len()) {
            let is_json = is_json(vm, request, |vm, message| vm.syntax_error(message))?;
            let loaded = load(vm, &template.body.source.name, &request.specifier, is_json)?;
            module.requested.push(vm, loaded);
        }
        module.requested.iter().for_each(|requested| visit(vm, requested));
    }
    Ok(unlinked)
}

fn load_and_link(vm: &mut Vm, module: Obj) -> JsResult<()> {
    let unlinked = load_graph(vm, module)?;
    unlinked.iter().try_for_each(|module| link::bind_imports(vm, module))?;
    unlinked.iter().for_each(|module| record(module).status.set(Status::Linked));
    Ok(())
}

impl Vm {
    /// Without a loader, every import fails.
    pub fn set_module_loader(&self, loader: Rc<dyn ModuleLoader>) {
        self.state::<Loader>().0.replace(Some(loader));
    }

    /// Parses a module, unless one of that name is known, and throws its early error.
    pub fn parse_module(&self, source: &Rc<Source>) -> JsResult<Obj> {
        find(self, &source.name, false).map_or_else(|| parse(self, source), Ok)
    }

    /// Parses, links and starts a module, unless one of that name is known, and gives the promise of its end.
    /// An error before it starts is thrown. This runs no jobs.
    pub fn evaluate_module(&mut self, source: &Rc<Source>) -> JsResult<Obj> {
        let module = self.parse_module(source)?;
        load_and_link(self, module)?;
        evaluate::evaluate(self, module)
    }
}

pub(super) fn import_meta(vm: &Vm, function: Obj) -> Obj {
    let module = record(find(vm, &source_of(function).name, false).expect("only a module has `import.meta`"));
    let meta = module.import_meta.get().unwrap_or_else(|| vm.new_object(None));
    module.import_meta.set(Some(meta));
    meta
}

/// The request of an `import()` (13.3.10.2).
fn dynamic_request(vm: &mut Vm, specifier: Value, options: Value) -> JsResult<ModuleRequest> {
    let specifier = vm.to_string(specifier)?.chars(vm).to_vec().into();
    let mut request = ModuleRequest { specifier, attributes: Vec::new() };
    let attributes = if options.is_undefined() { options } else { vm.get(vm.require_object(options)?, "with")? };
    if attributes.is_undefined() {
        return Ok(request);
    }
    let attributes = vm.require_object(attributes)?;
    for key in vm.own_keys(attributes)?.iter() {
        let Some(name) = key.to_value(vm).as_string() else { continue };
        if vm.get_own_property(attributes, key)?.is_some_and(|property| property.is_enumerable()) {
            let value = vm.get(attributes, key)?.as_string();
            let value = value.ok_or_else(|| vm.type_error("The value of an import attribute must be a string"))?;
            request.attributes.push((name.chars(vm).to_vec().into(), value.chars(vm).to_vec().into()));
        }
    }
    Ok(request)
}

/// Rejects `promise` if `step` throws.
fn or_reject(vm: &mut Vm, promise: Obj, step: impl FnOnce(&mut Vm) -> JsResult<()>) -> JsResult<()> {
    let result = step(vm);
    if let Err(reason) = vm.catch(result)? {
        vm.reject_promise(promise, reason);
    }
    Ok(())
}

pub(super) fn dynamic_import(vm: &mut Vm, caller: Obj, specifier: Value, options: Value) -> JsResult<Obj> {
    let promise = vm.new_plain_promise();
    or_reject(vm, promise, |vm| {
        let request = dynamic_request(vm, specifier, options)?;
        let is_json = is_json(vm, &request, |vm, message| vm.type_error(message))?;
        let module = load(vm, &source_of(caller).name, &request.specifier, is_json)?;
        vm.enqueue_job(continue_import, &[promise.into(), module.into()]);
        Ok(())
    })?;
    Ok(promise)
}

/// ContinueDynamicImport (13.3.10.3).
fn continue_import(vm: &mut Vm, arguments: &[Value]) -> JsResult<()> {
    or_reject(vm, object(arguments[0]), |vm| {
        load_and_link(vm, object(arguments[1]))?;
        let evaluated = evaluate::evaluate(vm, object(arguments[1]))?;
        vm.on_settled(evaluated, finish_import, arguments);
        Ok(())
    })
}

fn finish_import(vm: &mut Vm, arguments: &[Value]) -> JsResult<()> {
    or_reject(vm, object(arguments[0]), |vm| {
        settlement(arguments).map_err(|reason| vm.rethrow(reason))?;
        let namespace = namespace::of(vm, object(arguments[1]))?;
        vm.resolve_promise(object(arguments[0]), namespace.into())
    })
}
