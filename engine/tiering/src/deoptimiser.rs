//! The deoptimiser: turns an exit from optimised code back into interpreter frames.
//!
//! Each frame, inlined or not, is written where the interpreter would have had it. The innermost runs to its end, its
//! result goes to the next, and so on outwards.
#![allow(unsafe_code)]

use crate::compile::{Optimised, function_at};
use crate::runtime_calls::sites_outwards;
use crate::{inspect, stress};
use smallvec::SmallVec;
use t8_bytecode::Reg;
use t8_config::{DeoptReason, DeoptStress, Fault};
use t8_graph_builder::Profile;
use t8_ir::{NodeId, Rep, Site, Slot, State};
use t8_lowering::{Exit, Place, Snapshot};
use t8_runtime::helpers::Destination;
use t8_runtime::{CallbackLoop, Code, Contents, Frame, Gc, JsResult, Thrown, Value, Vm};

/// A frame that has been written, and how it goes on.
#[derive(Clone, Copy)]
struct Rebuilt {
    frame: Frame,
    pc: u32,
    is_after: bool,
    accumulator: Value,
    receiver: Option<Value>,
    callback_loop: Option<CallbackLoop<Value>>,
}

/// Reads the values of one snapshot. Nothing here can collect garbage.
struct Reader<'a> {
    vm: &'a Vm,
    frame: Frame,
    words: &'a dyn Fn(u16) -> u64,
    objects: SmallVec<(NodeId, *mut u8), 4>,
}

impl Reader<'_> {
    fn bits(&mut self, place: Place) -> u64 {
        let planted = |fault| self.vm.rewrites.planted(fault);
        match place {
            Place::Bits(bits) => bits,
            Place::Frame(register) => self.frame.get(Reg(register)).bits(),
            Place::Tagged(var) => (self.words)(var),
            Place::Int32(var) if planted(Fault::DeoptUnsigned) => Value::from((self.words)(var) as u32).bits(),
            Place::Int32(var) => Value::int((self.words)(var) as i32).bits(),
            Place::Float64(var) => {
                let number = f64::from_bits((self.words)(var));
                Value::number(if planted(Fault::DeoptFloatPrecision) { (number as f32).into() } else { number }).bits()
            }
            Place::Object(node, bytes) => self.object(node, bytes).expose_provenance() as u64,
        }
    }

    /// The cell for a removed allocation, made when it is first asked for.
    fn object(&mut self, node: NodeId, bytes: u32) -> *mut u8 {
        self.objects.iter().find(|object| object.0 == node).map(|object| object.1).unwrap_or_else(|| {
            let cell = self.vm.heap.allocate_bytes(bytes as usize, Contents::Pointers).as_ptr();
            self.objects.push((node, cell));
            cell
        })
    }
}

fn states<'a>(details: &'a Optimised, snapshot: &Snapshot) -> impl Iterator<Item = &'a State> + use<'a> {
    let innermost = &details.states[snapshot.state.index()];
    std::iter::successors(Some(innermost), |state| state.parent.map(|parent| &details.states[parent.index()]))
}

/// Writes the frames, and gives them innermost first.
fn rebuild(mut reader: Reader, details: &Optimised, snapshot: &Snapshot) -> Vec<Rebuilt> {
    // Everything is read before anything is written, as some values are still in the frame.
    let all_bits: SmallVec<_, 32> = snapshot.places.iter().map(|&place| reader.bits(place)).collect();
    let mut all_bits = all_bits.into_iter();
    let rebuild_frame = |state: &State| {
        let inlined = details.frames[state.site.frame()];
        let frame = reader.frame.offset(inlined.offset as usize);
        let mut rebuilt = Rebuilt {
            frame,
            pc: state.site.pc(),
            is_after: state.is_after,
            accumulator: Value::UNDEFINED,
            receiver: None,
            callback_loop: None,
        };
        let mut loop_parts = Vec::new();
        (0..inlined.size).for_each(|register| frame.set(Reg(register as u16), Value::UNDEFINED));
        for (&(slot, _), bits) in state.values.iter().zip(&mut all_bits) {
            // SAFETY: a frame state lists only values.
            let value = unsafe { Value::from_bits(bits) };
            match slot {
                Slot::ACCUMULATOR => rebuilt.accumulator = value,
                Slot::RECEIVER => rebuilt.receiver = Some(value),
                Slot::CALLBACK_LOOP => loop_parts.push(value),
                Slot(register) => frame.set(Reg(register), value),
            }
        }
        rebuilt.callback_loop = loop_parts.try_into().ok().map(CallbackLoop::from_parts);
        for object in &state.objects {
            let cell = reader.objects.iter().find(|made| made.0 == object.node).map(|made| made.1);
            for (&(field, offset, _), bits) in object.fields.iter().zip(&mut all_bits) {
                let Some(word) = cell.map(|cell| cell.wrapping_offset(offset as isize)) else { continue };
                // SAFETY: escape analysis kept only offsets inside the cell, which is new.
                unsafe {
                    if field.rep() == Rep::Int32 {
                        word.cast::<u32>().write(bits as u32)
                    } else {
                        word.cast::<u64>().write(bits)
                    }
                }
            }
        }
        rebuilt
    };
    let frames: Vec<_> = states(details, snapshot).map(rebuild_frame).collect();
    for frame in frames.iter().map(|rebuilt| rebuilt.frame).filter(|frame| frame.get(Reg::CONTEXT).is_undefined()) {
        frame.set(Reg::CONTEXT, frame.closure().context.into());
    }
    frames
}

/// Runs all the frames but the last, which is the outermost, and says where that one goes on. `result` is that of
/// the call that the innermost was making.
fn unwind(vm: &mut Vm, frames: &[Rebuilt], result: JsResult) -> JsResult<(u32, Value)> {
    let (&outer, inner) = frames.split_last().expect("a snapshot has a frame");
    // A copy on the native stack, where the collector sees it while the inner frames run.
    let Rebuilt { frame, pc, is_after, accumulator, receiver, callback_loop } = std::hint::black_box(outer);
    if !is_after && callback_loop.is_none() {
        return Ok((pc, accumulator));
    }
    let result = match inner.last() {
        Some(callee) => unwind(vm, inner, result).and_then(|(pc, accumulator)| {
            vm.record_frame(callee.frame, pc, accumulator);
            t8_interpreter::resume(vm, callee.frame, pc, accumulator)
        }),
        None => result,
    };
    let result = result.and_then(|value| receiver.map_or(Ok(value), |this| vm.construct_result(value, this)));
    let result = result.and_then(|answer| {
        let Some(left) = callback_loop else { return Ok(answer) };
        let method_size = left.frame_size.as_int().expect("a constant") as usize;
        vm.stack_top = frame.offset(usize::from(frame.shared().frame_size.get()) + method_size);
        t8_builtins::finish_callback_loop(vm, left, is_after.then_some(answer))
    });
    vm.stack_top = frame.offset(frame.shared().frame_size.get().into());
    match (result, Destination::of(frame.shared().bytecode().instructions[pc as usize])) {
        (Err(thrown), _) => vm.unwind(frame, pc, thrown),
        (Ok(value), Destination::Accumulator) => Ok((pc + 1, value)),
        (Ok(value), Destination::Register(register)) => {
            frame.set(register, value);
            Ok((pc + 1, accumulator))
        }
        (Ok(_), Destination::Nowhere) => Ok((pc + 1, accumulator)),
    }
}

fn throw_out(vm: &mut Vm, frame: Frame, details: &Optimised, site: Site) -> JsResult {
    sites_outwards(details, site).for_each(|site| vm.record_unwinding(function_at(&details.frames, site), site.pc()));
    vm.stack_top = frame;
    Err(Thrown)
}

/// Counts a deopt, and learns from it.
fn record(vm: &mut Vm, code: Gc<Code>, details: &Optimised, site: Site, reason: DeoptReason) {
    const DEOPT_EVENT: u32 = 1 << 16;
    let function = function_at(&details.frames, site);
    vm.statistics.deopts[reason as usize] += 1;
    vm.statistics.tiers[code.tier as usize].deopts += 1;
    inspect::deopt(vm, code, function, site.pc(), reason);
    match reason {
        DeoptReason::Stress => return stress::advance(vm),
        DeoptReason::TierUp => return crate::policy::look_at_once(function),
        DeoptReason::Invalidated => {}
        _ => Profile::of(function).record_failure(site.pc(), reason),
    }
    let bytecode = function.bytecode().instructions[site.pc() as usize].name();
    let circumstances =
        bytecode.bytes().fold(u32::from(site.frame() > 0), |hash, letter| hash.wrapping_mul(31) ^ u32::from(letter));
    vm.rewrites.note(DEOPT_EVENT | reason as u32, circumstances);
    // Code that lacks a path is worth making again.
    if !vm.config.keep_code || reason == DeoptReason::InsufficientFeedback {
        vm.discard_code(code);
    }
}

/// Where every exit from optimised code leads. It gives the function's result, or for code that was entered at a
/// loop [`Value::RESUME`], so that rounds of entering and leaving do not nest.
pub extern "C" fn leave(vm: &mut Vm, frame: Frame, taken: u32, words: *const u64, code: Gc<Code>) -> JsResult {
    let details = Optimised::of(code);
    let (exit, places) = &details.exit_words[taken as usize];
    let Exit { reason, site, snapshot } = details.exits[exit.0 as usize];
    let Some((mut reason, snapshot)) = reason.zip(snapshot) else { return throw_out(vm, frame, &details, site) };
    let snapshot = &details.snapshots[snapshot as usize];
    // SAFETY: the back end recorded which of the words that it passes holds each variable.
    let words = |var: u16| unsafe { words.add(places[usize::from(var)].into()).read() };
    let result = match details.states[snapshot.state.index()].is_after.then(|| words(0)) {
        Some(0) => Err(Thrown),
        // SAFETY: a call that did not throw gave a value.
        bits => Ok(bits.map_or(Value::UNDEFINED, |bits| unsafe { Value::from_bits(bits) })),
    };
    if vm.stress_countdown == 0 && vm.config.deopt_stress != DeoptStress::Off {
        reason = DeoptReason::Stress;
    }
    if result.is_err() && reason == DeoptReason::Invalidated {
        let has_handler = |site: Site| function_at(&details.frames, site).bytecode().handler_for(site.pc()).is_some();
        if !sites_outwards(&details, site).any(has_handler) {
            return throw_out(vm, frame, &details, site);
        }
        // The handler was left out.
        reason = if code.is_valid() { DeoptReason::InsufficientFeedback } else { reason };
    }
    let frames = rebuild(Reader { vm, frame, words: &words, objects: SmallVec::new() }, &details, snapshot);
    record(vm, code, &details, site, reason);
    let going_on = unwind(vm, &frames, result);
    let result = going_on.and_then(|(pc, accumulator)| {
        vm.record_frame(frame, pc, accumulator);
        if code.osr_pc.is_none() {
            return t8_interpreter::resume(vm, frame, pc, accumulator);
        }
        vm.resume_at = (pc, accumulator);
        Ok(Value::RESUME)
    });
    vm.stack_top =
        frame.offset(if matches!(result, Ok(Value::RESUME)) { code.function.frame_size.get().into() } else { 0 });
    // This returns into the code, which its frame no longer keeps alive.
    std::hint::black_box(code);
    result
}
