//! The walk over the graph.
//!
//! Constants, frame slots, boxes and conditions are lowered where they are used and not where they stand: they are
//! cheaper to make again than to keep, and a box that only a frame state needs is never made at all.

use crate::conditions::Target;
use crate::emit::{Lowering, at, int};
use crate::{Instruction, Label, Linkage, Operand, Operands, Program, Storage, Width};
use t8_config::{DeoptReason, Fault, Rewrites};
use t8_ir::{BlockId, Graph, NodeId, Op, Rep, Site};

fn width(rep: Rep) -> Width {
    match rep {
        Rep::Int32 | Rep::Bool => Width::I32,
        Rep::Float64 => Width::F64,
        Rep::Tagged | Rep::None => Width::I64,
    }
}

pub fn lower(graph: &Graph, linkage: Linkage, rewrites: &mut Rewrites) -> Program {
    let capacity = 2 * graph.nodes.len();
    let program = Program {
        instructions: Vec::with_capacity(capacity),
        sites: Vec::with_capacity(capacity),
        blocks: Vec::with_capacity(2 * graph.order.len()),
        widths: Vec::with_capacity(capacity),
        exits: Vec::new(),
        snapshots: Vec::new(),
        scratch_words: 0,
        stack_extent: graph.stack_extent,
        linkage,
    };
    let results = vec![None; graph.nodes.len()];
    let mut lowering = Lowering {
        graph,
        rewrites,
        program,
        results,
        site: Site::default(),
        is_cold: false,
        last_snapshot: None,
        snapshot_indices: Vec::new(),
        young_cells: Vec::new(),
    };
    let mut labels = vec![None; graph.blocks.len()];
    // A block that only passes control on is left out.
    let order: Vec<_> = graph.order.iter().copied().filter(|&block| passes_on(graph, block).is_none()).collect();
    let entry = lowering.label();
    lowering.start(entry);
    lowering.prologue();
    let mut is_continued = true;
    for (position, &block) in order.iter().enumerate() {
        if !is_continued {
            let label = lowering.label_of(&mut labels, block);
            lowering.start(label);
            lowering.young_cells.clear();
        }
        lowering.last_snapshot = None;
        for &node in &graph[block].nodes {
            lowering.site = graph[node].site;
            lowering.results[node.index()] = lowering.node(node);
        }
        is_continued = lowering.control(&mut labels, block, order.get(position + 1).copied());
    }
    lowering.program
}

fn passes_on(graph: &Graph, block: BlockId) -> Option<BlockId> {
    let is_empty = graph[block].nodes.len() == 1 && graph[block].predecessors.len() == 1;
    let &[next] = &graph[block].successors[..] else { return None };
    (is_empty && graph[next].phis.is_empty() && graph.loop_span(next).is_none()).then_some(next)
}

impl Lowering<'_> {
    fn label_of(&mut self, labels: &mut [Option<Label>], mut block: BlockId) -> Label {
        while let Some(next) = passes_on(self.graph, block) {
            block = next;
        }
        *labels[block.index()].get_or_insert_with(|| {
            let label = self.label();
            self.program.blocks[label.0 as usize].is_cold = self.graph[block].is_cold;
            for &phi in &self.graph[block].phis {
                self.results[phi.index()] = Some(self.parameter(label, width(self.graph.rep(phi))));
            }
            label
        })
    }

    #[inline]
    pub fn operand(&mut self, node: NodeId) -> Operand {
        if let Some(result) = self.results[node.index()] {
            return result;
        }
        match self.graph.op(node) {
            Op::Constant(value, _) => Operand::Bits(value.bits()),
            Op::Word(bits) | Op::Float64Constant(bits) => Operand::Bits(bits),
            Op::Int32Constant(value) => int(value),
            Op::BoolConstant(value) => int(value.into()),
            Op::FrameSlot(register) => self.load(Storage::I64, at(Operand::Frame, 8 * i32::from(register))),
            op if op.rep() == Rep::Bool => self.choose(node, Width::I32, [int(1), int(0)]),
            op => {
                let input = self.input(node, 0);
                self.boxed(op, input)
            }
        }
    }

    pub fn input(&mut self, node: NodeId, index: usize) -> Operand {
        self.operand(self.graph[node].inputs[index])
    }

    fn node(&mut self, node: NodeId) -> Option<Operand> {
        let op = self.graph.op(node);
        if op.is_guard() {
            self.prepare_guard(node);
        }
        match op {
            Op::FrameSlot(_) | Op::BoxInt32 | Op::BoxFloat64 | Op::BoxNumber | Op::LoopEntry => None,
            _ if op.rep() == Rep::Bool || op.is_control() => None,
            Op::Check(reason) => {
                let exit = self.deopt(reason);
                self.decide(self.graph.input(node, 0), false, Target::Exit(exit));
                None
            }
            Op::Load(..) | Op::Store(_) | Op::Allocate(..) | Op::Reserve | Op::CharCodeAt | Op::FromCharCode => {
                self.memory(node)
            }
            Op::List
            | Op::Helper { .. }
            | Op::Call { .. }
            | Op::Catch
            | Op::Tick
            | Op::Poll
            | Op::Heat(_)
            | Op::AssertType => {
                if !self.rewrites.planted(Fault::YoungAfterCall) {
                    self.young_cells.clear();
                }
                self.calling(node)
            }
            _ => Some(self.number(node)),
        }
    }

    /// Says whether the code carries straight on into `next`, which then needs no label.
    fn control(&mut self, labels: &mut [Option<Label>], block: BlockId, next: Option<BlockId>) -> bool {
        let (graph, node) = (self.graph, self.graph.control(block));
        let successors = &graph[block].successors;
        let is_cold = self.is_cold;
        let follows =
            |to: BlockId| Some(to) == next && graph[to].predecessors.len() == 1 && graph[to].is_cold == is_cold;
        match graph.op(node) {
            Op::Goto if follows(successors[0]) => return true,
            Op::Goto => {
                let (to, label) = (successors[0], self.label_of(labels, successors[0]));
                let index = graph[to].predecessors.iter().position(|&from| from == block).expect("edges have two ends");
                let arguments: Operands = graph[to].phis.iter().map(|&phi| self.input(phi, index)).collect();
                self.jump(label, &arguments);
            }
            Op::Branch => {
                let jumps_if = follows(successors[1]) || graph[successors[0]].is_cold;
                let (away, onwards) =
                    if jumps_if { (successors[0], successors[1]) } else { (successors[1], successors[0]) };
                let away = self.label_of(labels, away);
                self.decide(graph.input(node, 0), jumps_if, Target::Label(away));
                if follows(onwards) {
                    return true;
                }
                let onwards = self.label_of(labels, onwards);
                self.jump(onwards, &[]);
            }
            Op::Switch => {
                let (index, targets) =
                    (self.input(node, 0), successors.iter().map(|&to| self.label_of(labels, to)).collect());
                self.push(Instruction::Switch(index, targets));
            }
            Op::Return => {
                let value = self.input(node, 0);
                self.return_value(value);
            }
            Op::Deopt(reason) => self.always_deopt(node, reason),
            _ => self.push(Instruction::Trap),
        }
        false
    }

    fn always_deopt(&mut self, node: NodeId, reason: DeoptReason) {
        let snapshot = self.graph[node].state.map(|state| self.snapshot(state, None));
        let exit = self.add_exit(Some(reason), snapshot);
        self.push(Instruction::Exit(exit));
    }
}
