//! Function templates, closures, and what a function does on entry and exit.

use crate::declarations::function_declarations;
use crate::generator::{Arg, Generator, text};
use crate::{Lazy, ModuleTemplate, Result, Unit};
use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;
use t8_bytecode::Instruction::*;
use t8_bytecode::{Bytecode, Constant, FunctionTemplate, Intrinsic, Reg, ScopeInfo, Text};
use t8_syntax::ast::{ExpressionKind as E, Function, FunctionBody, FunctionKind as Kind};
use t8_syntax::scopes::{Place, ReferenceId, ScopeId};
use t8_syntax::{Name, Parsed, VariableKind};

/// A function, with what its surroundings decide.
pub(crate) struct Definition<'a> {
    pub function: &'a Function<'a>,
    /// For a function without a name of its own.
    pub name: Option<Text>,
    pub span: Range<u32>,
    pub has_fields: bool,
}

impl<'a> Definition<'a> {
    pub fn of(function: &'a Function<'a>) -> Self {
        Self { function, name: None, span: function.header.start..function.signature.end, has_fields: false }
    }
}

fn closure_kind(function: &Function<'_>) -> t8_bytecode::FunctionKind {
    use t8_bytecode::FunctionKind::*;
    match (function.header.kind, function.header.is_async, function.header.is_generator) {
        (_, true, true) => AsyncGenerator,
        (_, true, false) => Async,
        (_, false, true) => Generator,
        (Kind::Script | Kind::Eval | Kind::Module, ..) => TopLevel,
        (Kind::Declaration | Kind::Expression, ..) => Normal,
        (Kind::Arrow, ..) => Arrow,
        (Kind::Method | Kind::Getter | Kind::Setter | Kind::Initializer, ..) => Method,
        (Kind::BaseConstructor, ..) => BaseConstructor,
        (Kind::DerivedConstructor, ..) => DerivedConstructor,
    }
}

fn body_of<'a>(function: &Function<'a>) -> &'a FunctionBody<'a> {
    function.body.expect("the function was parsed in full")
}

impl Unit<'_> {
    /// The name that a function gets from the variable or property `name`.
    pub(crate) fn function_name(&self, name: Name) -> Text {
        text(self.names.text(name).trim_start_matches('.'))
    }

    pub(crate) fn declared_function<'a>(&self, binding: ReferenceId, function: &'a Function<'a>) -> Definition<'a> {
        Definition { name: Some(self.function_name(self.scopes[binding].name)), ..Definition::of(function) }
    }

    pub(crate) fn template(
        &self,
        definition: Definition<'_>,
        outer: Option<Rc<ScopeInfo>>,
    ) -> Result<Rc<FunctionTemplate>> {
        let Definition { function, name, span, has_fields } = definition;
        let mut template = FunctionTemplate {
            name: function.header.name.map(|own| self.function_name(own)).or(name).unwrap_or_default(),
            length: function.signature.length.try_into().unwrap_or(u16::MAX),
            kind: closure_kind(function),
            strict: function.signature.is_strict,
            source: self.script.source.clone(),
            span,
            bytecode: OnceCell::new(),
            lazy: None,
        };
        if function.body.is_some() {
            template.bytecode = self.bytecode(function, outer, has_fields)?.into();
        } else {
            template.lazy =
                Some(Box::new(Lazy { script: self.script.clone(), header: function.header, outer, has_fields }));
        }
        Ok(Rc::new(template))
    }

    pub(crate) fn module(&self, parsed: &Parsed<'_>) -> Result<ModuleTemplate> {
        let body = body_of(parsed.function);
        let scope = self.scopes[body.scope].info.clone().expect("a module has a context");
        let mut functions = Vec::new();
        for (binding, function) in function_declarations(body.statements) {
            if let Place::Context { slot, .. } = self.scopes[binding].place {
                functions.push((slot, self.template(self.declared_function(binding, function), Some(scope.clone()))?));
            }
        }
        let body = self.template(Definition::of(parsed.function), Some(scope.clone()))?;
        Ok(ModuleTemplate { interface: parsed.module.clone().unwrap_or_default(), scope, functions, body })
    }

    pub(crate) fn bytecode(
        &self,
        function: &Function<'_>,
        outer: Option<Rc<ScopeInfo>>,
        has_fields: bool,
    ) -> Result<Rc<Bytecode>> {
        let body = body_of(function);
        let mut generator = Box::new(Generator {
            unit: self,
            scopes: self.scopes,
            function,
            builder: Default::default(),
            context: outer,
            controls: Vec::new(),
            is_strict: function.signature.is_strict,
            has_fields,
            coroutine: None,
            completion: None,
            dispose_stack: None,
            nullish_exit: None,
            forwarding_call: None,
            error: None,
            first_local: 0,
            next_register: Reg::HEADER_SIZE,
            frame_size: Reg::HEADER_SIZE,
            constants: Default::default(),
        });
        let parameters = generator.registers(function.signature.parameter_count as usize);
        generator.first_local = generator.registers(self.scopes[body.scope].register_count as usize).first.0;
        if generator.error.is_none() {
            generator.whole_function(body);
        }
        let Generator { error, builder, frame_size, .. } = *generator;
        error.map_or_else(|| Ok(Rc::new(builder.finish(parameters.count, frame_size))), Err)
    }
}

impl<'a> Generator<'_, 'a> {
    pub fn closure(&mut self, mut definition: Definition<'a>) {
        definition.has_fields |= self.has_fields && definition.function.header.kind == Kind::Arrow;
        match self.unit.template(definition, self.context.clone()) {
            Ok(template) => {
                let template = self.builder.constant(Constant::Function(template));
                self.emit(CreateClosure(template));
            }
            Err(error) => _ = self.error.get_or_insert(error),
        }
    }

    fn whole_function(&mut self, body: &'a FunctionBody<'a>) {
        let header = self.function.header;
        self.builder.set_position(header.parameters_start);
        match header.kind {
            Kind::Script | Kind::Eval => self.completion = Some(self.register()),
            Kind::BaseConstructor | Kind::DerivedConstructor => {
                self.emit(Ldar(Reg::NEW_TARGET));
                self.unless(JumpIfNotUndefined, |g| {
                    g.throw_with(Intrinsic::ThrowConstructorNonCallable, Arg::Reg(Reg::CALLEE))
                });
            }
            _ => {}
        }
        if header.is_async || header.is_generator {
            self.resume_prologue();
        }
        if header.is_async && !header.is_generator {
            self.async_function(|g| g.function_body(body));
        } else {
            self.function_body(body);
        }
    }

    fn function_body(&mut self, body: &'a FunctionBody<'a>) {
        let kind = self.function.header.kind;
        if kind != Kind::Module {
            self.enter_scope(body.scope);
        }
        self.initialize_implicit_variables(body);
        if let Some(fields) = body.fields {
            self.initialize_fields(fields, Reg::THIS);
        }
        if body.variable_scope != body.scope {
            self.bind_parameters(body);
            self.enter_scope(body.variable_scope);
            self.copy_parameters_to_body(body);
        }
        if kind != Kind::Module {
            self.declare_outer_variables(body);
            self.hoist_functions(body.statements);
        }
        if self.function.header.is_generator {
            self.initial_yield();
        }
        self.with_disposal(body.variable_scope, |g| g.statements(body.statements));
        if self.builder.is_reachable() {
            self.builder.set_position(self.function.signature.end.saturating_sub(1));
            self.emit(self.completion.map_or(LdaUndefined, Ldar));
            self.return_accumulator();
        }
    }

    /// Moves what the caller left in the frame to the variables that stand for it.
    fn initialize_implicit_variables(&mut self, body: &'a FunctionBody<'a>) {
        for variable in self.scopes[body.scope].variables().map(|variable| &self.scopes[variable]) {
            let source = match (variable.name, variable.parameter_index) {
                _ if variable.place == Place::Unused => continue,
                (_, Some(index)) => Reg::parameter(index as u16),
                (Name::THIS, _) => Reg::THIS,
                (Name::NEW_TARGET, _) => Reg::NEW_TARGET,
                (Name::THIS_FUNCTION, _) => Reg::CALLEE,
                _ if variable.kind == VariableKind::FunctionName => Reg::CALLEE,
                _ => continue,
            };
            if source == Reg::THIS && !self.is_strict {
                self.emit(ConvertReceiver);
            }
            self.move_to_place(source, variable.place);
        }
        let Some(arguments) = self.scopes.arguments_variable(body.scope) else { return };
        self.forwarding_call = self.find_forwarding_call(body, arguments);
        if self.forwarding_call.is_some() {
            return;
        }
        let is_mapped = self.scopes[body.scope].has_mapped_arguments;
        self.emit(if is_mapped { CreateMappedArguments } else { CreateUnmappedArguments });
        if is_mapped && !body.parameters.is_empty() {
            self.call_runtime(Intrinsic::MapArguments, &[Arg::Accumulator, Arg::Reg(Reg::CONTEXT)]);
        }
        self.store_place(self.scopes[arguments].place);
    }

    fn bind_parameters(&mut self, body: &'a FunctionBody<'a>) {
        for (index, &parameter) in body.parameters.iter().enumerate() {
            self.builder.set_position(parameter.start);
            match parameter.kind {
                E::Spread(rest) => self.assign_element(rest, |g| g.emit(CreateRestParameter(index as u32))),
                _ => self.assign_element(parameter, |g| g.emit(Ldar(Reg::parameter(index as u16)))),
            }
        }
    }

    /// A `var` with the name of a parameter starts with its value.
    fn copy_parameters_to_body(&mut self, body: &FunctionBody<'_>) {
        let scopes = self.scopes;
        for variable in scopes[body.variable_scope].variables().map(|variable| &scopes[variable]) {
            if let Some(outer) = scopes[body.scope].variable(variable.name).map(|outer| &scopes[outer])
                && variable.kind == VariableKind::Var
                && outer.kind != VariableKind::FunctionName
            {
                self.load_place(outer.place, false);
                self.store_place(variable.place);
            }
        }
    }

    /// Stores the accumulator in the variable `name` of `scope`, if it has one.
    pub fn initialize_variable(&mut self, scope: ScopeId, name: Name) {
        if let Some(variable) = self.scopes[scope].variable(name) {
            self.store_place(self.scopes[variable].place);
        }
    }

    /// Leaves the function, once every `finally` has run.
    pub fn return_accumulator(&mut self) {
        let header = self.function.header;
        if header.kind == Kind::DerivedConstructor
            && let Some(this) = self.scopes[body_of(self.function).scope].variable(Name::THIS)
        {
            self.unless(JumpIfNotUndefined, |g| g.load_place(g.scopes[this].place, false));
        }
        if let Some(coroutine) = self.coroutine.filter(|_| !header.is_generator) {
            self.call_runtime(Intrinsic::AsyncFunctionResolve, &[Arg::Reg(coroutine.generator), Arg::Accumulator]);
        }
        self.emit(Return);
    }
}
