//! The parts of the language that bytecode reaches through `CallRuntime`.

mod arguments;
mod async_from_sync;
mod async_functions;
mod async_generators;
mod bindings;
mod classes;
mod compile;
mod declarations;
mod disposal;
mod generators;
mod iterators;
mod literals;
mod modules;
mod promise;

pub(crate) use compile::compile_function;
pub use disposal::DisposeStack;
pub use modules::ModuleLoader;
pub use promise::{Capability, Promise, Settlement, settlement};

use crate::{Context, Gc, IteratorRecord, JsResult, Key, Obj, ResumeMode, Value, Vm, WellKnown};
use t8_bytecode::{Intrinsic, MethodKind};

/// Adds `eval` and the methods of generators to the current realm.
pub fn install(vm: &mut Vm) {
    compile::install(vm);
    generators::install(vm);
    async_generators::install(vm);
    async_from_sync::install(vm);
}

/// The arguments of an intrinsic. The bytecode generator vouches for their types.
#[derive(Clone, Copy)]
struct Operands<'a>(&'a [Value]);

impl<'a> Operands<'a> {
    fn object(self, index: usize) -> Obj {
        self.0[index].as_object().expect("the operand is an object")
    }

    fn context(self, index: usize) -> Gc<Context> {
        self.0[index].as_context().expect("the operand is a context")
    }

    fn list(self, index: usize) -> &'a [Value] {
        self.0[index].as_list().expect("the operand is a list").as_slice()
    }

    fn int(self, index: usize) -> i32 {
        self.0[index].as_whole().expect("the operand is a Smi")
    }

    fn flag(self, index: usize) -> bool {
        self.0[index] == Value::TRUE
    }

    /// A name from the constant pool, where strings are interned.
    fn name(self, index: usize) -> Key {
        Key::from_raw(self.0[index])
    }

    fn method_kind(self, index: usize) -> MethodKind {
        MethodKind::ALL[self.int(index) as usize]
    }

    fn iterator(self) -> IteratorRecord {
        IteratorRecord { iterator: self.0[0], next: self.0[1] }
    }

    /// The elements of an array that the bytecode has just built.
    fn spread(self, vm: &mut Vm, index: usize) -> JsResult<&'a [Value]> {
        Ok(vm.list_from_array_like(self.0[index])?.as_slice())
    }
}

fn nothing(result: JsResult<()>) -> JsResult {
    result.map(|()| Value::UNDEFINED)
}

/// Runs an intrinsic. [`Intrinsic`] lists the arguments of each.
pub fn call_intrinsic(vm: &mut Vm, intrinsic: Intrinsic, values: &[Value]) -> JsResult {
    use Intrinsic::*;
    let args = Operands(values);
    match intrinsic {
        ThrowTypeError => Err(vm.type_error(vm.describe(values[0]))),
        ThrowReferenceError => Err(vm.reference_error(vm.describe(values[0]))),
        ThrowConstructorNonCallable => Err(classes::not_callable(vm, args.object(0))),
        ThrowIteratorResultNotAnObject => {
            Err(vm.type_error(format!("Iterator result {} is not an object", vm.describe(values[0]))))
        }
        ThrowNotDestructurable => Err(vm.type_error(format!("Cannot destructure {}", vm.describe(values[0])))),

        DeclareGlobals => nothing(declarations::declare_globals(vm, args)),
        DeclareEvalVariables => nothing(declarations::declare_eval_variables(vm, args)),
        InitializeFunction => {
            nothing(declarations::initialize_function(vm, args.context(0), args.name(1), values[2], args.flag(3)))
        }
        StoreHoistedFunction => nothing(declarations::store_hoisted(vm, args.context(0), args.name(1), values[2])),
        InitializeGlobalLexical => {
            vm.initialise_global_lexical(args.name(0), values[1]);
            Ok(values[1])
        }
        GlobalThis => Ok(vm.realm().global.into()),
        ResolveBinding => bindings::resolve(vm, args.context(0), args.name(1)),
        GetBinding => bindings::get(vm, values[0], args.name(1), args.flag(2)),
        SetBinding => bindings::set(vm, values[0], args.name(1), values[2], args.flag(3)).map(|()| values[2]),
        DeleteBinding => bindings::delete(vm, values[0], args.name(1)).map(Value::from),
        BindingReceiver => {
            Ok(values[0].as_context().and_then(bindings::with_object).map_or(Value::UNDEFINED, Value::from))
        }
        ResolvePossiblyDirectEval => {
            compile::resolve_eval(vm, values[0], values[1], args.context(2), args.object(3), args.int(4))
        }
        MapArguments => Ok(arguments::map(vm, args.object(0), args.context(1)).into()),

        CreateRegExpLiteral => vm.call(vm.well_known(WellKnown::RegExpLiteral).into(), Value::UNDEFINED, values),
        GetTemplateObject => literals::template_object(vm, values[0]),
        ToKeyOf if values[0].is_nullish() => Ok(values[1]),
        ToKeyOf => Ok(vm.to_key(values[1])?.raw()),
        SetFunctionName => {
            literals::set_function_name(vm, args.object(0), values[1], MethodKind::Method).map(|()| values[0])
        }
        DefineMethod => nothing(literals::define_method(
            vm,
            args.object(0),
            values[1],
            args.object(2),
            args.method_kind(3),
            args.flag(4),
        )),
        SetLiteralPrototype => {
            if values[1].is_object() || values[1].is_null() {
                vm.store_prototype(args.object(0), values[1].as_object());
            }
            Ok(Value::UNDEFINED)
        }
        CopyDataProperties => {
            literals::copy_data_properties(vm, args.object(0), values[1], &values[2..]).map(|()| values[0])
        }
        AppendSpread => {
            let iterator = vm.get_iterator(values[1])?;
            iterators::append_rest(vm, args.object(0), iterator)
        }
        CallWithSpread => args.spread(vm, 2).and_then(|arguments| vm.call(values[0], values[1], arguments)),
        ConstructWithSpread => {
            let arguments = args.spread(vm, 2)?;
            vm.construct(values[0], arguments, values[1]).map(Value::from)
        }

        CreateClassPrototype => classes::create_prototype(vm, values[0]).map(Value::from),
        DefineClass => Ok(classes::define(vm, args.object(0), args.object(1), values[2])),
        CreatePrivateName => Ok(vm.new_private_name(values[0]).into()),
        DefinePrivateMethod => {
            nothing(classes::define_private_method(vm, args.object(0), args.name(1), values[2], args.method_kind(3)))
        }
        GetPrototype => Ok(args.object(0).prototype().map_or(Value::NULL, Value::from)),
        LoadFromSuper => classes::load_from_super(vm, values[0], values[1], values[2]),
        StoreToSuper => classes::store_to_super(vm, values[0], values[1], values[2], values[3], args.flag(4)),

        IteratorSkip => iterators::skip(vm, args.iterator()).map(Value::from),
        IteratorRest => iterators::append_rest(vm, vm.new_array(&[]), args.iterator()),
        IteratorClose => nothing(iterators::close(vm, values[0], args.flag(1))),
        IteratorDelegate => {
            let mode = [ResumeMode::Next, ResumeMode::Return, ResumeMode::Throw][args.int(2) as usize];
            iterators::delegate(vm, args.iterator(), mode, &values[3..])
        }
        IteratorReturn => iterators::call_if_present(vm, values[0], vm.names.return_, &[]),
        GetAsyncIterator => vm.get_async_iterator(values[0]).map(Value::from),

        CreateGeneratorObject => generators::create(vm, args.object(0)).map(Value::from),
        YieldIteratorResult => Ok(generators::mark_delegating(args.object(0))),
        AsyncFunctionEnter => Ok(async_functions::enter(vm, args.object(0)).into()),
        AsyncFunctionResolve => async_functions::settle(vm, args.object(0), Ok(values[1])),
        AsyncFunctionReject => async_functions::settle(vm, args.object(0), Err(values[1])),
        Await => async_functions::suspend_until(vm, args.object(0), values[1]),

        CreateDisposeStack => Ok(DisposeStack::create(vm).into()),
        AddDisposableResource => DisposeStack::of(values[0]).add(vm, values[1], args.flag(2)).map(|()| values[1]),
        RecordDisposalError => {
            DisposeStack::of(values[0]).record(vm, values[1]);
            Ok(Value::UNDEFINED)
        }
        DisposeResources => DisposeStack::of(values[0]).dispose(vm),
        FinishDisposal => nothing(DisposeStack::of(values[0]).finish(vm)),

        LoadImport => Ok(modules::read_binding(values[0], values[1])),
        GetImportMeta => Ok(modules::import_meta(vm, args.object(0)).into()),
        DynamicImport => modules::dynamic_import(vm, args.object(0), values[1], values[2]).map(Value::from),

        CallNative => {
            let name = format!("%{}", vm.describe(values[0]));
            match vm.stored_property(vm.realm().registry, vm.key(name.as_str())) {
                Some(native) => vm.call(native.value, Value::UNDEFINED, &values[1..]),
                None => Err(vm.syntax_error(format!("{name} is not defined"))),
            }
        }
    }
}
