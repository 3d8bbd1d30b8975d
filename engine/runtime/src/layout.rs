//! Byte offsets of the fields that machine code reads and writes.

use crate::{
    ArrayIterator, BigInt, Cache, CacheEntry, Closure, Code, Context, GcArray, Generator, GlobalCell, Header, Heap,
    Object, Shape, Shared, Value, Vm,
};
use std::mem::offset_of;

pub use t8_heap::{CARD_REACH, CARD_SHIFT};

macro_rules! offsets {
    ($($name:ident = $offset:expr;)*) => { $(pub const $name: i32 = $offset as i32;)* };
}

offsets! {
    VM_STACK_TOP = offset_of!(Vm, stack_top);
    VM_STACK_LIMIT = offset_of!(Vm, stack_limit);
    VM_REALM = offset_of!(Vm, realm);
    VM_STRESS_COUNTDOWN = offset_of!(Vm, stress_countdown);
    VM_RAN = offset_of!(Vm, ran);
    VM_PRESERVED_RESULT = offset_of!(Vm, preserved_result);
    VM_HEAP = offset_of!(Vm, heap);
    VM_COUNTDOWN = offset_of!(Vm, heap) + Heap::COUNTDOWN_OFFSET;
    VM_CARDS = offset_of!(Vm, heap) + Heap::CARDS_OFFSET;
    VM_SINGLE_CHARACTERS = offset_of!(Vm, single_characters);

    KIND = offset_of!(Header, kind);
    FLAGS = offset_of!(Header, flags);
    LENGTH = offset_of!(Header, length);
    LIST_ITEMS = GcArray::<Value>::ITEMS_OFFSET;
    STRING_CHARACTERS = size_of::<Header>();

    OBJECT_SHAPE = offset_of!(Object, shape);
    OBJECT_SLOTS = offset_of!(Object, slots);
    OBJECT_ELEMENTS = offset_of!(Object, elements);
    OBJECT_SIZE = size_of::<Object>();
    SHAPE_ELEMENTS = offset_of!(Shape, elements);
    SHAPE_PROTOTYPE = offset_of!(Shape, prototype);

    CLOSURE_SHARED = size_of::<Object>() + offset_of!(Closure, shared);
    CLOSURE_CONTEXT = size_of::<Object>() + offset_of!(Closure, context);
    CLOSURE_SIZE = size_of::<Object>() + size_of::<Closure>();
    SHARED_ENTRY = offset_of!(Shared, entry);
    SHARED_REALM = offset_of!(Shared, realm);
    SHARED_BUDGET = offset_of!(Shared, budget);
    CODE_VALID_MASK = offset_of!(Code, valid_mask);

    BIGINT_DIGITS = offset_of!(BigInt, digits);
    BIGINT_LOW = offset_of!(BigInt, low);
    BIGINT_SIZE = size_of::<BigInt>();

    CONTEXT_PARENT = offset_of!(Context, parent);
    CONTEXT_SCOPE = offset_of!(Context, scope);
    CONTEXT_SLOTS = size_of::<Context>();
    CELL_VALUE = offset_of!(GlobalCell, value);
    CELL_STATE = offset_of!(GlobalCell, state);

    GENERATOR_STATE = size_of::<Object>() + offset_of!(Generator, state);
    GENERATOR_RESUME_INDEX = size_of::<Object>() + offset_of!(Generator, resume_index);
    GENERATOR_MODE = size_of::<Object>() + offset_of!(Generator, mode);
    GENERATOR_SENT = size_of::<Object>() + offset_of!(Generator, sent);
    GENERATOR_REGISTERS = size_of::<Object>() + offset_of!(Generator, registers);

    ARRAY_ITERATOR_OBJECT = size_of::<Object>() + offset_of!(ArrayIterator, object);
    ARRAY_ITERATOR_NEXT = size_of::<Object>() + offset_of!(ArrayIterator, next);
    ARRAY_ITERATOR_YIELDS = size_of::<Object>() + offset_of!(ArrayIterator, yields);
    ARRAY_ITERATOR_SIZE = size_of::<Object>() + size_of::<ArrayIterator>();

    CACHE_SHAPE = offset_of!(Cache, first) + offset_of!(CacheEntry, shape);
    CACHE_MORE = offset_of!(Cache, more);
    CACHE_ENTRY_SIZE = size_of::<CacheEntry>();
    CACHE_OFFSET = offset_of!(Cache, first) + offset_of!(CacheEntry, offset);
    CACHE_HANDLER = offset_of!(Cache, first) + offset_of!(CacheEntry, handler);
    CACHE_DATA = offset_of!(Cache, first) + offset_of!(CacheEntry, data);
}
