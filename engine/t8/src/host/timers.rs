//! `setTimeout`, and the loop that runs jobs and timers.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::time::Duration;
use t8_runtime::{Args, Attributes, JsResult, Key, Obj, Value, Vm};

/// When each timer is due, with its id. The callbacks are in the heap, under their ids.
#[derive(Default)]
struct Timers {
    due: RefCell<BTreeSet<(u64, u32)>>,
    /// The time that the last timer was due at, in milliseconds. A deterministic run knows no other, and never sleeps.
    reached: Cell<u64>,
    last_id: Cell<u32>,
}

impl Timers {
    fn now(&self, vm: &mut Vm) -> u64 {
        if vm.config.deterministic { self.reached.get() } else { vm.elapsed_ms() as u64 }
    }
}

fn callbacks(vm: &Vm) -> Obj {
    let (registry, key) = (vm.registry.expect("a VM has a registry"), vm.key("timers"));
    vm.stored_property(registry, key).and_then(|found| found.value.as_object()).unwrap_or_else(|| {
        let callbacks = vm.new_object(None);
        vm.define_value(registry, key, callbacks, Attributes::NONE);
        callbacks
    })
}

fn set_timeout(vm: &mut Vm, args: Args) -> JsResult {
    vm.require_callable(args.get(0))?;
    let delay = vm.to_int32(args.get(1))?.max(0) as u64;
    let timers = vm.state::<Timers>();
    let id = timers.last_id.get() + 1;
    timers.last_id.set(id);
    timers.due.borrow_mut().insert((timers.now(vm) + delay, id));
    vm.define_value(callbacks(vm), Key::index(id), vm.new_list(args.values()), Attributes::DEFAULT);
    Ok(id.into())
}

/// `setTimeout`, `clearTimeout`, `queueMicrotask` and `performance.now`.
pub fn install_timers(vm: &mut Vm) {
    let (global, performance) = (vm.realm().global, vm.new_plain_object());
    vm.define_method(global, "setTimeout", 2, set_timeout);
    vm.define_method(global, "clearTimeout", 1, |vm, args| {
        let id = vm.to_key(args.get(0))?;
        vm.delete(callbacks(vm), id).map(|_| Value::UNDEFINED)
    });
    vm.define_method(global, "queueMicrotask", 1, |vm, args| {
        let callback = vm.require_callable(args.get(0))?;
        vm.enqueue_job(|vm, job| vm.call(job[0], Value::UNDEFINED, &[]).map(drop), &[callback]);
        Ok(Value::UNDEFINED)
    });
    vm.define_method(performance, "now", 0, |vm, _| Ok(vm.elapsed_ms().into()));
    vm.define_value(global, "performance", performance, Attributes::HIDDEN);
}

/// Runs jobs and timers until there are none left, or one throws.
pub fn run_event_loop(vm: &mut Vm) -> JsResult<()> {
    let timers = vm.state::<Timers>();
    loop {
        vm.run_jobs()?;
        let Some((due, id)) = timers.due.borrow_mut().pop_first() else { return Ok(()) };
        let Some(call) = vm.stored_property(callbacks(vm), Key::index(id)).and_then(|found| found.value.as_list())
        else {
            continue;
        };
        vm.remove_property(callbacks(vm), Key::index(id));
        timers.reached.set(due);
        std::thread::sleep(Duration::from_millis(due.saturating_sub(timers.now(vm))));
        vm.clear_dead_stack();
        vm.call(call.get(0), Value::UNDEFINED, call.as_slice().get(2..).unwrap_or_default())?;
    }
}
