//! Entering and leaving, jumps, calls and generators.

use crate::compiler::{ACCUMULATOR, Compiler, slot};
use crate::entries;
use t8_bytecode::{Instruction, JumpTable, Label, Reg, RegList};
use t8_code::x64::{self, DynasmApi, RAX, RCX};
use t8_config::{Rule, Thresholds, Tier};
use t8_runtime::helpers::{CallSite, Helper, Source};
use t8_runtime::layout::*;
use t8_runtime::{CallTarget, GeneratorState, Kind, Value};

const UNDEFINED: i32 = Value::UNDEFINED.bits() as i32;

impl Compiler<'_> {
    fn frame_bytes(&self) -> i32 {
        slot(Reg(self.bytecode.frame_size))
    }

    fn save_registers(&mut self) {
        emit!(self
            ; push rbx; push rbp; push r12; push r13; push r14
            ; mov vm, rdi
            ; mov frame, rsi
            ; mov feedback, QWORD self.function.feedback.get().items().addr() as i64
            ; mov tag, QWORD Value::INT_TAG as i64
            ; mov acc32, UNDEFINED
            ; mov BYTE [vm + VM_RAN + Tier::Sparkplug as i32], 1
        );
    }

    pub fn prologue(&mut self) {
        let leave = self.leave;
        self.save_registers();
        let overflow = self.defer(move |this| {
            this.call_with_vm(entries::stack_overflow as *const () as usize);
            emit!(this; jmp =>leave);
        });
        emit!(self
            ; lea rax, [frame + self.frame_bytes()]
            ; cmp rax, [vm + VM_STACK_LIMIT]
            ; ja =>overflow
            ; mov [vm + VM_STACK_TOP], rax
        );
        self.fill_frame();
        let resume = self.label();
        let hot = self.defer(move |this| {
            emit!(this; mov rsi, frame);
            this.call_with_vm(entries::hot_call as *const () as usize);
            emit!(this; jmp =>resume);
        });
        self.spend_budget(Thresholds::CALL_HEAT);
        emit!(self; js =>hot; =>resume);
        self.tick();
    }

    fn fill_frame(&mut self) {
        let (parameters, padded) = (i32::from(self.bytecode.parameter_count), self.label());
        if parameters > 0 {
            let pad = self.defer(move |this| {
                let next = this.label();
                emit!(this
                    ; mov eax, [frame + slot(Reg::ARGUMENTS)]
                    ; =>next
                    ; mov [frame + rax * 8 + slot(Reg::parameter(0))], acc
                    ; inc eax
                    ; cmp eax, parameters
                    ; jb =>next
                    ; jmp =>padded
                );
            });
            emit!(self; cmp DWORD [frame + slot(Reg::ARGUMENTS)], parameters; jb =>pad; =>padded);
        }
        if self.bytecode.uses_actual_arguments {
            self.helper(Helper::KeepArguments, &[Source::Registers(RegList::EMPTY)]);
        }
        emit!(self
            ; mov rax, [frame + slot(Reg::CALLEE)]
            ; mov rax, [rax + CLOSURE_CONTEXT]
            ; mov [frame + slot(Reg::CONTEXT)], rax
            ; movq xmm0, acc
            ; punpcklqdq xmm0, xmm0
        );
        // Two at a time: what lies past the frame is free.
        for register in (Reg::parameter(self.bytecode.parameter_count).0..self.bytecode.frame_size).step_by(2) {
            emit!(self; movups [frame + slot(Reg(register))], xmm0);
        }
    }

    /// Gives the offset of the entry for a frame that is filled in already.
    pub fn shared_exits_and_resume_entry(&mut self) -> usize {
        let (unwind, proceed, leave, finished) = (self.unwind, self.proceed, self.leave, self.label());
        emit!(self; =>unwind; mov rsi, frame);
        self.call_with_vm(entries::unwind as *const () as usize);
        emit!(self
            ; =>proceed
            ; test rax, rax
            ; jz =>finished
            ; mov acc, rdx
            ; jmp rax
            ; =>finished
            ; mov rax, rdx
            ; =>leave
        );
        self.epilogue();
        let offset = self.assembler.offset().0;
        self.save_registers();
        emit!(self; jmp rdx);
        offset
    }

    fn epilogue(&mut self) {
        emit!(self; mov [vm + VM_STACK_TOP], frame; pop r14; pop r13; pop r12; pop rbp; pop rbx; ret);
    }

    /// Sets the sign flag if the budget has run out.
    fn spend_budget(&mut self, heat: u32) {
        x64::load_immediate(&mut self.assembler, RAX, self.function.address() as u64);
        emit!(self; sub DWORD [rax + SHARED_BUDGET], heat as i32);
    }

    fn tick(&mut self) {
        let (resume, leave) = (self.label(), self.leave);
        // A poll can only end the run, which no handler catches.
        let poll = self.defer(move |this| {
            this.call_with_vm(Helper::Poll.address());
            emit!(this; test rax, rax; jnz =>resume; jmp =>leave);
        });
        emit!(self; sub QWORD [vm + VM_COUNTDOWN], 1; js =>poll; =>resume);
    }

    /// Says whether the instruction was one of its kind.
    pub fn control(&mut self, instruction: Instruction) -> bool {
        use Instruction::*;
        match instruction {
            Jump(target) => emit!(self; jmp =>self.label_of(target)),
            JumpLoop(header) => self.jump_loop(header),
            JumpIfTrue(target) => self.jump_on(Value::TRUE, true, target),
            JumpIfFalse(target) => self.jump_on(Value::FALSE, true, target),
            JumpIfNull(target) => self.jump_on(Value::NULL, true, target),
            JumpIfNotNull(target) => self.jump_on(Value::NULL, false, target),
            JumpIfUndefined(target) => self.jump_on(Value::UNDEFINED, true, target),
            JumpIfNotUndefined(target) => self.jump_on(Value::UNDEFINED, false, target),
            JumpIfTheHole(target) => self.jump_on(Value::HOLE, true, target),
            JumpIfToBooleanTrue(target) | JumpIfToBooleanFalse(target) => {
                let (jump, next) = (self.label_of(target), self.label());
                let [truthy, falsy] =
                    if instruction == JumpIfToBooleanTrue(target) { [jump, next] } else { [next, jump] };
                self.branch_on_truth(truthy, falsy);
                emit!(self; =>next);
            }
            JumpIfUndefinedOrNull(target) => {
                self.compare_with_nullish();
                emit!(self; je =>self.label_of(target));
            }
            JumpIfJSReceiver(target) => {
                let next = self.label();
                self.unless_object(ACCUMULATOR, next);
                emit!(self; jmp =>self.label_of(target); =>next);
            }
            SwitchOnSmiNoFeedback(table, first) => {
                let indexed = self.label();
                let other = self.defer(move |this| {
                    this.helper(Helper::SwitchIndex, &[Source::Accumulator, Source::Immediate(first as u64)]);
                    emit!(this; jmp =>indexed);
                });
                emit!(self; cmp acc, tag; jb =>other; mov eax, acc32; sub eax, first; =>indexed);
                self.switch(table);
            }
            Return => self.return_accumulator(),
            SwitchOnGeneratorState(table) => {
                let first_call = self.label();
                emit!(self
                    ; mov rax, [frame + slot(Reg::NEW_TARGET)]
                    ; cmp rax, UNDEFINED
                    ; je =>first_call
                    ; mov eax, [rax + GENERATOR_RESUME_INDEX]
                );
                self.switch(table);
                emit!(self; =>first_call);
            }
            SuspendGenerator(generator, registers, index) => {
                emit!(self
                    ; mov rax, [frame + slot(generator)]
                    ; mov DWORD [rax + GENERATOR_RESUME_INDEX], index as i32
                    ; mov DWORD [rax + GENERATOR_STATE], GeneratorState::Suspended as i32
                    ; mov rax, [rax + GENERATOR_REGISTERS]
                );
                for saved in registers.iter().chain([Reg::CONTEXT]).map(slot) {
                    emit!(self; mov rcx, [frame + saved]; mov [rax + LIST_ITEMS + saved], rcx);
                }
                let end = registers.iter().chain([Reg::CONTEXT]).map(slot).max().unwrap_or(0);
                (0..=end).step_by(CARD_REACH).for_each(|saved| self.write_barrier(LIST_ITEMS + saved));
                self.return_accumulator();
            }
            ResumeGenerator(registers) => {
                emit!(self
                    ; mov rax, [frame + slot(Reg::NEW_TARGET)]
                    ; mov acc, [rax + GENERATOR_SENT]
                    ; mov rax, [rax + GENERATOR_REGISTERS]
                );
                for saved in registers.iter().chain([Reg::CONTEXT]).map(slot) {
                    emit!(self; mov rcx, [rax + LIST_ITEMS + saved]; mov [frame + saved], rcx);
                }
            }
            GetResumeMode(generator) => {
                emit!(self; mov rax, [frame + slot(generator)]; mov acc32, [rax + GENERATOR_MODE]; or acc, tag);
            }
            _ => return false,
        }
        true
    }

    fn return_accumulator(&mut self) {
        emit!(self; mov rax, acc);
        self.epilogue();
    }

    fn jump_on(&mut self, value: Value, if_equal: bool, target: Label) {
        let target = self.label_of(target);
        emit!(self; cmp acc, value.bits() as i32);
        if if_equal { emit!(self; je =>target) } else { emit!(self; jne =>target) }
    }

    /// Jumps by the index in `eax`, or falls through.
    fn switch(&mut self, table: JumpTable) {
        let targets: Vec<_> = self.bytecode.jump_table(table).iter().map(|&target| self.label_of(target)).collect();
        let next = self.label();
        x64::jump_table(&mut self.assembler, &targets, next);
        emit!(self; =>next);
    }

    fn jump_loop(&mut self, header: Label) {
        let hot = self.defer(move |this| {
            emit!(this; mov rsi, frame; mov edx, this.pc as i32; mov ecx, header.0 as i32);
            this.call_with_vm(entries::hot_loop as *const () as usize);
            emit!(this; jmp =>this.proceed);
        });
        self.spend_budget(1);
        emit!(self; js =>hot);
        self.tick();
        emit!(self; jmp =>self.label_of(header));
    }

    pub fn call(&mut self, site: &CallSite) {
        let callee_frame = self.frame_bytes();
        let at = |register: Reg| callee_frame + slot(register);
        for (index, &argument) in site.arguments.iter().enumerate() {
            emit!(self; mov rax, [frame + slot(argument)]; mov [frame + at(Reg::parameter(0)) + 8 * index as i32], rax);
        }
        match site.receiver {
            Some(receiver) => emit!(self; mov rax, [frame + slot(receiver)]; mov [frame + at(Reg::THIS)], rax),
            None => emit!(self; mov QWORD [frame + at(Reg::THIS)], UNDEFINED),
        }
        if site.constructs {
            emit!(self; mov [frame + at(Reg::NEW_TARGET)], acc);
        } else {
            emit!(self; mov QWORD [frame + at(Reg::NEW_TARGET)], UNDEFINED);
        }
        let word = 8 * site.slot.0 as i32;
        emit!(self
            ; lea rax, [tag + site.arguments.len() as i32]
            ; mov [frame + at(Reg::ARGUMENTS)], rax
            ; mov rax, [frame + slot(site.callee)]
            ; lea rsi, [frame + callee_frame]
            ; mov [rsi], rax
        );
        let helper = if site.constructs { Helper::ConstructFrame } else { Helper::CallFrame };
        let through_helper = move |this: &mut Compiler| {
            emit!(this; lea rdx, [feedback + word]);
            this.call_with_vm(helper.address());
        };
        if site.constructs || !self.allow(Rule::BaselineCall) {
            through_helper(self);
        } else {
            let (recorded, returned) = (self.label(), self.label());
            let slow = self.defer(move |this| {
                through_helper(this);
                emit!(this; jmp =>returned);
            });
            let other_target = self.defer(move |this| {
                emit!(this; cmp QWORD [feedback + word], CallTarget::MANY as i32; je =>recorded);
                emit!(this; cmp rdx, [feedback + word]; je =>recorded; jmp =>slow);
            });
            self.unless_cell(RAX, slow);
            x64::load_immediate(&mut self.assembler, RCX, self.function.realm.address() as u64);
            emit!(self
                ; cmp BYTE [rax + KIND], Kind::Closure as i8
                ; jne =>slow
                ; mov rdx, [rax + CLOSURE_SHARED]
                ; cmp rcx, [rdx + SHARED_REALM]
                ; jne =>slow
                ; cmp rax, [feedback + word]
                ; jne =>other_target
                ; =>recorded
                ; mov rdi, vm
                ; call QWORD [rdx + SHARED_ENTRY]
                ; =>returned
            );
        }
        self.unwind_if_thrown();
        emit!(self; mov acc, rax);
    }
}
