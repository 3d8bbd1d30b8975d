//! The parser's small steps: tokens, identifiers, nodes, nesting.

use super::{Context, MAX_NESTING, Parser};
use crate::Name;
use crate::ast::{Expr, Expression, ExpressionKind};
use crate::error::{Result, SyntaxError, fail};
use crate::scanner::T;
use crate::scopes::{ReferenceId, Role};

pub(super) const STRICT_EVAL_OR_ARGUMENTS: &str = "Unexpected eval or arguments in strict mode";

impl<'a> Parser<'a, '_, '_> {
    #[inline(always)]
    pub(super) fn kind(&self) -> T {
        self.scanner.token.kind
    }

    /// Where the current token starts.
    #[inline(always)]
    pub(super) fn start(&self) -> u32 {
        self.scanner.token.start
    }

    #[inline(always)]
    pub(super) fn at(&self, kind: T) -> bool {
        self.kind() == kind
    }

    #[inline(always)]
    pub(super) fn at_word(&self, name: Name) -> bool {
        self.scanner.token.is(name)
    }

    #[inline(always)]
    pub(super) fn advance(&mut self) {
        self.scanner.advance();
    }

    #[inline(always)]
    pub(super) fn eat(&mut self, kind: T) -> bool {
        let found = self.at(kind);
        if found {
            self.advance();
        }
        found
    }

    pub(super) fn eat_word(&mut self, name: Name) -> bool {
        self.at_word(name) && self.eat(T::Identifier)
    }

    #[inline(always)]
    pub(super) fn expect(&mut self, kind: T) -> Result<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.unexpected()) }
    }

    pub(super) fn expect_word(&mut self, name: Name) -> Result<()> {
        if self.eat_word(name) { Ok(()) } else { Err(self.unexpected()) }
    }

    /// After an item of a list: a comma, unless the list ends.
    pub(super) fn separator(&mut self, close: T) -> Result<()> {
        if self.at(close) { Ok(()) } else { self.expect(T::Comma) }
    }

    /// Whether a statement may end here.
    pub(super) fn at_statement_end(&self) -> bool {
        matches!(self.kind(), T::Semicolon | T::RightBrace | T::End) || self.scanner.token.newline_before
    }

    pub(super) fn semicolon(&mut self) -> Result<()> {
        if self.eat(T::Semicolon) || self.at_statement_end() { Ok(()) } else { Err(self.unexpected()) }
    }

    #[cold]
    pub(super) fn unexpected(&mut self) -> Box<SyntaxError> {
        let token = self.scanner.token;
        if token.kind == T::Illegal {
            // Looking ahead may have replaced this token's error with a later one.
            self.scanner.seek(token.start);
            if let Some(error) = self.scanner.error.take() {
                return error;
            }
        }
        let text = String::from_utf8_lossy(self.scanner.text(token.start, token.end));
        let message = match token.kind {
            T::End => "Unexpected end of input".into(),
            T::Number | T::BigInt => "Unexpected number".into(),
            T::String => "Unexpected string".into(),
            T::Backtick => "Unexpected template string".into(),
            T::EscapedKeyword => "Keyword must not contain escaped characters".into(),
            T::Identifier | T::PrivateName => format!("Unexpected identifier '{text}'"),
            _ => format!("Unexpected token '{text}'"),
        };
        SyntaxError::new(token.start, message)
    }

    #[inline(always)]
    pub(super) fn has(&self, context: Context) -> bool {
        self.context.intersects(context)
    }

    pub(super) fn is_strict(&self) -> bool {
        self.has(Context::STRICT)
    }

    #[inline(always)]
    pub(super) fn in_context<R>(&mut self, context: Context, parse: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        let outer = std::mem::replace(&mut self.context, context);
        let result = parse(self);
        self.context = outer;
        result
    }

    /// Inside brackets `in` is an operator again.
    #[inline(always)]
    pub(super) fn allowing_in<R>(&mut self, parse: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        self.in_context(self.context - Context::NO_IN, parse)
    }

    /// Every cycle of the grammar passes through here.
    #[inline(always)]
    pub(super) fn nested<R>(&mut self, parse: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        self.shared.depth += 1;
        self.reach(self.shared.depth)?;
        let result = parse(self);
        self.shared.depth -= 1;
        result
    }

    #[inline(always)]
    pub(super) fn reach(&mut self, depth: u32) -> Result<()> {
        self.shared.deepest = self.shared.deepest.max(depth);
        if depth > MAX_NESTING {
            return Err(SyntaxError::limit(self.start(), "The source text is nested too deeply"));
        }
        Ok(())
    }

    /// An expression that ends with the last token consumed.
    #[inline]
    pub(super) fn node(&self, start: u32, kind: ExpressionKind<'a>) -> Expr<'a> {
        self.arena.alloc(Expression { kind, start, end: self.scanner.previous_end, parenthesized: false })
    }

    pub(super) fn list<I>(&self) -> bumpalo::collections::Vec<'a, I> {
        bumpalo::collections::Vec::new_in(self.arena)
    }

    #[inline]
    pub(super) fn read(&mut self, name: Name, position: u32) -> ReferenceId {
        self.scopes.refer(name, position, Role::Read)
    }

    /// Any word, as after a dot.
    pub(super) fn identifier_name(&mut self) -> Result<Name> {
        if !self.scanner.token.is_word {
            return Err(self.unexpected());
        }
        let name = self.scanner.token.name;
        self.advance();
        Ok(name)
    }

    /// A word that is not reserved here.
    #[inline]
    pub(super) fn identifier(&mut self) -> Result<Name> {
        let (name, start) = (self.scanner.token.name, self.start());
        self.expect(T::Identifier)?;
        self.check_identifier(name, start)?;
        Ok(name)
    }

    #[inline]
    pub(super) fn check_identifier(&self, name: Name, position: u32) -> Result<()> {
        if name == Name::AWAIT && self.has(Context::AWAIT | Context::MODULE | Context::STATIC_BLOCK)
            || name == Name::YIELD && self.has(Context::YIELD)
        {
            return fail(position, "Unexpected reserved word");
        }
        if name.is_reserved_in_strict_mode() && self.is_strict() {
            return fail(position, "Unexpected strict mode reserved word");
        }
        Ok(())
    }

    pub(super) fn binding_identifier(&mut self) -> Result<Name> {
        let start = self.start();
        let name = self.identifier()?;
        if self.is_strict() {
            check_strict_binding(name, start)?;
        }
        Ok(name)
    }

    /// A use of the variable `name`, which has been consumed.
    #[inline]
    pub(super) fn identifier_reference(&mut self, name: Name, start: u32) -> Result<Expr<'a>> {
        if name == Name::ARGUMENTS && self.has(Context::NO_ARGUMENTS) {
            return fail(start, "'arguments' is not allowed in class field initializer or static initialization block");
        }
        let reference = self.read(name, start);
        Ok(self.node(start, ExpressionKind::Identifier(reference)))
    }
}

pub(super) fn check_strict_binding(name: Name, position: u32) -> Result<()> {
    if name.is_eval_or_arguments() {
        return fail(position, STRICT_EVAL_OR_ARGUMENTS);
    }
    if name.is_reserved_in_strict_mode() {
        return fail(position, "Unexpected strict mode reserved word");
    }
    Ok(())
}
