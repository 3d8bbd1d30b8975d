//! What all realms of a VM share, and the work that the host does between jobs.

use t8_runtime::{Attributes, JsResult, List, Obj, Payload, Vm};

use crate::buffer::wait::AsyncWaits;
use crate::collections::weak_ref::Finalizers;

/// The built-ins' part of the Agent Record (§9.6).
pub struct AgentState {
    /// The GlobalSymbolRegistry, by key.
    pub symbols: Obj,
    /// The targets of weak references that were used in this job.
    pub kept_alive: List,
    pub finalizers: Finalizers,
    pub waits: AsyncWaits,
}

impl Payload for AgentState {}

impl AgentState {
    pub fn of<'a>(vm: &Vm) -> &'a Self {
        let (registry, key) = (vm.registry.expect("a VM has a registry from the start"), vm.key("agent"));
        if let Some(state) = vm.peek(registry, key).and_then(|state| state.data()) {
            return state;
        }
        let state = Self {
            symbols: vm.new_object(None),
            kept_alive: List::new(vm),
            finalizers: Finalizers::new(vm),
            waits: List::new(vm),
        };
        vm.define_value(registry, key, vm.new_object_with(None, state), Attributes::NONE);
        Self::of(vm)
    }

    /// As [`AgentState::of`], for a caller that leaves something to be looked after between jobs.
    pub fn with_tasks<'a>(vm: &mut Vm) -> &'a Self {
        vm.between_jobs = Some(run_tasks);
        Self::of(vm)
    }
}

fn run_tasks(vm: &mut Vm) -> JsResult<()> {
    let state = AgentState::of(vm);
    state.kept_alive.truncate(0);
    vm.clear_dead_stack();
    state.finalizers.schedule(vm);
    crate::buffer::wait::settle_async_waits(vm, state.waits)
}
