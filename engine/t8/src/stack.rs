//! The thread that an engine runs on.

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
    let run = || {
        let marker = 0usize;
        BASE.set(Some(std::ptr::from_ref(&marker).addr()));
        // Through a pointer, so that the frames of `work` lie below the marker.
        std::hint::black_box(Box::new(work) as Box<dyn FnOnce() -> T>)()
    };
    std::thread::scope(|scope| {
        let thread =
            std::thread::Builder::new().name("t8".into()).stack_size(Vm::NATIVE_STACK_BYTES).spawn_scoped(scope, run);
        thread
            .expect("cannot start the engine's thread")
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

pub(crate) fn base() -> usize {
    BASE.get().expect("an engine is made inside `t8::with_engine_stack`")
}
