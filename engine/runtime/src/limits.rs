//! Fuel, work, memory and stack: the budgets that stop a run at the same point in every tier.

use crate::{JsResult, Thrown, Vm};
use t8_config::{Ending, Limit};

impl Vm {
    /// The JavaScript stack, in values.
    pub const STACK_SLOTS: usize = 1 << 17;
    /// The native stack that the VM's thread needs, so that the JavaScript stack always overflows first.
    pub const NATIVE_STACK_BYTES: usize = 256 << 20;
    /// Ticks between two looks at the clock.
    const POLL_INTERVAL: u64 = 1 << 14;

    /// Optimised code, whose native frames have no bound, is not entered below this address.
    pub fn native_stack_middle(&self) -> usize {
        self.native_stack_base - Vm::NATIVE_STACK_BYTES / 2
    }

    /// Spends one unit of fuel, at a function's entry or a loop's back edge. It may collect garbage.
    #[inline(always)]
    pub fn tick(&mut self) -> JsResult<()> {
        let left = self.heap.countdown.get() - 1;
        self.heap.countdown.set(left);
        if left < 0 { self.poll() } else { Ok(()) }
    }

    pub fn fuel_used(&self) -> u64 {
        (self.fuel_granted as i64 - self.heap.countdown.get() - self.heap.countdown_set_aside.get()) as u64
    }

    /// What a tick does when the countdown has run out.
    #[cold]
    pub fn poll(&mut self) -> JsResult<()> {
        let used = self.fuel_used();
        let left = self.config.limits.fuel.map_or(Some(u64::MAX), |fuel| fuel.checked_sub(used));
        let interval = if self.config.gc_stress { self.config.gc_stress_gap } else { Vm::POLL_INTERVAL };
        let grant = left.unwrap_or(0).min(interval);
        self.fuel_granted = used + grant;
        self.heap.countdown.set(grant as i64);
        self.heap.countdown_set_aside.set(0);
        if left.is_none() {
            return Err(self.terminate(Ending::Limit(Limit::Fuel)));
        }
        match self.config.gc_stress.then_some(self.collections % 2) {
            Some(0) => self.collect_garbage(),
            Some(_) => self.collect_what_is_due(),
            None => {}
        }
        self.check_time_and_memory(0)
    }

    fn check_time_and_memory(&mut self, wanted_bytes: usize) -> JsResult<()> {
        self.require_running()?;
        if self.heap.wants_collection() {
            self.collect_what_is_due();
        }
        if !self.has_room_for(wanted_bytes) {
            self.collect_garbage();
            if !self.has_room_for(wanted_bytes) {
                return Err(self.terminate(Ending::Limit(Limit::Heap)));
            }
        }
        if self.config.limits.milliseconds.is_some_and(|limit| self.started.elapsed().as_millis() > limit.into()) {
            return Err(self.terminate(Ending::Limit(Limit::Time)));
        }
        // The collector's verifier may have ended the run.
        self.require_running()
    }

    pub(crate) fn has_room_for(&self, bytes: usize) -> bool {
        const SMALL: usize = 1 << 20;
        // Room for what is allocated until the next collection, and then for the largest single operation.
        const SPARE: usize = 1536 << 20;
        (self.heap.live_bytes() + self.attached_bytes).saturating_add(bytes) <= self.config.limits.heap_bytes
            && ((1..SMALL).contains(&bytes) || bytes + SPARE <= self.heap.unreserved_bytes())
    }

    /// Ends the run at the next tick, for an operation that cannot fail and has no room for its true result.
    #[cold]
    pub(crate) fn run_out_of_memory(&self) {
        self.end_at_next_tick(Ending::Limit(Limit::Heap));
    }

    /// For code that has no way to fail.
    #[cold]
    pub fn end_at_next_tick(&self, ending: Ending) {
        _ = self.terminate(ending);
        self.heap.charge(self.config.limits.heap_bytes);
    }

    /// Fails if the run has been ended.
    pub fn require_running(&self) -> JsResult<()> {
        if self.ending.borrow().is_some() { Err(Thrown) } else { Ok(()) }
    }

    /// Accounts for `steps` of work inside a built-in. It may collect garbage.
    #[inline]
    pub fn charge(&mut self, steps: u64) -> JsResult<()> {
        self.work_used = self.work_used.saturating_add(steps);
        if self.work_used < self.next_work_poll && !self.heap.wants_collection() {
            return Ok(());
        }
        self.poll_work()
    }

    #[cold]
    fn poll_work(&mut self) -> JsResult<()> {
        if self.work_left() == 0 {
            return Err(self.terminate(Ending::Limit(Limit::Work)));
        }
        self.next_work_poll = self.work_used.saturating_add(self.work_left().min(Vm::POLL_INTERVAL));
        self.check_time_and_memory(0)
    }

    #[inline]
    pub fn work_left(&self) -> u64 {
        self.config.limits.work.map_or(u64::MAX, |limit| limit.saturating_sub(self.work_used))
    }

    /// Makes sure that the heap can take `bytes` more, or ends the run. It may collect garbage.
    #[inline]
    pub fn reserve(&mut self, bytes: usize) -> JsResult<()> {
        if bytes <= t8_heap::MAX_SMALL_BYTES { Ok(()) } else { self.check_time_and_memory(bytes) }
    }

    #[cold]
    pub fn stack_overflow(&self) -> Thrown {
        self.stack_overflowed.set(true);
        self.range_error("Maximum call stack size exceeded")
    }

    /// Runs one level of Rust recursion, which counts against the JavaScript stack.
    #[inline]
    pub fn nested<T>(&mut self, work: impl FnOnce(&mut Vm) -> JsResult<T>) -> JsResult<T> {
        self.with_stack(16, work)
    }

    #[inline]
    pub(crate) fn with_stack<T>(&mut self, slots: usize, work: impl FnOnce(&mut Vm) -> JsResult<T>) -> JsResult<T> {
        let top = self.stack_top;
        if top.offset(slots) > self.stack_limit {
            return Err(self.stack_overflow());
        }
        self.stack_top = top.offset(slots);
        let result = work(self);
        self.stack_top = top;
        result
    }
}
