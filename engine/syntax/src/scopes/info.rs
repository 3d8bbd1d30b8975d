//! What outlives a parse: the layout of each context.

use super::{ScopeKind, VariableKind};
use std::rc::Rc;

/// A variable in a context.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    /// From 0. An import takes this slot and the next.
    pub index: u32,
    pub kind: VariableKind,
    /// Whether anything may write to it after it is initialised.
    pub is_assigned: bool,
}

/// Describes the contexts of one scope. The chain of parents mirrors the chain of contexts at run time, so lazily
/// compiled functions and `eval` code are resolved against it.
#[derive(Debug, PartialEq, Eq)]
pub struct ScopeInfo {
    pub kind: ScopeKind,
    pub parent: Option<Rc<ScopeInfo>>,
    /// The length of the chain that ends here.
    pub level: u32,
    pub slot_count: u32,
    pub variables: indexmap::IndexMap<Box<str>, Slot, rustc_hash::FxBuildHasher>,
    /// Whether a sloppy direct `eval` may add variables to it.
    pub is_extensible: bool,
    /// For a mapped `arguments` object, the slot of each parameter. One that a later one shadows has none.
    pub mapped_parameters: Vec<Option<u32>>,
}

impl ScopeInfo {
    /// Holds the object of a `with`, or the variables that `eval` has added to an extensible scope.
    pub const EXTENSION_SLOT: u32 = 0;

    /// The variable called `name` in this scope alone.
    pub fn slot(&self, name: &str) -> Option<Slot> {
        self.variables.get(name).copied()
    }

    /// This scope and those around it, from the inside out.
    pub fn chain(&self) -> impl Iterator<Item = &ScopeInfo> {
        std::iter::successors(Some(self), |info| info.parent.as_deref())
    }
}
