//! Entering and leaving scopes, hoisting, and `using`.

use crate::control::Control;
use crate::generator::{Arg, Generator, text};
use t8_bytecode::Instruction::*;
use t8_bytecode::{Constant, Intrinsic, Out, Reg};
use t8_syntax::VariableKind;
use t8_syntax::ast::{
    Block, Declaration, DeclarationKind, Declarator, Function, FunctionBody, FunctionKind, Statement,
    StatementKind as S,
};
use t8_syntax::scopes::{Disposal, Place, ReferenceId, ScopeId};

/// The functions that a list of statements declares in its own scope.
pub(crate) fn function_declarations<'a>(
    statements: &'a [Statement<'a>],
) -> impl Iterator<Item = (ReferenceId, &'a Function<'a>)> {
    statements.iter().filter_map(|mut statement| {
        while let S::Labelled(_, inner) = statement.kind {
            statement = inner;
        }
        if let S::Function { binding, function, .. } = statement.kind { Some((binding, function)) } else { None }
    })
}

impl<'a> Generator<'_, 'a> {
    /// Makes the scope's context, if it has one, and starts the dead zones that can be observed.
    pub fn enter_scope(&mut self, id: ScopeId) {
        let scopes = self.scopes;
        let holds_vars = scopes[id].kind.holds_vars();
        if let Some(info) = &scopes[id].info {
            let constant = self.builder.constant(Constant::Scope(info.clone()));
            let create = if holds_vars { CreateFunctionContext } else { CreateBlockContext };
            self.emit(create(constant, info.slot_count));
            let saved = self.register();
            self.emit(PushContext(Out(saved)));
            let outer = self.context.replace(info.clone());
            self.controls.push(Control::Context { saved, outer });
        }
        let mut has_hole = false;
        for variable in scopes[id].variables().map(|variable| &scopes[variable]) {
            let lacks_hole = match variable.place {
                Place::Register(_) => true,
                Place::Context { .. } => holds_vars,
                _ => false,
            };
            if lacks_hole && variable.needs_hole && variable.kind != VariableKind::DerivedThis {
                if !std::mem::replace(&mut has_hole, true) {
                    self.emit(LdaTheHole);
                }
                self.store_place(variable.place);
            }
        }
    }

    /// Leaves the accumulator as `body` left it.
    pub fn in_scope(&mut self, id: ScopeId, body: impl FnOnce(&mut Self)) {
        let mark = self.next_register;
        self.enter_scope(id);
        body(self);
        if self.scopes[id].info.is_some()
            && let Some(Control::Context { saved, outer }) = self.controls.pop()
        {
            self.emit(PopContext(saved));
            self.context = outer;
        }
        self.next_register = mark;
    }

    pub fn block(&mut self, block: Block<'a>) {
        self.in_scope(block.scope, |g| {
            g.hoist_functions(block.statements);
            g.with_disposal(block.scope, |g| g.statements(block.statements));
        });
    }

    /// Declares what a script or a sloppy `eval` adds to a scope that is not its own.
    pub fn declare_outer_variables(&mut self, body: &'a FunctionBody<'a>) {
        let scopes = self.scopes;
        let is_script = self.function.header.kind == FunctionKind::Script;
        if !is_script && !scopes.leaks_vars(body.scope) {
            return;
        }
        let spell = |name| text(self.unit.names.text(name));
        let functions =
            function_declarations(body.statements).map(|(binding, _)| spell(scopes[binding].name)).collect();
        let (mut lets, mut consts, mut vars, mut hoisted) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for variable in scopes[body.scope].variables().map(|variable| &scopes[variable]) {
            match variable.kind {
                VariableKind::Var if variable.is_hoisted_function => hoisted.push(spell(variable.name)),
                VariableKind::Var => vars.push(spell(variable.name)),
                VariableKind::Const if is_script => consts.push(spell(variable.name)),
                _ if is_script => lets.push(spell(variable.name)),
                _ => {}
            }
        }
        let lists = [lets, consts, functions, vars, hoisted];
        if lists.iter().all(Vec::is_empty) {
            return;
        }
        let mut arguments = if is_script { Vec::new() } else { vec![Arg::Reg(Reg::CONTEXT)] };
        for names in lists.into_iter().skip(if is_script { 0 } else { 2 }) {
            arguments.push(Arg::Const(self.builder.constant(Constant::Keys(names))));
        }
        self.call_runtime(
            if is_script { Intrinsic::DeclareGlobals } else { Intrinsic::DeclareEvalVariables },
            &arguments,
        );
    }

    pub fn hoist_functions(&mut self, statements: &'a [Statement<'a>]) {
        for (binding, function) in function_declarations(statements) {
            self.closure(self.unit.declared_function(binding, function));
            let reference = &self.scopes[binding];
            // A sloppy `eval`'s function may have been resolved to a variable of the caller.
            let is_eval = reference.variable.is_none();
            if is_eval || reference.place == Place::Global {
                let name = Arg::Const(self.name_constant(reference.name));
                let arguments = [Arg::Reg(Reg::CONTEXT), name, Arg::Accumulator, Arg::Bool(is_eval)];
                self.call_runtime(Intrinsic::InitializeFunction, &arguments);
            } else {
                self.store_place(reference.place);
            }
        }
    }

    /// Annex B.3.2: where a block's function is declared, its value goes to the `var` of the same name.
    pub fn store_block_function(&mut self, binding: ReferenceId, candidate: u32) {
        let Some(variable) = self.scopes.block_function(candidate).hoisted.map(|id| &self.scopes[id]) else { return };
        self.load_variable(binding);
        if matches!(variable.place, Place::Global | Place::Dynamic) {
            let name = Arg::Const(self.name_constant(variable.name));
            self.call_runtime(Intrinsic::StoreHoistedFunction, &[Arg::Reg(Reg::CONTEXT), name, Arg::Accumulator]);
        } else {
            self.store_place(variable.place);
        }
    }

    pub fn declaration(&mut self, declaration: Declaration<'a>) {
        for &Declarator { target, value } in declaration.declarators {
            self.builder.set_position(value.unwrap_or(target).start);
            match value {
                Some(value) => self.assign_from(target, value.end, |g| {
                    g.value_for(target, value);
                    g.add_resource(declaration.kind);
                }),
                None if declaration.kind == DeclarationKind::Var => {}
                None => self.assign_from(target, target.end, |g| g.emit(LdaUndefined)),
            }
        }
    }

    /// For a `using` declaration, registers the accumulator for disposal.
    pub fn add_resource(&mut self, kind: DeclarationKind) {
        if let (DeclarationKind::Using | DeclarationKind::AwaitUsing, Some(stack)) = (kind, self.dispose_stack) {
            let is_async = Arg::Bool(kind == DeclarationKind::AwaitUsing);
            self.call_runtime(Intrinsic::AddDisposableResource, &[Arg::Reg(stack), Arg::Accumulator, is_async]);
        }
    }

    /// However `body` ends, disposes of what the scope's `using` declarations hold.
    pub fn with_disposal(&mut self, scope: ScopeId, body: impl FnOnce(&mut Self)) {
        let disposal = self.scopes[scope].disposal;
        if disposal == Disposal::None {
            return body(self);
        }
        self.call_runtime(Intrinsic::CreateDisposeStack, &[]);
        let stack = self.save();
        let outer = self.dispose_stack.replace(stack);
        let finally = self.begin_finally();
        let protected = self.protect(finally, body);
        self.dispose_stack = outer;
        self.finish_finally(protected, |g| {
            g.load_is_throwing(finally);
            g.unless(JumpIfFalse, |g| {
                g.call_runtime(Intrinsic::RecordDisposalError, &[Arg::Reg(stack), Arg::Reg(finally.value)])
            });
            g.dispose(stack, disposal);
            g.call_runtime(Intrinsic::FinishDisposal, &[Arg::Reg(stack)]);
        });
    }

    fn dispose(&mut self, stack: Reg, disposal: Disposal) {
        if disposal == Disposal::Sync {
            return self.call_runtime(Intrinsic::DisposeResources, &[Arg::Reg(stack)]);
        }
        let header = self.builder.loop_header();
        self.call_runtime(Intrinsic::DisposeResources, &[Arg::Reg(stack)]);
        let done = self.jump(JumpIfTheHole);
        self.try_catch(Self::await_accumulator, |g| {
            g.call_runtime(Intrinsic::RecordDisposalError, &[Arg::Reg(stack), Arg::Accumulator]);
        });
        self.emit(JumpLoop(header));
        self.builder.bind(done);
    }
}
