//! Ties between cells and the world outside the heap: Rust-owned data and weak references.
#![allow(unsafe_code)]

use crate::{Contents, Field, Gc, Header, Kind, Value, Vm};
use std::any::{Any, TypeId};
use std::marker::PhantomData;
use std::rc::Rc;

#[repr(C)]
struct ExternalCell {
    header: Header,
    data: *const dyn Any,
}

/// Rust data that is dropped when this pointer becomes unreachable. The collector does not look inside it.
#[repr(transparent)]
pub struct External<T>(Gc<ExternalCell>, PhantomData<T>);

impl<T> Clone for External<T> {
    fn clone(&self) -> External<T> {
        *self
    }
}

impl<T> Copy for External<T> {}

impl<T> std::ops::Deref for External<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the data is a `T`, and lives as long as the cell.
        unsafe { &*self.0.data.cast::<T>() }
    }
}

impl<T> From<External<T>> for Value {
    fn from(external: External<T>) -> Value {
        // SAFETY: the cell starts with a header.
        unsafe { Value::from_bits(external.0.address() as u64) }
    }
}

impl Value {
    pub fn as_external<T: Any>(self) -> Option<External<T>> {
        // SAFETY: the header says what the cell is, and its data lives as long as it does.
        unsafe {
            let cell =
                (self.kind()? == Kind::External).then(|| Gc::<ExternalCell>::from_address(self.bits() as usize))?;
            (*cell.data).is::<T>().then_some(External(cell, PhantomData))
        }
    }
}

/// A reference that does not keep its target alive.
pub struct Weak(pub(crate) Field<Option<Value>>);

impl Weak {
    pub fn target(&self) -> Option<Value> {
        self.0.get()
    }
}

impl Vm {
    pub fn external<T: Any>(&self, data: T) -> External<T> {
        let data: Rc<dyn Any> = Rc::new(data);
        let cell =
            self.heap.allocate(ExternalCell { header: Header::new(Kind::External, 0, 0), data: Rc::as_ptr(&data) });
        self.heap.charge(size_of::<T>() + 64);
        self.externals.borrow_mut().push((cell.address(), data));
        External(cell, PhantomData)
    }

    /// Counts `bytes` outside the heap against the heap's limit, for as long as `owner` lives.
    pub fn attach_memory<T>(&self, owner: External<T>, bytes: usize) {
        self.heap.charge(bytes);
        self.attached.borrow_mut().push((owner.0.address(), bytes));
    }

    /// A weak reference to an object or symbol; a strong one when the run must be deterministic.
    pub fn weak(&self, target: Value) -> Gc<Weak> {
        if self.config.deterministic {
            return self.heap.allocate(Weak(Some(target).into()));
        }
        let weak = self.heap.allocate_with_tail(Weak(Some(target).into()), 0, Contents::Bytes);
        self.weak_references.borrow_mut().push(weak);
        weak
    }

    /// This run's one `T`, for a part of the engine to keep Rust data in. It must hold no values.
    pub fn state<T: Any + Default>(&self) -> Rc<T> {
        let state =
            Rc::clone(self.states.borrow_mut().entry(TypeId::of::<T>()).or_insert_with(|| Rc::new(T::default())));
        state.downcast().expect("states are stored under their own type")
    }
}
