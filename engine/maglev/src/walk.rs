//! The order in which code is laid out: usual blocks, rare blocks, stubs, and last the prologue, whose frame size is
//! only known by then.

use crate::moves::Moves;
use crate::registers::{self, CALLEE_SAVED, Contents, each};
use smallvec::SmallVec;
use t8_code::asm;
use t8_code::x64::{self, Assembler, DynamicLabel, DynasmApi, RBP, RBX};
use t8_config::{Rewrites, Rule};
use t8_lowering::{Argument, Emitted, ExitId, Instruction, Label, Lifetimes, Linkage, Program, Var};

pub(crate) enum Stub {
    Edge(Box<Moves>, Label),
    /// Its index is into `exit_words`.
    Exit(u32),
    Call {
        target: u64,
        argument: Argument,
        exit: Option<DynamicLabel>,
        resume: DynamicLabel,
    },
}

pub(crate) struct Emitter<'a> {
    pub program: &'a Program,
    pub rewrites: &'a mut Rewrites,
    pub assembler: Assembler,
    pub lifetimes: Lifetimes,
    pub position: u32,
    pub contents: Contents,
    /// Sets of registers: those to allocate, those that this instruction reads, and those that the code writes.
    pub usable: u32,
    pub locked: u32,
    pub ever_used: u32,
    pub last_used: [u32; 32],
    pub labels: Vec<DynamicLabel>,
    pub entry_contents: Vec<Option<Contents>>,
    /// A jump that is left out if its target comes next.
    pub pending_jump: Option<Label>,
    pub stubs: Vec<(DynamicLabel, Stub)>,
    pub exit_words: Vec<(ExitId, SmallVec<u16, 8>)>,
    /// The register in which an exit last saw each variable, so that a large frame needs no search of the registers.
    exit_registers: Vec<u8>,
    /// Returns `rax`.
    pub epilogue: DynamicLabel,
}

/// An exit saves every register below the frame, so that they and the slots are one array of words.
const SAVED_WORDS: u16 = 32;

pub fn emit(program: &Program, few_registers: bool, rewrites: &mut Rewrites) -> Emitted {
    let (count, blocks) = (program.instructions.len(), program.blocks.len());
    let jumps = blocks + 2 * program.exits.len();
    let mut assembler = Assembler::with_capacity(12 * count + 512, jumps);
    let mut emitter = Emitter {
        program,
        rewrites,
        labels: (0..blocks).map(|_| assembler.new_dynamic_label()).collect(),
        epilogue: assembler.new_dynamic_label(),
        assembler,
        lifetimes: Lifetimes::new(program),
        position: 0,
        contents: Contents::EMPTY,
        usable: if few_registers { registers::FEW } else { registers::ALL },
        locked: 0,
        ever_used: 0,
        last_used: [0; 32],
        entry_contents: vec![None; blocks],
        pending_jump: None,
        stubs: Vec::new(),
        exit_words: Vec::with_capacity(program.exits.len()),
        exit_registers: vec![0; program.widths.len()],
    };
    emitter.entry_contents[0] = Some(Contents::EMPTY);
    let starts = program
        .instructions
        .iter()
        .filter_map(|start| if let Instruction::Start(label) = *start { Some(label) } else { None });
    let (mut sites, mut later) = (Vec::new(), Vec::new());
    for label in starts {
        if program.block(label).is_cold || !emitter.block(label, &mut sites) {
            later.push(label);
        }
    }
    later.into_iter().for_each(|label| _ = emitter.block(label, &mut sites));
    emitter.finish_jump(None);
    let entry = emitter.stubs_and_frame();
    let bytes = emitter.assembler.finish();
    Emitted { bytes, entry, exit_words: emitter.exit_words, sites }
}

impl Emitter<'_> {
    pub fn allow(&mut self, rule: Rule) -> bool {
        self.rewrites.allow(rule, self.program.sites[self.position as usize].0)
    }

    fn finish_jump(&mut self, next: Option<Label>) {
        if let Some(target) = self.pending_jump.take().filter(|&target| Some(target) != next) {
            asm!(self.assembler; jmp =>self.labels[target.0 as usize]);
        }
    }

    /// Emits a block, unless no edge has led to it yet.
    fn block(&mut self, label: Label, sites: &mut Vec<(u32, t8_ir::Site)>) -> bool {
        let Some(contents) = self.entry_contents[label.0 as usize] else { return false };
        self.finish_jump(Some(label));
        asm!(self.assembler; =>self.labels[label.0 as usize]);
        (self.contents, self.position) = (contents, self.lifetimes.start_of(label));
        let rest = &self.program.instructions[self.position as usize + 1..];
        for instruction in rest.iter().take_while(|instruction| !matches!(instruction, Instruction::Start(_))) {
            self.release_dead();
            (self.position, self.locked) = (self.position + 1, 0);
            let site = self.program.sites[self.position as usize];
            if sites.last().is_none_or(|last| last.1 != site) {
                sites.push((self.assembler.offset().0 as u32, site));
            }
            self.instruction(instruction);
        }
        true
    }

    /// Where a jump from here goes to take an exit.
    pub fn exit(&mut self, exit: ExitId) -> DynamicLabel {
        // One exit may be taken from several places, with its values held differently at each.
        self.contents.iter().for_each(|(register, var)| self.exit_registers[var.0 as usize] = register);
        let word = |&var: &Var| match self.exit_registers[var.0 as usize] {
            register if self.contents.holds(register, var) => register.into(),
            _ => SAVED_WORDS + self.lifetimes.of(var).slot,
        };
        let words = self.program.exit_vars(exit).iter().map(word).collect();
        self.exit_words.push((exit, words));
        let label = self.assembler.new_dynamic_label();
        self.stubs.push((label, Stub::Exit(self.exit_words.len() as u32 - 1)));
        label
    }

    /// Takes an exit on a condition code, or when deopt stress says so.
    pub fn exit_if(&mut self, condition: u8, exit: ExitId) {
        let label = self.exit(exit);
        x64::jump_if(&mut self.assembler, condition, label);
        if self.program.is_counted(exit) {
            x64::count_guard(&mut self.assembler, self.program.linkage.vm, label);
        }
    }

    pub fn preserving_call(&mut self, target: u64, load_argument: impl FnOnce(&mut Assembler)) {
        let linkage = self.program.linkage;
        x64::call_preserving(&mut self.assembler, linkage.vm, linkage.preserving_call, target, load_argument);
    }

    /// Gives the offset of the entry.
    fn stubs_and_frame(&mut self) -> usize {
        let (leave, linkage) = (self.assembler.new_dynamic_label(), self.program.linkage);
        for (label, stub) in std::mem::take(&mut self.stubs) {
            asm!(self.assembler; =>label);
            match stub {
                Stub::Exit(index) => asm!(self.assembler; mov eax, index as i32; jmp =>leave),
                Stub::Call { target, argument, exit, resume } => {
                    self.preserving_call(target, |assembler| match argument {
                        Argument::Bits(bits) => x64::load_immediate(assembler, x64::RSI, bits),
                        Argument::Frame(offset) => asm!(assembler; lea rsi, [frame + offset as i32]),
                    });
                    exit.inspect(|&exit| asm!(self.assembler; jz =>exit));
                    asm!(self.assembler; jmp =>resume);
                }
                Stub::Edge(moves, target) => {
                    self.make_edge_moves(*moves);
                    asm!(self.assembler; jmp =>self.labels[target.0 as usize]);
                }
            }
        }
        let assembler = &mut self.assembler;
        asm!(assembler; =>leave; sub rsp, 4 * i32::from(SAVED_WORDS));
        x64::save_floats(assembler);
        (0..16).rev().for_each(|register: u8| asm!(assembler; push Rq(register)));
        asm!(assembler; mov rdi, vm; mov rsi, frame; mov edx, eax; mov rcx, rsp; mov r8, QWORD linkage.code as i64);
        x64::call_address(assembler, linkage.leave as usize);
        asm!(assembler; add rsp, 8 * i32::from(SAVED_WORDS));

        let saved: Vec<_> = each(self.ever_used & CALLEE_SAVED | 1 << RBX | 1 << RBP).collect();
        let words = self.lifetimes.slots + self.program.scratch_words;
        // With the return address, a multiple of 16 bytes.
        let frame_bytes = 8 * (words + (words + saved.len() + 1) % 2) as i32;
        asm!(assembler; =>self.epilogue; add rsp, frame_bytes);
        saved.iter().rev().for_each(|&register| asm!(assembler; pop Rq(register)));
        asm!(assembler; ret);
        let entry = match linkage.is_osr {
            true => assembler.offset().0,
            false => {
                let Linkage { native_stack_limit, interpret, .. } = linkage;
                x64::checked_entry(
                    assembler,
                    self.program.stack_extent,
                    frame_bytes as usize,
                    native_stack_limit,
                    interpret,
                )
            }
        };
        saved.iter().for_each(|&register| asm!(assembler; push Rq(register)));
        asm!(assembler; sub rsp, frame_bytes; mov vm, rdi; mov frame, rsi; jmp =>self.labels[0]);
        entry
    }
}
