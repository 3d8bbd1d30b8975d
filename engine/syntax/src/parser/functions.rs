//! Functions: parsed in full, preparsed, or stepped over.

use super::tokens::check_strict_binding;
use super::{Context, Parser, Summary};
use crate::Name;
use crate::ast::{
    Expr, ExpressionKind as E, Function, FunctionBody, FunctionHeader, FunctionKind, Signature, Statement,
    StatementKind,
};
use crate::error::{Result, fail};
use crate::scanner::T;
use crate::scopes::{ScopeId, ScopeKind, VariableKind};

pub(super) const STRICT_OCTAL_ESCAPE: &str = "Octal escape sequences are not allowed in strict mode.";

/// The context of a function's body.
pub(super) fn body_context(header: &FunctionHeader) -> Context {
    let inherited = header.context & (Context::STRICT | Context::MODULE);
    let method = inherited | Context::NEW_TARGET | Context::SUPER_PROPERTY;
    let mut context = match header.kind {
        FunctionKind::Arrow => header.context & (Context::LEXICAL | Context::MODULE),
        FunctionKind::Declaration | FunctionKind::Expression => inherited | Context::NEW_TARGET,
        FunctionKind::DerivedConstructor => method | Context::SUPER_CALL,
        FunctionKind::Initializer => return method | Context::NO_ARGUMENTS,
        _ => method,
    };
    context.set(Context::AWAIT, header.is_async);
    context.set(Context::YIELD, header.is_generator);
    context | Context::RETURN
}

impl<'a> Parser<'a, '_, '_> {
    /// The header of a function whose parameters start at the current token.
    pub(super) fn header(&self, kind: FunctionKind, start: u32, is_async: bool, is_generator: bool) -> FunctionHeader {
        FunctionHeader {
            kind,
            is_async,
            is_generator,
            name: None,
            start,
            parameters_start: self.start(),
            context: self.context,
        }
    }

    /// From `async` or `function` to the parameters. Also returns where the name is.
    pub(super) fn function_header(&mut self, kind: FunctionKind) -> Result<(FunctionHeader, u32)> {
        let start = self.start();
        let is_async = self.eat_word(Name::ASYNC);
        self.expect(T::Function)?;
        let is_generator = self.eat(T::STAR);
        let name_position = self.start();
        let mut header = self.header(kind, start, is_async, is_generator);
        if !self.at(T::LeftParen) {
            let context = if kind == FunctionKind::Expression { body_context(&header) } else { self.context };
            header.name = Some(self.in_context(context, Self::binding_identifier)?);
            header.parameters_start = self.start();
        }
        Ok((header, name_position))
    }

    /// The name of a function is checked again if its body turns out to be strict.
    pub(super) fn named_function(&mut self, header: FunctionHeader, name_position: u32) -> Result<&'a Function<'a>> {
        let function = self.function(header)?;
        if let Some(name) = header.name.filter(|_| function.signature.is_strict) {
            check_strict_binding(name, name_position)?;
        }
        Ok(function)
    }

    pub(super) fn function_expression(&mut self) -> Result<Expr<'a>> {
        let (header, name_position) = self.function_header(FunctionKind::Expression)?;
        let function = self.named_function(header, name_position)?;
        Ok(self.node(header.start, E::Function(function)))
    }

    /// As a declaration would, the function has a name that does not bind inside it.
    pub(super) fn dynamic_function(&mut self, parameters_end: u32) -> Result<&'a [Statement<'a>]> {
        let (header, _) = self.function_header(FunctionKind::Declaration)?;
        self.shared.dynamic_parameters_end = Some(parameters_end);
        self.likely_called_at = header.start;
        let function = self.function(header)?;
        let kind = StatementKind::Expression(self.node(header.start, E::Function(function)));
        Ok(self.arena.alloc([Statement { kind, start: header.start }]))
    }

    /// From the parameters to the end.
    pub(super) fn function(&mut self, header: FunctionHeader) -> Result<&'a Function<'a>> {
        self.nested(|parser| {
            if !parser.is_preparsing && (!parser.shared.options.lazy || parser.likely_called_at == header.start) {
                return Parser::new(parser.arena, parser.scanner, parser.scopes, parser.shared)
                    .function_in_full(header);
            }
            if !parser.shared.is_reparse {
                parser.preparse(header)?;
            }
            let summary = &parser.shared.summaries[&header.parameters_start];
            parser.scopes.add_free_names(&summary.free_names);
            if parser.shared.is_reparse {
                parser.scanner.seek(summary.signature.end);
            }
            Ok(parser.arena.alloc(Function { header, signature: summary.signature, body: None }))
        })
    }

    fn preparse(&mut self, header: FunctionHeader) -> Result<()> {
        let mut arena = self.shared.spare_arenas.pop().unwrap_or_default();
        let mark = self.scopes.mark();
        let mut parser = Parser::new(&arena, self.scanner, self.scopes, self.shared);
        parser.is_preparsing = true;
        let signature = parser.function_in_full(header)?.signature;
        let free_names = self.scopes.summarize(mark);
        self.shared.summaries.insert(header.parameters_start, Summary { signature, free_names });
        arena.reset();
        self.shared.spare_arenas.push(arena);
        Ok(())
    }

    /// The work of a new parser.
    pub(super) fn function_in_full(&mut self, header: FunctionHeader) -> Result<&'a Function<'a>> {
        let is_arrow = header.kind == FunctionKind::Arrow;
        let mark = self.scopes.mark();
        let scope = self.scopes.enter(ScopeKind::Function(header.kind), header.parameters_start);
        self.scopes[scope].function_name = header.name;
        self.context = body_context(&header) | Context::PARAMETERS;
        if is_arrow {
            self.context |= header.context & (Context::YIELD | Context::AWAIT | Context::STATIC_BLOCK);
        }
        let parameters = self.parameters(is_arrow)?;
        let mut signature = signature_of(parameters, &header)?;
        self.context = body_context(&header);
        let variable_scope = if signature.has_simple_parameters {
            scope
        } else {
            self.scopes.make_parameters_lexical();
            self.scopes.enter(ScopeKind::Body, self.start())
        };
        let fields = (header.kind == FunctionKind::BaseConstructor).then(|| self.read(Name::FIELDS, header.start));
        let statements = self.function_body(&header, signature.has_simple_parameters)?;
        signature.is_strict = self.is_strict();
        signature.end = self.scanner.previous_end;
        self.check_parameters(scope, &header, &signature)?;
        self.scopes[scope].is_sloppy_with_simple_parameters = signature.has_simple_parameters && !signature.is_strict;
        self.scopes.hoist_block_functions(mark, self.scanner.names);
        if let Some(name) =
            header.name.filter(|&name| header.kind == FunctionKind::Expression && name != Name::ARGUMENTS)
            && self.scopes[scope].variable(name).is_none()
        {
            self.scopes.add_variable(scope, name, VariableKind::FunctionName, header.start);
        }
        self.scopes.resume(scope);
        self.scopes.leave();
        let body = self.arena.alloc(FunctionBody { scope, parameters, variable_scope, statements, fields });
        Ok(self.arena.alloc(Function { header, signature, body: Some(body) }))
    }

    fn parameters(&mut self, is_arrow: bool) -> Result<&'a [Expr<'a>]> {
        let required_end = self.shared.dynamic_parameters_end.take();
        let mut parameters = self.list();
        if is_arrow && !self.at(T::LeftParen) {
            parameters.push(self.parameter(0)?);
            return Ok(parameters.into_bump_slice());
        }
        self.expect(T::LeftParen)?;
        while !self.at(T::RightParen) {
            parameters.push(self.parameter(parameters.len() as u32)?);
            self.separator(T::RightParen)?;
        }
        if required_end.is_some_and(|end| end != self.start()) {
            return fail(self.start(), "Arg string terminates parameters early");
        }
        self.advance();
        Ok(parameters.into_bump_slice())
    }

    fn parameter(&mut self, index: u32) -> Result<Expr<'a>> {
        let count = self.scopes.declared_count();
        let parameter = self.binding_element_or_rest(VariableKind::Parameter)?;
        self.scopes.initialize_since(count, self.scanner.previous_end);
        if let E::Identifier(reference) = parameter.kind
            && let Some(variable) = self.scopes[self.scopes.current()].variable(self.scopes[reference].name)
        {
            self.scopes[variable].parameter_index = Some(index);
        }
        Ok(parameter)
    }

    /// The checks that have to wait until the body has said whether it is strict.
    fn check_parameters(&self, scope: ScopeId, header: &FunctionHeader, signature: &Signature) -> Result<()> {
        let is_plain = matches!(header.kind, FunctionKind::Declaration | FunctionKind::Expression);
        if let Some(position) = self.duplicate_parameter
            && (signature.is_strict || !signature.has_simple_parameters || !is_plain)
        {
            return fail(position, "Duplicate parameter name not allowed in this context");
        }
        if signature.is_strict && !header.context.contains(Context::STRICT) {
            for variable in self.scopes[scope].variables().map(|variable| &self.scopes[variable]) {
                check_strict_binding(variable.name, variable.position)?;
            }
        }
        Ok(())
    }

    fn function_body(&mut self, header: &FunctionHeader, has_simple_parameters: bool) -> Result<&'a [Statement<'a>]> {
        if header.kind == FunctionKind::Arrow {
            if self.scanner.token.newline_before {
                return Err(self.unexpected());
            }
            self.expect(T::Arrow)?;
            if !self.at(T::LeftBrace) {
                self.context |= header.context & Context::NO_IN;
                let value = self.assignment()?;
                return Ok(self
                    .arena
                    .alloc([Statement { kind: StatementKind::Return(Some(value)), start: value.start }]));
            }
        }
        self.expect(T::LeftBrace)?;
        let statements = self.body_statements(T::RightBrace, has_simple_parameters)?;
        self.advance();
        Ok(statements)
    }

    /// Directives and then statements, up to `close`.
    pub(super) fn body_statements(&mut self, close: T, allows_use_strict: bool) -> Result<&'a [Statement<'a>]> {
        let mut statements = self.list();
        let mut octal_position = None;
        while self.at(T::String) {
            let token = self.scanner.token;
            let statement = self.statement_list_item()?;
            statements.push(statement);
            if !matches!(statement.kind, StatementKind::Expression(expression) if expression.end == token.end) {
                break;
            }
            octal_position = octal_position.or(token.legacy_octal.then_some(token.start));
            if self.scanner.text(token.start + 1, token.end - 1) == b"use strict" {
                if !allows_use_strict {
                    return fail(
                        token.start,
                        "Illegal 'use strict' directive in function with non-simple parameter list",
                    );
                }
                if let Some(position) = octal_position {
                    return fail(position, STRICT_OCTAL_ESCAPE);
                }
                self.context |= Context::STRICT;
            }
        }
        while !self.at(close) {
            statements.push(self.statement_list_item()?);
        }
        Ok(statements.into_bump_slice())
    }
}

fn signature_of(parameters: &[Expr<'_>], header: &FunctionHeader) -> Result<Signature> {
    let has_rest = parameters.last().is_some_and(|last| matches!(last.kind, E::Spread(_)));
    match header.kind {
        FunctionKind::Getter if !parameters.is_empty() => {
            return fail(header.parameters_start, "Getter must not have any formal parameters.");
        }
        FunctionKind::Setter if parameters.len() != 1 || has_rest => {
            return fail(header.parameters_start, "Setter must have exactly one formal parameter.");
        }
        _ => {}
    }
    let required = parameters.iter().take_while(|parameter| !matches!(parameter.kind, E::Assign { .. } | E::Spread(_)));
    Ok(Signature {
        length: required.count() as u32,
        parameter_count: parameters.len() as u32 - u32::from(has_rest),
        has_simple_parameters: parameters.iter().all(|parameter| matches!(parameter.kind, E::Identifier(_))),
        ..Signature::default()
    })
}
