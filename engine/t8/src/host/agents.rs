//! `$262.agent`: further engines on threads of their own, which share memory with this one.

use crate::{Engine, Source, host};
use std::cell::{OnceCell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use t8_builtins::SharedBlock;
use t8_config::{Config, Limits};
use t8_runtime::{Args, JsResult, Obj, Value, Vm};

/// Nothing else stops an agent whose parent has gone.
const LIFETIME_MS: u64 = 60_000;

/// Memory, and the number or BigInt that goes with it.
type Broadcast = (Arc<SharedBlock>, Result<i32, i64>);
type Reports = Arc<Mutex<VecDeque<String>>>;

/// One agent's ties to the others.
#[derive(Default)]
struct Cluster {
    reports: OnceCell<Reports>,
    children: RefCell<Vec<SyncSender<Broadcast>>>,
    parent: OnceCell<Receiver<Broadcast>>,
}

fn reports(vm: &Vm) -> Reports {
    vm.state::<Cluster>().reports.get_or_init(Reports::default).clone()
}

fn lock(reports: &Reports) -> MutexGuard<'_, VecDeque<String>> {
    reports.lock().unwrap_or_else(PoisonError::into_inner)
}

fn start(vm: &mut Vm, args: Args) -> JsResult {
    let (text, reports) = (vm.to_string(args.get(0))?.to_rust_string(vm), reports(vm));
    let config =
        Config { limits: Limits { milliseconds: Some(LIFETIME_MS), ..Limits::default() }, ..vm.config.clone() };
    let (sender, receiver) = sync_channel(0);
    vm.state::<Cluster>().children.borrow_mut().push(sender);
    std::thread::spawn(move || run_agent(&config, text, reports, receiver));
    Ok(Value::UNDEFINED)
}

/// An uncaught exception becomes a report, so that the parent does not wait for one in vain.
fn run_agent(config: &Config, text: String, reports: Reports, parent: Receiver<Broadcast>) {
    crate::with_engine_stack(move || {
        let mut engine = Engine::with_config(config);
        let vm = engine.vm();
        let cluster = vm.state::<Cluster>();
        _ = (cluster.reports.set(reports.clone()), cluster.parent.set(parent));
        host::test262::install(vm);
        host::install_timers(vm);
        let result = vm.evaluate_script(&Rc::new(Source::new("<agent>", text.into_bytes())));
        let result = result.and_then(|_| host::run_event_loop(vm));
        if let Ok(Err(exception)) = vm.catch(result) {
            lock(&reports).push_back(vm.describe(exception));
        }
    });
}

fn broadcast(vm: &mut Vm, args: Args) -> JsResult {
    let block = t8_builtins::shared_block(args.get(0));
    let block = block.ok_or_else(|| vm.type_error("Only a SharedArrayBuffer can be broadcast"))?;
    let number = match args.get(1).as_bigint() {
        Some(bigint) => Err(bigint.low),
        None => Ok(vm.to_int32(args.get(1))?),
    };
    vm.state::<Cluster>().children.borrow_mut().retain(|child| child.send((block.clone(), number)).is_ok());
    Ok(Value::UNDEFINED)
}

fn receive_broadcast(vm: &mut Vm, args: Args) -> JsResult {
    let Some((block, number)) = vm.state::<Cluster>().parent.get().and_then(|parent| parent.recv().ok()) else {
        return Ok(Value::UNDEFINED);
    };
    let number = number.map_or_else(|bigint| vm.bigint_from_i64(bigint).into(), Value::int);
    vm.call(args.get(0), Value::UNDEFINED, &[t8_builtins::new_shared_array_buffer(vm, block).into(), number])
}

pub(super) fn create(vm: &Vm) -> Obj {
    static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
    let agent = vm.new_plain_object();
    vm.define_method(agent, "start", 1, start);
    vm.define_method(agent, "broadcast", 2, broadcast);
    vm.define_method(agent, "receiveBroadcast", 1, receive_broadcast);
    vm.define_method(agent, "report", 1, |vm, args| {
        let message = vm.to_string(args.get(0))?.to_rust_string(vm);
        lock(&reports(vm)).push_back(message);
        Ok(Value::UNDEFINED)
    });
    vm.define_method(agent, "getReport", 0, |vm, _| {
        Ok(lock(&reports(vm)).pop_front().map_or(Value::NULL, |message| vm.string(&message).into()))
    });
    vm.define_method(agent, "sleep", 1, |vm, args| {
        std::thread::sleep(Duration::from_millis(vm.to_int32(args.get(0))?.max(0) as u64));
        Ok(Value::UNDEFINED)
    });
    vm.define_method(agent, "leaving", 0, |_, _| Ok(Value::UNDEFINED));
    vm.define_method(agent, "monotonicNow", 0, |_, _| Ok((EPOCH.elapsed().as_secs_f64() * 1e3).into()));
    agent
}
