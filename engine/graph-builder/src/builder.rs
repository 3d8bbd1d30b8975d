//! The state of a build, and how nodes, guards and frame states are made.

use crate::profile::Failures;
use crate::{Profile, Request};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::collections::BTreeMap;
use t8_bytecode::{Bytecode, Const, Reg};
use t8_config::{DeoptReason, Fault, Rule};
use t8_ir::{BlockId, Field, Graph, Kinds, NodeId, Op, Site, Slot, State, StateId};
use t8_runtime::{CallbackLoop, Fact, Gc, Key, Shape, Shared, Value, Vm, Word};

/// The value of each register, and last of the accumulator.
pub(crate) type Environment = Vec<NodeId>;
/// Unfinished blocks that lead to each bytecode.
pub(crate) type Arrivals = BTreeMap<u32, Vec<(BlockId, Environment)>>;
/// Unfinished blocks that each bring one value.
pub(crate) type Join = SmallVec<(BlockId, NodeId), 4>;
pub(crate) type Shapes = SmallVec<Gc<Shape>, 2>;

/// The loop whose first iteration has just been built.
pub(crate) struct Peeled {
    pub header: u32,
    /// The registers before that iteration, unless it was entered in its middle.
    pub before: Option<Environment>,
}

/// The function being compiled, or a call inlined into it.
pub(crate) struct Activation {
    /// Its number among the graph's frames.
    pub index: usize,
    pub function: Gc<Shared>,
    pub bytecode: &'static Bytecode,
    pub pc: u32,
    pub environment: Environment,
    pub closure_context: Option<NodeId>,
    /// The actual arguments of an inlined call.
    pub arguments: Option<SmallVec<NodeId, 4>>,
    pub caller_state: Option<StateId>,
    pub jumps: Arrivals,
    /// These have the throwing site in the accumulator.
    pub throws: Arrivals,
    pub returns: Join,
    /// The header of each loop that awaits its back edge, with the register of each phi.
    pub open_loops: FxHashMap<u32, (BlockId, Vec<usize>)>,
    pub peeled: Option<Peeled>,
    pub failures: Failures,
    /// Where the current bytecode is, if it is an inlined loop over an array.
    pub callback_loop: Option<CallbackLoop<NodeId>>,
    /// The frame states of the current bytecode, once something has needed them.
    pub before: Option<StateId>,
    pub after: Option<StateId>,
}

impl Activation {
    pub fn new(index: usize, function: Gc<Shared>, environment: Environment) -> Activation {
        Activation {
            index,
            function,
            bytecode: function.get_ref().bytecode(),
            pc: 0,
            environment,
            closure_context: None,
            arguments: None,
            caller_state: None,
            jumps: Arrivals::new(),
            throws: Arrivals::new(),
            returns: Join::new(),
            open_loops: FxHashMap::default(),
            peeled: None,
            failures: Failures::default(),
            callback_loop: None,
            before: None,
            after: None,
        }
    }

    pub fn move_to(&mut self, pc: u32) {
        (self.pc, self.before, self.after) = (pc, None, None);
        self.failures = Profile::of(self.function).failures(pc);
    }

    pub fn is_in_loop(&self) -> bool {
        self.callback_loop.is_some()
            || self.bytecode.liveness().loops().iter().any(|found| (found.header..found.end).contains(&self.pc))
    }
}

pub(crate) struct Builder<'a> {
    pub vm: &'a mut Vm,
    pub request: Request,
    pub graph: Graph,
    pub facts: Vec<Fact>,
    /// Where nodes go; `None` in unreachable code.
    pub block: Option<BlockId>,
    pub frame: Activation,
    pub callers: Vec<Activation>,
    pub has_feedback: bool,
    pub inlined_instructions: usize,
    /// The shapes that a value had at its last property access. Only a hint.
    pub likely_shapes: FxHashMap<NodeId, Shapes>,
    /// The latest object allocated, until anything might have changed its shape.
    pub untouched_object: Option<NodeId>,
    /// For each context or closure made in this graph, the context that it points to.
    pub enclosing_contexts: FxHashMap<NodeId, NodeId>,
    pub closure_functions: FxHashMap<NodeId, Gc<Shared>>,
    /// The shapes that have been checked for or given, and the names that have been loaded.
    pub shapes_met: Vec<Gc<Shape>>,
    pub names_met: Vec<Key>,
    pub last_rule: u32,
}

impl Builder<'_> {
    pub fn site(&self) -> Site {
        Site::new(self.frame.index, self.frame.pc)
    }

    /// Asks for a rewrite that needs no guard.
    pub fn allow(&mut self, rule: Rule) -> bool {
        let allowed = self.vm.rewrites.allow(rule, self.site().0);
        if allowed {
            let circumstances = std::mem::replace(&mut self.last_rule, rule as u32) << 1;
            self.vm.rewrites.note(rule as u32, circumstances | u32::from(!self.callers.is_empty()));
        }
        allowed
    }

    /// Asks for a rewrite that rests on a guess.
    pub fn speculate(&mut self, rule: Rule) -> bool {
        !self.frame.failures.is_hopeless() && self.allow(rule)
    }

    pub fn failed(&self, reason: DeoptReason) -> bool {
        self.frame.failures.has(reason)
    }

    pub fn planted(&self, fault: Fault) -> bool {
        self.vm.rewrites.planted(fault)
    }

    pub fn depend(&mut self, fact: Fact) {
        if !self.facts.iter().rev().take(8).any(|&recent| recent == fact) {
            self.facts.push(fact);
        }
    }

    pub fn get(&self, register: Reg) -> NodeId {
        self.frame.environment[register.index()]
    }

    pub fn set(&mut self, register: Reg, value: NodeId) {
        self.frame.environment[register.index()] = value;
    }

    pub fn accumulator(&self) -> NodeId {
        self.frame.environment[self.frame.environment.len() - 1]
    }

    pub fn set_accumulator(&mut self, value: NodeId) {
        *self.frame.environment.last_mut().expect("the accumulator comes last") = value;
    }

    pub fn constant(&self, index: Const) -> Value {
        self.frame.function.constants.get().get(index.0 as usize)
    }

    pub fn feedback<'w>(&self, word: u32) -> &'w Word {
        self.frame.function.word(word)
    }

    pub fn value(&mut self, value: impl Into<Value>) -> NodeId {
        self.graph.value(value.into())
    }

    pub fn undefined(&mut self) -> NodeId {
        self.value(Value::UNDEFINED)
    }

    pub fn word(&mut self, bits: usize) -> NodeId {
        self.graph.constant(Op::Word(bits as u64))
    }

    pub fn kinds(&self, node: NodeId) -> Kinds {
        self.graph.op(node).kinds()
    }

    pub fn emit_with(&mut self, op: Op, inputs: &[NodeId], state: Option<StateId>) -> NodeId {
        let node = self.graph.add(op, inputs, state, self.site());
        self.block.inspect(|&block| self.graph[block].nodes.push(node));
        node
    }

    pub fn emit(&mut self, op: Op, inputs: &[NodeId]) -> NodeId {
        let state = op.is_guard().then(|| self.state_before());
        self.emit_with(op, inputs, state)
    }

    pub fn load(&mut self, field: Field, cell: NodeId) -> NodeId {
        self.emit(Op::Load(field, Kinds::ANY), &[cell])
    }

    pub fn store(&mut self, field: Field, cell: NodeId, value: NodeId) {
        self.emit(Op::Store(field), &[cell, value]);
    }

    pub fn is(&mut self, value: NodeId, kinds: Kinds) -> NodeId {
        match self.kinds(value).test(kinds) {
            Some(known) => self.graph.boolean(known),
            None => self.emit(Op::Is(kinds), &[value]),
        }
    }

    pub fn not(&mut self, condition: NodeId) -> NodeId {
        match self.graph.op(condition) {
            Op::BoolConstant(known) => self.graph.boolean(!known),
            Op::Not => self.graph.input(condition, 0),
            _ => self.emit(Op::Not, &[condition]),
        }
    }

    pub fn check(&mut self, condition: NodeId, reason: DeoptReason) {
        match self.graph.op(condition) {
            Op::BoolConstant(true) => {}
            Op::BoolConstant(false) => self.deoptimise(reason),
            _ => _ = self.emit(Op::Check(reason), &[condition]),
        }
    }

    pub fn check_that(&mut self, test: Op, inputs: [NodeId; 2], reason: DeoptReason) {
        let condition = self.emit(test, &inputs);
        self.check(condition, reason);
    }

    pub fn check_is(&mut self, value: NodeId, kinds: Kinds, reason: DeoptReason) {
        let condition = self.is(value, kinds);
        self.check(condition, reason);
    }

    /// Guards that a node is this value, and gives the constant.
    pub fn check_value(&mut self, node: NodeId, expected: Value, reason: DeoptReason) -> NodeId {
        let expected = self.value(expected);
        if node != expected {
            self.check_that(Op::Same, [node, expected], reason);
        }
        expected
    }

    pub fn deoptimise(&mut self, reason: DeoptReason) {
        let state = self.state_before();
        self.emit_with(Op::Deopt(reason), &[], Some(state));
        self.block = None;
    }

    /// Whether to leave out code that has not run yet. A function that keeps losing its code is compiled whole.
    pub fn prunes(&self) -> bool {
        const MAX_DISCARDS: u32 = 6;
        self.has_feedback && Profile::of(self.request.function).discards.get() < MAX_DISCARDS
    }

    /// For a bytecode that has never run: a deopt in place of it and all that follows, or else `None`.
    pub fn unreached(&mut self) -> Option<NodeId> {
        let reason = DeoptReason::InsufficientFeedback;
        (self.prunes() && !self.failed(reason) && self.allow(Rule::UnreachedCode)).then(|| {
            self.deoptimise(reason);
            self.undefined()
        })
    }

    pub fn state_before(&mut self) -> StateId {
        let state = self.frame.before.unwrap_or_else(|| self.new_state(false, None));
        *self.frame.before.insert(state)
    }

    /// `receiver` is the `this` of a `new`.
    pub fn state_after(&mut self, receiver: Option<NodeId>) -> StateId {
        if receiver.is_some() {
            return self.new_state(true, receiver);
        }
        let state = self.frame.after.unwrap_or_else(|| self.new_state(true, None));
        *self.frame.after.insert(state)
    }

    fn new_state(&mut self, is_after: bool, receiver: Option<NodeId>) -> StateId {
        let Activation { bytecode, pc, ref environment, closure_context, caller_state, callback_loop, .. } = self.frame;
        let has_begun = is_after || callback_loop.is_some();
        let (liveness, instruction) = (bytecode.liveness(), bytecode.instructions[pc as usize]);
        let live = liveness.live_in(pc + u32::from(has_begun));
        let handler = bytecode.handler_for(pc).filter(|_| has_begun);
        let handler = handler.map(|handler| (liveness.live_in(handler.target), handler.context));
        let is_live = |register| match register {
            Reg::CALLEE => true,
            Reg::CONTEXT => Some(environment[register.index()]) != closure_context,
            _ => {
                live.contains(register)
                    || handler.is_some_and(|(live, saved)| live.contains(register) || saved == register)
            }
        };
        let mut values = SmallVec::with_capacity(live.count() + 2);
        for (register, &node) in (0..bytecode.frame_size).zip(environment) {
            if is_live(Reg(register)) {
                values.push((Slot(register), node));
            }
        }
        if live.contains_accumulator() && !(has_begun && instruction.accumulator().is_written()) {
            values.push((Slot::ACCUMULATOR, self.accumulator()));
        }
        values.extend(receiver.map(|receiver| (Slot::RECEIVER, receiver)));
        values.extend(
            callback_loop.into_iter().flat_map(CallbackLoop::into_parts).map(|part| (Slot::CALLBACK_LOOP, part)),
        );
        self.graph.add_state(State { site: self.site(), is_after, values, parent: caller_state, objects: Vec::new() })
    }

    /// Whether anything can tell how many ticks there have been.
    pub fn counts_ticks(&self) -> bool {
        let config = &self.vm.config;
        config.limits.fuel.is_some() || config.gc_stress || config.check_frames
    }

    pub fn tick(&mut self) {
        let is_limited = self.counts_ticks() || self.vm.config.limits.milliseconds.is_some();
        self.emit(if is_limited { Op::Tick } else { Op::Poll }, &[]);
    }

    /// Where the frame of a call from here goes.
    pub fn stack_top(&self) -> u32 {
        let frame = self.graph.frames[self.frame.index];
        frame.offset + frame.size
    }

    /// Notes that the stack is used up to `top`. The margin covers the frames of built-ins that were replaced.
    pub fn use_stack(&mut self, top: u32) {
        const MARGIN: u32 = 32;
        self.graph.stack_extent = self.graph.stack_extent.max(top + MARGIN);
    }
}
