//! Branches, merges, loops and generators.
//!
//! A loop is *peeled* by walking it once with no header: its back edge then becomes a jump forwards to a second copy.
//! The same step keeps the graph reducible where on-stack replacement or a generator's resume enters inside a loop.

use crate::Profile;
use crate::builder::{Builder, Environment, Join, Peeled};
use t8_bytecode::{Instruction, JumpTable, Label, Loop, Reg};
use t8_config::{DeoptReason, Fault, Rule, Tier};
use t8_ir::{BlockId, Field, Inputs, Kinds, NodeId, Op, Rep};
use t8_runtime::helpers::Helper;
use t8_runtime::layout::*;
use t8_runtime::{BinaryOp, GeneratorState, Value};

impl Builder<'_> {
    /// Carries on in `block`, or in unreachable code.
    pub fn enter(&mut self, block: Option<BlockId>) {
        self.block = block;
        block.inspect(|&block| self.ensure_placed(block));
    }

    fn ensure_placed(&mut self, block: BlockId) {
        if self.graph.order.get(self.graph[block].position as usize) != Some(&block) {
            self.graph.place(block);
        }
    }

    fn successor(&mut self, from: BlockId) -> BlockId {
        let block = self.graph.add_block();
        self.graph[block].is_cold = self.graph[from].is_cold;
        self.graph.connect(from, block);
        block
    }

    /// Ends the current block, and gives the blocks for when `condition` is true and false.
    pub fn branch(&mut self, condition: NodeId) -> [Option<BlockId>; 2] {
        match (self.graph.op(condition), self.block) {
            (_, None) => [None, None],
            (Op::BoolConstant(true), _) => [self.block.take(), None],
            (Op::BoolConstant(false), _) => [None, self.block.take()],
            (_, Some(block)) => {
                self.emit(Op::Branch, &[condition]);
                self.block = None;
                std::array::from_fn(|_| Some(self.successor(block)))
            }
        }
    }

    /// Builds `then` for when `condition` holds and adds its result to `join`. Carries on where it does not hold.
    pub fn when(&mut self, condition: NodeId, join: &mut Join, then: impl FnOnce(&mut Self) -> NodeId) {
        let [holds, otherwise] = self.branch(condition);
        if holds.is_some() {
            self.enter(holds);
            let value = then(self);
            self.leave(join, value);
        }
        self.enter(otherwise);
    }

    pub fn leave(&mut self, join: &mut Join, value: NodeId) {
        join.extend(self.block.take().map(|block| (block, value)));
    }

    /// Merges the paths in `join` with the current one, which brings `value`.
    pub fn merge(&mut self, mut join: Join, value: NodeId) -> NodeId {
        self.leave(&mut join, value);
        self.merge_blocks(join.iter().map(|path| path.0));
        if join.is_empty() { value } else { self.phi(join.iter().map(|path| path.1)) }
    }

    fn merge_blocks(&mut self, mut blocks: impl ExactSizeIterator<Item = BlockId>) {
        if blocks.len() < 2 {
            return self.enter(blocks.next());
        }
        let merged = self.graph.add_block();
        self.graph[merged].is_cold = true;
        for block in blocks {
            self.graph[merged].is_cold &= self.graph[block].is_cold;
            self.enter(Some(block));
            self.goto(merged);
        }
        self.enter(Some(merged));
    }

    pub fn goto(&mut self, target: BlockId) {
        self.emit(Op::Goto, &[]);
        self.block.take().inspect(|&block| self.graph.connect(block, target));
    }

    fn phi(&mut self, values: impl Iterator<Item = NodeId>) -> NodeId {
        let values: Inputs = values.collect();
        if values.iter().all(|&value| value == values[0]) { values[0] } else { self.new_phi(&values) }
    }

    pub fn new_phi(&mut self, values: &[NodeId]) -> NodeId {
        let phi = self.graph.add(Op::Phi(Rep::Tagged), values, None, self.site());
        self.block.inspect(|&block| self.graph[block].phis.push(phi));
        phi
    }

    /// Makes the current path, with its registers, one of those that lead to `pc`.
    fn jump(&mut self, block: Option<BlockId>, pc: u32) {
        if let Some(block) = block {
            self.frame.jumps.entry(pc).or_default().push((block, self.frame.environment.clone()));
        }
    }

    pub fn merge_environments(&mut self, paths: &[(BlockId, Environment)], keeps_accumulator: bool) {
        self.merge_blocks(paths.iter().map(|path| path.0));
        let live = self.frame.bytecode.liveness().live_in(self.frame.pc);
        let (accumulator, undefined) = (self.frame.environment.len() - 1, self.undefined());
        for index in 0..=accumulator {
            let is_live = if index < accumulator {
                live.contains(Reg(index as u16))
            } else {
                keeps_accumulator || live.contains_accumulator()
            };
            self.frame.environment[index] =
                if is_live { self.phi(paths.iter().map(|path| path.1[index])) } else { undefined };
        }
    }

    /// Merges every path that leads to the current bytecode.
    pub fn arrive(&mut self) {
        let pc = self.frame.pc;
        if let Some(throws) = self.frame.throws.remove(&pc) {
            let block = self.block.take();
            self.jump(block, pc);
            self.merge_environments(&throws, true);
            let exception = self.emit(Op::Catch, &[self.accumulator()]);
            self.set_accumulator(exception);
        }
        if let Some(mut paths) = self.frame.jumps.remove(&pc) {
            paths.extend(self.block.take().map(|block| (block, self.frame.environment.clone())));
            self.merge_environments(&paths, false);
        }
        if let Some(found) = self.frame.bytecode.liveness().loop_at(pc) {
            self.frame.open_loops.remove(&pc);
            let peeled = self.frame.peeled.take().filter(|peeled| peeled.header == pc);
            let has_side_entry = self.frame.jumps.range(found.header..=found.end).next().is_some();
            let rule = if self.clones_context(found) { Rule::PeelScopedLoop } else { Rule::PeelLoop };
            if has_side_entry || (peeled.is_none() && self.is_worth_peeling(found) && self.allow(rule)) {
                let before = (!has_side_entry).then(|| self.frame.environment.clone());
                self.frame.peeled = Some(Peeled { header: pc, before });
            } else {
                self.open_loop(found, peeled.and_then(|peeled| peeled.before));
            }
        }
    }

    fn clones_context(&self, found: &Loop) -> bool {
        self.frame.bytecode.instructions[found.header as usize..found.end as usize].contains(&Instruction::CloneContext)
    }

    fn is_worth_peeling(&self, found: &Loop) -> bool {
        const MAX_PEELED_INSTRUCTIONS: u32 = 160;
        self.request.tier == Tier::Turbofan
            && self.has_feedback
            && found.is_innermost
            && found.end - found.header <= MAX_PEELED_INSTRUCTIONS
            && !self.calls_out_in(found)
    }

    /// Carries on in the header of a new loop.
    pub fn start_loop(&mut self) -> BlockId {
        self.untouched_object = None;
        let header = self.graph.add_block();
        self.goto(header);
        self.enter(Some(header));
        header
    }

    fn open_loop(&mut self, found: &Loop, before_peeling: Option<Environment>) {
        let bytecode = self.frame.bytecode;
        let failures = Profile::of(self.frame.function).failures(found.end);
        if self.has_feedback && !failures.has(DeoptReason::NotASmi) && !failures.has(DeoptReason::NotANumber) {
            let state = self.state_before();
            let entry = self.emit_with(Op::LoopEntry, &[], Some(state));
            self.graph[entry].site = t8_ir::Site::new(self.frame.index, found.end);
        }
        let header = self.start_loop();
        // Contexts are pushed and popped in pairs, so only a copy for each iteration changes the one at the header.
        let clones_context = self.clones_context(found);
        let changes = |register: Reg| match (register, &before_peeling) {
            (Reg::CONTEXT, before) => clones_context && !(before.is_some() && self.planted(Fault::PeelSharesContext)),
            (_, Some(before)) if !clones_context && self.planted(Fault::PeelAssumesInvariant) => {
                before[register.index()] != self.get(register)
            }
            _ => true,
        };
        let live = bytecode.liveness().live_in(found.header);
        let registers = (0..bytecode.frame_size).map(Reg);
        let varying = registers.filter(|&at| live.contains(at) && found.assigned().contains(at) && changes(at));
        let varying: Vec<_> = varying.map(Reg::index).collect();
        for &index in &varying {
            self.frame.environment[index] = self.new_phi(&[self.frame.environment[index]]);
        }
        self.frame.open_loops.insert(found.header, (header, varying));
        self.frame.before = None;
    }

    fn jump_loop(&mut self, header: u32) {
        if self.request.counts_heat {
            let state = self.callers.is_empty().then(|| self.state_before());
            self.emit_with(Op::Heat(1), &[], state);
        }
        self.tick();
        let Some((block, varying)) = self.frame.open_loops.remove(&header) else {
            let block = self.block.take();
            return self.jump(block, header);
        };
        for (position, index) in varying.into_iter().enumerate() {
            let phi = self.graph[block].phis[position];
            self.graph[phi].inputs.push(self.frame.environment[index]);
        }
        self.goto(block);
    }

    fn jump_if(&mut self, condition: NodeId, expected: bool, target: Label) {
        let [holds, otherwise] = self.branch(condition);
        let (taken, next) = if expected { (holds, otherwise) } else { (otherwise, holds) };
        self.jump(taken, target.0);
        self.enter(next);
    }

    fn jump_if_is(&mut self, kinds: Kinds, expected: bool, target: Label) {
        let condition = self.is(self.accumulator(), kinds);
        self.jump_if(condition, expected, target);
    }

    fn switch(&mut self, index: NodeId, table: JumpTable) {
        self.emit(Op::Switch, &[index]);
        let Some(block) = self.block.take() else { return };
        for target in self.frame.bytecode.jump_table(table) {
            let case = self.successor(block);
            self.jump(Some(case), target.0);
        }
        let otherwise = self.successor(block);
        self.enter(Some(otherwise));
    }

    fn switch_index(&mut self, first: i32) -> NodeId {
        let value = self.accumulator();
        if self.assume(value, Kinds::SMI, DeoptReason::NotASmi).is_some() {
            let inputs = [self.int32(value), self.graph.int32(first)];
            return self.int32_op(BinaryOp::Sub, inputs);
        }
        let first = self.word(first as usize);
        let index = self.helper(Helper::SwitchIndex, &[value, first]);
        self.emit(Op::UnboxInt32, &[index])
    }

    fn return_value(&mut self, value: NodeId) {
        if self.callers.is_empty() {
            self.emit(Op::Return, &[value]);
        } else {
            self.frame.returns.extend(self.block.map(|block| (block, value)));
        }
        self.block = None;
    }

    /// Says whether the instruction was one of its kind.
    pub fn control(&mut self, instruction: Instruction) -> bool {
        use Instruction::*;
        match instruction {
            Jump(target) => {
                let block = self.block.take();
                self.jump(block, target.0);
            }
            JumpLoop(header) => self.jump_loop(header.0),
            JumpIfTrue(target) | JumpIfFalse(target) => {
                let condition = self.is_true(self.accumulator());
                self.jump_if(condition, instruction == JumpIfTrue(target), target);
            }
            JumpIfToBooleanTrue(target) | JumpIfToBooleanFalse(target) => {
                let condition = self.truth(self.accumulator());
                self.jump_if(condition, instruction == JumpIfToBooleanTrue(target), target);
            }
            JumpIfNull(target) => self.jump_if_is(Kinds::NULL, true, target),
            JumpIfNotNull(target) => self.jump_if_is(Kinds::NULL, false, target),
            JumpIfUndefined(target) => self.jump_if_is(Kinds::UNDEFINED, true, target),
            JumpIfNotUndefined(target) => self.jump_if_is(Kinds::UNDEFINED, false, target),
            JumpIfUndefinedOrNull(target) => self.jump_if_is(Kinds::NULLISH, true, target),
            JumpIfJSReceiver(target) => self.jump_if_is(Kinds::RECEIVER, true, target),
            JumpIfTheHole(target) => self.jump_if_is(Kinds::HOLE, true, target),
            SwitchOnSmiNoFeedback(table, first) => {
                let index = self.switch_index(first);
                self.switch(index, table);
            }
            Return => self.return_value(self.accumulator()),
            Throw | ReThrow => {
                self.generic(instruction);
                self.unreachable();
            }
            _ => return self.coroutine(instruction),
        }
        true
    }

    pub fn unreachable(&mut self) {
        self.emit(Op::Unreachable, &[]);
        self.block = None;
    }

    fn coroutine(&mut self, instruction: Instruction) -> bool {
        let Builder { frame: crate::builder::Activation { bytecode, pc, .. }, .. } = *self;
        // What is not needed after a resume is neither saved nor restored.
        let needed = |after: u32, list: t8_bytecode::RegList| {
            let live = bytecode.liveness().live_in(after);
            list.iter().filter(move |&register| live.contains(register)).chain([Reg::CONTEXT])
        };
        match instruction {
            Instruction::SwitchOnGeneratorState(table) => {
                let generator = self.get(Reg::NEW_TARGET);
                let is_first_call = self.is(generator, Kinds::UNDEFINED);
                let [first_call, resumed] = self.branch(is_first_call);
                self.enter(resumed);
                let index = self.load(Field::InternalInt(GENERATOR_RESUME_INDEX), generator);
                self.switch(index, table);
                self.unreachable();
                self.enter(first_call);
            }
            Instruction::SuspendGenerator(generator, registers, index) => {
                let generator = self.get(generator);
                let saved = self.load(Field::Fixed(GENERATOR_REGISTERS), generator);
                for register in needed(pc + 2, registers) {
                    let index = self.graph.int32(register.0.into());
                    self.emit(Op::Store(Field::Element), &[saved, index, self.get(register)]);
                }
                for (offset, value) in
                    [(GENERATOR_RESUME_INDEX, index), (GENERATOR_STATE, GeneratorState::Suspended as u32)]
                {
                    let value = self.graph.int32(value as i32);
                    self.store(Field::InternalInt(offset), generator, value);
                }
                self.return_value(self.accumulator());
            }
            Instruction::ResumeGenerator(registers) => {
                let generator = self.get(Reg::NEW_TARGET);
                let saved = self.load(Field::Fixed(GENERATOR_REGISTERS), generator);
                for register in needed(pc + 1, registers) {
                    let index = self.graph.int32(register.0.into());
                    let value = self.emit(Op::Load(Field::Element, Kinds::ANY), &[saved, index]);
                    self.set(register, value);
                }
                let sent = self.load(Field::InternalWord(GENERATOR_SENT), generator);
                self.set_accumulator(sent);
            }
            Instruction::GetResumeMode(generator) => {
                let mode = self.load(Field::InternalInt(GENERATOR_MODE), self.get(generator));
                let mode = self.emit(Op::BoxInt32, &[mode]);
                self.set_accumulator(mode);
            }
            _ => return false,
        }
        true
    }

    /// Whether a value that is known to be a boolean is `true`.
    pub fn is_true(&mut self, boolean: NodeId) -> NodeId {
        if self.graph.op(boolean) == Op::BoxBool || self.graph.op(boolean).is_constant() {
            return self.truth(boolean);
        }
        let expected = self.value(Value::TRUE);
        self.emit(Op::Same, &[boolean, expected])
    }
}
