//! What a preparsed function tells the scopes around it.

use super::{EvalCall, Mark, Role, ScopeTree};
use crate::Name;

#[derive(Clone, Copy, Debug)]
pub(super) struct FreeName {
    name: Name,
    position: u32,
    role: Role,
}

/// The names that a function uses and does not declare.
#[derive(Clone, Debug)]
pub(crate) struct FreeNames {
    names: Box<[FreeName]>,
    contains_eval: bool,
}

impl ScopeTree {
    /// Forgets the function that began at `mark`, and returns its free names.
    pub(crate) fn summarize(&mut self, mark: Mark) -> FreeNames {
        let names = &mut self.free_names;
        names.clear();
        'references: for reference in &self.references[mark.references..] {
            let name = reference.name;
            let mut next = Some(reference.scope);
            while let Some(id) = next.filter(|id| id.0 as usize >= mark.scopes) {
                let scope = &self.scopes[id.0 as usize];
                if scope.variable(name).is_some() || scope.kind.provides(name) {
                    continue 'references;
                }
                next = scope.parent;
            }
            if self.free_name_positions.len() <= name.0 as usize {
                self.free_name_positions.resize(name.0 as usize * 2 + 1, 0);
            }
            let at = &mut self.free_name_positions[name.0 as usize];
            match names.get_mut(*at as usize).filter(|free| free.name == name) {
                Some(free) if reference.role == Role::Assign => free.role = Role::Assign,
                Some(_) => {}
                None => {
                    *at = names.len() as u32;
                    names.push(FreeName { name, position: reference.position, role: reference.role });
                }
            }
        }
        let free = FreeNames { names: names[..].into(), contains_eval: self.evals.len() > mark.evals };
        self.truncate(mark);
        free
    }

    /// Stands in for a function in the current scope.
    pub(crate) fn add_free_names(&mut self, free: &FreeNames) {
        for free in &free.names {
            self.refer_from_closure(free.name, free.position, free.role);
        }
        if free.contains_eval {
            self.evals.push(EvalCall { scope: self.current(), may_declare: false });
        }
    }
}
