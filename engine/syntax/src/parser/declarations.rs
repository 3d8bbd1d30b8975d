//! Declarations of variables, functions and classes.

use super::{Context, Parser};
use crate::Name;
use crate::ast::{Declaration, DeclarationKind, Declarator, Expr, ExpressionKind as E, FunctionKind, StatementKind};
use crate::error::{Result, fail};
use crate::scanner::T;
use crate::scopes::{Disposal, ScopeKind, VariableKind};

impl<'a> Parser<'a, '_, '_> {
    /// What kind of declaration starts here, if any.
    pub(super) fn declaration_kind(&mut self) -> Option<DeclarationKind> {
        match self.kind() {
            T::Var => Some(DeclarationKind::Var),
            T::Const => Some(DeclarationKind::Const),
            T::Identifier if self.at_word(Name::LET) => {
                let next = self.scanner.peek(1).kind;
                matches!(next, T::Identifier | T::LeftBracket | T::LeftBrace).then_some(DeclarationKind::Let)
            }
            T::Identifier if self.at_word(Name::USING) => self.name_follows(1).then_some(DeclarationKind::Using),
            T::Identifier if self.at_word(Name::AWAIT) && self.has(Context::AWAIT) => {
                let is_using = self.name_follows(1) && self.scanner.peek(1).is(Name::USING) && self.name_follows(2);
                is_using.then_some(DeclarationKind::AwaitUsing)
            }
            _ => None,
        }
    }

    fn name_follows(&mut self, distance: usize) -> bool {
        let token = self.scanner.peek(distance);
        token.kind == T::Identifier && !token.newline_before
    }

    pub(super) fn at_async_function(&mut self) -> bool {
        self.at_word(Name::ASYNC) && {
            let next = self.scanner.peek(1);
            next.kind == T::Function && !next.newline_before
        }
    }

    pub(super) fn declaration_statement(&mut self, kind: DeclarationKind) -> Result<StatementKind<'a>> {
        let scope = self.scopes[self.scopes.current()].kind;
        if matches!(kind, DeclarationKind::Using | DeclarationKind::AwaitUsing)
            && matches!(scope, ScopeKind::Switch | ScopeKind::Function(FunctionKind::Script | FunctionKind::Eval))
        {
            return fail(self.start(), "A using declaration must be inside a block, a function or a module");
        }
        let declaration = self.declaration(kind)?;
        check_initializers(declaration)?;
        self.semicolon()?;
        Ok(StatementKind::Declaration(declaration))
    }

    /// From the keyword to the last declarator.
    pub(super) fn declaration(&mut self, kind: DeclarationKind) -> Result<Declaration<'a>> {
        let (variable_kind, disposal) = match kind {
            DeclarationKind::Var => (VariableKind::Var, Disposal::None),
            DeclarationKind::Let => (VariableKind::Let, Disposal::None),
            DeclarationKind::Const => (VariableKind::Const, Disposal::None),
            DeclarationKind::Using => (VariableKind::Const, Disposal::Sync),
            DeclarationKind::AwaitUsing => (VariableKind::Const, Disposal::Async),
        };
        if disposal == Disposal::Async {
            self.record_await()?;
            self.advance();
        }
        self.advance();
        let scope = self.scopes.current();
        self.scopes[scope].disposal = self.scopes[scope].disposal.max(disposal);
        let mut declarators = self.list();
        loop {
            let count = self.scopes.declared_count();
            let target = if disposal == Disposal::None {
                self.binding_target(variable_kind)?
            } else {
                self.binding_name(variable_kind)?
            };
            let value = if self.eat(T::Assign) { Some(self.assignment()?) } else { None };
            self.scopes.initialize_since(count, self.scanner.previous_end);
            declarators.push(Declarator { target, value });
            if !self.eat(T::Comma) {
                return Ok(Declaration { kind, declarators: declarators.into_bump_slice() });
            }
        }
    }

    /// Without a name, as `export default` allows, it is bound to `default_name`.
    pub(super) fn function_declaration(&mut self, default_name: Option<Name>) -> Result<StatementKind<'a>> {
        let (header, position) = self.function_header(FunctionKind::Declaration)?;
        let Some(name) = header.name.or(default_name) else {
            return fail(position, "Function statements require a function name");
        };
        let scope = self.scopes[self.scopes.current()].kind;
        let kind = if scope.holds_vars() && scope != ScopeKind::Function(FunctionKind::Module) {
            VariableKind::Var
        } else if self.is_strict() || header.is_async || header.is_generator {
            VariableKind::LexicalFunction
        } else {
            VariableKind::SloppyFunction
        };
        let binding = self.declare(name, kind, position)?;
        self.scopes.mark_hoisted(binding);
        let block_function = (kind == VariableKind::SloppyFunction).then(|| self.scopes.record_block_function(name));
        Ok(StatementKind::Function { binding, function: self.named_function(header, position)?, block_function })
    }

    /// Without a name, as `export default` allows, it is bound to `default_name`.
    pub(super) fn class_declaration(&mut self, default_name: Option<Name>) -> Result<StatementKind<'a>> {
        let position = self.scanner.peek(1).start;
        let value = self.class(default_name.is_none())?;
        let own_name = if let E::Class(class) = value.kind { class.name } else { None };
        self.bind_value(own_name.unwrap_or(Name::DEFAULT_EXPORT), position, value)
    }

    /// `let name = value`, where `value` has just been parsed.
    pub(super) fn bind_value(&mut self, name: Name, position: u32, value: Expr<'a>) -> Result<StatementKind<'a>> {
        let count = self.scopes.declared_count();
        let reference = self.declare(name, VariableKind::Let, position)?;
        self.scopes.initialize_since(count, value.end);
        let declarator = Declarator { target: self.node(position, E::Identifier(reference)), value: Some(value) };
        Ok(StatementKind::Declaration(Declaration {
            kind: DeclarationKind::Let,
            declarators: self.arena.alloc([declarator]),
        }))
    }
}

/// Outside the head of a `for-in` or `for-of`, constants and patterns need a value.
pub(super) fn check_initializers(declaration: Declaration<'_>) -> Result<()> {
    for Declarator { target, .. } in declaration.declarators.iter().filter(|declarator| declarator.value.is_none()) {
        if target.is_pattern() {
            return fail(target.start, "Missing initializer in destructuring declaration");
        }
        if !matches!(declaration.kind, DeclarationKind::Var | DeclarationKind::Let) {
            return fail(target.start, "Missing initializer in const declaration");
        }
    }
    Ok(())
}
