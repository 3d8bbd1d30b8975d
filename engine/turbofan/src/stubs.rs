//! Turns Cranelift's traps into exits.
//!
//! Cranelift has no deopt instruction, and a block for each guard would cost most of its time. So a guard is a
//! conditional trap, which does not end a block, and its jump is afterwards pointed at a stub that is assembled here.
//! The values that an exit needs are in a stack slot already: each is stored there when it is computed.

use crate::target::Template;
use t8_code::asm;
use t8_code::x64::{self, Assembler, DynamicLabel, DynasmApi, RAX, RSI};
use t8_lowering::{Argument, Emitted, ExitId, Instruction, Program};
use t8_runtime::layout::VM_PRESERVED_RESULT;

/// The length of a conditional jump.
const JUMP: usize = 6;

struct Stubs<'a> {
    assembler: Assembler,
    program: &'a Program,
    /// The size of the function, which the stubs follow.
    start: usize,
    saved_words: i32,
    leave: DynamicLabel,
}

impl Stubs<'_> {
    fn here(&self) -> usize {
        self.start + self.assembler.offset().0
    }

    /// Jumps to an offset in the function.
    fn jump_back(&mut self, target: usize) {
        let distance = target as i32 - (self.here() + 5) as i32;
        self.assembler.push(0xe9);
        self.assembler.push_i32(distance);
    }

    fn exit(&mut self, exit: ExitId) {
        asm!(self.assembler; mov edx, exit.0 as i32; jmp =>self.leave);
    }

    /// Repeats the guard's jump, and if that is not taken counts towards a deopt on purpose.
    fn counted_exit(&mut self, exit: ExitId, condition: u8, resume: usize) {
        let taken = self.assembler.new_dynamic_label();
        x64::jump_if(&mut self.assembler, condition, taken);
        x64::count_guard(&mut self.assembler, self.program.linkage.vm, taken);
        self.jump_back(resume);
        asm!(self.assembler; =>taken);
        self.exit(exit);
    }

    fn call(&mut self, target: u64, argument: Argument, exit: Option<ExitId>, resume: usize) {
        let linkage = self.program.linkage;
        x64::call_preserving(&mut self.assembler, linkage.vm, linkage.preserving_call, target, |assembler| {
            match argument {
                Argument::Bits(bits) => x64::load_immediate(assembler, RSI, bits),
                Argument::Frame(offset) => asm!(assembler; lea rsi, [r15 + offset as i32]),
            }
        });
        let Some(exit) = exit else { return self.jump_back(resume) };
        let failed = self.assembler.new_dynamic_label();
        asm!(self.assembler; jz =>failed);
        self.jump_back(resume);
        asm!(self.assembler; =>failed);
        self.exit(exit);
    }

    /// Every register is free here: the epilogue restores those that the caller needs.
    fn leave(&mut self, escape: usize) {
        let linkage = self.program.linkage;
        asm!(self.assembler
            ; =>self.leave
            ; mov rdi, QWORD linkage.vm as i64
            ; mov rsi, r15
            ; lea rcx, [rsp + self.saved_words + 8]
            ; mov r8, QWORD linkage.code as i64
        );
        x64::call_address(&mut self.assembler, linkage.leave as usize);
        asm!(self.assembler; mov rcx, QWORD linkage.vm as i64; mov [rcx + VM_PRESERVED_RESULT], Rq(RAX));
        self.jump_back(escape);
    }
}

/// What comes before the function and runs on into it, and where that is entered.
fn prefix(program: &Program, template: &Template) -> (Vec<u8>, usize) {
    /// Of the function, as Cranelift assumes.
    const ALIGNMENT: usize = 32;
    let (Program { stack_extent, linkage, .. }, mut assembler) = (program, Assembler::default());
    if linkage.is_osr {
        return (Vec::new(), 0);
    }
    let entry = x64::checked_entry(
        &mut assembler,
        *stack_extent,
        template.frame_bytes,
        linkage.native_stack_limit,
        linkage.interpret,
    );
    let checks = assembler.finish();
    let padding = checks.len().next_multiple_of(ALIGNMENT) - checks.len();
    ([vec![0xcc; padding], checks].concat(), padding + entry)
}

/// `bytes` are the template's, with this program's addresses in them.
pub fn finish(program: &Program, template: &Template, mut bytes: Vec<u8>) -> Emitted {
    let mut assembler = Assembler::default();
    let leave = assembler.new_dynamic_label();
    let mut stubs = Stubs { assembler, program, start: bytes.len(), saved_words: template.saved_words, leave };
    stubs.leave(template.escape);
    for (index, &(end, position)) in template.guards.iter().enumerate() {
        let distance = (stubs.here() - end) as i32;
        bytes[end - 4..end].copy_from_slice(&distance.to_le_bytes());
        // A test of doubles may take two jumps.
        let is_last = template.guards.get(index + 1).is_none_or(|next| next.1 != position);
        match (&program.instructions[position], program.instructions[position].exit()) {
            (&Instruction::CallIf(_, target, argument, exit), _) => stubs.call(target, argument, exit, end),
            (Instruction::ExitIf(..) | Instruction::Checked(..), Some(exit)) if is_last && program.is_counted(exit) => {
                stubs.counted_exit(exit, bytes[end - JUMP + 1] & 0xf, end);
                // nop; jmp
                bytes[end - JUMP..end - 4].copy_from_slice(&[0x90, 0xe9]);
            }
            (_, exit) => stubs.exit(exit.expect("any other guard has an exit")),
        }
    }
    let (prefix, entry) = prefix(program, template);
    let (start, bytes) = (prefix.len(), [prefix, bytes, stubs.assembler.finish()].concat());
    let words = |exit| program.exit_vars(exit).iter().filter_map(|var| template.slots[var.0 as usize]).collect();
    let exit_words = (0..program.exits.len() as u32).map(|exit| (ExitId(exit), words(ExitId(exit)))).collect();
    let mut sites: Vec<_> =
        template.spans.iter().map(|(span, position)| ((start + span.start) as u32, program.sites[*position])).collect();
    sites.dedup_by_key(|&mut (_, site)| site);
    Emitted { bytes, entry, exit_words, sites }
}
