//! The pass over the bytecode, and the helper call that stands behind every fast path.

use crate::BaselineCode;
use t8_bytecode::{Bytecode, Instruction, Reg};
use t8_code::MachineCode;
use t8_code::x64::{self, ARGUMENTS, Assembler, DynamicLabel, DynasmApi, RAX};
use t8_config::{Rewrites, Rule};
use t8_runtime::helpers::{CallSite, Destination, Effects, Generic, Helper, Source};
use t8_runtime::layout::{CARD_SHIFT, CONTEXT_PARENT, CONTEXT_SLOTS, KIND, VM_CARDS};
use t8_runtime::{BinaryOp, Comparison, Gc, Kind, Shared, UnaryOp, Value};

pub(crate) const ACCUMULATOR: u8 = 12;

type Deferred<'a> = Box<dyn FnOnce(&mut Compiler<'a>)>;

pub(crate) struct Compiler<'a> {
    pub assembler: Assembler,
    pub function: Gc<Shared>,
    pub bytecode: &'a Bytecode,
    pub rewrites: &'a mut Rewrites,
    pub pc: u32,
    /// The start of each bytecode that something jumps to.
    labels: Vec<Option<DynamicLabel>>,
    /// Code to emit after the function's body.
    deferred: Vec<(u32, DynamicLabel, Deferred<'a>)>,
    /// The bytecodes whose fast paths have a helper call behind them, with where that starts and returns to.
    slow_paths: Vec<(u32, DynamicLabel, DynamicLabel)>,
    /// Finds the handler for the bytecode in `edx`.
    pub unwind: DynamicLabel,
    /// Follows a [`crate::entries::Continuation`].
    pub proceed: DynamicLabel,
    /// Returns `rax`.
    pub leave: DynamicLabel,
}

pub(crate) fn slot(register: Reg) -> i32 {
    8 * i32::from(register.0)
}

/// Compiles a function that has been linked.
pub fn compile(function: Gc<Shared>, rewrites: &mut Rewrites) -> BaselineCode {
    let bytecode = &**function.get_ref().bytecode();
    let count = bytecode.instructions.len();
    let mut assembler = Assembler::with_capacity(96 * count + 256, 2 * count + 16);
    let [unwind, proceed, leave] = std::array::from_fn(|_| assembler.new_dynamic_label());
    let mut labels = vec![None; count];
    for target in (0..count as u32).flat_map(|pc| bytecode.jump_targets(pc)) {
        labels[target as usize].get_or_insert_with(|| assembler.new_dynamic_label());
    }
    let (deferred, slow_paths) = (Vec::with_capacity(count), Vec::with_capacity(count));
    let mut compiler = Compiler {
        assembler,
        function,
        bytecode,
        rewrites,
        pc: 0,
        labels,
        deferred,
        slow_paths,
        unwind,
        proceed,
        leave,
    };
    compiler.prologue();
    let mut offsets = Vec::with_capacity(count + 1);
    for (pc, &instruction) in bytecode.instructions.iter().enumerate() {
        compiler.pc = pc as u32;
        compiler.labels[pc].inspect(|&label| emit!(compiler; =>label));
        offsets.push(compiler.assembler.offset().0 as u32);
        compiler.instruction(instruction);
    }
    offsets.push(compiler.assembler.offset().0 as u32);
    while let Some((pc, label, code)) = compiler.deferred.pop() {
        compiler.pc = pc;
        emit!(compiler; =>label);
        code(&mut compiler);
    }
    while let Some((pc, slow, end)) = compiler.slow_paths.pop() {
        compiler.pc = pc;
        emit!(compiler; =>slow);
        compiler.generic();
        emit!(compiler; jmp =>end);
    }
    let resume_offset = compiler.shared_exits_and_resume_entry();
    let bytes = compiler.assembler.finish();
    BaselineCode { machine_code: MachineCode::install(&bytes), offsets, resume_offset }
}

impl<'a> Compiler<'a> {
    fn instruction(&mut self, instruction: Instruction) {
        use Instruction::*;
        match instruction {
            // Half of all bytecodes.
            Ldar(source) => return emit!(self; mov acc, [frame + slot(source)]),
            Star(target) => return emit!(self; mov [frame + slot(target.0)], acc),
            Mov(source, target) => return self.copy(source, target.0),
            _ => {}
        }
        let done = if let Some((op, left, right, at)) = BinaryOp::of(instruction) {
            self.binary(op, left, right, at)
        } else if let Some((op, at)) = UnaryOp::of(instruction) {
            let (op, right) = op.as_binary();
            self.binary(op, Source::Accumulator, Source::Value(Value::int(right)), at)
        } else if let Some((comparison, left, at)) = Comparison::of(instruction) {
            self.compare(comparison, left, at)
        } else if let Some(site) = CallSite::of(instruction) {
            return self.call(&site);
        } else {
            self.access(instruction) || self.control(instruction) || self.test(instruction)
        };
        match instruction {
            _ if done => {}
            LdaZero => self.load_value(Value::int(0)),
            LdaSmi(value) => self.load_value(Value::int(value)),
            LdaUndefined => self.load_value(Value::UNDEFINED),
            LdaNull => self.load_value(Value::NULL),
            LdaTheHole => self.load_value(Value::HOLE),
            LdaTrue => self.load_value(Value::TRUE),
            LdaFalse => self.load_value(Value::FALSE),
            LdaConstant(index) => self.load(ACCUMULATOR, Source::Constant(index)),
            PushContext(saved) => {
                self.copy(Reg::CONTEXT, saved.0);
                emit!(self; mov [frame + slot(Reg::CONTEXT)], acc);
            }
            PopContext(saved) => self.copy(saved, Reg::CONTEXT),
            LdaCurrentContextSlot(index) => self.context_slot(index, 0, false),
            StaCurrentContextSlot(index) => self.context_slot(index, 0, true),
            LdaContextSlot(index, depth) | LdaImmutableContextSlot(index, depth) => {
                self.context_slot(index, depth, false);
            }
            StaContextSlot(index, depth) => self.context_slot(index, depth, true),
            ThrowReferenceErrorIfHole(_) => self.with_slow_path(|this, slow| {
                emit!(this; cmp acc, Value::HOLE.bits() as i32; je =>slow);
            }),
            ConvertReceiver => self.with_slow_path(|this, slow| {
                emit!(this; mov rax, [frame + slot(Reg::THIS)]);
                this.unless_object(RAX, slow);
            }),
            _ => self.generic(),
        }
    }

    fn load_value(&mut self, value: Value) {
        self.load(ACCUMULATOR, Source::Value(value));
    }

    fn copy(&mut self, source: Reg, target: Reg) {
        emit!(self; mov rax, [frame + slot(source)]; mov [frame + slot(target)], rax);
    }

    /// For a store at `rax + offset`. It overwrites `rcx`.
    pub fn write_barrier(&mut self, offset: i32) {
        emit!(self; lea ecx, [rax + offset]; shr ecx, CARD_SHIFT as i8; add rcx, [vm + VM_CARDS]; mov BYTE [rcx], 1);
    }

    fn context_slot(&mut self, index: u32, depth: u32, stores: bool) {
        emit!(self; mov rax, [frame + slot(Reg::CONTEXT)]);
        (0..depth).for_each(|_| emit!(self; mov rax, [rax + CONTEXT_PARENT]));
        let offset = CONTEXT_SLOTS + 8 * index as i32;
        if stores {
            emit!(self; mov [rax + offset], acc);
            self.write_barrier(offset);
        } else {
            emit!(self; mov acc, [rax + offset]);
        }
    }

    pub fn allow(&mut self, rule: Rule) -> bool {
        self.rewrites.allow(rule, self.pc)
    }

    pub fn label(&mut self) -> DynamicLabel {
        self.assembler.new_dynamic_label()
    }

    pub fn label_of(&self, target: t8_bytecode::Label) -> DynamicLabel {
        self.labels[target.0 as usize].expect("every jump's target has a label")
    }

    /// A label for code that is placed out of line.
    pub fn defer(&mut self, code: impl FnOnce(&mut Compiler<'a>) + 'static) -> DynamicLabel {
        let label = self.label();
        self.deferred.push((self.pc, label, Box::new(code)));
        label
    }

    /// Emits a fast path that may jump to the helper call for the current bytecode, before it has changed anything.
    pub fn with_slow_path(&mut self, fast: impl FnOnce(&mut Self, DynamicLabel)) {
        self.with_slow_path_and_end(|this, slow, _| fast(this, slow));
    }

    /// As `with_slow_path`, for a fast path that also jumps to its own end.
    pub fn with_slow_path_and_end(&mut self, fast: impl FnOnce(&mut Self, DynamicLabel, DynamicLabel)) {
        let (slow, end) = (self.label(), self.label());
        self.slow_paths.push((self.pc, slow, end));
        fast(self, slow, end);
        emit!(self; =>end);
    }

    pub fn load(&mut self, register: u8, source: Source) {
        let bits = match source {
            Source::Accumulator => return emit!(self; mov Rq(register), acc),
            Source::Register(from) => return emit!(self; mov Rq(register), [frame + slot(from)]),
            Source::Feedback(word) => return emit!(self; lea Rq(register), [feedback + 8 * word as i32]),
            Source::Registers(list) => return emit!(self; lea Rq(register), [frame + slot(list.first)]),
            Source::Constant(index) => self.function.constants.get().get(index.0 as usize).bits(),
            Source::Value(value) => value.bits(),
            Source::Immediate(bits) => bits,
        };
        x64::load_immediate(&mut self.assembler, register, bits);
    }

    /// Calls a helper, leaving its result in `rax`.
    pub fn helper(&mut self, helper: Helper, sources: &[Source]) {
        sources.iter().zip(&ARGUMENTS[1..]).for_each(|(&source, &register)| self.load(register, source));
        self.call_with_vm(helper.address());
        if helper.effects() != Effects::None {
            self.unwind_if_thrown();
        }
    }

    pub fn call_with_vm(&mut self, address: usize) {
        emit!(self; mov rdi, vm);
        x64::call_address(&mut self.assembler, address);
    }

    pub fn unwind_if_thrown(&mut self) {
        let unwind = self.unwind;
        emit!(self; mov edx, self.pc as i32; test rax, rax; jz =>unwind);
    }

    pub fn generic(&mut self) {
        let instruction = self.bytecode.instructions[self.pc as usize];
        let generic =
            Generic::of(instruction, self.function.strict).expect("the other bytecodes have code of their own");
        self.helper(generic.helper, &generic.sources);
        match generic.destination {
            Destination::Nowhere => {}
            Destination::Accumulator => emit!(self; mov acc, rax),
            Destination::Register(target) => emit!(self; mov [frame + slot(target)], rax),
        }
    }

    /// It overwrites `rcx`.
    pub fn unless_cell(&mut self, register: u8, target: DynamicLabel) {
        emit!(self; lea rcx, [tag + 2]; test Rq(register), rcx; jnz =>target);
    }

    pub fn unless_object(&mut self, register: u8, target: DynamicLabel) {
        self.unless_cell(register, target);
        emit!(self; cmp BYTE [Rq(register) + KIND], Kind::Undetectable as i8; jb =>target);
    }
}
