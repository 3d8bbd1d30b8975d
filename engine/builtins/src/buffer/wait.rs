//! Atomics.wait, waitAsync and notify (§25.4.13 to §25.4.15).
//!
//! In a deterministic run no time passes: a timeout expires when nothing else is left to do.

use std::cell::Cell;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, MutexGuard, PoisonError};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use t8_runtime::{Args, External, JsResult, List, Obj, TypedKind, Value, Vm};

use super::SharedBlock;
use super::atomics::Access;
use crate::host_tasks::AgentState;
use crate::operations::{defined, incompatible, record, text};
use crate::typed_array::{View, to_bits};

/// A block's waiters, oldest first: the byte offset of each, and its thread. Notifying one removes it.
pub type Waiters = Vec<Arc<(usize, Thread)>>;

/// The pending calls of `waitAsync`, with their promises.
pub type AsyncWaits = List<(External<Wait>, Obj)>;

#[derive(Default)]
struct CannotBlock(Cell<bool>);

/// Says whether `Atomics.wait` may block this agent, for the rest of the run. It may unless told otherwise.
pub fn set_can_block(vm: &Vm, can_block: bool) {
    vm.state::<CannotBlock>().0.set(!can_block);
}

fn lock(block: &SharedBlock) -> MutexGuard<'_, Waiters> {
    block.waiters.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A place among a block's waiters, which is given up when this is dropped.
pub struct Wait {
    block: Arc<SharedBlock>,
    waiter: Arc<(usize, Thread)>,
    started: Instant,
    timeout: Option<Duration>,
}

impl Wait {
    /// Leaves the waiters, and says whether it was still among them.
    fn leave(&self) -> bool {
        let mut waiters = lock(&self.block);
        waiters.iter().position(|waiter| Arc::ptr_eq(waiter, &self.waiter)).map(|index| waiters.remove(index)).is_some()
    }

    fn time_left(&self, vm: &Vm) -> Option<Duration> {
        Some(self.timeout?.saturating_sub(if vm.config.deterministic {
            Duration::ZERO
        } else {
            self.started.elapsed()
        }))
    }

    /// How the wait ended, if it has. `skipped` is time that counts as having passed.
    fn outcome(&self, vm: &Vm, skipped: Duration) -> Option<&'static str> {
        let is_notified = Arc::strong_count(&self.waiter) == 1;
        let is_over = is_notified || self.time_left(vm).is_some_and(|left| left <= skipped);
        is_over.then(|| if self.leave() { "timed-out" } else { "ok" })
    }
}

impl Drop for Wait {
    fn drop(&mut self) {
        self.leave();
    }
}

/// Sleeps until notified, for no longer than `time_left` nor than the VM's limits can go unchecked. Gives the time
/// that was skipped instead.
fn doze(vm: &mut Vm, time_left: Option<Duration>) -> JsResult<Duration> {
    const NAP: Duration = Duration::from_millis(10);
    const WORK_PER_NAP: u64 = 1 << 20;
    match time_left {
        Some(left) if vm.config.deterministic => return Ok(left),
        _ => thread::park_timeout(time_left.unwrap_or(NAP).min(NAP)),
    }
    vm.charge(WORK_PER_NAP).map(|()| Duration::ZERO)
}

fn waitable(vm: &Vm, value: Value) -> JsResult<View> {
    let view =
        Some(View::validate(vm, value)?).filter(|view| matches!(view.kind(), TypedKind::Int32 | TypedKind::BigInt64));
    view.ok_or_else(|| incompatible(vm, value, "an Int32Array or a BigInt64Array"))
}

fn byte_offset(Access { view, index }: Access) -> usize {
    view.slots.byte_offset + index * view.kind().size()
}

/// §25.4.3.14 DoWait, up to joining the waiters. The inner error is the result if there is no need to wait.
fn begin(vm: &mut Vm, args: Args, blocking: bool) -> JsResult<Result<Wait, &'static str>> {
    let view = waitable(vm, args.get(0))?;
    let block = view.buffer().shared.ok_or_else(|| incompatible(vm, args.get(0), "a shared typed array"))?;
    let access = Access::at(vm, view, args.get(1))?;
    let (expected, milliseconds) = (to_bits(vm, view.kind(), args.get(2))?, vm.to_number(args.get(3))?);
    let timeout = Duration::try_from_secs_f64(if milliseconds < 0.0 { 0.0 } else { milliseconds / 1e3 }).ok();
    if blocking && vm.state::<CannotBlock>().0.get() {
        return Err(vm.type_error("This agent cannot block"));
    }
    let (element, mut waiters) = (access.bytes(vm)?, lock(&block));
    if element.update(|bits| bits) != expected {
        return Ok(Err("not-equal"));
    }
    if timeout == Some(Duration::ZERO) {
        return Ok(Err("timed-out"));
    }
    let waiter = Arc::new((byte_offset(access), thread::current()));
    waiters.push(Arc::clone(&waiter));
    Ok(Ok(Wait { block: Arc::clone(&block), waiter, started: Instant::now(), timeout }))
}

pub fn wait(vm: &mut Vm, args: Args) -> JsResult {
    let wait = match begin(vm, args, true)? {
        Ok(wait) => wait,
        Err(result) => return text(vm, result),
    };
    loop {
        let skipped = doze(vm, wait.time_left(vm))?;
        if let Some(result) = wait.outcome(vm, skipped) {
            return text(vm, result);
        }
    }
}

pub fn wait_async(vm: &mut Vm, args: Args) -> JsResult {
    let value = match begin(vm, args, false)? {
        Ok(wait) => {
            let promise = vm.new_plain_promise();
            AgentState::with_tasks(vm).waits.push(vm, (vm.external(wait), promise));
            promise.into()
        }
        Err(result) => text(vm, result)?,
    };
    Ok(record(vm, &[("async", value.is_object().into()), ("value", value)]))
}

fn resolve_ended(vm: &mut Vm, waits: AsyncWaits, skipped: Duration) -> JsResult<()> {
    let ended = List::new(vm);
    waits.retain(|(wait, promise)| wait.outcome(vm, skipped).map(|result| ended.push(vm, (promise, result))).is_none());
    ended.iter().try_for_each(|(promise, result)| vm.resolve_promise(promise, vm.string(result).into()))
}

/// Resolves the promises of the waits that have ended. With no job to run, it waits for one that still can end.
pub fn settle_async_waits(vm: &mut Vm, waits: AsyncWaits) -> JsResult<()> {
    let mut skipped = Duration::ZERO;
    loop {
        resolve_ended(vm, waits, skipped)?;
        let time_left = waits.iter().filter_map(|(wait, _)| wait.time_left(vm)).min();
        let can_be_notified = waits.iter().any(|(wait, _)| wait.block.was_sent.load(SeqCst));
        if vm.has_jobs() || time_left.is_none() && !can_be_notified {
            return Ok(());
        }
        skipped = doze(vm, time_left)?;
    }
}

pub fn notify(vm: &mut Vm, args: Args) -> JsResult {
    let access = Access::at(vm, waitable(vm, args.get(0))?, args.get(1))?;
    let count = defined(args.get(2)).map_or(Ok(u64::MAX), |count| vm.to_length(count))?;
    let Some(block) = access.view.buffer().shared else { return Ok(Value::int(0)) };
    let mut waiters = lock(&block);
    let woken = waiters.extract_if(.., |waiter| waiter.0 == byte_offset(access)).take(count as usize);
    let threads: Vec<Thread> = woken.map(|waiter| waiter.1.clone()).collect();
    drop(waiters);
    threads.iter().for_each(Thread::unpark);
    resolve_ended(vm, AgentState::of(vm).waits, Duration::ZERO).map(|()| threads.len().into())
}
