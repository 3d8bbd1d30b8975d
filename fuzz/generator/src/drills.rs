//! Programs that are a row of drills: tiny functions that each test one thing which a compiler assumes.
//!
//! A wrong assumption shows only if no guard fails first, and if the next use of the value trusts
//! it. A large function seldom gets that far, and an engine compiles dozens of drills in the time of one.

use crate::builder::{Builder, Place};
use crate::grammar::Role;
use crate::tree::{Node, Program};
use crate::types::Type;

/// What drills may read. Each array's first element is tame.
const SHARED: &str = "\
const smis = [1, 0, -1, 1073741823], doubles = [1.5, -0, NaN, , 4294967295];
const uint32s = new Uint32Array([1, 2147483648, 4294967295, 2147483647, 0, 0]);
const int32s = new Int32Array(uint32s), uint16s = new Uint16Array(uint32s), clamped = new Uint8ClampedArray(6);
const uint8s = new Uint8Array([1, 128, 255, 127, 0, 0]), int8s = new Int8Array(uint8s), int16s = new Int16Array(uint32s);
const float64s = new Float64Array([1, -0, NaN, 2147483648, -Infinity, 0]), float32s = new Float32Array(float64s);
const unseen = (value) => value, encores = [], C = null;
function $again() {
for (var i = 0; i < encores.length; i++) encores[i]();
}";
/// How many built-ins are changed after the last drill. One that rightly discards some code spares other code.
const UPHEAVALS: usize = 3;

/// What a program is about, and so which ways of running it pay.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Focus {
    /// Whole functions, in which many features meet.
    Functions,
    Drills,
    /// Drills, of which one shows nothing unless garbage is collected.
    Barriers,
}

impl Builder<'_> {
    pub fn drills(mut self) -> Program {
        let drills = (0..self.dialect.drills.count).filter_map(|_| self.drill()).collect();
        let upheavals = (0..UPHEAVALS).filter_map(|_| self.rule(Type::Upheaval, Role::Computed, Place::TOP_LEVEL));
        let ending = upheavals.flat_map(|upheaval| [upheaval, Node::Word("$again();")]).collect();
        Program::of_drills(drills, ending, self.choices.position())
    }

    fn drill(&mut self) -> Option<Node> {
        self.size = 0;
        let (mark, depth) = (self.scope.mark(), self.choices.one_of(&[1, 1, 1, 2, 2, 2, 3]));
        let scene = self.rule(Type::Scene, Role::Computed, Place { depth, ..Place::TOP_LEVEL });
        self.scope.leave(mark);
        scene
    }
}

impl Program {
    fn of_drills(drills: Vec<Node>, ending: Vec<Node>, bytes_used: usize) -> Program {
        let root = Node::joined([Node::Word(SHARED)].iter().chain(&drills).chain(&ending).cloned(), "\n");
        Program { root, drills, ending, bytes_used }
    }

    /// What it is about.
    pub fn focus(&self) -> Focus {
        match self.drills[..] {
            [] => Focus::Functions,
            _ if self.uses().iter().any(|used| used.rule.ty == Type::Keep) => Focus::Barriers,
            _ => Focus::Drills,
        }
    }

    /// Each of its drills, if it is a row of them, as a program of its own.
    pub fn drills(&self) -> impl ExactSizeIterator<Item = Program> {
        self.drills.iter().map(|drill| Program::of_drills(vec![drill.clone()], self.ending.clone(), self.bytes_used))
    }

    /// The row of those drills that `is_wanted` accepts.
    pub fn with_drills(&self, mut is_wanted: impl FnMut(&Program) -> bool) -> Program {
        let wanted = self.drills().filter(|drill| is_wanted(drill)).flat_map(|drill| drill.drills);
        Program::of_drills(wanted.collect(), self.ending.clone(), self.bytes_used)
    }
}
