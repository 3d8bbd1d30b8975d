//! Statements.

use crate::control::Exit;
use crate::generator::{Generator, as_smi};
use crate::operators::number_literal;
use t8_bytecode::Instruction::*;
use t8_bytecode::{Label, Out, Reg, ScopeInfo};
use t8_syntax::Name;
use t8_syntax::ast::{Case, DeclarationKind, Expr, For, Statement, StatementKind as S, Try};
use t8_syntax::scopes::ScopeId;

/// A `switch` with at least this many integer cases may get a jump table…
const MIN_TABLE_CASES: usize = 4;
/// …if the table has at most this many entries for each case.
const MAX_TABLE_SPREAD: i64 = 8;

/// The `continue`s of a loop with these labels.
pub(crate) fn continues(labels: &[Name]) -> impl Iterator<Item = Exit> {
    labels.iter().copied().map(Some).chain([None]).map(Exit::Continue)
}

impl<'a> Generator<'_, 'a> {
    pub fn statements(&mut self, statements: &'a [Statement<'a>]) {
        for statement in statements {
            self.statement(statement);
        }
    }

    pub fn statement(&mut self, statement: &'a Statement<'a>) {
        self.labelled_statement(statement, &[]);
    }

    fn labelled_statement(&mut self, statement: &'a Statement<'a>, labels: &[Name]) {
        if !self.builder.is_reachable() {
            return;
        }
        let mark = self.next_register;
        self.builder.set_statement_position(statement.start);
        if matches!(
            statement.kind,
            S::If { .. }
                | S::While { .. }
                | S::DoWhile { .. }
                | S::For(_)
                | S::ForEach(_)
                | S::Switch { .. }
                | S::Try(_)
                | S::With { .. }
        ) {
            self.clear_completion();
        }
        match statement.kind {
            S::Empty | S::Debugger | S::Function { block_function: None, .. } => {}
            S::Function { binding, block_function: Some(candidate), .. } => {
                self.store_block_function(binding, candidate)
            }
            S::Expression(expression) => match self.completion {
                Some(completion) => self.value_into(expression, completion),
                None => self.effect(expression),
            },
            S::Declaration(declaration) => self.declaration(declaration),
            S::Block(block) => self.block(block),
            S::If { test, consequent, alternate } => self.if_statement(test, consequent, alternate),
            S::While { test, body } => self.repeat(labels, Some(test), body, |_, _| {}),
            S::DoWhile { body, test } => self.repeat(labels, None, body, |g, end| g.jump_if(test, false, end)),
            S::For(for_loop) => self.for_statement(for_loop, labels),
            S::ForEach(for_each) => self.for_each(for_each, labels),
            S::Switch { discriminant, scope, cases } => self.switch(discriminant, scope, cases),
            S::Labelled(name, body) => {
                self.with_exits([Exit::Break(Some(name))], |g, _| {
                    g.labelled_statement(body, &[labels, &[name]].concat())
                });
            }
            S::Break(label) => self.exit(Exit::Break(label)),
            S::Continue(label) => self.exit(Exit::Continue(label)),
            S::Return(value) => self.return_statement(value),
            S::Throw(value) => {
                self.value(value);
                self.builder.set_position(statement.start);
                self.emit(Throw);
            }
            S::Try(statement) => self.try_statement(statement),
            S::With { object, scope, body } => self.with_statement(object, scope, body),
            S::DefineField(field) => self.define_property(Reg::THIS, field.key, field.value),
            S::DefinePrivateMethod { name, method, kind } => self.define_private_method(name, method, kind),
        }
        self.next_register = mark;
    }

    fn clear_completion(&mut self) {
        if let Some(completion) = self.completion {
            self.emit(LdaUndefined);
            self.star(completion);
        }
    }

    fn return_statement(&mut self, value: Option<Expr<'a>>) {
        match value {
            Some(value) => {
                self.value(value);
                if self.is_async_generator() {
                    self.await_accumulator();
                }
            }
            None => self.emit(LdaUndefined),
        }
        self.exit(Exit::Return);
    }

    fn if_statement(&mut self, test: Expr<'a>, consequent: &'a Statement<'a>, alternate: Option<&'a Statement<'a>>) {
        let otherwise = self.builder.label();
        self.jump_if(test, false, otherwise);
        self.statement(consequent);
        match alternate {
            Some(alternate) => self.unless(Jump, |g| {
                g.builder.bind(otherwise);
                g.statement(alternate);
            }),
            None => self.builder.bind(otherwise),
        }
    }

    /// A loop. `step` comes after the body, and is given the label that ends the loop.
    fn repeat(
        &mut self,
        labels: &[Name],
        test: Option<Expr<'a>>,
        body: &'a Statement<'a>,
        step: impl FnOnce(&mut Self, Label),
    ) {
        self.with_exits([Exit::Break(None)], |g, end| {
            let header = g.builder.loop_header();
            if let Some(test) = test {
                g.builder.set_position(test.start);
                g.jump_if(test, false, end);
            }
            g.with_exits(continues(labels), |g, _| g.statement(body));
            step(g, end);
            g.emit(JumpLoop(header));
        });
    }

    fn for_statement(&mut self, for_loop: &'a For<'a>, labels: &[Name]) {
        let init = for_loop.init.map(|init| init.kind);
        // Closures of different iterations see different variables.
        let is_copied = self.scopes[for_loop.scope].info.is_some()
            && matches!(init, Some(S::Declaration(declaration)) if declaration.kind == DeclarationKind::Let);
        let next_iteration = |g: &mut Self| {
            if is_copied {
                g.emit(CloneContext);
            }
        };
        self.in_scope(for_loop.scope, |g| {
            g.with_disposal(for_loop.scope, |g| {
                match init {
                    Some(S::Declaration(declaration)) => g.declaration(declaration),
                    Some(S::Expression(expression)) => g.effect(expression),
                    _ => {}
                }
                next_iteration(g);
                g.repeat(labels, for_loop.test, &for_loop.body, |g, _| {
                    next_iteration(g);
                    if let Some(update) = for_loop.update {
                        g.effect(update);
                    }
                });
            });
        });
    }

    fn switch(&mut self, discriminant: Expr<'a>, scope: ScopeId, cases: &'a [Case<'a>]) {
        let last_test_end = cases.iter().rev().find_map(|case| case.test).map_or(0, |test| test.end);
        let value = self.operand(discriminant, last_test_end);
        self.in_scope(scope, |g| {
            cases.iter().for_each(|case| g.hoist_functions(case.statements));
            g.with_exits([Exit::Break(None)], |g, end| {
                let bodies: Vec<Label> = cases.iter().map(|_| g.builder.label()).collect();
                let default = cases.iter().position(|case| case.test.is_none()).map_or(end, |index| bodies[index]);
                let tests: Vec<_> =
                    cases.iter().zip(&bodies).filter_map(|(case, &body)| Some((case.test?, body))).collect();
                if let Some((first, targets)) = jump_table(&tests, default) {
                    let table = g.builder.jump_table(targets);
                    g.emit(Ldar(value));
                    g.emit(SwitchOnSmiNoFeedback(table, first));
                } else {
                    for (test, body) in tests {
                        g.value(test);
                        g.emit_with_slot(|slot| TestEqualStrict(value, slot));
                        g.emit(JumpIfTrue(body));
                    }
                }
                g.emit(Jump(default));
                for (case, body) in cases.iter().zip(bodies) {
                    g.builder.bind(body);
                    g.statements(case.statements);
                }
            });
        });
    }

    fn try_statement(&mut self, statement: &'a Try<'a>) {
        let Some(block) = statement.finally else { return self.try_and_catch(statement) };
        let finally = self.begin_finally();
        let protected = self.protect(finally, |g| g.try_and_catch(statement));
        self.finish_finally(protected, |g| {
            let Some(completion) = g.completion else { return g.block(block) };
            // A `finally` that ends normally does not change the completion value.
            let saved = g.register();
            g.emit(Mov(completion, Out(saved)));
            g.clear_completion();
            g.block(block);
            g.emit(Mov(saved, Out(completion)));
        });
    }

    fn try_and_catch(&mut self, statement: &'a Try<'a>) {
        let Some(catch) = statement.catch else { return self.block(statement.block) };
        self.try_catch(
            |g| g.block(statement.block),
            |g| {
                let exception = g.save();
                g.in_scope(catch.scope, |g| {
                    if let Some(parameter) = catch.parameter {
                        g.assign_element(parameter, |g| g.emit(Ldar(exception)));
                    }
                    g.clear_completion();
                    g.block(catch.block);
                });
            },
        );
    }

    fn with_statement(&mut self, object: Expr<'a>, scope: ScopeId, body: &'a Statement<'a>) {
        self.value(object);
        self.emit(ToObject);
        let object = self.save();
        self.in_scope(scope, |g| {
            g.emit(Ldar(object));
            g.emit(StaCurrentContextSlot(ScopeInfo::EXTENSION_SLOT));
            g.statement(body);
        });
    }
}

/// The first value and the targets of a table for these cases, if they are enough integers, close enough together.
fn jump_table(tests: &[(Expr<'_>, Label)], default: Label) -> Option<(i32, Vec<Label>)> {
    let values: Vec<i32> = tests.iter().map(|(test, _)| as_smi(number_literal(test)?)).collect::<Option<_>>()?;
    let first = *values.iter().min()?;
    let size = i64::from(*values.iter().max()?) - i64::from(first) + 1;
    if values.len() < MIN_TABLE_CASES || size > values.len() as i64 * MAX_TABLE_SPREAD {
        return None;
    }
    let mut targets = vec![default; size as usize];
    for (value, &(_, body)) in values.iter().zip(tests).rev() {
        targets[(value - first) as usize] = body;
    }
    Some((first, targets))
}
