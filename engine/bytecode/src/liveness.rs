//! Which registers are live where, and what each loop assigns.

use crate::{Bytecode, Instruction, Operand, Reg};

/// A set of a frame's registers and its accumulator.
#[derive(Clone, Copy)]
pub struct RegisterSet<'a>(&'a [u64]);

const ACCUMULATOR: usize = 0;

fn bit(register: Reg) -> usize {
    register.index() + 1
}

fn insert(set: &mut [u64], bit: usize) {
    set[bit / 64] |= 1 << (bit % 64);
}

fn remove(set: &mut [u64], bit: usize) {
    set[bit / 64] &= !(1 << (bit % 64));
}

fn union(set: &mut [u64], other: &[u64]) {
    set.iter_mut().zip(other).for_each(|(word, other)| *word |= other);
}

impl RegisterSet<'_> {
    #[inline]
    pub fn contains(self, register: Reg) -> bool {
        self.0[bit(register) / 64] >> (bit(register) % 64) & 1 == 1
    }

    /// The number of its registers, and one more for the accumulator if that is in it.
    pub fn count(self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn contains_accumulator(self) -> bool {
        self.0[0] >> ACCUMULATOR & 1 == 1
    }
}

/// A loop's extent, and the registers that it assigns.
#[derive(Debug)]
pub struct Loop {
    pub header: u32,
    /// The index of its `JumpLoop`.
    pub end: u32,
    pub is_innermost: bool,
    assigned: Vec<u64>,
}

impl Loop {
    pub fn assigned(&self) -> RegisterSet<'_> {
        RegisterSet(&self.assigned)
    }
}

/// The registers that are live before each instruction of a function.
#[derive(Debug)]
pub struct Liveness {
    words: usize,
    live_in: Vec<u64>,
    /// Sorted by header.
    loops: Vec<Loop>,
}

fn for_each_written(instruction: &Instruction, mut visit: impl FnMut(Reg)) {
    match *instruction {
        Instruction::Star(target) | Instruction::Mov(_, target) => visit(target.0),
        Instruction::PushContext(saved) => [saved.0, Reg::CONTEXT].into_iter().for_each(visit),
        Instruction::PopContext(_) | Instruction::CloneContext => visit(Reg::CONTEXT),
        Instruction::ConvertReceiver => visit(Reg::THIS),
        Instruction::ResumeGenerator(registers) => registers.iter().chain([Reg::CONTEXT]).for_each(visit),
        _ => {}
    }
}

impl Liveness {
    pub fn new(bytecode: &Bytecode) -> Liveness {
        let words = (usize::from(bytecode.frame_size) + 1).div_ceil(64);
        let live_in = vec![0; words * (bytecode.instructions.len() + 1)];
        let mut liveness = Liveness { words, live_in, loops: find_loops(bytecode, words) };
        while liveness.propagate(bytecode) && !liveness.loops.is_empty() {}
        liveness
    }

    /// What is live before the instruction at `pc`. The callee and the context always are.
    pub fn live_in(&self, pc: u32) -> RegisterSet<'_> {
        RegisterSet(&self.live_in[pc as usize * self.words..][..self.words])
    }

    pub fn loop_at(&self, header: u32) -> Option<&Loop> {
        self.loops.binary_search_by_key(&header, |found| found.header).ok().map(|index| &self.loops[index])
    }

    pub fn loops(&self) -> &[Loop] {
        &self.loops
    }

    /// One backward pass; says whether anything changed.
    fn propagate(&mut self, bytecode: &Bytecode) -> bool {
        let mut changed = false;
        let mut live = vec![0; self.words];
        for (pc, instruction) in bytecode.instructions.iter().enumerate().rev() {
            let pc = pc as u32;
            live.fill(0);
            if instruction.falls_through() {
                union(&mut live, self.live_in(pc + 1).0);
            }
            bytecode.jump_targets(pc).for_each(|target| union(&mut live, self.live_in(target).0));
            if instruction.accumulator().is_written() {
                remove(&mut live, ACCUMULATOR);
            }
            for_each_written(instruction, |register| remove(&mut live, bit(register)));
            // A resume has nothing to protect yet: it is what restores the handler's registers.
            let restores = matches!(instruction, Instruction::ResumeGenerator(_));
            if let Some(handler) = bytecode.handler_for(pc).filter(|_| !restores) {
                let accumulator = live[0] & 1;
                union(&mut live, self.live_in(handler.target).0);
                live[0] = live[0] & !1 | accumulator;
                insert(&mut live, bit(handler.context));
            }
            self.add_reads(pc, instruction, &mut live);
            let stored = &mut self.live_in[pc as usize * self.words..][..self.words];
            changed |= *stored != *live;
            stored.copy_from_slice(&live);
        }
        changed
    }

    fn add_reads(&self, pc: u32, instruction: &Instruction, live: &mut [u64]) {
        use Instruction::*;
        if instruction.accumulator().is_read() {
            insert(live, ACCUMULATOR);
        }
        let mut read = |register| insert(live, bit(register));
        read(Reg::CALLEE);
        read(Reg::CONTEXT);
        match *instruction {
            ConvertReceiver => read(Reg::THIS),
            SwitchOnGeneratorState(_) => read(Reg::NEW_TARGET),
            ResumeGenerator(_) => return read(Reg::NEW_TARGET),
            SuspendGenerator(generator, registers, _) => {
                // Only what is needed after the resume has to be saved.
                let needed = self.live_in(pc + 2);
                return registers.iter().filter(|&saved| needed.contains(saved)).chain([generator]).for_each(read);
            }
            CreateMappedArguments | CreateUnmappedArguments | CreateRestParameter(_) | CallForwardArguments(..) => {
                read(Reg::ARGUMENTS);
            }
            _ => {}
        }
        instruction.for_each_operand(&mut |operand| match operand {
            Operand::Reg(register) => read(register),
            Operand::List(registers) => registers.iter().for_each(&mut read),
            _ => {}
        });
    }
}

fn find_loops(bytecode: &Bytecode, words: usize) -> Vec<Loop> {
    let mut loops: Vec<Loop> = Vec::new();
    for (end, instruction) in bytecode.instructions.iter().enumerate() {
        let Instruction::JumpLoop(header) = *instruction else { continue };
        let mut assigned = vec![0; words];
        insert(&mut assigned, ACCUMULATOR);
        for inner in &bytecode.instructions[header.0 as usize..end] {
            for_each_written(inner, |register| insert(&mut assigned, bit(register)));
        }
        let is_innermost = loops.last().is_none_or(|previous| previous.end < header.0);
        loops.push(Loop { header: header.0, end: end as u32, is_innermost, assigned });
    }
    loops.sort_by_key(|found| found.header);
    loops
}
