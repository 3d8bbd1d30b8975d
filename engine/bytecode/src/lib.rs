//! Ignition's bytecode: the contract between the front end and every tier. It holds no heap pointers, so it
//! outlives a realm's reset and one parse serves every mode.
//!
//! The front end (`t8-bytecode-generator`) turns source into [`FunctionTemplate`]s, using [`BytecodeBuilder`].
//! The runtime calls its `compile_function(&Rc<FunctionTemplate>) -> Result<Rc<Bytecode>, _>` at a function's first
//! call, and keeps the result in [`FunctionTemplate::bytecode`].
//!
//! # Rules that the optimising tiers rely on
//! - Only `JumpLoop` jumps backwards. Each loop has exactly one, as its last instruction, so `continue` jumps
//!   forwards to it. No two loops share a header, and loops nest properly. The accumulator is dead at a header.
//! - Nothing jumps into a loop from outside, but for `SwitchOnGeneratorState`.
//! - A handler's target comes after its range.
//! - The last instruction does not fall through.

mod builder;
mod function;
mod instruction;
mod intrinsic;
mod listing;
mod liveness;
mod operand;
mod source;

pub use builder::BytecodeBuilder;
pub use function::{Bytecode, Constant, FunctionKind, FunctionTemplate, Handler, Text};
pub use instruction::{Accumulator, Instruction};
pub use intrinsic::{Intrinsic, MethodKind};
pub use listing::Listing;
pub use liveness::{Liveness, Loop, RegisterSet};
pub use operand::{CacheSlot, Const, JumpTable, Label, Operand, Out, Reg, RegList, Slot, TypeofLiteral};
pub use source::Source;
pub use t8_syntax::{ScopeInfo, ScopeKind, VariableKind};
