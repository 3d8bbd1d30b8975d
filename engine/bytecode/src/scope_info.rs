//! What is known at run time about a scope that has a context.

use crate::Text;

/// The variables of a context, for `eval`, `with` and lazily compiled functions.
#[derive(Debug, Default)]
pub struct ScopeInfo {
    /// In slot order.
    pub names: Vec<Text>,
}
