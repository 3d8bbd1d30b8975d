//! Primary expressions, and the member accesses and calls after them.

use super::expressions::{is_bare_arrow, not_an_arrow};
use super::{Context, Parser};
use crate::Name;
use crate::ast::{BinaryOperator, Expr, Expression, ExpressionKind as E, FunctionKind, MemberKey, SuperCall};
use crate::error::{Result, fail};
use crate::scanner::T;
use crate::scopes::Role;

impl<'a> Parser<'a, '_, '_> {
    /// Without `allow_calls`, this is the operand of a `new`.
    pub(super) fn left_hand_side(&mut self, allow_calls: bool) -> Result<Expr<'a>> {
        let start = self.start();
        let outer_deepest = std::mem::replace(&mut self.shared.deepest, self.shared.depth);
        let mut expression =
            if self.at(T::Identifier) { self.word()? } else { self.nested(|parser| parser.primary(allow_calls))? };
        if matches!(self.kind(), T::Dot | T::LeftBracket | T::LeftParen | T::QuestionDot | T::Backtick)
            && !is_bare_arrow(expression)
        {
            expression = self.nested(|parser| parser.suffixes(expression, start, allow_calls))?;
        }
        self.shared.deepest = self.shared.deepest.max(outer_deepest);
        Ok(expression)
    }

    fn suffixes(&mut self, mut expression: Expr<'a>, start: u32, allow_calls: bool) -> Result<Expr<'a>> {
        let mut is_optional = false;
        loop {
            if self.is_preparsing && self.at(T::Dot) && self.scanner.skip_dotted_word() {
                // No early error depends on which name it is.
                let key = MemberKey::Name(Name::UNDEFINED);
                expression = self.node(start, E::Member { object: expression, key, position: start });
                self.reach(self.shared.deepest + 1)?;
                continue;
            }
            let mut is_dotted = self.eat(T::Dot);
            if !is_dotted && self.at(T::QuestionDot) {
                if !allow_calls {
                    return fail(self.start(), "Invalid optional chain from new expression");
                }
                expression = self.node(start, E::Optional(expression));
                self.advance();
                is_optional = true;
                is_dotted = !matches!(self.kind(), T::LeftBracket | T::LeftParen | T::Backtick);
            }
            let position = self.start();
            expression = match self.kind() {
                _ if is_dotted => {
                    let key = self.dotted_key()?;
                    self.node(start, E::Member { object: expression, key, position })
                }
                T::LeftBracket => {
                    self.advance();
                    let key = MemberKey::Computed(self.expression_until(T::RightBracket)?);
                    self.node(start, E::Member { object: expression, key, position })
                }
                T::LeftParen if allow_calls => {
                    let arguments = self.arguments()?;
                    self.call(start, expression, arguments)
                }
                T::Backtick if is_optional => return fail(position, "Invalid tagged template on optional chain"),
                T::Backtick => {
                    let arguments = self.tagged_template_arguments()?;
                    self.node(start, E::Call { callee: expression, arguments })
                }
                _ if is_optional => return Ok(self.node(start, E::OptionalChain(expression))),
                _ => return Ok(expression),
            };
            self.reach(self.shared.deepest + 1)?;
        }
    }

    fn dotted_key(&mut self) -> Result<MemberKey<'a>> {
        if !self.at(T::PrivateName) {
            return Ok(MemberKey::Name(self.identifier_name()?));
        }
        let reference = self.read(self.scanner.token.name, self.start());
        self.advance();
        Ok(MemberKey::Private(reference))
    }

    fn call(&mut self, start: u32, callee: Expr<'a>, arguments: &'a [Expr<'a>]) -> Expr<'a> {
        let call = self.node(start, E::Call { callee, arguments });
        if !matches!(callee.kind, E::Identifier(reference) if self.scopes[reference].name == Name::EVAL) {
            return call;
        }
        self.scopes.record_eval(start, self.is_strict(), self.has(Context::SUPER_CALL));
        self.node(start, E::PossiblyEval { call, context: self.context & Context::LEXICAL })
    }

    fn arguments(&mut self) -> Result<&'a [Expr<'a>]> {
        self.arguments_with(Self::assignment)
    }

    fn arguments_with(&mut self, argument: fn(&mut Self) -> Result<Expr<'a>>) -> Result<&'a [Expr<'a>]> {
        self.expect(T::LeftParen)?;
        self.allowing_in(|parser| {
            let mut arguments = parser.list();
            while !parser.eat(T::RightParen) {
                arguments.push(parser.possibly_spread(argument)?);
                parser.separator(T::RightParen)?;
            }
            Ok(arguments.into_bump_slice())
        })
    }

    #[inline]
    pub(super) fn possibly_spread(&mut self, item: fn(&mut Self) -> Result<Expr<'a>>) -> Result<Expr<'a>> {
        let start = self.start();
        if !self.eat(T::Ellipsis) {
            return item(self);
        }
        let operand = item(self)?;
        Ok(self.node(start, E::Spread(operand)))
    }

    /// What starts with an identifier: a variable, an arrow function, or something `async`.
    #[inline]
    fn word(&mut self) -> Result<Expr<'a>> {
        let start = self.start();
        if self.at_word(Name::ASYNC)
            && let Some(expression) = self.nested(Self::after_async)?
        {
            return Ok(expression);
        }
        let bookmark = self.scanner.bookmark();
        let name = self.identifier()?;
        if self.at(T::Arrow) {
            self.scanner.rewind(bookmark);
            return self.arrow_function(start, false);
        }
        self.identifier_reference(name, start)
    }

    fn after_async(&mut self) -> Result<Option<Expr<'a>>> {
        let start = self.start();
        let next = self.scanner.peek(1);
        let is_arrow = match next.kind {
            _ if next.newline_before => false,
            T::Function => return self.function_expression().map(Some),
            T::Identifier => self.scanner.peek(2).kind == T::Arrow,
            T::LeftParen => self.async_arrow_follows(next.start)?,
            _ => false,
        };
        if !is_arrow {
            return Ok(None);
        }
        self.advance();
        self.arrow_function(start, true).map(Some)
    }

    /// Tells `async (a) => b` from a call of something named `async`, and consumes nothing.
    fn async_arrow_follows(&mut self, parenthesis: u32) -> Result<bool> {
        if let Some(&is_arrow) = self.shared.arrow_starts.get(&parenthesis) {
            return Ok(is_arrow);
        }
        let (bookmark, mark, pattern_only) = (self.scanner.bookmark(), self.scopes.mark(), self.pattern_only);
        self.advance();
        self.arguments_with(Self::assignment_or_pattern)?;
        let is_arrow = self.at(T::Arrow);
        self.shared.arrow_starts.insert(parenthesis, is_arrow);
        self.scanner.rewind(bookmark);
        self.scopes.truncate(mark);
        self.pattern_only = pattern_only;
        Ok(is_arrow)
    }

    pub(super) fn primary(&mut self, allow_calls: bool) -> Result<Expr<'a>> {
        let start = self.start();
        let kind = match self.kind() {
            T::This => E::This(self.read(Name::THIS, start)),
            T::Null => E::Null,
            T::True => E::Boolean(true),
            T::False => E::Boolean(false),
            T::Number => E::Number(self.number_value()?),
            T::BigInt => {
                let (digits, radix) = self.scanner.bigint_value();
                E::BigInt { digits: self.arena.alloc_str(&digits), radix }
            }
            T::String if self.is_preparsing && !self.scanner.token.legacy_octal => E::String(&[]),
            T::String => E::String(self.string_value()?),
            T::LeftParen => return self.parenthesized_or_arrow(),
            T::LeftBracket => return self.allowing_in(Self::array_literal),
            T::LeftBrace => return self.allowing_in(Self::object_literal),
            T::Function => return self.function_expression(),
            T::Class => return self.class(false),
            T::Backtick => return self.template(),
            T::Binary(BinaryOperator::Div) | T::BinaryAssign(BinaryOperator::Div) => return self.regexp(),
            T::Binary(BinaryOperator::Mod) if self.shared.options.natives => return self.native_call(),
            T::New => return self.new_expression(),
            T::Super => return self.super_expression(allow_calls),
            T::Import => return self.import_expression(allow_calls),
            _ => return Err(self.unexpected()),
        };
        self.advance();
        Ok(self.node(start, kind))
    }

    /// Reads what is in the parentheses as an expression, and once more as parameters if it was those.
    fn parenthesized_or_arrow(&mut self) -> Result<Expr<'a>> {
        let start = self.start();
        if !self.shared.arrow_starts.contains_key(&start) {
            let (bookmark, mark) = (self.scanner.bookmark(), self.scopes.mark());
            let (pattern_only, likely_called_at) = (self.pattern_only.take(), self.likely_called_at);
            let inner = self.allowing_in(Self::parenthesized)?;
            if let Some(inner) = inner.filter(|_| !self.at(T::Arrow)) {
                self.reject_pattern_only()?;
                self.pattern_only = pattern_only;
                let end = self.scanner.previous_end;
                return Ok(self.arena.alloc(Expression { kind: inner.kind, start, end, parenthesized: true }));
            }
            self.shared.arrow_starts.insert(start, true);
            self.scanner.rewind(bookmark);
            self.scopes.truncate(mark);
            (self.pattern_only, self.likely_called_at) = (pattern_only, likely_called_at);
        }
        self.arrow_function(start, false)
    }

    /// `None` as soon as it can only be a list of parameters.
    fn parenthesized(&mut self) -> Result<Option<Expr<'a>>> {
        self.advance();
        self.likely_called_at = self.start();
        let mut items = self.list();
        loop {
            if matches!(self.kind(), T::RightParen | T::Ellipsis) {
                return Ok(None);
            }
            items.push(self.assignment_or_pattern()?);
            if !self.eat(T::Comma) {
                break;
            }
        }
        let inner =
            if let [only] = items[..] { only } else { self.node(items[0].start, E::Sequence(items.into_bump_slice())) };
        self.expect(T::RightParen)?;
        Ok(Some(inner))
    }

    fn arrow_function(&mut self, start: u32, is_async: bool) -> Result<Expr<'a>> {
        let header = self.header(FunctionKind::Arrow, start, is_async, false);
        let function = self.nested(|parser| parser.function(header))?;
        Ok(self.node(start, E::Function(function)))
    }

    fn native_call(&mut self) -> Result<Expr<'a>> {
        let start = self.start();
        self.advance();
        let name = self.identifier_name()?;
        let arguments = self.arguments()?;
        if let Some(spread) = arguments.iter().find(|argument| matches!(argument.kind, E::Spread(_))) {
            return fail(spread.start, "Intrinsic calls do not support spread arguments");
        }
        Ok(self.node(start, E::Native { name, arguments }))
    }

    fn new_expression(&mut self) -> Result<Expr<'a>> {
        let start = self.start();
        self.advance();
        if self.eat(T::Dot) {
            self.expect_word(Name::TARGET)?;
            if !self.has(Context::NEW_TARGET) {
                return fail(start, "new.target expression is not allowed here");
            }
            let reference = self.read(Name::NEW_TARGET, start);
            return Ok(self.node(start, E::NewTarget(reference)));
        }
        let callee = not_an_arrow(self.left_hand_side(false)?)?;
        let arguments = if self.at(T::LeftParen) { self.arguments()? } else { &[] };
        Ok(self.node(start, E::New { callee, arguments }))
    }

    fn super_expression(&mut self, allow_calls: bool) -> Result<Expr<'a>> {
        let start = self.start();
        self.advance();
        match self.kind() {
            T::LeftParen if allow_calls && self.has(Context::SUPER_CALL) => {
                let arguments = self.arguments()?;
                Ok(self.super_call(start, Some(arguments)))
            }
            T::Dot if self.scanner.peek(1).kind == T::PrivateName => fail(start, "Unexpected private field"),
            T::Dot | T::LeftBracket if self.has(Context::SUPER_PROPERTY) => {
                let kind =
                    E::Super { this: self.read(Name::THIS, start), home_object: self.read(Name::HOME_OBJECT, start) };
                Ok(self.node(start, kind))
            }
            _ => fail(start, "'super' keyword unexpected here"),
        }
    }

    pub(super) fn super_call(&mut self, start: u32, arguments: Option<&'a [Expr<'a>]>) -> Expr<'a> {
        let call = SuperCall {
            arguments,
            this: self.scopes.refer(Name::THIS, start, Role::Assign),
            new_target: self.read(Name::NEW_TARGET, start),
            this_function: self.read(Name::THIS_FUNCTION, start),
            fields: self.read(Name::FIELDS, start),
        };
        self.node(start, E::SuperCall(self.arena.alloc(call)))
    }

    fn import_expression(&mut self, allow_calls: bool) -> Result<Expr<'a>> {
        let start = self.start();
        self.advance();
        if self.eat(T::Dot) {
            self.expect_word(Name::META)?;
            if !self.has(Context::MODULE) {
                return fail(start, "Cannot use 'import.meta' outside a module");
            }
            return Ok(self.node(start, E::ImportMeta));
        }
        if !self.at(T::LeftParen) && !self.has(Context::MODULE) {
            return fail(start, "Cannot use import statement outside a module");
        }
        if !allow_calls {
            return fail(start, "Cannot use new with import");
        }
        let arguments = self.arguments()?;
        if !(1..=2).contains(&arguments.len()) || arguments.iter().any(|argument| matches!(argument.kind, E::Spread(_)))
        {
            return fail(start, "import() takes a specifier and, optionally, options");
        }
        Ok(self.node(start, E::ImportCall { specifier: arguments[0], options: arguments.get(1).copied() }))
    }
}
