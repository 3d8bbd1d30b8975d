//! Classes. Their fields, private methods and static blocks become the statements of two made-up functions.

use super::functions::body_context;
use super::literals::MemberHead;
use super::{Context, Parser};
use crate::Name;
use crate::ast::{
    Block, Class, ClassMember, Expr, ExpressionKind as E, Field, Function, FunctionBody, FunctionHeader, FunctionKind,
    Method, PropertyKey, Signature, Statement, StatementKind,
};
use crate::error::{Result, SyntaxError, fail};
use crate::scanner::{T, Token};
use crate::scopes::{ReferenceId, Role, ScopeId, ScopeKind, VariableKind};
use rustc_hash::FxHashMap;

/// The function that sets up an instance, or the class itself.
struct Initializer<'a> {
    header: FunctionHeader,
    home: ScopeId,
    scope: ScopeId,
    /// These are all in place before any field is.
    private_methods: Vec<Statement<'a>>,
    fields: Vec<Statement<'a>>,
}

struct ClassBody<'a> {
    scope: ScopeId,
    constructor_kind: FunctionKind,
    constructor: Option<Method<'a>>,
    members: Vec<ClassMember<'a>>,
    /// For instances, and for the class.
    initializers: [Option<Initializer<'a>>; 2],
    /// For each private name, the accessor that may still be added and whether it must be static.
    private_names: FxHashMap<Name, Option<(FunctionKind, bool)>>,
}

impl<'a> Parser<'a, '_, '_> {
    pub(super) fn class(&mut self, needs_name: bool) -> Result<Expr<'a>> {
        self.in_context(self.context | Context::STRICT, |parser| {
            parser.nested(|parser| parser.strict_class(needs_name))
        })
    }

    fn strict_class(&mut self, needs_name: bool) -> Result<Expr<'a>> {
        let start = self.start();
        self.advance();
        let scope = self.scopes.enter(ScopeKind::Class, start);
        let has_name = needs_name || !matches!(self.kind(), T::Extends | T::LeftBrace);
        let name = if has_name { Some(self.binding_identifier()?) } else { None };
        if let Some(name) = name {
            self.scopes.add_variable(scope, name, VariableKind::Const, start);
        }
        let heritage = if self.eat(T::Extends) { Some(self.heritage()?) } else { None };
        let mut body = ClassBody {
            scope: self.scopes.enter(ScopeKind::ClassBody, self.start()),
            constructor_kind: if heritage.is_some() {
                FunctionKind::DerivedConstructor
            } else {
                FunctionKind::BaseConstructor
            },
            constructor: None,
            members: Vec::new(),
            initializers: [None, None],
            private_names: FxHashMap::default(),
        };
        self.expect(T::LeftBrace)?;
        while !self.eat(T::RightBrace) {
            if !self.eat(T::Semicolon) {
                self.class_member(&mut body)?;
            }
        }
        let constructor = body.constructor.unwrap_or_else(|| self.default_constructor(body.constructor_kind, start));
        let [instance_initializer, static_initializer] =
            body.initializers.map(|found| Some(self.finish_initializer(found?)));
        if instance_initializer.is_some() {
            self.scopes.add_variable(constructor.home, Name::FIELDS, VariableKind::Internal, start);
        }
        self.scopes.leave();
        self.scopes.leave();
        let class = Class {
            name,
            scope,
            heritage,
            body_scope: body.scope,
            constructor,
            members: self.arena.alloc_slice_copy(&body.members),
            instance_initializer,
            static_initializer,
            start,
            end: self.scanner.previous_end,
        };
        Ok(self.node(start, E::Class(self.arena.alloc(class))))
    }

    fn heritage(&mut self) -> Result<Expr<'a>> {
        let outer = self.pattern_only.take();
        let heritage = super::expressions::not_an_arrow(self.left_hand_side(true)?)?;
        self.reject_pattern_only()?;
        self.pattern_only = outer;
        Ok(heritage)
    }

    fn class_member(&mut self, body: &mut ClassBody<'a>) -> Result<()> {
        let is_static = self.eat_modifier(Name::STATIC);
        if is_static && self.at(T::LeftBrace) {
            return self.static_block(body);
        }
        let MemberHead { key, token, method } = self.member_head(true)?;
        if is_static && self.key_is(key, Name::PROTOTYPE) {
            return fail(token.start, "Classes may not have a static property named 'prototype'");
        }
        if token.kind == T::PrivateName {
            self.declare_private_name(body, token, method.map(|header| header.kind), is_static)?;
        }
        let Some(mut header) = method else { return self.field(body, key, token, is_static) };
        if !is_static && self.key_is(key, Name::CONSTRUCTOR) {
            if header.start != token.start {
                return fail(token.start, "Class constructor may not be an accessor, a generator or async");
            }
            if body.constructor.is_some() {
                return fail(token.start, "A class may only have one constructor");
            }
            header.kind = body.constructor_kind;
            body.constructor = Some(self.method(header)?);
            return Ok(());
        }
        let method = self.method(header)?;
        if token.kind != T::PrivateName {
            body.members.push(ClassMember::Method { key, method, is_static });
            return Ok(());
        }
        let (variable, store) = self.member_variable(body, token.start);
        body.members.push(ClassMember::PrivateMethod { name: token.name, method, is_static, store });
        let initializer = self.resume_initializer(body, is_static, token.start);
        let [name, method] = [token.name, variable].map(|name| self.read(name, token.start));
        let kind = StatementKind::DefinePrivateMethod { name, method, kind: header.kind };
        initializer.private_methods.push(Statement { kind, start: token.start });
        self.scopes.resume(body.scope);
        Ok(())
    }

    fn declare_private_name(
        &mut self,
        body: &mut ClassBody<'a>,
        token: Token,
        kind: Option<FunctionKind>,
        is_static: bool,
    ) -> Result<()> {
        if token.name == Name::PRIVATE_CONSTRUCTOR {
            return fail(token.start, "Classes may not have a field named '#constructor'");
        }
        let partner = match kind {
            Some(FunctionKind::Getter) => Some((FunctionKind::Setter, is_static)),
            Some(FunctionKind::Setter) => Some((FunctionKind::Getter, is_static)),
            _ => None,
        };
        match body.private_names.insert(token.name, partner) {
            None => _ = self.scopes.add_variable(body.scope, token.name, VariableKind::Internal, token.start),
            Some(Some(awaited)) if kind.map(|kind| (kind, is_static)) == Some(awaited) => {
                body.private_names.insert(token.name, None);
            }
            Some(_) => return Err(SyntaxError::redeclaration(token.start, self.scanner.names.text(token.name))),
        }
        Ok(())
    }

    /// A variable in which the class's definition leaves something for an initialiser.
    fn member_variable(&mut self, body: &ClassBody<'a>, position: u32) -> (Name, ReferenceId) {
        let name = self.scanner.names.intern(format!(".member{}", body.members.len()).as_bytes());
        self.scopes.add_variable(body.scope, name, VariableKind::Internal, position);
        (name, self.scopes.refer(name, position, Role::Initialize))
    }

    /// Makes the initialiser's scope the current one.
    fn resume_initializer<'b>(
        &mut self,
        body: &'b mut ClassBody<'a>,
        is_static: bool,
        start: u32,
    ) -> &'b mut Initializer<'a> {
        let initializer = body.initializers[usize::from(is_static)].get_or_insert_with(|| Initializer {
            header: self.header(FunctionKind::Initializer, start, false, false),
            home: self.enter_home_scope(start),
            scope: self.scopes.enter(ScopeKind::Function(FunctionKind::Initializer), start),
            private_methods: Vec::new(),
            fields: Vec::new(),
        });
        self.scopes.resume(initializer.scope);
        initializer
    }

    fn field(&mut self, body: &mut ClassBody<'a>, key: PropertyKey<'a>, token: Token, is_static: bool) -> Result<()> {
        let start = token.start;
        if self.key_is(key, Name::CONSTRUCTOR) {
            return fail(start, "Classes may not have a field named 'constructor'");
        }
        let mut key_variable = None;
        if let PropertyKey::Computed(key) = key {
            let (variable, store) = self.member_variable(body, start);
            body.members.push(ClassMember::FieldKey { key, store });
            key_variable = Some(variable);
        }
        let initializer = self.resume_initializer(body, is_static, start);
        let key = match (key_variable, key) {
            (Some(variable), _) => PropertyKey::Computed(self.identifier_reference(variable, start)?),
            (None, PropertyKey::Private(_)) => PropertyKey::Private(self.read(token.name, start)),
            (None, key) => key,
        };
        let context = body_context(&initializer.header);
        let value = if self.eat(T::Assign) { Some(self.in_context(context, Self::assignment)?) } else { None };
        let kind = StatementKind::DefineField(self.arena.alloc(Field { key, value }));
        initializer.fields.push(Statement { kind, start });
        self.scopes.resume(body.scope);
        self.semicolon()
    }

    fn static_block(&mut self, body: &mut ClassBody<'a>) -> Result<()> {
        let start = self.start();
        let initializer = self.resume_initializer(body, true, start);
        let labels = std::mem::take(&mut self.labels);
        let context = body_context(&initializer.header) | Context::STATIC_BLOCK;
        let block: Block<'a> = self.in_context(context, |parser| parser.block(ScopeKind::Body))?;
        self.labels = labels;
        initializer.fields.push(Statement { kind: StatementKind::Block(block), start });
        self.scopes.resume(body.scope);
        Ok(())
    }

    fn finish_initializer(&self, initializer: Initializer<'a>) -> Method<'a> {
        let Initializer { header, home, scope, private_methods, fields } = initializer;
        let statements = self.arena.alloc_slice_copy(&[private_methods, fields].concat());
        let body = FunctionBody { scope, parameters: &[], variable_scope: scope, statements, fields: None };
        Method { home, function: self.made_up_function(header, body) }
    }

    fn made_up_function(&self, header: FunctionHeader, body: FunctionBody<'a>) -> &'a Function<'a> {
        let end = self.scanner.previous_end;
        let signature = Signature { is_strict: true, has_simple_parameters: true, end, ..Signature::default() };
        self.arena.alloc(Function { header, signature, body: Some(self.arena.alloc(body)) })
    }

    fn default_constructor(&mut self, kind: FunctionKind, start: u32) -> Method<'a> {
        let home = self.enter_home_scope(start);
        let scope = self.scopes.enter(ScopeKind::Function(kind), start);
        let mut body = FunctionBody { scope, parameters: &[], variable_scope: scope, statements: &[], fields: None };
        if kind == FunctionKind::BaseConstructor {
            body.fields = Some(self.read(Name::FIELDS, start));
        } else {
            let kind = StatementKind::Expression(self.super_call(start, None));
            body.statements = self.arena.alloc([Statement { kind, start }]);
        }
        self.scopes.leave();
        self.scopes.leave();
        Method { home, function: self.made_up_function(self.header(kind, start, false, false), body) }
    }
}
