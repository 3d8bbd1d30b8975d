//! The names that are visible at a place in the program.

use crate::tree::Node;
use crate::types::{Type, Types};

#[derive(Clone)]
pub struct Variable {
    pub node: Node,
    pub ty: Type,
    pub kind: Kind,
    pub read: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Constant,
    Assignable,
    /// An expression written earlier, which may be written again for value numbering to find.
    Expression,
}

#[derive(Default)]
pub struct Scope {
    pub variables: Vec<Variable>,
    /// For each variable, the types that can be read and assigned once it is declared.
    types: Vec<(Types, Types)>,
}

impl Scope {
    pub fn declare(&mut self, node: Node, ty: Type, kind: Kind) {
        let (mut readable, mut assignable) = self.types.last().copied().unwrap_or_default();
        if kind != Kind::Expression {
            readable.insert(ty);
        }
        if kind == Kind::Assignable {
            assignable.insert(ty);
        }
        self.types.push((readable, assignable));
        self.variables.push(Variable { node, ty, kind, read: false });
    }

    pub fn mark(&self) -> usize {
        self.variables.len()
    }

    pub fn leave(&mut self, mark: usize) {
        self.variables.truncate(mark);
        self.types.truncate(mark);
    }

    pub fn readable(&self) -> Types {
        self.types.last().copied().unwrap_or_default().0
    }

    pub fn assignable(&self) -> Types {
        self.types.last().copied().unwrap_or_default().1
    }
}
