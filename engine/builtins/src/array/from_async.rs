//! Array.fromAsync (§23.1.2.2): an async function, written as the steps between its `await`s.

use t8_runtime::language::{Settlement, settlement};
use t8_runtime::{Args, Field, IteratorRecord, JsResult, Obj, Payload, Value, Vm};

use super::create_like;
use super::indexed::{Indexed, set_length};
use crate::operations::{iterator_from_method, optional_callback, require_slots};

#[derive(Clone, Copy)]
enum Source {
    Iterator(IteratorRecord),
    ArrayLike(Indexed),
}

/// What is being awaited.
#[derive(Clone, Copy)]
enum Stage {
    Nothing,
    /// The iterator's result, or the array-like's element.
    Item,
    Mapped,
    /// The iterator's `return`, after this error.
    Closing(Value),
}

struct Collection {
    promise: Obj,
    array: Obj,
    source: Source,
    mapper: Option<Value>,
    this: Value,
    count: Field<u64>,
    stage: Field<Stage>,
}

impl Payload for Collection {}

pub fn start(vm: &mut Vm, args: Args) -> JsResult {
    let promise = vm.new_plain_promise();
    let opened = open(vm, args, promise);
    match vm.catch(opened)? {
        Ok(collection) => resume(vm, &[vm.new_object_with(None, collection).into(), Value::TRUE, Value::UNDEFINED])?,
        Err(error) => vm.reject_promise(promise, error),
    }
    Ok(promise.into())
}

fn open(vm: &mut Vm, args: Args, promise: Obj) -> JsResult<Collection> {
    let (items, mapper) = (args.get(0), optional_callback(vm, args.get(1))?);
    let asynchronous = vm.get_method(items, vm.names.symbol_async_iterator)?;
    let method = if asynchronous.is_some() { asynchronous } else { vm.get_method(items, vm.names.symbol_iterator)? };
    let (array, source) = if let Some(method) = method {
        let (array, mut record) = (create_like(vm, args.this(), None)?, iterator_from_method(vm, items, method)?);
        if asynchronous.is_none() {
            record = vm.get_iterator_direct(vm.async_from_sync_iterator(record))?;
        }
        (array, Source::Iterator(record))
    } else {
        let source = Indexed::of(vm, items)?;
        (create_like(vm, args.this(), Some(source.length))?, Source::ArrayLike(source))
    };
    Ok(Collection { promise, array, source, mapper, this: args.get(2), count: 0.into(), stage: Stage::Nothing.into() })
}

/// The job that runs after each `await`, given the collection.
fn resume(vm: &mut Vm, arguments: &[Value]) -> JsResult<()> {
    let collection: &Collection = require_slots(vm, arguments[0], "a collection")?;
    let mut received = settlement(arguments);
    loop {
        let outcome = collection.advance(vm, received);
        let awaited = match vm.catch(outcome)? {
            Ok(Some(awaited)) => awaited,
            outcome => return vm.settle_promise(collection.promise, outcome.map(|_| collection.array.into())),
        };
        let started = vm.await_value(awaited, resume, &arguments[..1]);
        let Err(error) = vm.catch(started)? else { return Ok(()) };
        received = Err(error);
    }
}

impl Collection {
    /// Runs up to the next `await` and gives what it awaits, or `None` at the end.
    fn advance(&self, vm: &mut Vm, received: Settlement) -> JsResult<Option<Value>> {
        match (self.stage.get(), received) {
            (Stage::Closing(error), _) | (Stage::Item, Err(error)) => Err(vm.throw(error)),
            (Stage::Nothing, _) => self.request(vm),
            (Stage::Item, Ok(item)) => self.map(vm, item),
            (Stage::Mapped, Ok(value)) => self.append(vm, value),
            (Stage::Mapped, Err(error)) => self.fail(vm, error),
        }
    }

    fn request(&self, vm: &mut Vm) -> JsResult<Option<Value>> {
        self.stage.set(Stage::Item);
        match self.source {
            Source::Iterator(record) => vm.call(record.next, record.iterator, &[]).map(Some),
            Source::ArrayLike(source) if self.count.get() < source.length => source.get(vm, self.count.get()).map(Some),
            Source::ArrayLike(_) => self.finish(vm),
        }
    }

    fn map(&self, vm: &mut Vm, mut item: Value) -> JsResult<Option<Value>> {
        if let Source::Iterator(_) = self.source {
            let result = vm.require_object(item)?;
            if vm.get(result, vm.names.done)?.to_boolean() {
                return self.finish(vm);
            }
            item = vm.get(result, vm.names.value)?;
        }
        let Some(mapper) = self.mapper else { return self.append(vm, item) };
        self.stage.set(Stage::Mapped);
        let mapped = vm.call(mapper, self.this, &[item, self.count.get().into()]);
        vm.catch(mapped)?.map(Some).or_else(|error| self.fail(vm, error))
    }

    fn append(&self, vm: &mut Vm, value: Value) -> JsResult<Option<Value>> {
        let stored = vm.create_data_property(self.array, self.count.get(), value);
        self.count.set(self.count.get() + 1);
        match vm.catch(stored)? {
            Ok(()) => self.request(vm),
            Err(error) => self.fail(vm, error),
        }
    }

    fn finish(&self, vm: &mut Vm) -> JsResult<Option<Value>> {
        set_length(vm, self.array, self.count.get()).map(|()| None)
    }

    /// §7.4.13 AsyncIteratorClose, for an error.
    fn fail(&self, vm: &mut Vm, error: Value) -> JsResult<Option<Value>> {
        if let Source::Iterator(IteratorRecord { iterator, .. }) = self.source {
            let method = vm.get_method(iterator, vm.names.return_);
            let closing = method.and_then(|method| method.map(|method| vm.call(method, iterator, &[])).transpose());
            if let Ok(Some(awaited)) = vm.catch(closing)? {
                self.stage.set(Stage::Closing(error));
                return Ok(Some(awaited));
            }
        }
        Err(vm.throw(error))
    }
}
