//! Scope analysis: binds each reference, then places each variable in a register, a context or the global object.

use super::{
    IMPLICIT_NAMES, Place, ReferenceId, Role, ScopeId, ScopeInfo, ScopeKind, ScopeTree, Slot, VariableId, VariableKind,
};
use crate::ast::FunctionKind;
use crate::error::{Result, SyntaxError};
use crate::{Name, Names};
use std::rc::Rc;

impl ScopeTree {
    pub(crate) fn analyze(&mut self, names: &Names) -> Result<()> {
        self.check_eval_vars(names)?;
        self.spread_evals();
        for scope in self.scopes() {
            self.declare_implicit_variables(scope);
        }
        for reference in 0..self.references.len() as u32 {
            self.resolve(ReferenceId(reference), names)?;
        }
        let mut layouts: Vec<Layout> = Vec::with_capacity(self.scopes.len());
        for scope in self.scopes() {
            let outermost = Layout { context: self.outer.clone(), next_register: 0 };
            let parent = self[scope].parent.map_or(&outermost, |parent| &layouts[parent.0 as usize]);
            let layout = self.allocate(scope, parent, names);
            layouts.push(layout);
        }
        for reference in &mut self.references {
            let Some(id) = reference.variable.filter(|_| reference.place != Place::Dynamic) else { continue };
            let variable = &self.variables[id.0 as usize];
            reference.place = variable.place;
            reference.is_immutable = !variable.is_assigned;
            if reference.role != Role::Read && !variable.is_captured {
                self.assignments.push((id, reference.position));
            }
        }
        self.assignments.sort_unstable();
        Ok(())
    }

    fn check_eval_vars(&self, names: &Names) -> Result<()> {
        let root = ScopeId(0);
        for variable in self[root].variables().map(|variable| &self[variable]) {
            if variable.kind == VariableKind::Var && self.eval_var_conflicts(root, names.text(variable.name)) {
                return Err(SyntaxError::redeclaration(variable.position, names.text(variable.name)));
            }
        }
        Ok(())
    }

    fn spread_evals(&mut self) {
        for call in std::mem::take(&mut self.evals) {
            let mut next = Some(call.scope);
            while let Some(scope) = next.filter(|&scope| !self[scope].contains_eval) {
                self[scope].contains_eval = true;
                next = self[scope].parent;
            }
            let holder = self.ancestors(call.scope).find(|&scope| self[scope].kind.holds_vars());
            if let Some(holder) = holder.filter(|_| call.may_declare) {
                let is_program =
                    matches!(self[holder].kind, ScopeKind::Function(FunctionKind::Script | FunctionKind::Eval));
                self[holder].is_extensible = !is_program;
            }
        }
    }

    fn declare_implicit_variables(&mut self, id: ScopeId) {
        let (scope_kind, start) = (self[id].kind, self[id].start);
        for name in IMPLICIT_NAMES {
            if !scope_kind.provides(name) || self[id].variable(name).is_some() {
                continue;
            }
            let is_derived = scope_kind == ScopeKind::Function(FunctionKind::DerivedConstructor);
            let has_lexical_parameters = !self[id].is_sloppy_with_simple_parameters;
            let kind = match name {
                Name::THIS if is_derived => VariableKind::DerivedThis,
                // An `eval` among the parameters may not declare it.
                Name::ARGUMENTS if has_lexical_parameters && self[id].is_extensible => VariableKind::LexicalParameter,
                _ => VariableKind::Implicit,
            };
            let variable = self.add_variable(id, name, kind, start);
            self[variable].initialized_at = if kind == VariableKind::DerivedThis { u32::MAX } else { 0 };
            self[variable].is_used = kind == VariableKind::DerivedThis;
            self[variable].needs_hole = kind == VariableKind::DerivedThis;
        }
        // A `var arguments` in the body starts as the arguments object.
        if scope_kind == ScopeKind::Body
            && self[id].variable(Name::ARGUMENTS).is_some()
            && let Some(arguments) = self[self[id].function].variable(Name::ARGUMENTS)
        {
            self[arguments].is_used = true;
        }
    }

    fn resolve(&mut self, id: ReferenceId, names: &Names) -> Result<()> {
        let name = self[id].name;
        let mut is_dynamic = false;
        let mut next = Some(self[id].scope);
        while let Some(scope) = next {
            let found = self[scope].variable(name);
            if let Some(variable) =
                found.filter(|&found| !(self[found].kind == VariableKind::Var && self.leaks_vars(scope)))
            {
                is_dynamic |= self[variable].kind == VariableKind::FunctionName && self[scope].is_extensible;
                self.bind(id, variable, is_dynamic && !names.is_internal(name));
                return Ok(());
            }
            is_dynamic |= self[scope].kind == ScopeKind::With || self[scope].is_extensible;
            next = self[scope].parent;
        }
        self.resolve_outside(id, is_dynamic, names)
    }

    fn bind(&mut self, id: ReferenceId, variable_id: VariableId, is_dynamic: bool) {
        let reference = self[id];
        let home = &self[self[variable_id].scope];
        let is_from_closure = reference.is_from_closure || self[reference.scope].function != home.function;
        let may_be_skipped = home.kind == ScopeKind::Switch;
        let variable = &mut self[variable_id];
        let needs_hole_check = variable.kind.has_dead_zone()
            && reference.role != Role::Initialize
            && (is_from_closure || is_dynamic || may_be_skipped || reference.position < variable.initialized_at);
        variable.is_used = true;
        variable.reference_count += 1;
        variable.is_captured |= is_from_closure || is_dynamic;
        variable.is_assigned |= reference.role == Role::Assign && !variable.kind.is_read_only();
        variable.needs_hole |= needs_hole_check;
        let kind = variable.kind;
        let reference = &mut self[id];
        reference.variable = Some(variable_id);
        reference.kind = kind;
        reference.needs_hole_check = needs_hole_check;
        if is_dynamic {
            reference.place = Place::Dynamic;
        }
    }

    fn resolve_outside(&mut self, id: ReferenceId, mut is_dynamic: bool, names: &Names) -> Result<()> {
        let reference = &mut self.references[id.0 as usize];
        let text = names.text(reference.name);
        let mut found = None;
        for info in self.outer.iter().flat_map(|outer| outer.chain()) {
            if let Some(slot) = info.slot(text) {
                is_dynamic |= slot.kind == VariableKind::FunctionName && info.is_extensible;
                found = Some((info.level, slot));
                break;
            }
            is_dynamic |= info.kind == ScopeKind::With || info.is_extensible;
        }
        if is_dynamic && !names.is_internal(reference.name) {
            reference.place = Place::Dynamic;
        } else if let Some((level, slot)) = found {
            reference.place = Place::Context { level, slot: slot.index };
            reference.kind = slot.kind;
            reference.needs_hole_check = slot.kind.has_dead_zone();
            reference.is_immutable = !slot.is_assigned;
        } else if text.starts_with('#') {
            let message = format!("Private field '{text}' must be declared in an enclosing class");
            return Err(SyntaxError::new(reference.position, message));
        }
        Ok(())
    }

    /// The variable that starts out as the `arguments` object of a function, if it needs one.
    pub fn arguments_variable(&self, scope: ScopeId) -> Option<VariableId> {
        let id = self[scope].variable(Name::ARGUMENTS).filter(|_| self[scope].kind.provides(Name::ARGUMENTS))?;
        let variable = &self[id];
        let is_implicit = variable.initialized_at == 0;
        (variable.is_used && (is_implicit || variable.kind == VariableKind::Var)).then_some(id)
    }

    fn allocate(&mut self, id: ScopeId, parent: &Layout, names: &Names) -> Layout {
        let scope = &self[id];
        let (kind, function, contains_eval, leaks_vars) =
            (scope.kind, scope.function, scope.contains_eval, self.leaks_vars(id));
        let is_mapped = scope.is_sloppy_with_simple_parameters && self.arguments_variable(id).is_some();
        let is_module = kind == ScopeKind::Function(FunctionKind::Module);
        let level = parent.context.as_ref().map_or(0, |outer| outer.level) + 1;
        let mut next_register = match kind {
            ScopeKind::Function(_) => 0,
            // A `var` counts on a register that nothing has written to.
            ScopeKind::Body => self[function].register_count,
            _ => parent.next_register,
        };
        let mut info = ScopeInfo {
            kind,
            parent: None,
            level,
            slot_count: u32::from(scope.is_extensible || kind == ScopeKind::With),
            variables: Default::default(),
            is_extensible: scope.is_extensible,
            mapped_parameters: Vec::new(),
        };
        for variable in self.scopes[id.0 as usize].variables() {
            let variable = &mut self.variables[variable.0 as usize];
            let is_aliased = is_mapped && variable.parameter_index.is_some();
            let is_made_up = matches!(variable.kind, VariableKind::Implicit | VariableKind::DerivedThis);
            if is_aliased || (contains_eval || is_module) && !is_made_up {
                variable.is_used = true;
                variable.is_captured = true;
                variable.needs_hole = variable.kind.has_dead_zone();
            }
            let is_fixed = variable.kind.is_read_only() || names.is_internal(variable.name);
            variable.is_assigned |= (is_aliased || contains_eval) && !is_fixed;
            variable.place = if kind == ScopeKind::Function(FunctionKind::Script) {
                Place::Global
            } else if leaks_vars && variable.kind == VariableKind::Var {
                Place::Dynamic
            } else if variable.is_captured {
                let slot = Slot { index: info.slot_count, kind: variable.kind, is_assigned: variable.is_assigned };
                info.slot_count += if variable.kind == VariableKind::Import { 2 } else { 1 };
                info.variables.insert(names.text(variable.name).into(), slot);
                if let Some(index) = variable.parameter_index.filter(|_| is_aliased) {
                    info.mapped_parameters.resize(info.mapped_parameters.len().max(index as usize + 1), None);
                    info.mapped_parameters[index as usize] = Some(slot.index);
                }
                Place::Context { level, slot: slot.index }
            } else if let Some(index) = variable.parameter_index {
                Place::Parameter(index)
            } else if !variable.is_used {
                Place::Unused
            } else if variable.name == Name::THIS && variable.kind == VariableKind::Implicit {
                Place::Receiver
            } else {
                next_register += 1;
                Place::Register(next_register - 1)
            };
        }
        self[function].register_count = self[function].register_count.max(next_register);
        self[id].has_mapped_arguments = is_mapped;
        if info.slot_count > 0 || is_module {
            info.parent = parent.context.clone();
            self[id].info = Some(Rc::new(info));
        }
        Layout { context: self[id].info.clone().or_else(|| parent.context.clone()), next_register }
    }
}

/// What a scope hands down to its children.
struct Layout {
    context: Option<Rc<ScopeInfo>>,
    next_register: u32,
}
