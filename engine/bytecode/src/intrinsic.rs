//! The operations that `CallRuntime` reaches. The runtime's `language` module implements them.

/// A runtime function that takes a list of values and gives one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u16)]
pub enum Intrinsic {
    /// `(message)`
    ThrowTypeError,
}
