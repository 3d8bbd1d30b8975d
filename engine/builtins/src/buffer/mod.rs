//! ArrayBuffer (§25.1) and SharedArrayBuffer (§25.2).

mod atomics;
mod data_view;
pub mod memory;
pub mod wait;

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use t8_runtime::{Args, External, Field, Gc, JsResult, Kind, List, Obj, Payload, Value, Vm, Weak, WellKnown};

use crate::define::Builtin;
use crate::operations::{clamped_range, defined, incompatible, require_new, species_constructor, to_index};
use crate::typed_array::View;
use memory::Bytes;
pub use memory::SharedBlock;
pub use wait::set_can_block;

/// The internal slots of both kinds of buffer.
pub struct Buffer {
    /// May be longer than the buffer.
    storage: Field<Bytes>,
    length: Field<usize>,
    pub max_length: Option<usize>,
    detached: Field<bool>,
    shared: Option<External<Arc<SharedBlock>>>,
    /// The typed arrays to repoint when the bytes move. The first is usually the only one, and is held strongly.
    first_view: Field<Option<Obj>>,
    other_views: Field<Option<List<Gc<Weak>>>>,
}

impl Payload for Buffer {}

impl Buffer {
    fn new(storage: Bytes, length: usize, max_length: Option<usize>) -> Self {
        let (storage, length, detached) = (storage.into(), length.into(), false.into());
        Self { storage, length, max_length, detached, shared: None, first_view: None.into(), other_views: None.into() }
    }

    fn sharing(vm: &Vm, block: Arc<SharedBlock>) -> Self {
        let block = vm.external(block);
        vm.attach_memory(block, block.capacity().len());
        Self { shared: Some(block), ..Self::new(block.capacity(), 0, block.max_length) }
    }

    /// The slots of an object that is known to be a buffer.
    #[inline]
    pub fn of<'a>(buffer: Obj) -> &'a Self {
        buffer.data().expect("views hold buffers")
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.shared.map_or(self.length.get(), |block| block.length.load(SeqCst))
    }

    #[inline]
    pub fn bytes(&self) -> Bytes {
        self.storage.get().slice(0..self.len())
    }

    /// The bytes that a view shows; `None` if it is out of bounds.
    #[inline]
    pub fn window(&self, offset: usize, length: Option<usize>) -> Option<Bytes> {
        let bytes = self.bytes();
        let end = length.map_or(bytes.len(), |length| offset + length);
        (!self.detached.get() && offset <= end && end <= bytes.len()).then(|| bytes.slice(offset..end))
    }

    pub fn can_shrink(&self) -> bool {
        self.max_length.is_some() && self.shared.is_none()
    }

    pub fn require_attached(&self, vm: &Vm) -> JsResult<()> {
        if self.detached.get() { Err(vm.type_error("The ArrayBuffer is detached")) } else { Ok(()) }
    }

    pub fn add_view(&self, vm: &Vm, view: Obj) {
        if self.first_view.get().is_none() {
            return self.first_view.set(Some(view));
        }
        let views = self.other_views.get().unwrap_or_else(|| List::new(vm));
        self.other_views.set(Some(views));
        if views.len().is_power_of_two() {
            views.retain(|view| view.target().is_some());
        }
        views.push(vm, vm.weak(view.into()));
    }

    fn repoint_views(&self, vm: &mut Vm) -> JsResult<()> {
        let others = self.other_views.get().map_or(&[][..], List::as_slice);
        let views = others.iter().filter_map(|view| view.target()).chain(self.first_view.get().map(Value::from));
        views.filter_map(View::of).for_each(|view| view.repoint(vm));
        vm.charge(others.len() as u64)
    }

    /// §25.1.3.5 DetachArrayBuffer.
    fn detach(&self, vm: &mut Vm) -> JsResult<()> {
        self.storage.set(Bytes::EMPTY);
        self.length.set(0);
        self.detached.set(true);
        self.repoint_views(vm)
    }
}

/// Detaches an ArrayBuffer, as a host does when it transfers one.
pub fn detach_array_buffer(vm: &mut Vm, buffer: Value) -> JsResult<()> {
    require_buffer::<false>(vm, buffer)?.detach(vm)
}

/// The memory of a SharedArrayBuffer, for sending to another agent.
pub fn shared_block(buffer: Value) -> Option<Arc<SharedBlock>> {
    buffer.data::<Buffer>()?.shared.map(|block| Arc::clone(&block)).inspect(|block| block.was_sent.store(true, SeqCst))
}

/// A SharedArrayBuffer over memory that another agent sent.
pub fn new_shared_array_buffer(vm: &Vm, block: Arc<SharedBlock>) -> Obj {
    vm.new_object_with(vm.well_known(WellKnown::SharedArrayBufferPrototype), Buffer::sharing(vm, block))
}

pub fn install(vm: &Vm) {
    let (constructor, prototype) = install_kind::<false>(vm, "ArrayBuffer", "resizable");
    constructor.known_as(WellKnown::ArrayBuffer).method("isView", 1, |_, args| {
        Ok((args.get(0).kind() == Some(Kind::TypedArray) || args.get(0).data::<data_view::DataView>().is_some()).into())
    });
    prototype
        .getter("detached", |vm, args| Ok(require_buffer::<false>(vm, args.this())?.detached.get().into()))
        .method("resize", 1, resize)
        .method("transfer", 0, |vm, args| transfer(vm, args, true))
        .method("transferToFixedLength", 0, |vm, args| transfer(vm, args, false));

    let (constructor, prototype) = install_kind::<true>(vm, "SharedArrayBuffer", "growable");
    constructor.known_as(WellKnown::SharedArrayBuffer);
    prototype.method("grow", 1, grow);
    data_view::install(vm);
    atomics::install(vm);
}

fn prototype_of(shared: bool) -> WellKnown {
    if shared { WellKnown::SharedArrayBufferPrototype } else { WellKnown::ArrayBufferPrototype }
}

fn install_kind<'a, const SHARED: bool>(vm: &'a Vm, name: &str, can_grow: &str) -> (Builtin<'a>, Builtin<'a>) {
    let constructor = Builtin::constructor(vm, name, 1, construct::<SHARED>, prototype_of(SHARED)).species();
    let prototype = Builtin::prototype(vm, prototype_of(SHARED))
        .getter("byteLength", |vm, args| Ok(require_buffer::<SHARED>(vm, args.this())?.len().into()))
        .getter("maxByteLength", |vm, args| {
            let buffer = require_buffer::<SHARED>(vm, args.this())?;
            Ok(buffer.max_length.filter(|_| !buffer.detached.get()).unwrap_or(buffer.len()).into())
        })
        .getter(can_grow, |vm, args| Ok(require_buffer::<SHARED>(vm, args.this())?.max_length.is_some().into()))
        .method("slice", 2, slice::<SHARED>)
        .tag(name);
    (constructor, prototype)
}

fn require_buffer<'a, const SHARED: bool>(vm: &Vm, value: Value) -> JsResult<&'a Buffer> {
    let buffer = value.data::<Buffer>().filter(|buffer| buffer.shared.is_some() == SHARED);
    buffer.ok_or_else(|| incompatible(vm, value, if SHARED { "a SharedArrayBuffer" } else { "an ArrayBuffer" }))
}

/// Refuses a buffer that could never fit.
fn check_size(vm: &Vm, length: u64) -> JsResult<usize> {
    let limit = vm.config.limits.heap_bytes.min(i32::MAX as usize);
    if length > limit as u64 { Err(vm.range_error("Array buffer allocation failed")) } else { Ok(length as usize) }
}

/// §6.2.9.1 CreateByteDataBlock.
fn allocate_bytes(vm: &mut Vm, length: u64) -> JsResult<Bytes> {
    let length = check_size(vm, length)?;
    vm.charge(length as u64 / 64)?;
    vm.reserve(length).map(|()| Bytes::allocate(vm, length))
}

/// §25.1.3.1 AllocateArrayBuffer, for a plain buffer of fixed length.
pub fn allocate(vm: &mut Vm, length: u64) -> JsResult<Obj> {
    let bytes = allocate_bytes(vm, length)?;
    Ok(vm.new_object_with(vm.well_known(WellKnown::ArrayBufferPrototype), Buffer::new(bytes, bytes.len(), None)))
}

fn check_against_maximum(vm: &Vm, length: u64, max_length: Option<u64>) -> JsResult<()> {
    if max_length.is_some_and(|max| length > max) {
        Err(vm.range_error("The length exceeds maxByteLength"))
    } else {
        Ok(())
    }
}

/// §25.1.4.1 ArrayBuffer and §25.2.3.1 SharedArrayBuffer.
fn construct<const SHARED: bool>(vm: &mut Vm, args: Args) -> JsResult {
    let (new_target, length) = (require_new(vm, args)?, to_index(vm, args.get(0), "array buffer length")?);
    let requested = args.get(1).as_object().map_or(Ok(Value::UNDEFINED), |options| vm.get(options, "maxByteLength"))?;
    let max_length = defined(requested).map(|max| to_index(vm, max, "maxByteLength")).transpose()?;
    check_against_maximum(vm, length, max_length)?;
    let prototype = vm.prototype_from_constructor(new_target, prototype_of(SHARED))?;
    let max_length = max_length.map(|max| check_size(vm, max)).transpose()?;
    let buffer = if SHARED {
        vm.charge(length / 64)?;
        Buffer::sharing(vm, Arc::new(SharedBlock::new(check_size(vm, length)?, max_length)))
    } else {
        Buffer::new(allocate_bytes(vm, length)?, length as usize, max_length)
    };
    Ok(vm.new_object_with(prototype, buffer).into())
}

/// The first steps of `resize` and `grow`: the buffer, its new length and its greatest.
fn resizing<'a, const SHARED: bool>(vm: &mut Vm, args: Args) -> JsResult<(&'a Buffer, usize, usize)> {
    let buffer = require_buffer::<SHARED>(vm, args.this())?;
    let max_length = buffer.max_length.ok_or_else(|| vm.type_error("The buffer has a fixed length"))?;
    let length = to_index(vm, args.get(0), "array buffer length")?;
    buffer.require_attached(vm)?;
    check_against_maximum(vm, length, Some(max_length as u64)).map(|()| (buffer, length as usize, max_length))
}

/// §25.1.6.6 ArrayBuffer.prototype.resize.
fn resize(vm: &mut Vm, args: Args) -> JsResult {
    let (buffer, length, max_length) = resizing::<false>(vm, args)?;
    if length > buffer.storage.get().len() {
        let storage = allocate_bytes(vm, length.max(2 * buffer.len()).min(max_length) as u64)?;
        storage.copy_from(buffer.bytes());
        buffer.storage.set(storage);
    } else if length > buffer.len() {
        vm.charge((length - buffer.len()) as u64 / 64)?;
        buffer.storage.get().slice(buffer.len()..length).clear();
    }
    buffer.length.set(length);
    buffer.repoint_views(vm).map(|()| Value::UNDEFINED)
}

/// §25.2.5.3 SharedArrayBuffer.prototype.grow.
fn grow(vm: &mut Vm, args: Args) -> JsResult {
    let (buffer, length, _) = resizing::<true>(vm, args)?;
    if buffer.shared.is_some_and(|block| block.length.fetch_max(length, SeqCst) > length) {
        return Err(vm.range_error("A SharedArrayBuffer cannot shrink"));
    }
    buffer.repoint_views(vm).map(|()| Value::UNDEFINED)
}

/// §25.1.6.7 ArrayBuffer.prototype.slice and §25.2.5.6 SharedArrayBuffer.prototype.slice.
fn slice<const SHARED: bool>(vm: &mut Vm, args: Args) -> JsResult {
    let source = require_buffer::<SHARED>(vm, args.this())?;
    source.require_attached(vm)?;
    let range = clamped_range(vm, args.get(0), args.get(1), source.len() as u64)?;
    let (start, end) = (range.start as usize, range.end as usize);
    let default = vm.well_known(if SHARED { WellKnown::SharedArrayBuffer } else { WellKnown::ArrayBuffer });
    let constructor = species_constructor(vm, vm.require_object(args.this())?, default)?;
    let result = vm.construct(constructor, &[(end - start).into()], constructor)?.into();
    let target = require_buffer::<SHARED>(vm, result)?;
    target.require_attached(vm)?;
    if result == args.this() || target.len() < end - start {
        return Err(vm.type_error("The species constructor must give another buffer that is long enough"));
    }
    source.require_attached(vm)?;
    target.bytes().copy_from(source.bytes().slice(start.min(source.len())..end.min(source.len())));
    Ok(result)
}

/// §25.1.3.3 ArrayBufferCopyAndDetach.
fn transfer(vm: &mut Vm, args: Args, keep_resizable: bool) -> JsResult {
    let source = require_buffer::<false>(vm, args.this())?;
    let length =
        defined(args.get(0)).map_or(Ok(source.len() as u64), |length| to_index(vm, length, "array buffer length"))?;
    source.require_attached(vm)?;
    let max_length = source.max_length.filter(|_| keep_resizable);
    check_against_maximum(vm, length, max_length.map(|max| max as u64))?;
    let mut storage = source.bytes();
    if length != storage.len() as u64 {
        storage = allocate_bytes(vm, length)?;
        storage.copy_from(source.bytes().slice(0..source.len().min(storage.len())));
    }
    source.detach(vm)?;
    Ok(vm
        .new_object_with(
            vm.well_known(WellKnown::ArrayBufferPrototype),
            Buffer::new(storage, storage.len(), max_length),
        )
        .into())
}
