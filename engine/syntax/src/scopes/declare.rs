//! What the parser records: scopes, declarations with their conflicts and hoisting, and references.

use super::{
    BlockFunction, Disposal, EvalCall, IMPLICIT_NAMES, Mark, Place, Reference, ReferenceId, Role, Scope, ScopeId,
    ScopeKind, ScopeTree, Variable, VariableId, VariableKind,
};
use crate::ast::FunctionKind;
use crate::{Name, Names};

impl ScopeTree {
    #[inline]
    pub(crate) fn current(&self) -> ScopeId {
        self.current.expect("the parser is inside a scope")
    }

    pub(crate) fn enter(&mut self, kind: ScopeKind, start: u32) -> ScopeId {
        let id = ScopeId(self.scopes.len() as u32);
        let function = if matches!(kind, ScopeKind::Function(_)) { id } else { self[self.current()].function };
        self.scopes.push(Scope {
            kind,
            parent: self.current,
            function,
            start,
            function_name: None,
            disposal: Disposal::None,
            info: None,
            register_count: 0,
            has_mapped_arguments: false,
            is_sloppy_with_simple_parameters: false,
            entries: Default::default(),
            index: None,
            contains_eval: false,
            is_extensible: false,
        });
        self.current = Some(id);
        id
    }

    pub(crate) fn leave(&mut self) {
        self.current = self[self.current()].parent;
    }

    /// Makes `scope` the current one again.
    pub(crate) fn resume(&mut self, scope: ScopeId) {
        self.current = Some(scope);
    }

    pub(crate) fn add_variable(&mut self, scope: ScopeId, name: Name, kind: VariableKind, position: u32) -> VariableId {
        let id = VariableId(self.variables.len() as u32);
        self.variables.push(Variable {
            name,
            kind,
            scope,
            place: Place::Unused,
            position,
            parameter_index: None,
            is_used: false,
            reference_count: 0,
            is_assigned: false,
            needs_hole: false,
            is_hoisted_function: false,
            is_captured: false,
            initialized_at: u32::MAX,
        });
        self[scope].insert(name, Some(id));
        id
    }

    /// Declares a variable where its kind belongs. `None` means that it conflicts with another.
    pub(crate) fn declare(&mut self, name: Name, kind: VariableKind, position: u32) -> Option<VariableId> {
        let id = self.current();
        if kind == VariableKind::Var {
            return self.declare_var(name, position);
        }
        let scope = &self[id];
        if let Some(at) = scope.position_of(name) {
            let may_repeat = matches!(kind, VariableKind::SloppyFunction | VariableKind::Parameter);
            return scope.entries[at].1.filter(|&earlier| may_repeat && self[earlier].kind == kind);
        }
        if matches!(scope.kind, ScopeKind::Body | ScopeKind::CatchBlock) && self[scope.parent?].variable(name).is_some()
        {
            return None;
        }
        Some(self.add_variable(id, name, kind, position))
    }

    fn declare_var(&mut self, name: Name, position: u32) -> Option<VariableId> {
        let mut id = self.current();
        loop {
            let scope = &self[id];
            let entry = scope.position_of(name).map(|at| scope.entries[at].1);
            match entry {
                Some(Some(earlier)) if self[earlier].kind.is_lexical() => return None,
                Some(earlier) if scope.kind.holds_vars() => return earlier,
                None if scope.kind.holds_vars() => {
                    return Some(self.add_variable(id, name, VariableKind::Var, position));
                }
                None => self[id].insert(name, None),
                Some(_) => {}
            }
            id = self[id].parent?;
        }
    }

    /// How many names the current scope has.
    pub(crate) fn declared_count(&self) -> usize {
        self[self.current()].entries.len()
    }

    /// Ends, at `position`, the dead zone of the current scope's variables after the first `count`.
    pub(crate) fn initialize_since(&mut self, count: usize, position: u32) {
        let scope = self.current().0 as usize;
        for variable in self.scopes[scope].entries[count..].iter().filter_map(|entry| entry.1) {
            self.variables[variable.0 as usize].initialized_at = position;
        }
    }

    /// The parameter list of the current function turned out not to be simple.
    pub(crate) fn make_parameters_lexical(&mut self) {
        for variable in self.scopes[self.current().0 as usize].variables() {
            let variable = &mut self.variables[variable.0 as usize];
            variable.kind = VariableKind::LexicalParameter;
            variable.parameter_index = None;
        }
    }

    #[inline]
    pub(crate) fn refer(&mut self, name: Name, position: u32, role: Role) -> ReferenceId {
        let id = ReferenceId(self.references.len() as u32);
        self.references.push(Reference {
            name,
            scope: self.current(),
            position,
            variable: None,
            place: Place::Global,
            kind: VariableKind::Var,
            needs_hole_check: false,
            is_immutable: false,
            role,
            is_from_closure: false,
        });
        id
    }

    pub(super) fn refer_from_closure(&mut self, name: Name, position: u32, role: Role) {
        let reference = self.refer(name, position, role);
        self[reference].is_from_closure = true;
    }

    pub(crate) fn mark_assigned(&mut self, reference: ReferenceId) {
        self[reference].role = Role::Assign;
    }

    /// A function declaration takes effect before any code can look, so it does not count as an assignment.
    pub(crate) fn mark_hoisted(&mut self, reference: ReferenceId) {
        self[reference].role = Role::Initialize;
    }

    /// Code that nobody has seen may run here, and use any name.
    pub(crate) fn record_eval(&mut self, position: u32, is_strict: bool, may_call_super: bool) {
        self.evals.push(EvalCall { scope: self.current(), may_declare: !is_strict });
        for name in IMPLICIT_NAMES {
            let role = if name == Name::THIS && may_call_super { Role::Assign } else { Role::Read };
            self.refer_from_closure(name, position, role);
        }
    }

    pub(crate) fn record_block_function(&mut self, name: Name) -> u32 {
        self.block_functions.push(BlockFunction { name, scope: self.current(), hoisted: None });
        self.block_functions.len() as u32 - 1
    }

    /// Annex B.3.2: gives each function in a block of the current function a `var` too, where that is no error.
    pub(crate) fn hoist_block_functions(&mut self, since: Mark, names: &Names) {
        let target = self.current();
        let function = self[target].function;
        for index in since.block_functions..self.block_functions.len() {
            let BlockFunction { name, scope, .. } = self.block_functions[index];
            if self[scope].function != function || self[function].kind.provides(name) {
                continue;
            }
            let enclosing = self.ancestors(scope).skip(1).take_while(|&outer| outer >= function);
            let is_blocked = enclosing
                .filter_map(|outer| self[outer].variable(name))
                .any(|other| self[other].kind.is_lexical() || self[other].kind == VariableKind::Parameter);
            if is_blocked || self.eval_var_conflicts(function, names.text(name)) {
                continue;
            }
            let variable = self[target].variable(name).unwrap_or_else(|| {
                let variable = self.add_variable(target, name, VariableKind::Var, self[scope].start);
                self[variable].is_hoisted_function = true;
                variable
            });
            self[variable].is_assigned = true;
            self.block_functions[index].hoisted = Some(variable);
        }
    }

    /// Whether `scope` is that of sloppy `eval` code, whose `var`s belong to its caller.
    pub fn leaks_vars(&self, scope: ScopeId) -> bool {
        self[scope].kind == ScopeKind::Function(FunctionKind::Eval) && self[scope].is_sloppy_with_simple_parameters
    }

    /// Whether a `var` that leaks from `scope` would meet a lexical declaration on its way out.
    pub(super) fn eval_var_conflicts(&self, scope: ScopeId, name: &str) -> bool {
        if !self.leaks_vars(scope) {
            return false;
        }
        for info in self.outer.iter().flat_map(|outer| outer.chain()) {
            if info.slot(name).is_some_and(|slot| slot.kind.is_lexical()) {
                return true;
            }
            if info.is_extensible {
                break;
            }
        }
        false
    }
}
