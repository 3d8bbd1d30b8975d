//! Runs JavaScript in every tier of an engine, and reduces, blames and reports differences.
//!
//! Text goes in and a verdict comes out: [`engine::Spec::open`] gives an [`engine::Engine`], [`compare::compare`]
//! gives a [`compare::Verdict`], and [`triage::Triage`] turns differences into findings in a [`store::Store`].
//! Nothing here knows how programs are generated, or which faults are planted.

pub mod blame;
pub mod check;
pub mod compare;
pub mod engine;
pub mod finding;
pub mod interrupt;
pub mod known;
pub mod outline;
pub mod program;
mod reduce;
pub mod render;
pub mod run;
pub mod store;
pub mod summary;
pub mod syntax;
pub mod triage;
mod workup;

pub use t8_config::{Fault, Mode, Rule};
