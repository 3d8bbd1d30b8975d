//! WeakRef (§26.1) and FinalizationRegistry (§26.2).

use t8_runtime::{Args, Field, Gc, JsResult, List, Payload, Value, Vm, Weak, WellKnown};

use super::weak::require_weakly_holdable;
use crate::define::Builtin;
use crate::host_tasks::AgentState;
use crate::operations::{create_instance, defined, require_new, require_slots};

struct WeakRef(Gc<Weak>);

impl Payload for WeakRef {}

#[derive(Clone, Copy)]
struct Registration {
    target: Gc<Weak>,
    held: Value,
    token: Option<Gc<Weak>>,
}

struct Registry {
    cleanup: Value,
    registrations: List<Registration>,
}

impl Payload for Registry {}

pub fn install(vm: &Vm) {
    Builtin::constructor(vm, "WeakRef", 1, construct_reference, WellKnown::WeakRefPrototype);
    Builtin::prototype(vm, WellKnown::WeakRefPrototype)
        .method("deref", 0, |vm, args| {
            let target = require_slots::<WeakRef>(vm, args.this(), "a WeakRef")?.0.target();
            Ok(target.inspect(|&target| keep_during_job(vm, target)).unwrap_or_default())
        })
        .tag("WeakRef");
    Builtin::constructor(vm, "FinalizationRegistry", 1, construct_registry, WellKnown::FinalizationRegistryPrototype);
    Builtin::prototype(vm, WellKnown::FinalizationRegistryPrototype)
        .method("register", 2, register)
        .method("unregister", 1, unregister)
        .tag("FinalizationRegistry");
}

/// §9.11 AddToKeptObjects.
fn keep_during_job(vm: &mut Vm, target: Value) {
    let kept = AgentState::with_tasks(vm).kept_alive;
    if !kept.as_slice().iter().rev().take(8).any(|&recent| recent == target) {
        kept.push(vm, target);
    }
}

/// §26.1.1.1 WeakRef.
fn construct_reference(vm: &mut Vm, args: Args) -> JsResult {
    let target = require_new(vm, args).and_then(|_| require_weakly_holdable(vm, args.get(0)))?;
    keep_during_job(vm, target);
    create_instance(vm, args, WellKnown::WeakRefPrototype, WeakRef(vm.weak(target))).map(Value::from)
}

/// §26.2.1.1 FinalizationRegistry.
fn construct_registry(vm: &mut Vm, args: Args) -> JsResult {
    let cleanup = require_new(vm, args).and_then(|_| vm.require_callable(args.get(0)))?;
    let registry = Registry { cleanup, registrations: List::new(vm) };
    let registry = create_instance(vm, args, WellKnown::FinalizationRegistryPrototype, registry)?.into();
    AgentState::with_tasks(vm).finalizers.registries.push(vm, vm.weak(registry));
    Ok(registry)
}

fn registrations(vm: &Vm, args: Args) -> JsResult<List<Registration>> {
    require_slots::<Registry>(vm, args.this(), "a FinalizationRegistry").map(|registry| registry.registrations)
}

/// §26.2.3.2 FinalizationRegistry.prototype.register.
fn register(vm: &mut Vm, args: Args) -> JsResult {
    let (registrations, target, held) =
        (registrations(vm, args)?, require_weakly_holdable(vm, args.get(0))?, args.get(1));
    if target == held {
        return Err(vm.type_error("The target and the held value must differ"));
    }
    let token = defined(args.get(2)).map(|token| require_weakly_holdable(vm, token)).transpose()?;
    registrations.push(vm, Registration { target: vm.weak(target), held, token: token.map(|token| vm.weak(token)) });
    Ok(Value::UNDEFINED)
}

/// §26.2.3.3 FinalizationRegistry.prototype.unregister.
fn unregister(vm: &mut Vm, args: Args) -> JsResult {
    let (registrations, token) = (registrations(vm, args)?, require_weakly_holdable(vm, args.get(0))?);
    let before = registrations.len();
    registrations.retain(|registration| registration.token.and_then(|token| token.target()) != Some(token));
    vm.charge(before as u64).map(|()| (registrations.len() < before).into())
}

/// An agent's registries.
pub struct Finalizers {
    registries: List<Gc<Weak>>,
    /// How many collections there had been when they were last looked through.
    collections: Field<u64>,
}

impl Finalizers {
    pub fn new(vm: &Vm) -> Self {
        Self { registries: List::new(vm), collections: 0.into() }
    }

    /// Queues a cleanup job for each target that has been collected.
    pub fn schedule(&self, vm: &mut Vm) {
        if self.collections.get() == vm.collections {
            return;
        }
        self.collections.set(vm.collections);
        self.registries.retain(|registry| registry.target().is_some());
        for registry in self.registries.iter().filter_map(|registry| registry.target()?.data::<Registry>()) {
            registry.registrations.retain(|Registration { target, held, .. }| {
                if target.target().is_none() {
                    vm.enqueue_job(
                        |vm, job| vm.call(job[0], Value::UNDEFINED, &job[1..]).map(drop),
                        &[registry.cleanup, held],
                    );
                }
                target.target().is_some()
            });
        }
    }
}
