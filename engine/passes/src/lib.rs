//! The optimisation passes. A tier is a list of [`Step`]s, and every rewrite asks [`Rewrites`] first.

mod constant_folding;
mod dead_code;
mod escape_analysis;
mod load_elimination;
mod phi_untagging;
mod range_analysis;
mod scoped;
mod truncation;
mod typer;
mod types;
mod value_numbering;

pub use types::Type;

use t8_config::{Fault, Pass, Rewrites, Rule};
use t8_ir::{Graph, NodeId};

/// What a pass works on.
pub struct Context<'a> {
    pub graph: &'a mut Graph,
    pub rewrites: &'a mut Rewrites,
    /// Have the code check the typer's claims, and let no pass trust them.
    pub assert_types: bool,
    /// By node, once the typer has run.
    types: Vec<Type>,
}

impl<'a> Context<'a> {
    pub fn new(graph: &'a mut Graph, rewrites: &'a mut Rewrites, assert_types: bool) -> Context<'a> {
        Context { graph, rewrites, assert_types, types: Vec::new() }
    }

    pub fn run(&mut self, step: Step) {
        (step.run)(self);
        self.graph.settle();
    }

    fn allow(&mut self, rule: Rule, node: NodeId) -> bool {
        let allowed = self.rewrites.allow(rule, self.graph[node].site.0);
        if allowed && rule.pass() != Pass::DeadCode {
            let operand = self.graph[node].inputs.first().map_or(0, |&input| self.graph.op(input).number());
            self.rewrites.note(rule as u32, self.graph.op(node).number() << 16 | operand);
        }
        allowed
    }

    fn planted(&self, fault: Fault) -> bool {
        self.rewrites.planted(fault)
    }
}

/// One run of a pass.
#[derive(Clone, Copy)]
pub struct Step {
    pub pass: Pass,
    run: fn(&mut Context),
}

pub const UNTAG_PHIS: Step = Step { pass: Pass::PhiUntagging, run: phi_untagging::run };
pub const FOLD_CONSTANTS: Step = Step { pass: Pass::ConstantFolding, run: constant_folding::run };
pub const NUMBER_VALUES: Step = Step { pass: Pass::ValueNumbering, run: value_numbering::run };
pub const ELIMINATE_LOADS: Step = Step { pass: Pass::LoadElimination, run: load_elimination::run };
pub const ANALYSE_ESCAPES: Step = Step { pass: Pass::EscapeAnalysis, run: escape_analysis::run };
/// It must come before [`TYPE`], whose ranges rest on the overflow checks.
pub const TRUNCATE_CHECKED: Step = Step { pass: Pass::Truncation, run: truncation::checked };
pub const TYPE: Step = Step { pass: Pass::Typer, run: typer::run };
pub const ANALYSE_RANGES: Step = Step { pass: Pass::RangeAnalysis, run: range_analysis::run };
pub const TRUNCATE_FLOATS: Step = Step { pass: Pass::Truncation, run: truncation::floats };
pub const REMOVE_DEAD_CODE: Step = Step { pass: Pass::DeadCode, run: dead_code::run };
