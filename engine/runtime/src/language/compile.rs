//! Compiling text: scripts, lazy functions, `eval` and the `Function` constructors.

use super::bindings::scope_of;
use crate::{Args, Closure, Context, Gc, JsResult, Obj, Str, Thrown, Value, Vm, WellKnown};
use std::rc::Rc;
use t8_bytecode::{Bytecode, FunctionKind, FunctionTemplate, Source};
use t8_bytecode_generator::{ErrorKind, Options, SyntaxError, text};

/// Ends the name of the source of an `eval`. What comes before it keeps relative imports working.
const EVAL_SUFFIX: &str = " (eval)";

pub(super) fn install(vm: &mut Vm) {
    let eval = vm.define_method(vm.realm().global, "eval", 1, indirect_eval);
    vm.realm().set(WellKnown::Eval, eval);
}

pub(super) fn options(vm: &Vm) -> Options {
    Options { lazy: vm.config.lazy, natives: vm.config.natives }
}

/// Throws an early error. The trace starts at its place in `source`.
pub(super) fn early_error(vm: &Vm, source: &Rc<Source>, error: &SyntaxError) -> Thrown {
    let thrown = throw_early_error(vm, error);
    vm.trace.borrow_mut().push((Rc::new(FunctionTemplate::of_unparsed(source.clone())), error.position));
    thrown
}

fn throw_early_error(vm: &Vm, error: &SyntaxError) -> Thrown {
    match error.kind {
        ErrorKind::Syntax => vm.syntax_error(&error.message),
        ErrorKind::Limit => vm.range_error(&error.message),
    }
}

/// Compiles a lazily parsed function.
pub(crate) fn compile_function(vm: &Vm, template: &Rc<FunctionTemplate>) -> JsResult<Rc<Bytecode>> {
    t8_bytecode_generator::compile_function(template).map_err(|error| early_error(vm, &template.source, &error))
}

pub(super) fn source_of(function: Obj) -> Rc<Source> {
    function.data::<Closure>().expect("bytecode belongs to a closure").shared.info.template.source.clone()
}

fn source_text(vm: &mut Vm, code: Str) -> JsResult<Vec<u8>> {
    vm.charge(code.len() as u64)?;
    Ok(text::from_utf16(code.chars(vm).iter()))
}

fn compile_eval(vm: &mut Vm, name: &str, code: Str, context: Option<Gc<Context>>, flags: i32) -> JsResult {
    let source = Rc::new(Source::new(name, source_text(vm, code)?));
    let outer = context.and_then(scope_of).map(|scope| Rc::clone(&scope));
    let template = t8_bytecode_generator::compile_eval(&source, outer, flags, options(vm));
    Ok(vm.instantiate(template.map_err(|error| early_error(vm, &source, &error))?, context).into())
}

/// 19.2.1, eval.
fn indirect_eval(vm: &mut Vm, args: Args) -> JsResult {
    let Some(code) = args.get(0).as_string() else { return Ok(args.get(0)) };
    let function = compile_eval(vm, "<eval>", code, None, 0)?;
    vm.call(function, Value::UNDEFINED, &[])
}

pub(super) fn resolve_eval(
    vm: &mut Vm,
    callee: Value,
    code: Value,
    context: Gc<Context>,
    caller: Obj,
    flags: i32,
) -> JsResult {
    let is_eval = callee.as_object() == vm.realm().try_get(WellKnown::Eval) && callee.is_object();
    let Some(code) = code.as_string().filter(|_| is_eval) else { return Ok(callee) };
    let name = format!("{}{EVAL_SUFFIX}", source_of(caller).name.trim_end_matches(EVAL_SUFFIX));
    compile_eval(vm, &name, code, Some(context), flags)
}

impl Vm {
    /// Compiles a script, throwing its early error.
    pub fn compile_script(&self, source: &Rc<Source>) -> JsResult<Rc<FunctionTemplate>> {
        t8_bytecode_generator::compile_script(source, options(self)).map_err(|error| early_error(self, source, &error))
    }

    /// Compiles and runs a script in the current realm, and gives its completion value. It runs no jobs.
    pub fn evaluate_script(&mut self, source: &Rc<Source>) -> JsResult {
        let function = self.instantiate(self.compile_script(source)?, None);
        self.call(function.into(), self.realm().global.into(), &[])
    }

    /// CreateDynamicFunction (20.2.1.1.1), for a call of the constructor of functions of this kind.
    pub fn create_dynamic_function(&mut self, kind: FunctionKind, args: Args) -> JsResult {
        let (keyword, fallback) = match kind {
            FunctionKind::Generator => ("function*", WellKnown::GeneratorFunctionPrototype),
            FunctionKind::Async => ("async function", WellKnown::AsyncFunctionPrototype),
            FunctionKind::AsyncGenerator => ("async function*", WellKnown::AsyncGeneratorFunctionPrototype),
            _ => ("function", WellKnown::FunctionPrototype),
        };
        let mut texts = Vec::new();
        for &argument in args.values() {
            let string = self.to_string(argument)?;
            texts.push(source_text(self, string)?);
        }
        let body = texts.pop().unwrap_or_default();
        let script = t8_bytecode_generator::compile_dynamic_function(
            "<function>",
            keyword,
            &texts.join(&b','),
            &body,
            options(self),
        );
        let script = self.instantiate(script.map_err(|error| throw_early_error(self, &error))?, None);
        let function = self.call(script.into(), Value::UNDEFINED, &[])?;
        let new_target = if args.new_target().is_undefined() { args.callee().into() } else { args.new_target() };
        let prototype = self.prototype_from_constructor(new_target, fallback)?;
        self.ordinary_set_prototype_of(self.require_object(function)?, Some(prototype));
        Ok(function)
    }
}
