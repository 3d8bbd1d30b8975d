//! The stack that an engine runs on.

use corosensei::stack::DefaultStack;
use std::cell::Cell;
use t8_runtime::Vm;

thread_local! {
    static BASE: Cell<Option<usize>> = const { Cell::new(None) };
}

/// Runs `work` on a stack that is large enough for an [`crate::Engine`], and that its collector can scan.
pub fn with_engine_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    if BASE.get().is_some() {
        return work();
    }
    let run = || with_base_here(work);
    std::thread::scope(|scope| {
        let thread =
            std::thread::Builder::new().name("t8".into()).stack_size(Vm::NATIVE_STACK_BYTES).spawn_scoped(scope, run);
        thread
            .expect("cannot start the engine's thread")
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// As [`with_engine_stack`], but on the calling thread, which starts sooner.
///
/// It suits a program's `main`. Sanitizers and Rust's report of a stack overflow do not know about the new stack.
pub fn switch_to_engine_stack<T>(work: impl FnOnce() -> T) -> T {
    if BASE.get().is_some() {
        return work();
    }
    let stack = DefaultStack::new(Vm::NATIVE_STACK_BYTES).expect("cannot reserve the engine's stack");
    corosensei::on_stack(stack, || with_base_here(work))
}

/// Forgets the stack's base when it is dropped, as by a panic.
struct Marker;

impl Drop for Marker {
    fn drop(&mut self) {
        BASE.set(None);
    }
}

fn with_base_here<T>(work: impl FnOnce() -> T) -> T {
    let marker = (0usize, Marker);
    BASE.set(Some(std::ptr::from_ref(&marker).addr()));
    // Through a pointer, so that the frames of `work` lie below the marker.
    std::hint::black_box(Box::new(work) as Box<dyn FnOnce() -> T>)()
}

pub(crate) fn base() -> usize {
    BASE.get().expect("an engine is made inside `t8::with_engine_stack`")
}
