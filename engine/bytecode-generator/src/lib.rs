//! Source text to Ignition's bytecode.
//!
//! ```
//! use std::rc::Rc;
//! use t8_bytecode::Source;
//! use t8_bytecode_generator::{Options, compile_function, compile_script};
//!
//! let script = compile_script(&Rc::new(Source::new("a.js", *b"42")), Options::default()).unwrap();
//! assert_eq!(compile_function(&script).unwrap().instructions[0].name(), "LdaSmi");
//! ```

mod agreement;
mod assignment;
mod calls;
mod classes;
mod control;
mod coroutines;
mod declarations;
mod expressions;
mod functions;
mod generator;
mod iteration;
mod literals;
mod operators;
mod statements;
mod variables;

pub use agreement::lazy_agrees_with_eager;
pub use t8_syntax::module::{Export, Imported, ModuleInterface, ModuleRequest};
pub use t8_syntax::{ErrorKind, Options, Slot, SyntaxError, text};

use functions::Definition;
use std::cell::RefCell;
use std::rc::Rc;
use t8_bytecode::{Bytecode, FunctionTemplate, ScopeInfo, Source};
use t8_syntax::ast::FunctionHeader;
use t8_syntax::scopes::ScopeTree;
use t8_syntax::{Arena, Context, Goal, Names, ParseCache, Parsed};

/// An early error, or a function past a limit.
pub type Result<T> = std::result::Result<T, Box<SyntaxError>>;

/// In the flags of a direct `eval`, above the parser's [`Context`]: `super()` has fields to initialise.
const EVAL_HAS_FIELDS: i32 = 1 << 16;

/// What the functions of one source text share.
struct Script {
    source: Rc<Source>,
    cache: RefCell<ParseCache>,
    options: Options,
}

/// The result of one parse, while its bytecode is generated.
struct Unit<'u> {
    script: &'u Rc<Script>,
    names: &'u Names,
    scopes: &'u ScopeTree,
}

/// [`FunctionTemplate::lazy`].
struct Lazy {
    script: Rc<Script>,
    header: FunctionHeader,
    outer: Option<Rc<ScopeInfo>>,
    has_fields: bool,
}

/// A module before it meets a heap.
#[derive(Debug)]
pub struct ModuleTemplate {
    pub interface: ModuleInterface,
    /// Linking makes the module's context, and closes `body` and `functions` over it.
    pub scope: Rc<ScopeInfo>,
    /// The function declarations, with their slots.
    pub functions: Vec<(u32, Rc<FunctionTemplate>)>,
    /// With top-level `await` it returns a promise.
    pub body: Rc<FunctionTemplate>,
}

fn with_parsed<T>(
    source: &Rc<Source>,
    goal: Goal,
    options: Options,
    generate: impl FnOnce(&Unit<'_>, &Parsed<'_>) -> Result<T>,
) -> Result<T> {
    let arena = Arena::new();
    let mut cache = ParseCache::default();
    let parsed = t8_syntax::parse_program(&arena, &source.text, &mut cache, goal, options)?;
    let script = Rc::new(Script { source: source.clone(), cache: RefCell::new(cache), options });
    generate(&Unit { script: &script, names: &script.cache.borrow().names, scopes: &parsed.scopes }, &parsed)
}

fn compile_program(
    source: &Rc<Source>,
    goal: Goal,
    options: Options,
    has_fields: bool,
) -> Result<Rc<FunctionTemplate>> {
    with_parsed(source, goal, options, |unit, parsed| {
        unit.template(Definition { has_fields, ..Definition::of(parsed.function) }, unit.scopes.outer().cloned())
    })
}

/// The top level of a script. It returns the script's completion value.
pub fn compile_script(source: &Rc<Source>, options: Options) -> Result<Rc<FunctionTemplate>> {
    compile_program(source, Goal::Script, options, false)
}

/// The code of an `eval`, to be closed over a context that `outer` describes. `flags` are what the bytecode gave to
/// `ResolvePossiblyDirectEval`, or 0 for an indirect `eval`.
pub fn compile_eval(
    source: &Rc<Source>,
    outer: Option<Rc<ScopeInfo>>,
    flags: i32,
    options: Options,
) -> Result<Rc<FunctionTemplate>> {
    let context = Context::from_bits_truncate(flags as u16);
    compile_program(source, Goal::Eval { context, outer }, options, flags & EVAL_HAS_FIELDS != 0)
}

/// A script that returns the function that a `Function` constructor makes. `keyword` is `function`,
/// `async function*` or the like.
pub fn compile_dynamic_function(
    name: &str,
    keyword: &str,
    parameters: &[u8],
    body: &[u8],
    options: Options,
) -> Result<Rc<FunctionTemplate>> {
    let head = [keyword.as_bytes(), b" anonymous(", parameters, b"\n"].concat();
    let source = Rc::new(Source::new(name, [&head[..], b") {\n", body, b"\n}"].concat()));
    compile_program(&source, Goal::DynamicFunction { parameters_end: head.len() as u32 }, options, false)
}

/// A module, ready to be linked.
pub fn compile_module(source: &Rc<Source>, options: Options) -> Result<ModuleTemplate> {
    with_parsed(source, Goal::Module, options, |unit, parsed| unit.module(parsed))
}

/// The bytecode of a function, which is generated now if the function has only been preparsed.
pub fn compile_function(template: &Rc<FunctionTemplate>) -> Result<Rc<Bytecode>> {
    if let Some(bytecode) = template.bytecode.get() {
        return Ok(bytecode.clone());
    }
    let lazy = template.lazy.as_ref().and_then(|lazy| lazy.downcast_ref());
    let Lazy { script, header, outer, has_fields } = lazy.expect("a function is either compiled or lazy");
    let arena = Arena::new();
    let mut cache = script.cache.borrow_mut();
    let parsed =
        t8_syntax::parse_function(&arena, &script.source.text, &mut cache, *header, outer.clone(), script.options)?;
    let unit = Unit { script, names: &cache.names, scopes: &parsed.scopes };
    let bytecode = unit.bytecode(parsed.function, outer.clone(), *has_fields)?;
    Ok(template.bytecode.get_or_init(|| bytecode).clone())
}
