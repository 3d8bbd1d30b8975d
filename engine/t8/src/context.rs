//! Embedding: a realm that lasts, and Rust values in and out of it.

use crate::{Config, Ending, Engine, Source, host};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::rc::Rc;
use t8_runtime::{Attributes, ErrorKind, JsResult, Value, Vm, WellKnown};

/// One realm in which scripts run one after another. It is made inside [`crate::with_engine_stack`].
///
/// Values cross as JSON, so Rust never holds anything that the collector has to know about. `undefined` arrives as
/// `null`, which `()` and `Option` accept.
///
/// ```
/// t8::with_engine_stack(|| {
///     let mut context = t8::Context::new(&t8::Config::default());
///     context.add_function("shout", |(text,): (String,)| Ok(text.to_uppercase()));
///     context.evaluate::<()>("function greet(name, times) { return Array(times).fill(shout(name)) }")?;
///     assert_eq!(context.call::<Vec<String>>("greet", ("ada", 2))?, ["ADA", "ADA"]);
///     Ok::<(), t8::Error>(())
/// })
/// .unwrap();
/// ```
pub struct Context {
    engine: Engine,
}

/// Why a script or a call gave no result.
#[derive(Clone, Debug, PartialEq)]
pub enum Error {
    /// An uncaught exception or a syntax error, with its place and stack as the shell shows them.
    Threw(String),
    /// The run was ended, as by one of [`Config::limits`]. Those count over the context's whole life.
    Ended(Ending),
    /// A value does not fit the type that was asked for.
    Conversion(String),
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Error::Threw(text) | Error::Conversion(text) => f.write_str(text.trim_end()),
            Error::Ended(ending) => write!(f, "the run ended as {ending:?}"),
        }
    }
}

impl std::error::Error for Error {}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Error {
        Error::Conversion(error.to_string())
    }
}

/// From the arguments to the result, both as JSON text.
type HostFunction = Box<dyn Fn(&str) -> Result<String, String>>;

/// The name under which the registry keeps the original, whatever a script does to `JSON`.
const STRINGIFY: &str = "JSON.stringify";

fn to_json(vm: &mut Vm, value: Value) -> JsResult<String> {
    let stringify = vm.get(vm.realm().registry, STRINGIFY)?;
    let text = vm.call(stringify, Value::UNDEFINED, &[value])?.as_string();
    Ok(text.map_or_else(|| "null".to_owned(), |text| text.to_rust_string(vm)))
}

fn from_json(vm: &mut Vm, json: &str) -> JsResult {
    vm.check_string_length(json.len())?;
    vm.call(vm.well_known(WellKnown::JsonParse).into(), Value::UNDEFINED, &[vm.string(json).into()])
}

impl Context {
    /// A realm with the standard library, `print` and `console`, and no access to files or timers.
    pub fn new(config: &Config) -> Context {
        let mut engine = Engine::with_config(config);
        let vm = engine.vm();
        let json = vm.peek(vm.realm().global, vm.key("JSON")).and_then(Value::as_object);
        let stringify = json.and_then(|json| vm.peek(json, vm.key("stringify"))).expect("the realm is new");
        vm.define_value(vm.realm().registry, STRINGIFY, stringify, Attributes::NONE);
        Context { engine }
    }

    /// Runs a script and its jobs, and gives the value of its last statement.
    ///
    /// ```
    /// t8::with_engine_stack(|| {
    ///     let mut config = t8::Config::new(t8::Mode::Turbofan);
    ///     config.limits.fuel = Some(10_000);
    ///     let mut context = t8::Context::new(&config);
    ///     assert_eq!(context.evaluate("6 * 7"), Ok(42));
    ///     assert!(context.evaluate::<()>("null.x").unwrap_err().to_string().contains("TypeError"));
    ///     let spent = t8::Error::Ended(t8::Ending::Limit(t8::Limit::Fuel));
    ///     assert_eq!(context.evaluate::<()>("for (;;);"), Err(spent));
    /// });
    /// ```
    pub fn evaluate<T: DeserializeOwned>(&mut self, code: &str) -> Result<T, Error> {
        self.complete(|vm| vm.evaluate_script(&Rc::new(Source::new("<script>", code.as_bytes()))))
    }

    /// Calls the global function `name`. `arguments` is a tuple, an array or a `Vec`.
    pub fn call<T: DeserializeOwned>(&mut self, name: &str, arguments: impl Serialize) -> Result<T, Error> {
        let json = serde_json::to_string(&arguments)?;
        self.complete(|vm| {
            let function = vm.load_global(vm.key(name), false, None)?;
            let arguments = from_json(vm, &json).and_then(|array| vm.list_from_array_like(array))?;
            vm.call(function, Value::UNDEFINED, arguments.as_slice())
        })
    }

    /// Defines a global function. It gets its arguments as a tuple or a `Vec`, and its error is thrown as an `Error`.
    ///
    /// ```
    /// t8::with_engine_stack(|| {
    ///     let mut context = t8::Context::new(&t8::Config::default());
    ///     context.add_function("divide", |(a, b): (i32, i32)| a.checked_div(b).ok_or("no quotient".to_owned()));
    ///     assert_eq!(context.evaluate("divide(7, 2)"), Ok(3));
    ///     let caught = context.evaluate("try { divide(1, 0) } catch (error) { error.message }");
    ///     assert_eq!(caught, Ok("no quotient".to_owned()));
    /// });
    /// ```
    pub fn add_function<A: DeserializeOwned, R: Serialize>(
        &mut self,
        name: &str,
        function: impl Fn(A) -> Result<R, String> + 'static,
    ) {
        let on_text: HostFunction = Box::new(move |json| {
            let arguments = serde_json::from_str(json).map_err(|error| format!("Bad arguments: {error}"))?;
            serde_json::to_string(&function(arguments)?).map_err(|error| error.to_string())
        });
        let vm = self.engine.vm();
        let native = vm.new_native_closure(0, &[vm.external(on_text).into()], |vm, args| {
            let function = args.captures().get(0).as_external::<HostFunction>().expect("captured above");
            let result = function(&to_json(vm, vm.new_array(args.values()).into())?);
            let result = result.map_err(|message| vm.throw(vm.new_error(ErrorKind::Error, &message).into()))?;
            from_json(vm, &result)
        });
        vm.define_value(native, vm.names.name, vm.string(name), Attributes::CONFIGURABLE);
        vm.define_value(vm.realm().global, name, native, Attributes::HIDDEN);
    }

    /// The VM itself, for what JSON cannot carry. [`crate::runtime`] has the rules for holding its values.
    pub fn vm(&mut self) -> &mut Vm {
        self.engine.vm()
    }

    fn complete<T: DeserializeOwned>(&mut self, work: impl FnOnce(&mut Vm) -> JsResult) -> Result<T, Error> {
        let vm = self.engine.vm();
        let json = work(vm).and_then(|value| vm.run_jobs().and_then(|()| to_json(vm, value)));
        match vm.catch(json) {
            Ok(Ok(json)) => Ok(serde_json::from_str(&json)?),
            Ok(Err(exception)) => Err(Error::Threw(host::describe_uncaught(vm, exception))),
            Err(_) => Err(Error::Ended(vm.take_ending().expect("only an ending cannot be caught"))),
        }
    }
}
