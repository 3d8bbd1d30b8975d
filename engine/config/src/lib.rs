//! What a run of t8 is asked to do ([`Config`]) and what it reports back ([`Report`]).
//!
//! Everything here is plain serialisable data, so that a run can be sent to a worker, stored and replayed.
//! The `t8` crate re-exports all of it and adds the engine:
//!
//! ```text
//! t8::with_engine_stack(|| {                      // a thread whose stack is large enough for the engine
//!     let mut engine = t8::Engine::new();         // builds a realm once and snapshots it
//!     let program = t8::Program::parse(name, source, &config)?;   // once for all modes; Err(t8::SyntaxError)
//!     let report: Report = engine.run(&program, &config);         // a fresh realm with `print` and `console.log`
//! })
//! ```

mod config;
mod faults;
mod mode;
mod report;
mod rewrites;
mod rules;

pub use config::{Config, DeoptStress, Limits, RewriteLimit, Thresholds, Trace};
pub use faults::{Fault, Faults};
pub use mode::{Mode, Tier};
pub use report::{DeoptReason, Ending, Event, Happening, Limit, Report, RewriteRecord, Stage, TierCounts};
pub use rewrites::Rewrites;
pub use rules::{Pass, Rule};
