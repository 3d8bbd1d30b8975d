//! A program's scopes and syntax tree as text, laid out as V8's `--print-scopes` and `--print-ast` do.

mod scopes;
mod tree;

pub use scopes::scopes;
pub use tree::tree;

use crate::VariableKind;
use crate::scopes::Place;

/// V8's VariableMode, where V8 has one for the kind.
fn mode(kind: VariableKind) -> &'static str {
    use VariableKind::*;
    match kind {
        Var | Parameter | CatchParameter | Implicit => "VAR",
        Let | LexicalParameter | LexicalFunction | SloppyFunction | DerivedThis => "LET",
        Const | FunctionName | Import | Internal => "CONST",
    }
}

fn location(place: Place) -> String {
    match place {
        Place::Unused => "unused".to_owned(),
        Place::Parameter(index) => format!("parameter[{index}]"),
        Place::Receiver => "parameter[-1]".to_owned(),
        Place::Register(index) => format!("local[{index}]"),
        Place::Context { slot, .. } => format!("context[{slot}]"),
        Place::Global => "global".to_owned(),
        Place::Dynamic => "lookup".to_owned(),
    }
}
