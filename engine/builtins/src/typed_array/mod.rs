//! The typed array constructors and %TypedArray% (§23.2.1, §23.2.2, §23.2.5).

mod codec;
mod prototype;
mod text;
mod view;

use t8_runtime::{Args, Gc, JsResult, NativeFn, Obj, Realm, TypedKind, Value, Vm, WellKnown};

use crate::array::indexed::Indexed;
use crate::buffer::Buffer;
use crate::define::Builtin;
use crate::operations::{
    defined, incompatible, iterator_from_method, optional_callback, require_new, species_constructor, to_index,
};
pub use view::{View, to_bits};

/// In the order of [`TypedKind::ALL`].
const CONSTRUCTORS: [NativeFn; 12] = {
    fn of<const KIND: usize>(vm: &mut Vm, args: Args) -> JsResult {
        construct(vm, args, TypedKind::ALL[KIND]).map(|view| view.object.into())
    }
    [of::<0>, of::<1>, of::<2>, of::<3>, of::<4>, of::<5>, of::<6>, of::<7>, of::<8>, of::<9>, of::<10>, of::<11>]
};

pub fn install(vm: &Vm) {
    let base_prototype = vm.new_plain_object();
    let refuse = |vm: &mut Vm, _| Err(vm.type_error("TypedArray is an abstract class"));
    let base = Builtin::of(vm, vm.new_native_constructor("TypedArray", 0, refuse, base_prototype));
    base.method("from", 1, from).method("of", 0, of).species();
    prototype::install(vm, Builtin::of(vm, base_prototype));

    let intrinsics = vm.new_array(&[]);
    for (kind, function) in TypedKind::ALL.into_iter().zip(CONSTRUCTORS) {
        let (name, prototype) = (name(kind), vm.new_object(base_prototype));
        let constructor = vm.new_native_constructor(&name, 3, function, prototype);
        vm.store_prototype(constructor, Some(base.object));
        Builtin::global(vm).value(name.as_str(), constructor);
        let builtins =
            [constructor, prototype].map(|object| Builtin::of(vm, object).constant("BYTES_PER_ELEMENT", kind.size()));
        builtins.iter().for_each(|builtin| vm.push_element(intrinsics, builtin.object.into()));
        if kind == TypedKind::Uint8 {
            text::install(builtins);
        }
    }
    vm.realm().set(WellKnown::TypedArrays, intrinsics);
}

fn name(kind: TypedKind) -> String {
    format!("{kind:?}Array")
}

/// A realm's constructor and prototype for `kind`.
fn intrinsics(realm: Gc<Realm>, kind: TypedKind) -> [Obj; 2] {
    let all = realm.get(WellKnown::TypedArrays).elements();
    [0, 1].map(|which| all.get(2 * kind as usize + which).as_object().expect("they were listed with the realm"))
}

/// §23.2.4.3 TypedArrayCreateSameType.
fn create_plain(vm: &mut Vm, kind: TypedKind, length: u64) -> JsResult<View> {
    View::allocate(vm, intrinsics(vm.realm(), kind)[1], kind, length)
}

/// §23.2.4.2 TypedArrayCreateFromCtor.
fn create_from(vm: &mut Vm, constructor: Value, arguments: &[Value]) -> JsResult<View> {
    let view = vm.construct(constructor, arguments, constructor).and_then(|array| View::validate(vm, array.into()))?;
    match arguments {
        [length] if length.as_number() > Some(view.len() as f64) => {
            Err(vm.type_error("The new typed array is too short"))
        }
        _ => Ok(view),
    }
}

/// §23.2.4.1 TypedArraySpeciesCreate.
fn create_species(vm: &mut Vm, exemplar: View, arguments: &[Value]) -> JsResult<View> {
    let constructor = species_constructor(vm, exemplar.object, intrinsics(vm.realm(), exemplar.kind())[0])?;
    let view = create_from(vm, constructor, arguments)?;
    view.require_same_content(vm, exemplar.kind()).map(|()| view)
}

/// §23.2.5.1 TypedArray.
fn construct(vm: &mut Vm, args: Args, kind: TypedKind) -> JsResult<View> {
    let (new_target, first) = (vm.require_object(require_new(vm, args)?)?, args.get(0));
    let length = if first.is_object() { 0 } else { to_index(vm, first, "typed array length")? };
    let prototype = match vm.get(new_target, vm.names.prototype)?.as_object() {
        Some(prototype) => prototype,
        None => intrinsics(vm.function_realm(new_target)?, kind)[1],
    };
    let Some(object) = first.as_object() else { return View::allocate(vm, prototype, kind, length) };
    if let Some(source) = View::of(first) {
        let view = View::allocate(vm, prototype, kind, source.in_bounds(vm)?.len() as u64)?;
        return view.copy_from(vm, source, 0).map(|()| view);
    }
    if let Some(buffer) = object.data::<Buffer>() {
        let (offset, length) = extent_in_buffer(vm, args, kind, buffer)?;
        return Ok(View::new(vm, prototype, kind, object, offset, length));
    }
    let source = items_of(vm, first)?;
    let view = View::allocate(vm, prototype, kind, source.length)?;
    store_all(vm, view, source, 0).map(|()| view)
}

/// §23.2.5.1.3 InitializeTypedArrayFromArrayBuffer: the byte offset, and the length unless it tracks the buffer's.
fn extent_in_buffer(vm: &mut Vm, args: Args, kind: TypedKind, buffer: &Buffer) -> JsResult<(usize, Option<usize>)> {
    let (size, offset) = (kind.size(), to_index(vm, args.get(1), "offset")? as usize);
    let misaligned =
        |vm: &Vm, what| vm.range_error(format!("The {what} of a {} must be a multiple of {size}", name(kind)));
    if offset % size != 0 {
        return Err(misaligned(vm, "offset"));
    }
    let length = defined(args.get(2)).map(|length| to_index(vm, length, "typed array length")).transpose()?;
    buffer.require_attached(vm)?;
    let room =
        buffer.len().checked_sub(offset).map(|room| room / size).filter(|&room| room as u64 >= length.unwrap_or(0));
    let room = room.ok_or_else(|| vm.range_error("The typed array does not fit in the buffer"))?;
    match length {
        Some(length) => Ok((offset, Some(length as usize))),
        None if buffer.max_length.is_some() => Ok((offset, None)),
        None if buffer.len().is_multiple_of(size) => Ok((offset, Some(room))),
        None => Err(misaligned(vm, "byte length")),
    }
}

/// What an iterable gives, gathered in an array, or else the array-like object itself.
fn items_of(vm: &mut Vm, source: Value) -> JsResult<Indexed> {
    let Some(method) = vm.get_method(source, vm.names.symbol_iterator)? else { return Indexed::of(vm, source) };
    let record = iterator_from_method(vm, source, method)?;
    crate::iterator::collect(vm, record).and_then(|items| Indexed::of(vm, items))
}

fn store_all(vm: &mut Vm, target: View, source: Indexed, offset: usize) -> JsResult<()> {
    (0..source.length)
        .try_for_each(|index| source.get(vm, index).and_then(|item| target.set(vm, offset + index as usize, item)))
}

/// §23.2.2.1 %TypedArray%.from.
fn from(vm: &mut Vm, args: Args) -> JsResult {
    if !args.this().is_constructor() {
        return Err(incompatible(vm, args.this(), "a constructor"));
    }
    let (mapper, source) = (optional_callback(vm, args.get(1))?, items_of(vm, args.get(0))?);
    let view = create_from(vm, args.this(), &[source.length.into()])?;
    for index in 0..source.length {
        let item = source.get(vm, index)?;
        let item = mapper.map_or(Ok(item), |mapper| vm.call(mapper, args.get(2), &[item, index.into()]))?;
        view.set(vm, index as usize, item)?;
    }
    Ok(view.object.into())
}

/// §23.2.2.2 %TypedArray%.of.
fn of(vm: &mut Vm, args: Args) -> JsResult {
    let view = create_from(vm, args.this(), &[args.len().into()])?;
    args.values().iter().enumerate().try_for_each(|(index, &item)| view.set(vm, index, item))?;
    Ok(view.object.into())
}
