//! The low-level program: SSA with block parameters, whose blocks keep the order of the graph's.

use crate::{Exit, Linkage, Snapshot};
use smallvec::SmallVec;
use t8_ir::Site;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Var(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(pub u32);

/// An index into [`Program::exits`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExitId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    I32,
    I64,
    F64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Var(Var),
    /// The bits of a constant of whatever width is needed, with zeroes above them.
    Bits(u64),
    Vm,
    Frame,
}

/// `base + (index << shift) + offset`, where the index is an unsigned `I32`.
#[derive(Clone, Copy, Debug)]
pub struct Address {
    pub base: Operand,
    pub index: Option<Var>,
    pub shift: u8,
    pub offset: i32,
}

/// How a value is kept in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    U8,
    I8,
    U16,
    I16,
    I32,
    I64,
    F32,
    F64,
}

impl Storage {
    pub fn width(self) -> Width {
        match self {
            Storage::I64 => Width::I64,
            Storage::F32 | Storage::F64 => Width::F64,
            _ => Width::I32,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    Equal,
    Less,
    LessOrEqual,
    /// Unsigned.
    Below,
    /// Whether the two have a bit in common.
    Overlaps,
}

/// A test of doubles is false for NaN, before it is negated.
#[derive(Clone, Copy, Debug)]
pub struct Condition {
    pub test: Test,
    pub is_negated: bool,
    pub width: Width,
    pub operands: [Operand; 2],
}

impl std::ops::Not for Condition {
    type Output = Condition;

    fn not(self) -> Condition {
        Condition { is_negated: !self.is_negated, ..self }
    }
}

/// On the width of its result. Shifts count modulo 32, and integer division must not trap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightLogical,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Narrow,
    /// With zeroes.
    Widen,
    IntToFloat,
    LongToFloat,
    /// Towards zero. Out of range it gives the least or the greatest `I64`; for NaN, the least or zero.
    FloatToLong,
    FloatToBits,
    BitsToFloat,
    CountLeadingZeros,
    Abs,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
    RoundToEven,
    RoundToSingle,
}

impl Unary {
    /// Of the operand and of the result.
    pub fn widths(self) -> (Width, Width) {
        use Width::*;
        match self {
            Unary::Narrow => (I64, I32),
            Unary::Widen => (I32, I64),
            Unary::IntToFloat => (I32, F64),
            Unary::LongToFloat | Unary::BitsToFloat => (I64, F64),
            Unary::FloatToLong | Unary::FloatToBits => (F64, I64),
            Unary::CountLeadingZeros => (I32, I32),
            _ => (F64, F64),
        }
    }
}

pub type Operands = SmallVec<[Operand; 2]>;

#[derive(Clone, Debug)]
pub enum Instruction {
    /// Starts a block.
    Start(Label),
    Binary(Var, Binary, [Operand; 2]),
    /// A signed 32-bit sum, difference or product that leaves the code if it overflows.
    Checked(Var, Binary, [Operand; 2], ExitId),
    Unary(Var, Unary, Operand),
    /// The first operand if the condition holds, else the second.
    Select(Var, Condition, [Operand; 2]),
    Load(Var, Storage, Address),
    Store(Storage, Address, Operand),
    /// The address of [`Program::scratch_words`] words on the native stack.
    Scratch(Var),
    /// Calls a C function with the VM and these `I64`s.
    Call(Var, Operand, Operands),
    /// Calls a function through [`Linkage::preserving_call`].
    PreservingCall(u64, Operand),
    ExitIf(Condition, ExitId),

    Jump(Label, Operands),
    /// The blocks take no parameters, here and in a switch.
    Branch(Condition, [Label; 2]),
    /// The last label is for any index past the others.
    Switch(Operand, Vec<Label>),
    Return(Operand),
    Exit(ExitId),
    Trap,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub parameters: SmallVec<[Var; 4]>,
    pub is_cold: bool,
}

pub struct Program {
    /// Only a loop's back edge jumps to an earlier block.
    pub instructions: Vec<Instruction>,
    /// The bytecode that each instruction comes from.
    pub sites: Vec<Site>,
    pub blocks: Vec<Block>,
    /// Of each variable.
    pub widths: Vec<Width>,
    pub exits: Vec<Exit>,
    pub snapshots: Vec<Snapshot>,
    pub scratch_words: usize,
    pub linkage: Linkage,
}

impl Program {
    pub fn width(&self, var: Var) -> Width {
        self.widths[var.0 as usize]
    }

    pub fn block(&self, label: Label) -> &Block {
        &self.blocks[label.0 as usize]
    }

    /// The variables that an exit must pass on.
    pub fn exit_vars(&self, exit: ExitId) -> &[Var] {
        self.exits[exit.0 as usize].snapshot.map_or(&[], |snapshot| &self.snapshots[snapshot as usize].vars)
    }
}

impl Instruction {
    pub fn result(&self) -> Option<Var> {
        use Instruction::*;
        match *self {
            Binary(var, ..)
            | Checked(var, ..)
            | Unary(var, ..)
            | Select(var, ..)
            | Load(var, ..)
            | Scratch(var)
            | Call(var, ..) => Some(var),
            _ => None,
        }
    }

    pub fn exit(&self) -> Option<ExitId> {
        match *self {
            Instruction::Checked(.., exit) | Instruction::ExitIf(_, exit) | Instruction::Exit(exit) => Some(exit),
            _ => None,
        }
    }

    /// Visits the variables that it reads, those of its exit aside.
    pub fn for_each_use(&self, mut visit: impl FnMut(Var)) {
        use Instruction::*;
        let mut visit = |operands: &[Operand]| {
            operands.iter().for_each(|operand| {
                if let Operand::Var(var) = *operand {
                    visit(var)
                }
            });
        };
        let parts = |address: &Address| [address.base, address.index.map_or(Operand::Vm, Operand::Var)];
        match self {
            Binary(_, _, operands) | Checked(_, _, operands, _) => visit(operands),
            Unary(_, _, operand) | PreservingCall(_, operand) | Switch(operand, _) | Return(operand) => {
                visit(&[*operand])
            }
            Select(_, condition, operands) => [&condition.operands, operands].into_iter().for_each(|pair| visit(pair)),
            Load(_, _, address) => visit(&parts(address)),
            Store(_, address, value) => [&parts(address)[..], &[*value]].into_iter().for_each(visit),
            Call(_, target, arguments) => [&[*target], &arguments[..]].into_iter().for_each(visit),
            ExitIf(condition, _) | Branch(condition, _) => visit(&condition.operands),
            Jump(_, arguments) => visit(arguments),
            Start(_) | Scratch(_) | Exit(_) | Trap => {}
        }
    }
}
