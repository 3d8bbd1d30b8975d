//! Statements other than loops.

use super::{Context, Label, Parser};
use crate::Name;
use crate::ast::{Block, Case, Catch, DeclarationKind, Expr, Statement, StatementKind as S, Try};
use crate::error::{Result, SyntaxError, fail};
use crate::scanner::T;
use crate::scopes::{ScopeKind, VariableKind};

/// Whether sloppy code may have a function declaration after a label here (Annex B.3.1).
#[derive(Clone, Copy, PartialEq)]
enum LabelledFunction {
    Allowed,
    Forbidden,
}

impl<'a> Parser<'a, '_, '_> {
    /// A statement or a declaration.
    pub(super) fn statement_list_item(&mut self) -> Result<Statement<'a>> {
        let start = self.start();
        let kind = self.nested(|parser| {
            if let Some(kind) = parser.declaration_kind() {
                parser.declaration_statement(kind)
            } else if parser.at(T::Function) || parser.at_async_function() {
                parser.function_declaration(None)
            } else if parser.at(T::Class) {
                parser.class_declaration(None)
            } else {
                parser.statement_kind(LabelledFunction::Allowed)
            }
        })?;
        Ok(Statement { kind, start })
    }

    /// The body of another statement.
    pub(super) fn statement(&mut self) -> Result<Statement<'a>> {
        let start = self.start();
        Ok(Statement { kind: self.nested(|parser| parser.statement_kind(LabelledFunction::Forbidden))?, start })
    }

    fn statement_kind(&mut self, labelled_function: LabelledFunction) -> Result<S<'a>> {
        match self.kind() {
            T::LeftBrace => self.block(ScopeKind::Block).map(S::Block),
            T::Var => self.declaration_statement(DeclarationKind::Var),
            T::If => self.if_statement(),
            T::While => self.while_statement(),
            T::Do => self.do_statement(),
            T::For => self.for_statement(),
            T::Switch => self.switch_statement(),
            T::Try => self.try_statement(),
            T::With => self.with_statement(),
            T::Break | T::Continue => self.jump_statement(),
            T::Return => self.return_statement(),
            T::Throw => self.throw_statement(),
            T::Semicolon => self.expect(T::Semicolon).map(|()| S::Empty),
            T::Debugger => {
                self.advance();
                self.semicolon().map(|()| S::Debugger)
            }
            _ => self.expression_or_labelled_statement(labelled_function),
        }
    }

    fn expression_or_labelled_statement(&mut self, labelled_function: LabelledFunction) -> Result<S<'a>> {
        let start = self.start();
        if matches!(self.kind(), T::Function | T::Class)
            || self.at_async_function()
            || self.at_word(Name::LET) && self.scanner.peek(1).kind == T::LeftBracket
        {
            return fail(start, "A declaration cannot appear in a single-statement context");
        }
        if self.at(T::Identifier) && self.scanner.colon_follows() {
            return self.labelled_statement(labelled_function);
        }
        let expression = self.expression()?;
        self.semicolon()?;
        Ok(S::Expression(expression))
    }

    fn labelled_statement(&mut self, labelled_function: LabelledFunction) -> Result<S<'a>> {
        let position = self.start();
        let name = self.identifier()?;
        if self.labels.iter().any(|label| label.name == name) {
            return Err(self.label_error(position, name, "has already been declared"));
        }
        self.advance();
        let (start, is_loop) = (self.start(), matches!(self.kind(), T::For | T::While | T::Do));
        self.labels.push(Label { name, is_loop, body_start: position });
        for label in self.labels.iter_mut().rev().take_while(|label| label.body_start == position) {
            (label.is_loop, label.body_start) = (is_loop, start);
        }
        let kind = if labelled_function == LabelledFunction::Allowed && self.at_sloppy_function() {
            self.function_declaration(None)?
        } else {
            self.nested(|parser| parser.statement_kind(labelled_function))?
        };
        self.labels.pop();
        Ok(S::Labelled(name, self.arena.alloc(Statement { kind, start })))
    }

    fn label_error(&self, position: u32, name: Name, problem: &str) -> Box<SyntaxError> {
        SyntaxError::new(position, format!("Label '{}' {problem}", self.scanner.names.text(name)))
    }

    fn at_sloppy_function(&mut self) -> bool {
        self.at(T::Function) && !self.is_strict() && self.scanner.peek(1).kind != T::STAR
    }

    pub(super) fn block(&mut self, kind: ScopeKind) -> Result<Block<'a>> {
        let scope = self.scopes.enter(kind, self.start());
        self.expect(T::LeftBrace)?;
        let mut statements = self.list();
        while !self.eat(T::RightBrace) {
            statements.push(self.statement_list_item()?);
        }
        self.scopes.leave();
        Ok(Block { scope, statements: statements.into_bump_slice() })
    }

    /// A keyword, and an expression in parentheses.
    pub(super) fn condition(&mut self, keyword: T) -> Result<Expr<'a>> {
        self.expect(keyword)?;
        self.expect(T::LeftParen)?;
        self.expression_until(T::RightParen)
    }

    fn if_statement(&mut self) -> Result<S<'a>> {
        let test = self.condition(T::If)?;
        let consequent = self.if_branch()?;
        let alternate = if self.eat(T::Else) { Some(self.if_branch()?) } else { None };
        Ok(S::If { test, consequent, alternate })
    }

    /// A function declared here is as if alone in a block (Annex B.3.3).
    fn if_branch(&mut self) -> Result<&'a Statement<'a>> {
        if !self.at_sloppy_function() {
            return Ok(self.arena.alloc(self.statement()?));
        }
        let start = self.start();
        let scope = self.scopes.enter(ScopeKind::Block, start);
        let statements = self.arena.alloc([self.statement_list_item()?]);
        self.scopes.leave();
        Ok(self.arena.alloc(Statement { kind: S::Block(Block { scope, statements }), start }))
    }

    fn switch_statement(&mut self) -> Result<S<'a>> {
        let discriminant = self.condition(T::Switch)?;
        let scope = self.scopes.enter(ScopeKind::Switch, self.start());
        self.expect(T::LeftBrace)?;
        let mut cases = self.list();
        let mut has_default = false;
        while !self.eat(T::RightBrace) {
            if self.at(T::Default) && std::mem::replace(&mut has_default, true) {
                return fail(self.start(), "More than one default clause in switch statement");
            }
            cases.push(self.in_context(self.context | Context::BREAK, Self::case)?);
        }
        self.scopes.leave();
        Ok(S::Switch { discriminant, scope, cases: cases.into_bump_slice() })
    }

    fn case(&mut self) -> Result<Case<'a>> {
        let test = if self.eat(T::Default) {
            None
        } else {
            self.expect(T::Case)?;
            Some(self.expression()?)
        };
        self.expect(T::Colon)?;
        let mut statements = self.list();
        while !matches!(self.kind(), T::Case | T::Default | T::RightBrace) {
            statements.push(self.statement_list_item()?);
        }
        Ok(Case { test, statements: statements.into_bump_slice() })
    }

    fn try_statement(&mut self) -> Result<S<'a>> {
        self.advance();
        let block = self.block(ScopeKind::Block)?;
        let catch = if self.eat(T::Catch) { Some(self.catch_clause()?) } else { None };
        let finally = if self.eat(T::Finally) { Some(self.block(ScopeKind::Block)?) } else { None };
        if catch.is_none() && finally.is_none() {
            return fail(self.start(), "Missing catch or finally after try");
        }
        Ok(S::Try(self.arena.alloc(Try { block, catch, finally })))
    }

    fn catch_clause(&mut self) -> Result<Catch<'a>> {
        let scope = self.scopes.enter(ScopeKind::Catch, self.start());
        let mut parameter = None;
        if self.eat(T::LeftParen) {
            let kind =
                if self.at(T::Identifier) { VariableKind::CatchParameter } else { VariableKind::LexicalParameter };
            parameter = Some(self.binding_target(kind)?);
            self.scopes.initialize_since(0, self.start());
            self.expect(T::RightParen)?;
        }
        let block = self.block(ScopeKind::CatchBlock)?;
        self.scopes.leave();
        Ok(Catch { scope, parameter, block })
    }

    fn with_statement(&mut self) -> Result<S<'a>> {
        if self.is_strict() {
            return fail(self.start(), "Strict mode code may not include a with statement");
        }
        let object = self.condition(T::With)?;
        let scope = self.scopes.enter(ScopeKind::With, self.start());
        let body = self.arena.alloc(self.statement()?);
        self.scopes.leave();
        Ok(S::With { object, scope, body })
    }

    fn jump_statement(&mut self) -> Result<S<'a>> {
        let (start, is_break) = (self.start(), self.at(T::Break));
        self.advance();
        let position = self.start();
        let name = if self.at_statement_end() { None } else { Some(self.identifier()?) };
        match name.map(|name| (name, self.labels.iter().find(|label| label.name == name))) {
            Some((name, None)) => return Err(self.label_error(position, name, "is not defined")),
            Some((name, Some(label))) if !is_break && !label.is_loop => {
                return Err(self.label_error(position, name, "does not denote an iteration statement"));
            }
            None if is_break && !self.has(Context::BREAK) => return fail(start, "Illegal break statement"),
            None if !is_break && !self.has(Context::CONTINUE) => {
                return fail(start, "Illegal continue statement: no surrounding iteration statement");
            }
            _ => {}
        }
        self.semicolon()?;
        Ok(if is_break { S::Break(name) } else { S::Continue(name) })
    }

    fn return_statement(&mut self) -> Result<S<'a>> {
        if !self.has(Context::RETURN) {
            return fail(self.start(), "Illegal return statement");
        }
        self.advance();
        let value = if self.at_statement_end() { None } else { Some(self.expression()?) };
        self.semicolon()?;
        Ok(S::Return(value))
    }

    fn throw_statement(&mut self) -> Result<S<'a>> {
        let start = self.start();
        self.advance();
        if self.scanner.token.newline_before {
            return fail(start, "Illegal newline after throw");
        }
        let value = self.expression()?;
        self.semicolon()?;
        Ok(S::Throw(value))
    }
}
