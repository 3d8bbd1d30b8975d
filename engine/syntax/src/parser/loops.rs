//! Iteration statements.

use super::declarations::check_initializers;
use super::{Context, Parser};
use crate::Name;
use crate::ast::{Declaration, DeclarationKind, Declarator, For, ForEach, Iteration, Statement, StatementKind as S};
use crate::error::{Result, fail};
use crate::scanner::T;
use crate::scopes::ScopeKind;

impl<'a> Parser<'a, '_, '_> {
    fn loop_body(&mut self) -> Result<Statement<'a>> {
        self.in_context(self.context | Context::BREAK | Context::CONTINUE, |parser| parser.nested(Self::statement))
    }

    pub(super) fn while_statement(&mut self) -> Result<S<'a>> {
        let test = self.condition(T::While)?;
        Ok(S::While { test, body: self.arena.alloc(self.loop_body()?) })
    }

    pub(super) fn do_statement(&mut self) -> Result<S<'a>> {
        self.advance();
        let body = self.arena.alloc(self.loop_body()?);
        let test = self.condition(T::While)?;
        self.eat(T::Semicolon);
        Ok(S::DoWhile { body, test })
    }

    pub(super) fn for_statement(&mut self) -> Result<S<'a>> {
        self.advance();
        let is_await = self.has(Context::AWAIT) && self.at_word(Name::AWAIT);
        if is_await {
            self.record_await()?;
            self.advance();
        }
        self.expect(T::LeftParen)?;
        self.scopes.enter(ScopeKind::Block, self.start());
        let statement = match self.loop_declaration_kind() {
            Some(kind) => self.for_with_declaration(kind, is_await)?,
            None if self.at(T::Semicolon) && !is_await => self.for_rest(None)?,
            None => self.for_with_expression(is_await)?,
        };
        self.scopes.leave();
        Ok(statement)
    }

    /// In `for (using of x)`, `using` is a variable.
    fn loop_declaration_kind(&mut self) -> Option<DeclarationKind> {
        let kind = self.declaration_kind()?;
        let is_variable = kind == DeclarationKind::Using
            && self.scanner.peek(1).is(Name::OF)
            && self.scanner.peek(2).kind != T::Assign;
        (!is_variable).then_some(kind)
    }

    /// Which `for-in` or `for-of` the current token makes this loop, if any.
    fn iteration(&mut self, is_await: bool) -> Result<Option<Iteration>> {
        match (self.at_word(Name::OF), is_await) {
            (true, true) => Ok(Some(Iteration::AwaitOf)),
            (true, false) => Ok(Some(Iteration::Of)),
            (false, true) => Err(self.unexpected()),
            (false, false) => Ok(self.at(T::In).then_some(Iteration::In)),
        }
    }

    fn for_with_declaration(&mut self, kind: DeclarationKind, is_await: bool) -> Result<S<'a>> {
        let start = self.start();
        let declaration: Declaration<'a> =
            self.in_context(self.context | Context::NO_IN, |parser| parser.declaration(kind))?;
        let Some(iteration) = self.iteration(is_await)? else {
            check_initializers(declaration)?;
            return self.for_rest(Some(Statement { kind: S::Declaration(declaration), start }));
        };
        let &[each] = declaration.declarators else {
            return fail(start, "Invalid left-hand side in for-loop: Must have a single binding.");
        };
        let is_in = iteration == Iteration::In;
        let allows_value = is_in && kind == DeclarationKind::Var && !self.is_strict() && !each.target.is_pattern();
        if each.value.is_some() && !allows_value {
            return fail(start, "The variable of a for-in or for-of loop may not have an initializer.");
        }
        if is_in && matches!(kind, DeclarationKind::Using | DeclarationKind::AwaitUsing) {
            return fail(start, "A for-in loop may not have a using declaration");
        }
        self.for_each_rest(iteration, Some(kind), each)
    }

    fn for_with_expression(&mut self, is_await: bool) -> Result<S<'a>> {
        let first = self.scanner.token;
        let outer = self.pattern_only.take();
        let context = self.context | Context::NO_IN;
        let target = self.in_context(context, Self::assignment_or_pattern)?;
        let Some(iteration) = self.iteration(is_await)? else {
            self.reject_pattern_only()?;
            self.pattern_only = outer;
            let init = self.in_context(context, |parser| parser.sequence_after(target))?;
            return self.for_rest(Some(Statement { kind: S::Expression(init), start: first.start }));
        };
        let is_bare_async = first.is(Name::ASYNC) && target.end == first.end;
        if iteration != Iteration::In && first.is(Name::LET) || iteration == Iteration::Of && is_bare_async {
            return fail(first.start, "The left-hand side of a for-of loop may not be 'let' or 'async'.");
        }
        self.assignment_target(target, "Invalid left-hand side in for-loop")?;
        self.pattern_only = outer;
        self.for_each_rest(iteration, None, Declarator { target, value: None })
    }

    fn for_each_rest(
        &mut self,
        iteration: Iteration,
        declaration: Option<DeclarationKind>,
        each: Declarator<'a>,
    ) -> Result<S<'a>> {
        self.advance();
        let subject = if iteration == Iteration::In { self.expression()? } else { self.assignment()? };
        self.scopes.initialize_since(0, self.start());
        self.expect(T::RightParen)?;
        let (scope, body) = (self.scopes.current(), self.loop_body()?);
        Ok(S::ForEach(self.arena.alloc(ForEach { iteration, scope, declaration, each, subject, body })))
    }

    fn for_rest(&mut self, init: Option<Statement<'a>>) -> Result<S<'a>> {
        self.expect(T::Semicolon)?;
        let test = if self.eat(T::Semicolon) { None } else { Some(self.expression_until(T::Semicolon)?) };
        let update = if self.eat(T::RightParen) { None } else { Some(self.expression_until(T::RightParen)?) };
        let (scope, body) = (self.scopes.current(), self.loop_body()?);
        Ok(S::For(self.arena.alloc(For { scope, init, test, update, body })))
    }
}
