//! Register allocation within a block. A live variable that is in no register is in its slot.

use crate::moves::{FLOATS, Location, copy};
use crate::walk::Emitter;
use t8_code::x64::{RBP, RBX};
use t8_lowering::{Operand, Var, Width};

/// Sets of registers.
pub const CALLEE_SAVED: u32 = 0xf000;
pub const ALL: u32 = 0x3fff_ffc4;
/// Just enough for any one instruction.
pub const FEW: u32 = 0x0007_10c4;

pub fn each(mut set: u32) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as u8);
        set &= set.wrapping_sub(1);
        lowest
    })
}

/// What the registers hold at one point.
#[derive(Clone, Copy)]
pub struct Contents {
    vars: [Var; 32],
    occupied: u32,
    /// The registers whose variables are in their slots as well.
    pub saved: u32,
}

impl Contents {
    pub const EMPTY: Contents = Contents { vars: [Var(0); 32], occupied: 0, saved: 0 };

    pub fn iter(self) -> impl Iterator<Item = (u8, Var)> {
        each(self.occupied).map(move |register| (register, self.vars[usize::from(register)]))
    }

    pub fn occupied(&self) -> u32 {
        self.occupied
    }

    pub fn find(&self, var: Var) -> Option<u8> {
        each(self.occupied).find(|&register| self.vars[usize::from(register)] == var)
    }

    pub fn holds(&self, register: u8, var: Var) -> bool {
        self.occupied >> register & 1 == 1 && self.vars[usize::from(register)] == var
    }

    pub fn is_saved(&self, register: u8) -> bool {
        self.saved >> register & 1 == 1
    }

    pub fn put(&mut self, register: u8, var: Var, is_saved: bool) {
        self.vars[usize::from(register)] = var;
        self.occupied |= 1 << register;
        self.saved = self.saved & !(1 << register) | u32::from(is_saved) << register;
    }

    pub fn clear(&mut self, register: u8) {
        self.occupied &= !(1 << register);
    }
}

impl Emitter<'_> {
    pub fn slot(&self, var: Var) -> Location {
        Location::Slot(self.lifetimes.of(var).slot)
    }

    pub fn locate(&self, operand: Operand) -> Location {
        match operand {
            Operand::Var(var) => self.contents.find(var).map_or_else(|| self.slot(var), Location::Register),
            Operand::Bits(bits) => Location::Bits(bits),
            Operand::Vm => Location::Register(RBX),
            Operand::Frame => Location::Register(RBP),
        }
    }

    pub fn copy_to(&mut self, register: u8, operand: Operand) {
        let from = self.locate(operand);
        copy(&mut self.assembler, Location::Register(register), from);
    }

    /// A register that holds the operand for the rest of this instruction: `scratch` for a constant.
    pub fn read(&mut self, operand: Operand, scratch: u8) -> u8 {
        let register = match (self.locate(operand), operand) {
            (Location::Register(register), _) => register,
            (slot, Operand::Var(var)) => {
                let register = self.take_register(var);
                copy(&mut self.assembler, Location::Register(register), slot);
                self.contents.put(register, var, true);
                register
            }
            (constant, _) => {
                copy(&mut self.assembler, Location::Register(scratch), constant);
                scratch
            }
        };
        self.locked |= 1 << register;
        self.last_used[usize::from(register)] = self.position;
        register
    }

    /// Frees the registers of the variables that are not needed after this instruction.
    pub fn release_dead(&mut self) {
        for register in each(self.contents.occupied) {
            if self.lifetimes.of(self.contents.vars[usize::from(register)]).end <= self.position {
                self.contents.clear(register);
                self.locked &= !(1 << register);
            }
        }
    }

    /// A register for this instruction's result. It may be that of an operand which is not needed again.
    pub fn write(&mut self, var: Var, hint: Option<u8>) -> u8 {
        self.release_dead();
        let free = self.usable_for(var) & !self.contents.occupied;
        let hint = hint.filter(|&hint| self.preferred(var, free) >> hint & 1 == 1);
        let register = hint.unwrap_or_else(|| self.take_register(var));
        self.contents.put(register, var, false);
        self.last_used[usize::from(register)] = self.position;
        register
    }

    pub fn usable_for(&self, var: Var) -> u32 {
        self.usable & if self.program.width(var) == Width::F64 { u32::MAX << FLOATS } else { (1 << FLOATS) - 1 }
    }

    /// The best of some registers for a variable: those that a call keeps if it has to live through one.
    pub fn preferred(&self, var: Var, registers: u32) -> u32 {
        let best = registers & if self.lifetimes.of(var).crosses_call { CALLEE_SAVED } else { !CALLEE_SAVED };
        if best == 0 { registers } else { best }
    }

    fn take_register(&mut self, var: Var) -> u8 {
        let candidates = self.usable_for(var) & !self.locked;
        let free = each(self.preferred(var, candidates & !self.contents.occupied)).next();
        let stalest = || each(candidates).min_by_key(|&register| self.last_used[usize::from(register)]);
        let register = free.or_else(stalest).expect("no instruction needs every register");
        self.evict(register);
        self.ever_used |= 1 << register;
        register
    }

    /// Empties a register, keeping its variable in its slot.
    pub fn evict(&mut self, register: u8) {
        if self.contents.occupied >> register & 1 == 1 && !self.contents.is_saved(register) {
            let slot = self.slot(self.contents.vars[usize::from(register)]);
            copy(&mut self.assembler, slot, Location::Register(register));
        }
        self.contents.clear(register);
    }
}
