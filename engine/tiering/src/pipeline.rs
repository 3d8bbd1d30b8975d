//! An optimising compiler from its graph to its machine code. It does not touch the heap, so any thread can run it.

use t8_config::{Config, Pass, Rewrites, Tier};
use t8_ir::Graph;
use t8_lowering::{Emitted, Linkage, Program};
use t8_passes::Context;

/// One compilation, with all that it needs.
pub struct Job {
    pub graph: Graph,
    pub linkage: Linkage,
    assert_types: bool,
    verify: bool,
    few_registers: bool,
    /// Under the oracle's clock, code runs briefly and compile time is what bounds a campaign.
    is_hasty: bool,
}

/// The machine code, with the stages before it that the deoptimiser and the printers read.
pub struct Output {
    pub graph: Graph,
    pub program: Program,
    pub emitted: Emitted,
}

/// What a stage has made.
pub enum Product<'a> {
    Graph(Pass, &'a Graph),
    Program(&'a Program),
    Code(&'a Emitted),
}

impl Job {
    pub fn new(graph: Graph, linkage: Linkage, config: &Config) -> Job {
        let Config { assert_types, verify, few_registers, deterministic, .. } = *config;
        let is_hasty = deterministic && config.limits.milliseconds.is_some();
        Job { graph, linkage, assert_types, verify, few_registers, is_hasty }
    }

    /// The error is the verifier's.
    pub fn run(
        mut self,
        rewrites: &mut Rewrites,
        observe: &mut dyn FnMut(Product, &Rewrites),
    ) -> Result<Output, String> {
        let steps = match self.linkage.tier {
            Tier::Maglev => t8_maglev::PASSES,
            Tier::Turboprop => t8_turbofan::TURBOPROP_PASSES,
            _ => t8_turbofan::PASSES,
        };
        let mut context = Context::new(&mut self.graph, rewrites, self.assert_types);
        for step in std::iter::once(None).chain(steps.iter().copied().map(Some)) {
            step.inspect(|&step| context.run(step));
            let pass = step.map_or(Pass::GraphBuilder, |step| step.pass);
            observe(Product::Graph(pass, context.graph), context.rewrites);
            if self.verify {
                t8_ir::verify(context.graph).map_err(|problem| format!("after {}: {problem}", pass.name()))?;
            }
        }
        let mut program = t8_lowering::lower(&self.graph, self.linkage, rewrites);
        observe(Product::Program(&program), rewrites);
        let emitted = match self.linkage.tier {
            Tier::Maglev => t8_maglev::emit(&program, self.few_registers, rewrites),
            _ => t8_turbofan::emit(&mut program, self.is_hasty),
        };
        observe(Product::Code(&emitted), rewrites);
        Ok(Output { graph: self.graph, program, emitted })
    }
}
