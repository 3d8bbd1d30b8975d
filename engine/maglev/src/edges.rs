//! Register allocation between blocks. The first edge into a block decides what its registers hold; the rest conform.

use crate::moves::{Location, Moves, copy_all};
use crate::registers::{CALLEE_SAVED, Contents, each};
use crate::walk::{Emitter, Stub};
use t8_code::x64::DynamicLabel;
use t8_config::{Fault, Rule};
use t8_lowering::{Label, Operand};

impl Emitter<'_> {
    fn decide_contents(&mut self, target: Label, arguments: &[Operand]) -> Contents {
        let mut contents = Contents::EMPTY;
        if !self.allow(Rule::KeepAcrossEdge) {
            return contents;
        }
        for (register, var) in self.contents.iter().filter(|&(_, var)| self.lifetimes.is_live_into(var, target)) {
            contents.put(register, var, self.contents.is_saved(register));
        }
        let is_loop =
            self.lifetimes.loop_end(target).inspect(|&end| self.keep_for_loop(&mut contents, target, end)).is_some();
        for (&parameter, &argument) in self.program.block(target).parameters.iter().zip(arguments) {
            let usable = self.usable_for(parameter);
            let free = self.preferred(parameter, usable & !contents.occupied());
            let register = match self.locate(argument) {
                Location::Register(register) if free >> register & 1 == 1 => Some(register),
                // What a loop changes has a better claim to a register than what it only reads.
                _ => each(free).next().or_else(|| each(usable & contents.saved).next().filter(|_| is_loop)),
            };
            if let Some(register) = register {
                contents.put(register, parameter, false);
                self.ever_used |= 1 << register;
            }
        }
        contents
    }

    /// Keeps only what the loop reads and no call in it overwrites, all saved first so that the loop never stores it.
    fn keep_for_loop(&self, contents: &mut Contents, header: Label, end: u32) {
        let start = self.lifetimes.start_of(header);
        let mut read = 0;
        for instruction in &self.program.instructions[start as usize..end as usize] {
            instruction.for_each_use(|var| read |= contents.find(var).map_or(0, |register| 1 << register));
        }
        let kept = read & if self.lifetimes.has_call(start, end) { CALLEE_SAVED } else { u32::MAX };
        each(!kept).for_each(|register| contents.clear(register));
        contents.saved = kept;
    }

    /// The moves that an edge from here needs.
    fn moves_into(&mut self, target: Label, arguments: &[Operand]) -> Moves {
        let wanted = self.entry_contents[target.0 as usize].unwrap_or_else(|| self.decide_contents(target, arguments));
        self.entry_contents[target.0 as usize] = Some(wanted);
        let (mut moves, parameters) = (Moves::new(), &self.program.block(target).parameters);
        for (&parameter, &argument) in parameters.iter().zip(arguments) {
            moves
                .push((wanted.find(parameter).map_or(self.slot(parameter), Location::Register), self.locate(argument)));
        }
        for (register, var) in wanted.iter().filter(|(_, var)| !parameters.contains(var)) {
            moves.push((Location::Register(register), self.locate(Operand::Var(var))));
        }
        for (register, var) in self.contents.iter().filter(|&(register, _)| !self.contents.is_saved(register)) {
            if self.lifetimes.is_live_into(var, target) && wanted.find(var).is_none_or(|there| wanted.is_saved(there)) {
                moves.push((self.slot(var), Location::Register(register)));
            }
        }
        moves.retain(|(to, from)| to != from);
        moves
    }

    pub fn make_edge_moves(&mut self, moves: Moves) {
        let is_faulty =
            self.rewrites.planted(Fault::ParallelMoveCycle) && self.rewrites.is_enabled(Rule::KeepAcrossEdge);
        copy_all(&mut self.assembler, moves, !is_faulty);
    }

    pub fn jump(&mut self, target: Label, arguments: &[Operand]) {
        let moves = self.moves_into(target, arguments);
        self.make_edge_moves(moves);
        self.pending_jump = Some(target);
    }

    /// Where a conditional jump goes to reach `target`.
    pub fn edge(&mut self, target: Label) -> DynamicLabel {
        let moves = self.moves_into(target, &[]);
        if moves.is_empty() {
            return self.labels[target.0 as usize];
        }
        let label = self.assembler.new_dynamic_label();
        self.stubs.push((label, Stub::Edge(moves.into(), target)));
        label
    }
}
