//! Operators, from the comma down to the unary ones.

use super::patterns::CallTarget;
use super::{Context, Parser};
use crate::Name;
use crate::ast::{
    BinaryOperator as B, Expr, ExpressionKind as E, LogicalOperator as L, MemberKey, Operand, UnaryOperator,
};
use crate::error::{Result, fail};
use crate::scanner::T;

const RELATIONAL: u8 = 8;

fn precedence(operator: B) -> u8 {
    match operator {
        B::BitwiseOr => 4,
        B::BitwiseXor => 5,
        B::BitwiseAnd => 6,
        B::Equal | B::NotEqual | B::StrictEqual | B::StrictNotEqual => 7,
        B::Less | B::Greater | B::LessOrEqual | B::GreaterOrEqual | B::In | B::Instanceof => RELATIONAL,
        B::ShiftLeft | B::ShiftRight | B::ShiftRightLogical => 9,
        B::Add | B::Sub => 10,
        B::Mul | B::Div | B::Mod => 11,
        B::Exp => 12,
    }
}

fn logical_precedence(operator: L) -> u8 {
    match operator {
        L::Coalesce => 1,
        L::Or => 2,
        L::And => 3,
    }
}

/// An arrow function is parsed where a primary expression would be, but no operator may follow it.
pub(super) fn is_bare_arrow(expression: Expr<'_>) -> bool {
    !expression.parenthesized
        && matches!(expression.kind, E::Function(function) if function.header.kind == crate::ast::FunctionKind::Arrow)
}

impl<'a> Parser<'a, '_, '_> {
    pub(super) fn expression(&mut self) -> Result<Expr<'a>> {
        let first = self.assignment()?;
        self.sequence_after(first)
    }

    pub(super) fn sequence_after(&mut self, first: Expr<'a>) -> Result<Expr<'a>> {
        if !self.at(T::Comma) {
            return Ok(first);
        }
        let mut items = self.list();
        items.push(first);
        while self.eat(T::Comma) {
            items.push(self.assignment()?);
        }
        Ok(self.node(first.start, E::Sequence(items.into_bump_slice())))
    }

    /// An expression and the bracket that closes it.
    pub(super) fn expression_until(&mut self, close: T) -> Result<Expr<'a>> {
        let expression = self.allowing_in(Self::expression)?;
        self.expect(close)?;
        Ok(expression)
    }

    pub(super) fn assignment(&mut self) -> Result<Expr<'a>> {
        let outer = self.pattern_only.take();
        let expression = self.nested(Self::assignment_inner)?;
        self.reject_pattern_only()?;
        self.pattern_only = outer;
        Ok(expression)
    }

    /// An AssignmentExpression that may yet turn out to be part of a pattern.
    pub(super) fn assignment_or_pattern(&mut self) -> Result<Expr<'a>> {
        let outer = self.pattern_only.take();
        let expression = self.nested(Self::assignment_inner)?;
        if !expression.is_pattern() {
            self.reject_pattern_only()?;
        }
        self.pattern_only = outer.or(self.pattern_only);
        Ok(expression)
    }

    #[inline]
    pub(super) fn reject_pattern_only(&self) -> Result<()> {
        self.pattern_only.map_or(Ok(()), |(position, message)| fail(position, message))
    }

    fn assignment_inner(&mut self) -> Result<Expr<'a>> {
        let start = self.start();
        if self.has(Context::YIELD) && self.at_word(Name::YIELD) {
            return self.yield_expression();
        }
        let target = self.binary(0)?;
        let operator = self.kind();
        if !matches!(operator, T::Question | T::Assign | T::BinaryAssign(_) | T::LogicalAssign(_))
            || is_bare_arrow(target)
        {
            return Ok(target);
        }
        self.advance();
        let kind = match operator {
            T::Question => {
                let consequent = self.allowing_in(Self::assignment)?;
                self.expect(T::Colon)?;
                E::Conditional { test: target, consequent, alternate: self.assignment()? }
            }
            T::BinaryAssign(operator) => {
                self.simple_target(target, CallTarget::ThrowsLater, "Invalid left-hand side in assignment")?;
                E::BinaryAssign { operator, target, value: self.assignment()? }
            }
            T::LogicalAssign(operator) => {
                self.simple_target(target, CallTarget::Invalid, "Invalid left-hand side in assignment")?;
                E::LogicalAssign { operator, target, value: self.assignment()? }
            }
            _ => {
                self.assignment_target(target, "Invalid left-hand side in assignment")?;
                E::Assign { target, value: self.assignment()? }
            }
        };
        Ok(self.node(start, kind))
    }

    fn yield_expression(&mut self) -> Result<Expr<'a>> {
        let start = self.start();
        if self.has(Context::PARAMETERS) {
            return fail(start, "Yield expression not allowed in formal parameter");
        }
        self.advance();
        let has_no_operand = self.at_statement_end()
            || matches!(self.kind(), T::RightParen | T::RightBracket | T::Comma | T::Colon | T::In);
        let kind = if has_no_operand {
            E::Yield(None)
        } else if self.eat(T::STAR) {
            E::YieldStar(self.assignment()?)
        } else {
            E::Yield(Some(self.assignment()?))
        };
        Ok(self.node(start, kind))
    }

    /// The binary operator here, if it binds tighter than `floor`.
    #[inline]
    fn binary_operator(&self, floor: u8) -> Option<B> {
        let operator = match self.kind() {
            T::Binary(operator) => operator,
            T::Instanceof => B::Instanceof,
            T::In if !self.has(Context::NO_IN) => B::In,
            _ => return None,
        };
        (precedence(operator) > floor).then_some(operator)
    }

    /// Operators that bind tighter than `floor`.
    #[inline]
    fn binary(&mut self, floor: u8) -> Result<Expr<'a>> {
        let start = self.start();
        let first = if self.at(T::PrivateName) { self.private_in(floor)? } else { self.unary()? };
        if matches!(self.kind(), T::Binary(_) | T::Logical(_) | T::In | T::Instanceof) && !is_bare_arrow(first) {
            self.nested(|parser| parser.operators_after(first, start, floor))
        } else {
            Ok(first)
        }
    }

    fn operand(&mut self, floor: u8) -> Result<Expr<'a>> {
        let operand = self.binary(floor)?;
        not_an_arrow(operand)
    }

    fn operators_after(&mut self, first: Expr<'a>, start: u32, floor: u8) -> Result<Expr<'a>> {
        let mut rest = self.list();
        while let Some(operator) = self.binary_operator(floor) {
            let position = self.start();
            if operator == B::Exp && !first.parenthesized && matches!(first.kind, E::Unary(..) | E::Await(_)) {
                return fail(position, "A unary operator before ** needs parentheses");
            }
            self.advance();
            let value = self.operand(precedence(operator) - u8::from(operator == B::Exp))?;
            rest.push(Operand { operator, position, value });
        }
        let mut left =
            if rest.is_empty() { first } else { self.node(start, E::Binary { first, rest: rest.into_bump_slice() }) };
        while let T::Logical(operator) = self.kind()
            && logical_precedence(operator) > floor
        {
            let mut operands = self.list();
            operands.push(left);
            while self.eat(T::Logical(operator)) {
                operands.push(self.operand(logical_precedence(operator))?);
            }
            let is_bare_logical =
                |operand: &&Expr<'_>| !operand.parenthesized && matches!(operand.kind, E::Logical(..));
            if let Some(mixed) = operands.iter().find(is_bare_logical).filter(|_| operator == L::Coalesce) {
                return fail(mixed.start, "?? cannot be mixed with && or || without parentheses");
            }
            left = self.node(start, E::Logical(operator, operands.into_bump_slice()));
        }
        Ok(left)
    }

    fn private_in(&mut self, floor: u8) -> Result<Expr<'a>> {
        let (name, start) = (self.scanner.token.name, self.start());
        if floor >= RELATIONAL || self.has(Context::NO_IN) || self.scanner.peek(1).kind != T::In {
            return Err(self.unexpected());
        }
        let name = self.read(name, start);
        self.advance();
        self.advance();
        let object = self.operand(RELATIONAL)?;
        Ok(self.node(start, E::PrivateIn(name, object)))
    }

    #[inline]
    fn unary(&mut self) -> Result<Expr<'a>> {
        let operator = match self.kind() {
            T::Binary(B::Sub) => UnaryOperator::Minus,
            T::Binary(B::Add) => UnaryOperator::Plus,
            T::Not => UnaryOperator::Not,
            T::Tilde => UnaryOperator::BitwiseNot,
            T::Typeof => UnaryOperator::Typeof,
            T::Void => UnaryOperator::Void,
            T::Delete => UnaryOperator::Delete,
            T::Increment | T::Decrement => return self.prefix_update(),
            T::Identifier if self.has(Context::AWAIT) && self.at_word(Name::AWAIT) => return self.await_expression(),
            _ => return self.postfix_update(),
        };
        self.unary_operation(operator)
    }

    /// Steps over a prefix operator and parses its operand.
    fn unary_operand(&mut self) -> Result<Expr<'a>> {
        let is_not = self.at(T::Not);
        self.advance();
        if is_not {
            self.likely_called_at = self.start();
        }
        not_an_arrow(self.nested(Self::unary)?)
    }

    fn unary_operation(&mut self, operator: UnaryOperator) -> Result<Expr<'a>> {
        let start = self.start();
        let operand = self.unary_operand()?;
        if operator == UnaryOperator::Delete {
            match if let E::OptionalChain(chain) = operand.kind { chain.kind } else { operand.kind } {
                E::Identifier(_) if self.is_strict() => {
                    return fail(start, "Delete of an unqualified identifier in strict mode.");
                }
                E::Member { key: MemberKey::Private(_), .. } => {
                    return fail(start, "Private fields can not be deleted");
                }
                _ => {}
            }
        }
        Ok(self.node(start, E::Unary(operator, operand)))
    }

    /// Notes an `await` of any form at the current token.
    pub(super) fn record_await(&mut self) -> Result<()> {
        if self.has(Context::PARAMETERS) {
            return fail(self.start(), "Await expression not allowed in formal parameter");
        }
        self.shared.module.has_top_level_await |= !self.has(Context::RETURN);
        Ok(())
    }

    fn await_expression(&mut self) -> Result<Expr<'a>> {
        let start = self.start();
        self.record_await()?;
        let operand = self.unary_operand()?;
        Ok(self.node(start, E::Await(operand)))
    }

    fn prefix_update(&mut self) -> Result<Expr<'a>> {
        let (start, increment) = (self.start(), self.at(T::Increment));
        let target = self.unary_operand()?;
        self.simple_target(target, CallTarget::ThrowsLater, "Invalid left-hand side expression in prefix operation")?;
        Ok(self.node(start, E::Update { increment, prefix: true, target }))
    }

    #[inline]
    fn postfix_update(&mut self) -> Result<Expr<'a>> {
        let start = self.start();
        let target = self.left_hand_side(true)?;
        if !matches!(self.kind(), T::Increment | T::Decrement) || self.scanner.token.newline_before {
            return Ok(target);
        }
        self.simple_target(target, CallTarget::ThrowsLater, "Invalid left-hand side expression in postfix operation")?;
        let increment = self.at(T::Increment);
        self.advance();
        Ok(self.node(start, E::Update { increment, prefix: false, target }))
    }
}

pub(super) fn not_an_arrow(operand: Expr<'_>) -> Result<Expr<'_>> {
    if is_bare_arrow(operand) { fail(operand.start, "Malformed arrow function parameter list") } else { Ok(operand) }
}
