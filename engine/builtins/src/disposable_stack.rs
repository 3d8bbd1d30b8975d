//! DisposableStack and AsyncDisposableStack, on the runtime's resources for `using`.

use t8_runtime::language::{DisposeStack, settlement};
use t8_runtime::{Args, Field, JsResult, NativeFn, Payload, Value, Vm, WellKnown};

use crate::define::Builtin;
use crate::operations::{create_instance, require_slots};

/// The resources, until they are disposed or moved.
struct Stack<const ASYNC: bool>(Field<Option<Value>>);

impl<const ASYNC: bool> Payload for Stack<ASYNC> {}

pub fn install(vm: &Vm) {
    Stack::<false>::install(vm, "dispose", dispose).alias(vm.names.symbol_dispose, "dispose");
    Stack::<true>::install(vm, "disposeAsync", dispose_async).alias(vm.names.symbol_async_dispose, "disposeAsync");
}

impl<const ASYNC: bool> Stack<ASYNC> {
    const NAME: &str = if ASYNC { "AsyncDisposableStack" } else { "DisposableStack" };
    const PROTOTYPE: WellKnown =
        if ASYNC { WellKnown::AsyncDisposableStackPrototype } else { WellKnown::DisposableStackPrototype };

    fn install<'a>(vm: &'a Vm, dispose_name: &str, dispose: NativeFn) -> Builtin<'a> {
        let construct = |vm: &mut Vm, args| {
            let stack = Self(Some(DisposeStack::create(vm).into()).into());
            create_instance(vm, args, Self::PROTOTYPE, stack).map(Value::from)
        };
        Builtin::constructor(vm, Self::NAME, 0, construct, Self::PROTOTYPE);
        Builtin::prototype(vm, Self::PROTOTYPE)
            .method("adopt", 2, |vm, args| {
                let (resources, callback) = (Self::pending(vm, args)?, vm.require_callable(args.get(1))?);
                let release = vm.new_native_closure(0, &[callback, args.get(0)], |vm, args| {
                    vm.call(args.captures().get(0), Value::UNDEFINED, &[args.captures().get(1)])
                });
                DisposeStack::of(resources).defer(vm, release.into(), ASYNC);
                Ok(args.get(0))
            })
            .method("defer", 1, |vm, args| {
                DisposeStack::of(Self::pending(vm, args)?).defer(vm, vm.require_callable(args.get(0))?, ASYNC);
                Ok(Value::UNDEFINED)
            })
            .method(dispose_name, 0, dispose)
            .getter("disposed", |vm, args| Ok(Self::this(vm, args)?.get().is_none().into()))
            .method("move", 0, |vm, args| {
                let moved = Self(Some(Self::pending(vm, args)?).into());
                Self::take(vm, args).map(|_| vm.new_object_with(vm.well_known(Self::PROTOTYPE), moved).into())
            })
            .method("use", 1, |vm, args| {
                DisposeStack::of(Self::pending(vm, args)?).add(vm, args.get(0), ASYNC).map(|()| args.get(0))
            })
            .tag(Self::NAME)
    }

    fn this<'a>(vm: &Vm, args: Args) -> JsResult<&'a Field<Option<Value>>> {
        let expected = if ASYNC { "an AsyncDisposableStack" } else { "a DisposableStack" };
        require_slots::<Self>(vm, args.this(), expected).map(|stack| &stack.0)
    }

    fn pending(vm: &Vm, args: Args) -> JsResult {
        Self::this(vm, args)?.get().ok_or_else(|| vm.reference_error(format!("The {} is already disposed", Self::NAME)))
    }

    fn take(vm: &Vm, args: Args) -> JsResult<Option<Value>> {
        let stack = Self::this(vm, args)?;
        Ok(stack.get().inspect(|_| stack.set(None)))
    }
}

fn dispose(vm: &mut Vm, args: Args) -> JsResult {
    if let Some(resources) = Stack::<false>::take(vm, args)?.map(DisposeStack::of) {
        resources.dispose(vm)?;
        resources.finish(vm)?;
    }
    Ok(Value::UNDEFINED)
}

fn dispose_async(vm: &mut Vm, args: Args) -> JsResult {
    let promise = vm.new_plain_promise();
    match vm.catch(Stack::<true>::take(vm, args))? {
        Ok(Some(resources)) => resume_disposal(vm, &[promise.into(), resources, Value::TRUE, Value::UNDEFINED])?,
        outcome => vm.settle_promise(promise, outcome.map(|_| Value::UNDEFINED))?,
    }
    Ok(promise.into())
}

/// Goes on after an `await`, given the promise of the whole disposal and the resources.
fn resume_disposal(vm: &mut Vm, arguments: &[Value]) -> JsResult<()> {
    let resources = DisposeStack::of(arguments[1]);
    let mut failure = settlement(arguments).err();
    loop {
        failure.inspect(|&error| resources.record(vm, error));
        let awaited = resources.dispose(vm)?;
        if awaited.is_hole() {
            let outcome = vm.catch(resources.finish(vm))?;
            return vm.settle_promise(vm.require_object(arguments[0])?, outcome.map(|()| Value::UNDEFINED));
        }
        let started = vm.await_value(awaited, resume_disposal, &arguments[..2]);
        failure = vm.catch(started)?.err();
        if failure.is_none() {
            return Ok(());
        }
    }
}
