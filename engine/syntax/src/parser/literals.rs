//! Array, object, template and regular expression literals.

use super::Parser;
use crate::Name;
use crate::ast::{
    Expr, ExpressionKind as E, FunctionHeader, FunctionKind, Method, Property, PropertyKey, RegExp, Template,
    TemplateString,
};
use crate::error::{Result, SyntaxError, fail};
use crate::scanner::{T, Token};
use crate::scopes::{ScopeId, ScopeKind, VariableKind};

/// What comes before the value or parameters of a property or class member.
pub(super) struct MemberHead<'a> {
    pub key: PropertyKey<'a>,
    /// The first token of the key.
    pub token: Token,
    /// Present if parameters follow.
    pub method: Option<FunctionHeader>,
}

impl<'a> Parser<'a, '_, '_> {
    pub(super) fn number_value(&self) -> Result<f64> {
        if self.scanner.token.legacy_octal && self.is_strict() {
            return fail(self.start(), "Numbers with a leading zero are not allowed in strict mode.");
        }
        Ok(self.scanner.token.number)
    }

    pub(super) fn string_value(&mut self) -> Result<&'a [u16]> {
        if self.scanner.token.legacy_octal && self.is_strict() {
            return fail(self.start(), super::functions::STRICT_OCTAL_ESCAPE);
        }
        Ok(self.arena.alloc_slice_copy(&self.scanner.string_value()))
    }

    pub(super) fn regexp(&mut self) -> Result<Expr<'a>> {
        let start = self.start();
        let (source, flags) = self.scanner.regexp()?;
        let pattern = self.arena.alloc_slice_copy(&crate::text::to_utf16(source));
        let flags = self.arena.alloc_str(&String::from_utf8_lossy(flags));
        if !self.shared.is_reparse
            && let Err(error) = t8_regexp::validate(pattern, flags)
        {
            let source = String::from_utf8_lossy(source);
            return Err(SyntaxError::new(start, format!("Invalid regular expression: /{source}/{flags}: {error}")));
        }
        Ok(self.node(start, E::RegExp(self.arena.alloc(RegExp { pattern, flags }))))
    }

    /// Parses a template, adding its substitutions to `values`.
    fn template_strings(
        &mut self,
        values: &mut bumpalo::collections::Vec<'a, Expr<'a>>,
        is_tagged: bool,
    ) -> Result<&'a [TemplateString<'a>]> {
        let mut strings = self.list();
        loop {
            let part = self.scanner.template_part()?;
            let cooked = if is_tagged { part.cooked.ok() } else { Some(part.cooked?) };
            let cooked = cooked.map(|cooked| &*self.arena.alloc_slice_copy(&cooked));
            strings.push(TemplateString { cooked, raw: self.arena.alloc_slice_copy(&part.raw) });
            if part.is_last {
                return Ok(strings.into_bump_slice());
            }
            values.push(self.allowing_in(Self::expression)?);
            if !self.at(T::RightBrace) {
                return Err(self.unexpected());
            }
        }
    }

    pub(super) fn template(&mut self) -> Result<Expr<'a>> {
        let start = self.start();
        let mut values = self.list();
        let strings = self.template_strings(&mut values, false)?;
        let strings = self.arena.alloc_slice_fill_iter(strings.iter().map(|string| string.cooked.unwrap_or_default()));
        let template = self.arena.alloc(Template { strings, substitutions: values.into_bump_slice() });
        Ok(self.node(start, E::Template(template)))
    }

    pub(super) fn tagged_template_arguments(&mut self) -> Result<&'a [Expr<'a>]> {
        let start = self.start();
        let mut arguments = self.list();
        let strings = self.template_strings(&mut arguments, true)?;
        arguments.insert(0, self.node(start, E::TemplateObject(strings)));
        Ok(arguments.into_bump_slice())
    }

    pub(super) fn array_literal(&mut self) -> Result<Expr<'a>> {
        self.array_of(|parser| parser.possibly_spread(Self::assignment_or_pattern))
    }

    /// The brackets, commas and elisions of an array literal or pattern.
    pub(super) fn array_of(&mut self, mut element: impl FnMut(&mut Self) -> Result<Expr<'a>>) -> Result<Expr<'a>> {
        let start = self.start();
        self.advance();
        let mut elements = self.list();
        while !self.eat(T::RightBracket) {
            elements.push(if self.at(T::Comma) { self.node(self.start(), E::Elision) } else { element(self)? });
            self.separator(T::RightBracket)?;
        }
        Ok(self.node(start, E::Array(elements.into_bump_slice())))
    }

    /// The braces and commas of an object literal or pattern.
    pub(super) fn object_of(
        &mut self,
        mut property: impl FnMut(&mut Self) -> Result<Property<'a>>,
    ) -> Result<Expr<'a>> {
        let start = self.start();
        self.advance();
        let mut properties = self.list();
        while !self.eat(T::RightBrace) {
            properties.push(property(self)?);
            self.separator(T::RightBrace)?;
        }
        Ok(self.node(start, E::Object(properties.into_bump_slice())))
    }

    pub(super) fn object_literal(&mut self) -> Result<Expr<'a>> {
        let mut has_prototype = false;
        self.object_of(|parser| {
            let start = parser.start();
            let property = parser.property()?;
            if matches!(property, Property::Prototype(_)) && std::mem::replace(&mut has_prototype, true) {
                parser
                    .pattern_only
                    .get_or_insert((start, "Duplicate __proto__ fields are not allowed in object literals"));
            }
            Ok(property)
        })
    }

    fn property(&mut self) -> Result<Property<'a>> {
        if self.eat(T::Ellipsis) {
            return Ok(Property::Spread(self.assignment_or_pattern()?));
        }
        let MemberHead { key, token, method } = self.member_head(false)?;
        if let Some(header) = method {
            return Ok(Property::Method(key, self.method(header)?));
        }
        if self.eat(T::Colon) {
            let value = self.assignment_or_pattern()?;
            return Ok(if self.key_is(key, Name::PROTO) {
                Property::Prototype(value)
            } else {
                Property::Value(key, value)
            });
        }
        if token.kind != T::Identifier {
            return Err(self.unexpected());
        }
        self.check_identifier(token.name, token.start)?;
        let target = self.identifier_reference(token.name, token.start)?;
        if !self.at(T::Assign) {
            return Ok(Property::Value(key, target));
        }
        let position = self.start();
        self.pattern_only.get_or_insert((position, "Invalid shorthand property initializer"));
        Ok(Property::Value(key, self.with_default(target)?))
    }

    /// Whether `key` is `name`, as a word or a string.
    pub(super) fn key_is(&self, key: PropertyKey<'_>, name: Name) -> bool {
        match key {
            PropertyKey::Name(key) => key == name,
            PropertyKey::String(key) => key.iter().copied().eq(self.scanner.names.text(name).encode_utf16()),
            _ => false,
        }
    }

    pub(super) fn property_key(&mut self, allow_private: bool) -> Result<PropertyKey<'a>> {
        let key = match self.kind() {
            T::String => PropertyKey::String(self.string_value()?),
            T::Number => PropertyKey::Number(self.number_value()?),
            T::PrivateName if allow_private => PropertyKey::Private(self.read(self.scanner.token.name, self.start())),
            T::BigInt => return Ok(PropertyKey::Computed(self.primary(false)?)),
            T::LeftBracket => {
                self.advance();
                let key = self.allowing_in(Self::assignment)?;
                self.expect(T::RightBracket)?;
                return Ok(PropertyKey::Computed(key));
            }
            _ => return Ok(PropertyKey::Name(self.identifier_name()?)),
        };
        self.advance();
        Ok(key)
    }

    /// Consumes `get`, `set`, `async` or `static` if it is a modifier here, and not itself the key.
    pub(super) fn eat_modifier(&mut self, modifier: Name) -> bool {
        if !self.at_word(modifier) {
            return false;
        }
        let next = self.scanner.peek(1);
        let starts_key = match next.kind {
            T::STAR => modifier == Name::ASYNC || modifier == Name::STATIC,
            T::LeftBrace => modifier == Name::STATIC,
            T::String | T::Number | T::BigInt | T::PrivateName | T::LeftBracket => true,
            _ => next.is_word,
        };
        starts_key && !(modifier == Name::ASYNC && next.newline_before) && self.eat(T::Identifier)
    }

    pub(super) fn member_head(&mut self, allow_private: bool) -> Result<MemberHead<'a>> {
        let start = self.start();
        let is_async = self.eat_modifier(Name::ASYNC);
        let is_generator = self.eat(T::STAR);
        let kind = if is_async || is_generator {
            FunctionKind::Method
        } else if self.eat_modifier(Name::GET) {
            FunctionKind::Getter
        } else if self.eat_modifier(Name::SET) {
            FunctionKind::Setter
        } else {
            FunctionKind::Method
        };
        let token = self.scanner.token;
        let key = self.property_key(allow_private)?;
        let is_method = token.start != start || self.at(T::LeftParen);
        Ok(MemberHead { key, token, method: is_method.then(|| self.header(kind, start, is_async, is_generator)) })
    }

    pub(super) fn enter_home_scope(&mut self, start: u32) -> ScopeId {
        let home = self.scopes.enter(ScopeKind::Home, start);
        self.scopes.add_variable(home, Name::HOME_OBJECT, VariableKind::Internal, start);
        home
    }

    pub(super) fn method(&mut self, header: FunctionHeader) -> Result<Method<'a>> {
        let home = self.enter_home_scope(header.start);
        let function = self.function(header)?;
        self.scopes.leave();
        Ok(Method { home, function })
    }
}
