//! Values, objects and every JavaScript operation, written once. Tiers only put fast paths in front of these.
//!
//! # Writing a built-in
//! ```text
//! fn includes(vm: &mut Vm, args: Args) -> JsResult {
//!     let object = vm.to_object(args.this())?;
//!     let length = vm.length_of_array_like(object)?;
//!     …
//!     Err(vm.type_error("…"))
//! }
//! vm.define_method(vm.well_known(WellKnown::ArrayPrototype), "includes", 1, includes);
//! ```
//! - Internal slots are a [`Payload`]: `vm.new_object_with(prototype, MapData { … })`, then `object.data::<MapData>()`.
//!   Payloads are plain data (`Field`, `Value`, `Obj`, `List`, `GcArray`); Rust-owned data goes in an [`External`].
//! - Exotic objects name an [`Exotic`] in their payload.
//!
//! # Garbage collection
//! The collector runs only inside calls that take `&mut Vm`. It sees the native stack, the `Vm` struct itself and
//! the heap, so locals need no handles. It does not see into a `Vec` or a `Box`: keep values in a [`List`].
//!
//! # Limits
//! A loop whose length the script controls calls [`Vm::charge`]; a large allocation is preceded by [`Vm::reserve`];
//! Rust recursion that the script controls goes through [`Vm::nested`]. A spent budget is an uncatchable [`Thrown`],
//! so an error is only ever intercepted through [`Vm::catch`].

mod arithmetic;
mod bigint;
mod cache;
mod call;
mod callback_loop;
mod cell;
mod collect;
mod compare;
mod convert;
mod dependencies;
mod digest;
mod elements;
mod ephemerons;
mod error;
mod exotic;
mod external;
mod feedback;
pub mod float16;
mod for_in;
mod frame;
mod function;
mod generator;
mod global;
mod heap_graph;
pub mod helpers;
mod host;
mod intern;
mod iterate;
mod key;
mod keyed;
mod known;
pub mod language;
pub mod layout;
mod limits;
mod link;
mod list;
mod literal;
mod native;
pub mod number;
mod object;
mod operations;
mod ordinary;
mod probes;
mod property;
mod realm;
mod shape;
mod storage;
mod string;
mod table;
mod typed_array;
mod value;
mod vm;

pub use arithmetic::{BinaryOp, UnaryOp};
pub use bigint::BigInt;
pub use cache::{Access, Cache, CacheEntry, Handler};
pub use callback_loop::{CallbackLoop, CallbackMethod};
pub use cell::{Header, Kind};
pub use compare::Comparison;
pub use convert::Hint;
pub use dependencies::{Dependent, Fact};
pub use elements::ElementKind;
pub use ephemerons::Ephemerons;
pub use error::{ErrorData, ErrorKind, JsResult, Thrown};
pub use exotic::Exotic;
pub use external::{External, Weak};
pub use feedback::{CallTarget, Seen, Word};
pub use frame::{Entry, Frame};
pub use function::{Closure, Code, Context, FunctionInfo, Shared};
pub use generator::{Generator, GeneratorState, ResumeMode};
pub use global::{CellState, GlobalCell};
pub use heap_graph::{HeapEdge, HeapNode, HeapNodeKind};
pub use host::{Job, Output};
pub use iterate::{ArrayIterator, IteratorRecord, Yield};
pub use key::{IntoKey, Key, Names, Sym, Symbol};
pub use known::KnownNative;
pub use list::List;
pub use literal::Arguments;
pub use native::{Args, Native, NativeFn, StepFn};
pub use object::{Obj, Object, Payload};
pub use probes::{Probe, Probes};
pub use property::{Attributes, Descriptor, Property};
pub use realm::{Realm, WellKnown};
pub use shape::{Location, Shape};
pub use string::{Chars, Str, StringBuilder};
pub use t8_heap::{Contents, Field, Gc, GcArray, Heap};
pub use typed_array::{TypedArray, TypedKind};
pub use value::Value;
pub use vm::{Hooks, Statistics, Vm, VmSnapshot};
