//! Binding patterns, and expressions that turn out to be the target of an assignment.

use super::tokens::STRICT_EVAL_OR_ARGUMENTS;
use super::{Context, Parser};
use crate::Name;
use crate::ast::{Expr, ExpressionKind as E, Property};
use crate::error::{Result, SyntaxError, fail};
use crate::scanner::T;
use crate::scopes::{ReferenceId, Role, VariableKind};

const INVALID_TARGET: &str = "Invalid destructuring assignment target";
const REST_NOT_LAST: &str = "Rest element must be last element";

/// What `f() = 1` and its like are in sloppy code.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum CallTarget {
    Invalid,
    /// A `ReferenceError` at run time (Annex B.3.9).
    ThrowsLater,
}

impl<'a> Parser<'a, '_, '_> {
    pub(super) fn simple_target(&mut self, target: Expr<'a>, call: CallTarget, message: &str) -> Result<()> {
        let allows_call = call == CallTarget::ThrowsLater && !self.is_strict();
        match target.kind {
            E::Identifier(reference) => {
                if self.is_strict() && self.scopes[reference].name.is_eval_or_arguments() {
                    return fail(target.start, STRICT_EVAL_OR_ARGUMENTS);
                }
                self.scopes.mark_assigned(reference);
                Ok(())
            }
            E::Member { .. } => Ok(()),
            E::Call { arguments: [first, ..], .. } if matches!(first.kind, E::TemplateObject(_)) => {
                fail(target.start, message)
            }
            E::Call { .. } | E::PossiblyEval { .. } if allows_call => Ok(()),
            _ => fail(target.start, message),
        }
    }

    /// Checks what stands before `=`, `in` or `of`.
    pub(super) fn assignment_target(&mut self, target: Expr<'a>, message: &str) -> Result<()> {
        if !target.is_pattern() {
            return self.simple_target(target, CallTarget::ThrowsLater, message);
        }
        self.pattern_only = None;
        self.assignment_pattern(target)
    }

    fn assignment_pattern(&mut self, pattern: Expr<'a>) -> Result<()> {
        match pattern.kind {
            E::Array(elements) if !pattern.parenthesized => {
                elements.iter().try_for_each(|element| match element.kind {
                    E::Elision => Ok(()),
                    E::Spread(rest) => {
                        self.check_rest_is_last(rest)?;
                        self.assignment_pattern(rest)
                    }
                    _ => self.assignment_element(element),
                })
            }
            E::Object(properties) if !pattern.parenthesized => {
                properties.iter().try_for_each(|property| match *property {
                    Property::Value(_, element) | Property::Prototype(element) => self.assignment_element(element),
                    Property::Spread(rest) => {
                        self.check_rest_is_last(rest)?;
                        self.simple_target(rest, CallTarget::Invalid, INVALID_TARGET)
                    }
                    Property::Method(_, method) => fail(method.function.header.start, INVALID_TARGET),
                })
            }
            _ => self.simple_target(pattern, CallTarget::Invalid, INVALID_TARGET),
        }
    }

    fn assignment_element(&mut self, element: Expr<'a>) -> Result<()> {
        match element.kind {
            // It was checked when its `=` was found.
            E::Assign { target, .. } if !element.parenthesized && target.is_pattern() => Ok(()),
            E::Assign { target, .. } if !element.parenthesized => self.assignment_pattern(target),
            _ => self.assignment_pattern(element),
        }
    }

    /// The tree does not record a trailing comma, so this looks at the text.
    fn check_rest_is_last(&mut self, rest: Expr<'a>) -> Result<()> {
        let bookmark = self.scanner.bookmark();
        self.scanner.seek(rest.end);
        let has_comma = self.at(T::Comma);
        self.scanner.rewind(bookmark);
        if has_comma { fail(rest.start, REST_NOT_LAST) } else { Ok(()) }
    }

    /// Declares `name`, and returns the reference through which its declaration writes to it.
    pub(super) fn declare(&mut self, name: Name, kind: VariableKind, position: u32) -> Result<ReferenceId> {
        if name == Name::LET
            && matches!(kind, VariableKind::Let | VariableKind::Const)
            && !self.has(Context::PARAMETERS)
        {
            return fail(position, "let is disallowed as a lexically bound name");
        }
        let count = self.scopes.declared_count();
        if self.scopes.declare(name, kind, position).is_none() {
            return Err(SyntaxError::redeclaration(position, self.scanner.names.text(name)));
        }
        if kind == VariableKind::Parameter && self.scopes.declared_count() == count {
            self.duplicate_parameter.get_or_insert(position);
        }
        Ok(self.scopes.refer(name, position, if kind == VariableKind::Var { Role::Assign } else { Role::Initialize }))
    }

    pub(super) fn binding_name(&mut self, kind: VariableKind) -> Result<Expr<'a>> {
        let start = self.start();
        let name = self.binding_identifier()?;
        let reference = self.declare(name, kind, start)?;
        Ok(self.node(start, E::Identifier(reference)))
    }

    /// A name or a pattern, whose variables are declared as `kind`.
    pub(super) fn binding_target(&mut self, kind: VariableKind) -> Result<Expr<'a>> {
        match self.kind() {
            T::LeftBracket => self.in_pattern(|parser| parser.array_of(|parser| parser.binding_element_or_rest(kind))),
            T::LeftBrace => self.in_pattern(|parser| parser.object_of(|parser| parser.binding_property(kind))),
            _ => self.binding_name(kind),
        }
    }

    fn in_pattern(&mut self, parse: impl FnOnce(&mut Self) -> Result<Expr<'a>>) -> Result<Expr<'a>> {
        self.nested(|parser| parser.nested(|parser| parser.allowing_in(parse)))
    }

    pub(super) fn with_default(&mut self, target: Expr<'a>) -> Result<Expr<'a>> {
        if !self.eat(T::Assign) {
            return Ok(target);
        }
        let value = self.assignment()?;
        Ok(self.node(target.start, E::Assign { target, value }))
    }

    pub(super) fn binding_element_or_rest(&mut self, kind: VariableKind) -> Result<Expr<'a>> {
        let start = self.start();
        let is_rest = self.eat(T::Ellipsis);
        let target = self.binding_target(kind)?;
        if !is_rest {
            return self.with_default(target);
        }
        self.check_rest_is_last(target)?;
        Ok(self.node(start, E::Spread(target)))
    }

    fn binding_property(&mut self, kind: VariableKind) -> Result<Property<'a>> {
        if self.eat(T::Ellipsis) {
            let rest = self.binding_name(kind)?;
            self.check_rest_is_last(rest)?;
            return Ok(Property::Spread(rest));
        }
        let bookmark = self.scanner.bookmark();
        let is_word = self.scanner.token.is_word;
        let key = self.property_key(false)?;
        if is_word && !self.at(T::Colon) {
            self.scanner.rewind(bookmark);
        } else {
            self.expect(T::Colon)?;
        }
        let target = self.binding_target(kind)?;
        Ok(Property::Value(key, self.with_default(target)?))
    }
}
