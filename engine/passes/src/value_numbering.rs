//! Global value numbering, and the removal of checks and branches whose outcome an earlier one has settled.

use crate::Context;
use crate::scoped::{Scoped, entry_condition, positive};
use rustc_hash::FxHashMap;
use t8_config::{Fault, Rule};
use t8_ir::{BlockId, Dominators, Field, Graph, Inputs, Kinds, NodeId, Op};
use t8_runtime::BinaryOp;

#[derive(Clone, Copy)]
enum Fact {
    Truth(bool),
    Kinds(Kinds),
    /// This `IsOneOf` of the node is true, or false.
    Among(NodeId, bool),
}

struct Knowledge {
    dominators: Dominators,
    facts: Scoped<Fact>,
}

impl Knowledge {
    fn learn(&mut self, graph: &Graph, block: BlockId, (condition, truth): (NodeId, bool)) {
        let Some(subject) = graph[condition].inputs.first().map(|&input| graph.resolve(input)) else { return };
        match graph.op(condition) {
            Op::Is(kinds) => self.facts.learn(subject, block, Fact::Kinds(if truth { kinds } else { !kinds })),
            Op::IsOneOf => {
                self.facts.learn(subject, block, Fact::Among(condition, truth));
                if truth && matches!(graph.op(subject), Op::Load(Field::Shape, _)) {
                    self.facts.learn(graph.input(subject, 0), block, Fact::Kinds(Kinds::RECEIVER));
                }
            }
            _ => self.facts.learn(condition, block, Fact::Truth(truth)),
        }
    }

    fn kinds(&self, graph: &Graph, block: BlockId, subject: NodeId) -> Kinds {
        let facts = self.facts.about(subject, block, &self.dominators);
        let known = facts.map(|fact| if let Fact::Kinds(kinds) = fact { kinds } else { Kinds::ANY });
        known.fold(graph.op(subject).kinds(), Kinds::intersection)
    }

    fn truth(&self, graph: &Graph, block: BlockId, condition: NodeId) -> Option<bool> {
        let about = |node| self.facts.about(node, block, &self.dominators);
        match graph.op(condition) {
            Op::Is(tested) => self.kinds(graph, block, graph.input(condition, 0)).test(tested),
            Op::IsOneOf => about(graph.input(condition, 0)).find_map(|fact| {
                let Fact::Among(earlier, truth) = fact else { return None };
                let (known, tested) = (&graph[earlier].inputs[1..], &graph[condition].inputs[1..]);
                let shared = known.iter().filter(|shape| tested.contains(shape)).count();
                match truth {
                    true if shared == known.len() => Some(true),
                    _ => (shared == if truth { 0 } else { tested.len() }).then_some(false),
                }
            }),
            _ => about(condition).find_map(|fact| if let Fact::Truth(truth) = fact { Some(truth) } else { None }),
        }
    }
}

pub fn run(context: &mut Context) {
    let mut knowledge = Knowledge { dominators: Dominators::new(context.graph), facts: Scoped::new() };
    let mut numbered: FxHashMap<(Op, Inputs), (NodeId, BlockId)> = FxHashMap::default();
    numbered.reserve(context.graph.nodes.len() / 2);
    for position in 0..context.graph.order.len() {
        let block = context.graph.order[position];
        entry_condition(context.graph, block).inspect(|&shown| knowledge.learn(context.graph, block, shown));
        for index in 0..context.graph[block].nodes.len() {
            let node = context.graph[block].nodes[index];
            context.graph.refresh(node);
            let op = context.graph.op(node);
            if matches!(op, Op::Check(_) | Op::Branch) {
                test(context, &mut knowledge, block, node);
            } else if op.is_repeatable() {
                let mut inputs = context.graph[node].inputs.clone();
                if commutes(context, op) {
                    inputs.sort_unstable();
                }
                let earlier = numbered.entry((op, inputs)).or_insert((node, block));
                if earlier.0 != node
                    && knowledge.dominators.dominates(earlier.1, block)
                    && context.allow(Rule::CommonValue, node)
                {
                    context.graph.replace(node, earlier.0);
                } else {
                    *earlier = (node, block);
                }
            }
        }
    }
}

fn commutes(context: &Context, op: Op) -> bool {
    match op {
        Op::Int32(op, _) | Op::Float64(op) => {
            op.commutes() || (op == BinaryOp::Sub && context.planted(Fault::CommutedSubtract))
        }
        _ => matches!(op, Op::Same | Op::StrictEqual | Op::Int32Min | Op::Int32Max),
    }
}

fn test(context: &mut Context, knowledge: &mut Knowledge, block: BlockId, node: NodeId) {
    let (condition, wanted) = positive(context.graph, context.graph.input(node, 0), true);
    let is_taken_for_smi = context.planted(Fault::NumberImpliesSmi)
        && context.graph.op(condition) == Op::Is(Kinds::SMI)
        && knowledge.kinds(context.graph, block, context.graph.input(condition, 0)) == Kinds::NUMBER;
    let passes = knowledge
        .truth(context.graph, block, condition)
        .or(is_taken_for_smi.then_some(true))
        .map(|truth| truth == wanted);
    match (context.graph.op(node), passes) {
        (Op::Branch, Some(passes)) if context.allow(Rule::KnownCondition, node) => {
            context.graph.keep_successor(block, usize::from(!passes));
        }
        (Op::Branch, _) => {}
        (_, Some(true)) if context.allow(Rule::KnownCondition, node) => context.graph.remove(node),
        _ => knowledge.learn(context.graph, block, (condition, wanted)),
    }
}
