//! The machine code for each instruction. An `I32` always has zeroes above it.

use crate::moves::{FLOAT_SCRATCH, FLOATS, Location, Moves, copy, copy_all};
use crate::registers::{CALLEE_SAVED, each};
use crate::walk::{Emitter, Stub};
use t8_code::asm;
use t8_code::x64::{self, ARGUMENTS, DynasmApi, RAX, RBX, RCX, RDX};
use t8_config::{Fault, Rule};
use t8_lowering::{Address, Binary, Condition, Instruction, Operand, Storage, Test, Unary, Var, Width};

/// An x86 condition code. Its lowest bit negates it.
#[derive(Clone, Copy, PartialEq)]
struct Flag(u8);

const OVERFLOW: Flag = Flag(0);
const BELOW: Flag = Flag(2);
const ABOVE_OR_EQUAL: Flag = Flag(3);
const EQUAL: Flag = Flag(4);
const NOT_EQUAL: Flag = Flag(5);
const ABOVE: Flag = Flag(7);
const LESS: Flag = Flag(12);
const LESS_OR_EQUAL: Flag = Flag(14);

/// Emits `op left, right` at either width, with a register or a 32-bit immediate on the right.
macro_rules! integer {
    ($this:expr, $op:ident, $width:expr, $left:expr, $right:expr) => {
        match ($width, $right) {
            (Width::I32, Ok(immediate)) => asm!($this.assembler; $op Rd($left), immediate),
            (Width::I32, Err(register)) => asm!($this.assembler; $op Rd($left), Rd(register)),
            (_, Ok(immediate)) => asm!($this.assembler; $op Rq($left), immediate),
            (_, Err(register)) => asm!($this.assembler; $op Rq($left), Rq(register)),
        }
    };
}

impl Emitter<'_> {
    pub fn instruction(&mut self, instruction: &Instruction) {
        match *instruction {
            Instruction::Binary(var, op, operands) if self.program.width(var) == Width::F64 => {
                self.float(var, op, operands)
            }
            Instruction::Binary(var, Binary::Rem, [left, right]) => {
                self.copy_to(RCX, right);
                self.copy_to(RAX, left);
                self.release_dead();
                self.evict(RDX);
                asm!(self.assembler; cdq; idiv ecx);
                self.result(var, RDX);
            }
            Instruction::Binary(var, op, [left, right]) => {
                let (width, first) = (self.program.width(var), self.read(left, RAX));
                let second = self.immediate_or_register(width, right);
                let result = self.write(var, Some(first));
                let working = if second == Err(result) && first != result { RAX } else { result };
                self.move_register(working, first);
                self.integer(op, width, working, second);
                self.move_register(result, working);
            }
            Instruction::Checked(var, op, [left, right], exit) => {
                let width = self.program.width(var);
                let second = self.immediate_or_register(width, right);
                self.copy_to(RAX, left);
                self.integer(op, width, RAX, second);
                self.exit_if(OVERFLOW.0, exit);
                self.result(var, RAX);
            }
            Instruction::Unary(var, op, operand) => self.unary(var, op, operand),
            Instruction::Select(var, condition, [then, otherwise]) => {
                let flag = self.test(condition);
                self.copy_to(RAX, otherwise);
                self.copy_to(RCX, then);
                // cmovcc rax, rcx
                self.assembler.extend([0x48, 0x0f, 0x40 | flag.0, 0xc1]);
                self.result(var, RAX);
            }
            Instruction::Load(var, storage, address) => self.load(var, storage, address),
            Instruction::Store(storage, address, value) => self.store(storage, address, value),
            Instruction::Scratch(var) => {
                let result = self.write(var, None);
                asm!(self.assembler; lea Rq(result), [rsp + 8 * self.lifetimes.slots as i32]);
            }
            Instruction::Call(var, target, ref arguments) => self.call(var, target, arguments),
            Instruction::PreservingCall(target, argument) => {
                self.copy_to(RAX, argument);
                self.preserving_call(target, |assembler| asm!(assembler; mov rsi, rax));
            }
            Instruction::ExitIf(condition, exit) => {
                let flag = self.test(condition);
                self.exit_if(flag.0, exit);
            }
            Instruction::CallIf(condition, target, argument, exit) => {
                let (flag, exit) = (self.test(condition), exit.map(|exit| self.exit(exit)));
                let [stub, resume] = std::array::from_fn(|_| self.assembler.new_dynamic_label());
                x64::jump_if(&mut self.assembler, flag.0, stub);
                asm!(self.assembler; =>resume);
                self.stubs.push((stub, Stub::Call { target, argument, exit, resume }));
            }
            Instruction::Jump(target, ref arguments) => self.jump(target, arguments),
            Instruction::Branch(condition, [then, otherwise]) => {
                let (flag, then) = (self.test(condition), self.edge(then));
                x64::jump_if(&mut self.assembler, flag.0, then);
                self.jump(otherwise, &[]);
            }
            Instruction::Switch(index, ref targets) => {
                self.copy_to(RAX, index);
                let mut labels: Vec<_> = targets.iter().map(|&target| self.edge(target)).collect();
                let otherwise = labels.pop().expect("a switch has a default");
                x64::jump_table(&mut self.assembler, &labels, otherwise);
            }
            Instruction::Return(value) => {
                self.copy_to(RAX, value);
                asm!(self.assembler; jmp =>self.epilogue);
            }
            Instruction::Exit(exit) => {
                let exit = self.exit(exit);
                asm!(self.assembler; jmp =>exit);
            }
            Instruction::Start(_) | Instruction::Trap => asm!(self.assembler; ud2),
        }
    }

    fn move_register(&mut self, to: u8, from: u8) {
        copy(&mut self.assembler, Location::Register(to), Location::Register(from));
    }

    /// Gives a variable the value that is in a register which holds no other.
    fn result(&mut self, var: Var, from: u8) {
        self.locked = 0;
        let register = self.write(var, Some(from));
        self.move_register(register, from);
    }

    fn immediate_or_register(&mut self, width: Width, operand: Operand) -> Result<i32, u8> {
        match operand {
            Operand::Bits(bits) if width == Width::I32 || i32::try_from(bits as i64).is_ok() => Ok(bits as i32),
            _ => Err(self.read(operand, RCX)),
        }
    }

    fn integer(&mut self, op: Binary, width: Width, left: u8, right: Result<i32, u8>) {
        macro_rules! shift {
            ($op:ident) => {
                match (width, right) {
                    (Width::I32, Ok(count)) => asm!(self.assembler; $op Rd(left), (count & 31) as i8),
                    (Width::I32, Err(count)) => asm!(self.assembler; mov ecx, Rd(count); $op Rd(left), cl),
                    (_, Ok(count)) => asm!(self.assembler; $op Rq(left), (count & 63) as i8),
                    (_, Err(count)) => asm!(self.assembler; mov ecx, Rd(count); $op Rq(left), cl),
                }
            };
        }
        match (op, right) {
            (Binary::Add, _) => integer!(self, add, width, left, right),
            (Binary::Sub, _) => integer!(self, sub, width, left, right),
            (Binary::And, _) => integer!(self, and, width, left, right),
            (Binary::Or, _) => integer!(self, or, width, left, right),
            (Binary::Xor, _) => integer!(self, xor, width, left, right),
            (Binary::Mul, Ok(factor)) if width == Width::I32 => asm!(self.assembler; imul Rd(left), Rd(left), factor),
            (Binary::Mul, Err(factor)) if width == Width::I32 => asm!(self.assembler; imul Rd(left), Rd(factor)),
            (Binary::Mul, Ok(factor)) => asm!(self.assembler; imul Rq(left), Rq(left), factor),
            (Binary::Mul, Err(factor)) => asm!(self.assembler; imul Rq(left), Rq(factor)),
            (Binary::ShiftLeft, _) => shift!(shl),
            (Binary::ShiftRight, _) => shift!(sar),
            (Binary::ShiftRightLogical, _) => shift!(shr),
            (Binary::Div | Binary::Rem, _) => unreachable!("division needs fixed registers"),
        }
    }

    fn float(&mut self, var: Var, op: Binary, [left, right]: [Operand; 2]) {
        let (first, second) = (self.read(left, FLOAT_SCRATCH[0]), self.read(right, FLOAT_SCRATCH[1]));
        let result = self.write(var, Some(first));
        let working = if second == result && first != result { FLOAT_SCRATCH[0] } else { result };
        self.move_register(working, first);
        let (left, right) = (working - FLOATS, second - FLOATS);
        match op {
            Binary::Add => asm!(self.assembler; addsd Rx(left), Rx(right)),
            Binary::Sub => asm!(self.assembler; subsd Rx(left), Rx(right)),
            Binary::Mul => asm!(self.assembler; mulsd Rx(left), Rx(right)),
            _ => asm!(self.assembler; divsd Rx(left), Rx(right)),
        }
        self.move_register(result, working);
    }

    fn unary(&mut self, var: Var, op: Unary, operand: Operand) {
        let input = self.read(operand, if op.widths().0 == Width::F64 { FLOAT_SCRATCH[0] } else { RAX });
        let output = self.write(var, Some(input));
        let (from, to) = (input % FLOATS, output % FLOATS);
        let mut round = |mode: i8| asm!(self.assembler; roundpd Rx(to), Rx(from), mode);
        match op {
            Unary::Floor => round(9),
            Unary::Ceil => round(10),
            Unary::Trunc => round(11),
            Unary::Narrow => asm!(self.assembler; mov Rd(to), Rd(from)),
            Unary::Widen | Unary::FloatToBits | Unary::BitsToFloat => self.move_register(output, input),
            Unary::IntToFloat => asm!(self.assembler; xorps Rx(to), Rx(to); cvtsi2sd Rx(to), Rd(from)),
            Unary::LongToFloat => asm!(self.assembler; xorps Rx(to), Rx(to); cvtsi2sd Rx(to), Rq(from)),
            Unary::FloatToLong => asm!(self.assembler; cvttsd2si Rq(to), Rx(from)),
            Unary::CountLeadingZeros => {
                asm!(self.assembler; mov ecx, 63; bsr Rd(to), Rd(from); cmovz Rd(to), ecx; xor Rd(to), 31);
            }
            Unary::Abs => asm!(self.assembler; movaps Rx(to), Rx(from); psllq Rx(to), 1; psrlq Rx(to), 1),
            Unary::Sqrt => asm!(self.assembler; movaps Rx(to), Rx(from); sqrtsd Rx(to), Rx(to)),
            Unary::RoundToSingle => asm!(self.assembler; cvtpd2ps Rx(to), Rx(from); cvtss2sd Rx(to), Rx(to)),
        }
    }

    /// Sets the flags, and gives the one that says whether the condition holds.
    fn test(&mut self, Condition { test, is_negated, width, operands: [left, right] }: Condition) -> Flag {
        let flag = if width == Width::F64 {
            let (left, right) =
                (self.read(left, FLOAT_SCRATCH[0]) - FLOATS, self.read(right, FLOAT_SCRATCH[1]) - FLOATS);
            asm!(self.assembler; ucomisd Rx(right), Rx(left));
            match test {
                Test::Less => ABOVE,
                Test::LessOrEqual => ABOVE_OR_EQUAL,
                _ => {
                    asm!(self.assembler; sete al; setnp cl; test al, cl);
                    NOT_EQUAL
                }
            }
        } else {
            let (left, right) = (self.read(left, RAX), self.immediate_or_register(width, right));
            if test == Test::Overlaps {
                integer!(self, test, width, left, right)
            } else {
                integer!(self, cmp, width, left, right)
            }
            match test {
                Test::Equal => EQUAL,
                Test::Less => LESS,
                Test::LessOrEqual => LESS_OR_EQUAL,
                Test::Below => BELOW,
                Test::Overlaps => NOT_EQUAL,
            }
        };
        Flag(flag.0 ^ u8::from(is_negated))
    }

    /// A register that, with the address's offset, reaches the place.
    fn base(&mut self, address: Address) -> u8 {
        let base = self.read(address.base, RAX);
        let Some(index) = address.index.map(|index| self.read(Operand::Var(index), RCX)) else { return base };
        match address.shift {
            0 => asm!(self.assembler; lea rax, [Rq(base) + Rq(index)]),
            1 => asm!(self.assembler; lea rax, [Rq(base) + Rq(index) * 2]),
            2 => asm!(self.assembler; lea rax, [Rq(base) + Rq(index) * 4]),
            _ => asm!(self.assembler; lea rax, [Rq(base) + Rq(index) * 8]),
        }
        RAX
    }

    fn load(&mut self, var: Var, storage: Storage, address: Address) {
        let (base, offset) = (self.base(address), address.offset);
        let to = self.write(var, None) % FLOATS;
        match storage {
            Storage::U8 => asm!(self.assembler; movzx Rd(to), BYTE [Rq(base) + offset]),
            Storage::I8 => asm!(self.assembler; movsx Rd(to), BYTE [Rq(base) + offset]),
            Storage::U16 => asm!(self.assembler; movzx Rd(to), WORD [Rq(base) + offset]),
            Storage::I16 => asm!(self.assembler; movsx Rd(to), WORD [Rq(base) + offset]),
            Storage::I32 => asm!(self.assembler; mov Rd(to), [Rq(base) + offset]),
            Storage::I64 => asm!(self.assembler; mov Rq(to), [Rq(base) + offset]),
            Storage::F32 => asm!(self.assembler; movss Rx(to), [Rq(base) + offset]; cvtss2sd Rx(to), Rx(to)),
            Storage::F64 => asm!(self.assembler; movsd Rx(to), [Rq(base) + offset]),
        }
    }

    fn store(&mut self, storage: Storage, address: Address, value: Operand) {
        if let (Storage::U8 | Storage::I32 | Storage::I64, Operand::Bits(small @ ..0x8000_0000)) = (storage, value) {
            let (base, offset, small) = (self.base(address), address.offset, small as i32);
            return match storage {
                Storage::U8 => asm!(self.assembler; mov BYTE [Rq(base) + offset], small as i8),
                Storage::I32 => asm!(self.assembler; mov DWORD [Rq(base) + offset], small),
                _ => asm!(self.assembler; mov QWORD [Rq(base) + offset], small),
            };
        }
        let from = self.read(value, if storage.width() == Width::F64 { FLOAT_SCRATCH[0] } else { RCX }) % FLOATS;
        let (base, offset) = (self.base(address), address.offset);
        match storage {
            Storage::U8 | Storage::I8 => asm!(self.assembler; mov [Rq(base) + offset], Rb(from)),
            Storage::U16 | Storage::I16 => asm!(self.assembler; mov [Rq(base) + offset], Rw(from)),
            Storage::I32 => asm!(self.assembler; mov [Rq(base) + offset], Rd(from)),
            Storage::I64 => asm!(self.assembler; mov [Rq(base) + offset], Rq(from)),
            Storage::F32 => asm!(self.assembler; cvtpd2ps xmm15, Rx(from); movss [Rq(base) + offset], xmm15),
            Storage::F64 => asm!(self.assembler; movsd [Rq(base) + offset], Rx(from)),
        }
    }

    fn call(&mut self, var: Var, target: Operand, arguments: &[Operand]) {
        const TARGET: u8 = 11;
        let sources = arguments.iter().map(|&argument| self.locate(argument));
        let sources = std::iter::once(Location::Register(RBX)).chain(sources);
        let mut moves: Moves = ARGUMENTS.into_iter().map(Location::Register).zip(sources).collect();
        moves.push((Location::Register(TARGET), self.locate(target)));
        moves.retain(|(to, from)| to != from);
        self.release_dead();
        let keeps = self.contents.occupied() & CALLEE_SAVED != 0 && self.allow(Rule::KeepAcrossCall);
        if keeps && self.rewrites.planted(Fault::SpillSingle) {
            for double in each((self.contents.occupied() & !self.contents.saved) >> FLOATS) {
                asm!(self.assembler; cvtpd2ps Rx(double), Rx(double); cvtss2sd Rx(double), Rx(double));
            }
        }
        each(self.contents.occupied() & if keeps { !CALLEE_SAVED } else { u32::MAX })
            .for_each(|register| self.evict(register));
        copy_all(&mut self.assembler, moves, true);
        asm!(self.assembler; call Rq(TARGET));
        self.result(var, RAX);
    }
}
