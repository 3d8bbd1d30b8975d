//! Nodes that can throw, and the edges from them to handlers.
//!
//! A handler that no exception has reached yet is left out: a throw towards it deoptimises instead.

use crate::builder::{Activation, Builder};
use t8_bytecode::{Handler, Reg};
use t8_ir::{NodeId, Op};
use t8_runtime::helpers::{Effects, Helper};

impl Builder<'_> {
    /// The handler for the current bytecode, and how many inlined calls up it is.
    fn handler(&self) -> Option<(usize, &Activation, &'static Handler)> {
        let mut frames = std::iter::once(&self.frame).chain(self.callers.iter().rev()).enumerate();
        frames.find_map(|(depth, frame)| Some((depth, frame, frame.bytecode.handler_for(frame.pc)?)))
    }

    pub fn helper(&mut self, helper: Helper, inputs: &[NodeId]) -> NodeId {
        match helper.effects() {
            Effects::None => self.emit(Op::Helper { helper, caught: false }, inputs),
            _ => self.may_throw(|caught| Op::Helper { helper, caught }, inputs, None),
        }
    }

    /// Emits the operation that finishes the current bytecode. `receiver` is the `this` of a `new`.
    pub fn may_throw(&mut self, op: impl Fn(bool) -> Op, inputs: &[NodeId], receiver: Option<NodeId>) -> NodeId {
        let handler = self.handler().map(|(depth, frame, handler)| {
            let has_caught = frame.function.caught.get() >> (handler.target % 32) & 1 == 1;
            (has_caught || !self.prunes()).then_some((depth, handler))
        });
        self.untouched_object = None;
        let op = op(handler.flatten().is_some());
        let state = (op.calls_out() || matches!(handler, Some(None))).then(|| self.state_after(receiver));
        let result = self.emit_with(op, inputs, state);
        if let Some((depth, handler)) = handler.flatten() {
            let nothing = self.word(0);
            let threw = self.emit(Op::Same, &[result, nothing]);
            let [thrown, returned] = self.branch(threw);
            let site = self.value(self.site().0 as i32);
            let frame = if depth == 0 {
                &mut self.frame
            } else {
                self.callers.iter_mut().nth_back(depth - 1).expect("counted")
            };
            if let Some(block) = thrown {
                let mut environment = frame.environment.clone();
                environment[Reg::CONTEXT.index()] = environment[handler.context.index()];
                environment[usize::from(frame.bytecode.frame_size)] = site;
                frame.throws.entry(handler.target).or_default().push((block, environment));
                self.graph[block].is_cold = true;
            }
            self.enter(returned);
        }
        result
    }
}
