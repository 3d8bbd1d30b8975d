//! The optimisation passes. A tier is a list of [`Step`]s, and every rewrite asks [`Rewrites`] first.

mod constant_folding;
mod dead_code;
mod escape_analysis;
mod jump_threading;
mod load_elimination;
mod phi_untagging;
mod polls;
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
    loads_went: bool,
}

impl<'a> Context<'a> {
    pub fn new(graph: &'a mut Graph, rewrites: &'a mut Rewrites, assert_types: bool) -> Context<'a> {
        Context { graph, rewrites, assert_types, types: Vec::new(), loads_went: false }
    }

    pub fn run(&mut self, step: Step) {
        self.loads_went &= step.pass != Pass::LoadElimination;
        if self.loads_went || !step.needs_new_values {
            (step.run)(self);
            self.graph.settle();
        }
    }

    fn allow(&mut self, rule: Rule, node: NodeId) -> bool {
        let allowed = self.rewrites.allow(rule, self.graph[node].site.0);
        self.loads_went |= allowed && matches!(rule.pass(), Pass::LoadElimination | Pass::EscapeAnalysis);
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
    needs_new_values: bool,
}

impl Step {
    const fn new(pass: Pass, run: fn(&mut Context)) -> Step {
        Step { pass, run, needs_new_values: false }
    }

    /// The same step, skipped unless the last load elimination, or escape analysis since, has removed something.
    pub const fn if_loads_went(self) -> Step {
        Step { needs_new_values: true, ..self }
    }
}

pub const UNTAG_PHIS: Step = Step::new(Pass::PhiUntagging, phi_untagging::run);
pub const FOLD_CONSTANTS: Step = Step::new(Pass::ConstantFolding, constant_folding::run);
pub const NUMBER_VALUES: Step = Step::new(Pass::ValueNumbering, value_numbering::run);
pub const ELIMINATE_LOADS: Step = Step::new(Pass::LoadElimination, load_elimination::run);
pub const ANALYSE_ESCAPES: Step = Step::new(Pass::EscapeAnalysis, escape_analysis::run);
/// It must come first. Any other pass may trust a check, and then remove the use that needed it.
pub const TRUNCATE_CHECKED: Step = Step::new(Pass::Truncation, truncation::checked);
pub const TYPE: Step = Step::new(Pass::Typer, typer::run);
pub const ANALYSE_RANGES: Step = Step::new(Pass::RangeAnalysis, range_analysis::run);
pub const TRUNCATE_FLOATS: Step = Step::new(Pass::Truncation, truncation::floats);
pub const REMOVE_DEAD_CODE: Step = Step::new(Pass::DeadCode, dead_code::run);
pub const REMOVE_POLLS: Step = Step::new(Pass::DeadCode, polls::run);
/// It must come straight after dead code has gone, since it takes every frame state for a use.
pub const THREAD_JUMPS: Step = Step::new(Pass::JumpThreading, jump_threading::run);
