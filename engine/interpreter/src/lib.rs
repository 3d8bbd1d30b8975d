//! Ignition: the register-and-accumulator interpreter. It records the feedback that the optimisers read.

mod dispatch;
mod fast;

use t8_config::Thresholds;
use t8_runtime::{Entry, Frame, JsResult, Value, Vm};

/// The code of a function that has no machine code. Without `fast_paths`, every operation is a helper call.
pub fn entry(fast_paths: bool) -> Entry {
    if fast_paths { dispatch::enter::<true> } else { dispatch::enter::<false> }
}

/// Runs the rest of a function whose frame is filled in.
pub fn resume(vm: &mut Vm, frame: Frame, pc: u32, accumulator: Value) -> JsResult {
    vm.stack_top = frame.offset(frame.shared().frame_size.get().into());
    dispatch::resume(vm, frame, pc, accumulator)
}

/// All of a prologue: the frame, the tick and the function's heat.
#[inline(always)]
pub fn prologue(vm: &mut Vm, frame: Frame) -> JsResult<()> {
    let function = frame.shared();
    vm.enter_frame(frame, function)?;
    function.budget.set(function.budget.get().wrapping_sub(Thresholds::CALL_HEAT as i32));
    if function.budget.get() < 0 {
        (vm.hooks.hot_call)(vm, frame);
    }
    vm.tick().inspect_err(|_| vm.stack_top = frame)
}
