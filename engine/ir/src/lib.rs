//! The graph that Maglev, TurboProp and Turbofan share: SSA over a control-flow graph, with frame states.
//!
//! It holds heap pointers only as numbers, so a graph can be optimised on another thread.

mod dominators;
mod edit;
mod graph;
mod kinds;
mod op;
mod print;
mod state;
mod verify;

pub use dominators::Dominators;
pub use graph::{Block, BlockId, Graph, Inputs, Node, NodeId};
pub use kinds::Kinds;
pub use op::{CallKind, Checks, Field, MathFunction, Op, Rep};
pub use state::{InlinedFrame, Site, Slot, State, StateId, VirtualObject};
pub use verify::verify;
