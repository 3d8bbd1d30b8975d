//! Fast paths for arithmetic, comparisons and tests.

use crate::compiler::{ACCUMULATOR, Compiler, slot};
use t8_bytecode::{Instruction, Reg, Slot};
use t8_code::x64::{DynamicLabel, DynasmApi, RAX, RCX, RDX, RSI};
use t8_config::{Fault, Rule};
use t8_runtime::helpers::{Helper, Source};
use t8_runtime::layout::KIND;
use t8_runtime::{BinaryOp, Comparison, Kind, Seen, Value};

const FALSE: i32 = Value::FALSE.bits() as i32;
const TRUE: i32 = Value::TRUE.bits() as i32;

impl Compiler<'_> {
    /// Says whether it emitted anything.
    pub fn binary(&mut self, op: BinaryOp, left: Source, right: Source, at: Slot) -> bool {
        use BinaryOp::*;
        let rule = match op {
            Add | Sub => Rule::BaselineAdd,
            Mul | Mod => Rule::BaselineMultiply,
            Or | Xor | And => Rule::BaselineBitwise,
            ShiftLeft | ShiftRight | ShiftRightLogical => Rule::BaselineShift,
            Div => Rule::BaselineDouble,
            Exp => return false,
        };
        if !self.allow(rule) {
            return false;
        }
        let takes_doubles = op == Div || matches!(op, Add | Sub | Mul) && self.allow(Rule::BaselineDouble);
        self.with_slow_path_and_end(|this, slow, end| {
            let not_smis =
                if takes_doubles { this.defer(move |this| this.double_arithmetic(op, at, slow, end)) } else { slow };
            this.load(RAX, left);
            this.load(RCX, right);
            match right {
                Source::Value(_) => emit!(this; cmp rax, tag; jb =>not_smis),
                _ => this.unless_smis(not_smis),
            }
            this.smi_arithmetic(op, slow);
            emit!(this; lea acc, [tag + rax]);
        });
        true
    }

    fn unless_smis(&mut self, target: DynamicLabel) {
        emit!(self; mov rdx, rax; and rdx, rcx; cmp rdx, tag; jb =>target);
    }

    /// From `eax` and `ecx` to `eax`.
    fn smi_arithmetic(&mut self, op: BinaryOp, slow: DynamicLabel) {
        match op {
            BinaryOp::Add | BinaryOp::Sub => {
                if op == BinaryOp::Add {
                    emit!(self; add eax, ecx)
                } else {
                    emit!(self; sub eax, ecx)
                }
                if !self.rewrites.planted(Fault::BaselineAddWraps) {
                    emit!(self; jo =>slow);
                }
            }
            BinaryOp::Mul => {
                let done = self.label();
                emit!(self; mov edx, eax; imul eax, ecx; jo =>slow);
                if !self.rewrites.planted(Fault::BaselineMultiplyMinusZero) {
                    emit!(self; test eax, eax; jnz =>done; or edx, ecx; js =>slow; =>done);
                }
            }
            BinaryOp::Div | BinaryOp::Mod => {
                emit!(self; test eax, eax; js =>slow; test ecx, ecx; jle =>slow; xor edx, edx; div ecx);
                if op == BinaryOp::Div { emit!(self; test edx, edx; jnz =>slow) } else { emit!(self; mov eax, edx) }
            }
            BinaryOp::Or => emit!(self; or eax, ecx),
            BinaryOp::Xor => emit!(self; xor eax, ecx),
            BinaryOp::And => emit!(self; and eax, ecx),
            BinaryOp::ShiftLeft => emit!(self; mov eax, eax; shl eax, cl),
            BinaryOp::ShiftRight => emit!(self; mov eax, eax; sar eax, cl),
            BinaryOp::ShiftRightLogical => {
                emit!(self; mov eax, eax; shr eax, cl);
                if !self.rewrites.planted(Fault::BaselineUnsignedShift) {
                    emit!(self; test eax, eax; js =>slow);
                }
            }
            BinaryOp::Exp => unreachable!("it has no fast path"),
        }
    }

    /// From `rax` and `rcx` to `xmm0` and `xmm1`.
    fn unbox_numbers(&mut self, at: Slot, slow: DynamicLabel) {
        emit!(self; test rax, tag; jz =>slow; test rcx, tag; jz =>slow);
        for (float, register) in [(0, RAX), (1, RCX)] {
            let done = self.label();
            emit!(self
                ; lea rdx, [Rq(register) + tag]
                ; movq Rx(float), rdx
                ; cmp Rq(register), tag
                ; jb =>done
                ; cvtsi2sd Rx(float), Rd(register)
                ; =>done
            );
        }
        self.record(at, Seen::NUMBER);
    }

    fn record(&mut self, at: Slot, seen: Seen) {
        emit!(self; or BYTE [feedback + 8 * at.0 as i32], seen.0 as i8);
    }

    fn double_arithmetic(&mut self, op: BinaryOp, at: Slot, slow: DynamicLabel, end: DynamicLabel) {
        self.unbox_numbers(at, slow);
        match op {
            BinaryOp::Add => emit!(self; addsd xmm0, xmm1),
            BinaryOp::Sub => emit!(self; subsd xmm0, xmm1),
            BinaryOp::Mul => emit!(self; mulsd xmm0, xmm1),
            _ => emit!(self; divsd xmm0, xmm1),
        }
        emit!(self; movq acc, xmm0; sub acc, tag; jmp =>end);
    }

    pub fn compare(&mut self, comparison: Comparison, left: Reg, at: Slot) -> bool {
        if !self.allow(Rule::BaselineCompare) {
            return false;
        }
        self.with_slow_path(|this, slow| {
            let compared = this.label();
            let not_smis = this.defer(move |this| this.compare_others(comparison, left, at, slow, compared));
            emit!(this; mov rax, [frame + slot(left)]; mov rcx, acc);
            this.unless_smis(not_smis);
            emit!(this; cmp eax, ecx);
            match comparison {
                Comparison::Equal | Comparison::StrictEqual => emit!(this; sete al),
                Comparison::Less => emit!(this; setl al),
                Comparison::Greater => emit!(this; setg al),
                Comparison::LessOrEqual => emit!(this; setle al),
                Comparison::GreaterOrEqual => emit!(this; setge al),
            }
            emit!(this; =>compared);
            this.box_boolean();
        });
        true
    }

    /// Compares two numbers, or two objects for equality, leaving the answer in `al`.
    fn compare_others(&mut self, comparison: Comparison, left: Reg, at: Slot, slow: DynamicLabel, end: DynamicLabel) {
        let not_numbers = if comparison.is_equality() { self.label() } else { slow };
        self.unbox_numbers(at, not_numbers);
        match comparison {
            _ if comparison.is_equality() && self.rewrites.planted(Fault::BaselineNanEquals) => {
                emit!(self; ucomisd xmm0, xmm1; sete al)
            }
            Comparison::Equal | Comparison::StrictEqual => {
                emit!(self; ucomisd xmm0, xmm1; sete al; setnp cl; and al, cl)
            }
            Comparison::Less => emit!(self; ucomisd xmm1, xmm0; seta al),
            Comparison::Greater => emit!(self; ucomisd xmm0, xmm1; seta al),
            Comparison::LessOrEqual => emit!(self; ucomisd xmm1, xmm0; setae al),
            Comparison::GreaterOrEqual => emit!(self; ucomisd xmm0, xmm1; setae al),
        }
        emit!(self; jmp =>end);
        if comparison.is_equality() {
            emit!(self; =>not_numbers; mov rsi, [frame + slot(left)]);
            self.unless_object(RSI, slow);
            self.unless_object(ACCUMULATOR, slow);
            self.record(at, Seen::OBJECT);
            emit!(self; cmp rsi, acc; sete al; jmp =>end);
        }
    }

    /// From `al` to the accumulator.
    fn box_boolean(&mut self) {
        emit!(self; movzx eax, al; lea acc32, [rax + FALSE]);
    }

    /// Sets the zero flag if the accumulator is `undefined` or `null`.
    pub fn compare_with_nullish(&mut self) {
        const DIFFERENCE: i32 = (Value::UNDEFINED.bits() ^ Value::NULL.bits()) as i32;
        emit!(self; mov rax, acc; and rax, !DIFFERENCE; cmp rax, Value::NULL.bits() as i32);
    }

    /// The tests without feedback. Says whether the instruction was one.
    pub fn test(&mut self, instruction: Instruction) -> bool {
        match instruction {
            Instruction::TestReferenceEqual(left) => emit!(self; cmp acc, [frame + slot(left)]),
            Instruction::TestNull => emit!(self; cmp acc, Value::NULL.bits() as i32),
            Instruction::TestUndefined => emit!(self; cmp acc, Value::UNDEFINED.bits() as i32),
            Instruction::LogicalNot => emit!(self; cmp acc, FALSE),
            Instruction::TestUndetectable => {
                let (not_cell, compared) = (self.label(), self.label());
                self.unless_cell(ACCUMULATOR, not_cell);
                emit!(self; cmp BYTE [acc + KIND], Kind::Undetectable as i8; jmp =>compared; =>not_cell);
                self.compare_with_nullish();
                emit!(self; =>compared);
            }
            Instruction::ToBooleanLogicalNot => {
                let (truthy, falsy) = (self.label(), self.label());
                emit!(self; mov edx, TRUE);
                self.branch_on_truth(truthy, falsy);
                emit!(self; =>truthy; mov edx, FALSE; =>falsy; cmp edx, TRUE);
            }
            _ => return false,
        }
        emit!(self; sete al);
        self.box_boolean();
        true
    }

    /// Jumps by the truth of the accumulator. If `edx` holds `true`, it still does afterwards.
    pub fn branch_on_truth(&mut self, truthy: DynamicLabel, falsy: DynamicLabel) {
        if self.allow(Rule::BaselineToBoolean) {
            let (not_cell, other) = (self.label(), self.label());
            emit!(self; cmp acc, TRUE; je =>truthy; cmp acc, FALSE; je =>falsy);
            self.unless_cell(ACCUMULATOR, not_cell);
            let always_true =
                if self.rewrites.planted(Fault::BaselineEmptyString) { Kind::String } else { Kind::Object };
            emit!(self
                ; cmp BYTE [acc + KIND], always_true as i8
                ; jae =>truthy
                ; jmp =>other
                ; =>not_cell
                ; test acc, tag
                ; jz =>falsy
                ; cmp acc, tag
                ; je =>falsy
                ; ja =>truthy
                ; =>other
            );
        }
        self.helper(Helper::ToBoolean, &[Source::Accumulator]);
        self.load(RDX, Source::Value(Value::TRUE));
        emit!(self; cmp eax, edx; je =>truthy; jmp =>falsy);
    }
}
