//! Removes the nodes whose results nothing needs.

use crate::Context;
use t8_config::{Fault, Rule};
use t8_ir::{Graph, NodeId, Op};
use t8_runtime::Value;
use t8_runtime::helpers::Helper;

struct Marks {
    nodes: Vec<bool>,
    states: Vec<bool>,
    waiting: Vec<NodeId>,
    skips_callers: bool,
}

impl Marks {
    fn mark(&mut self, graph: &Graph, root: NodeId) {
        self.waiting.push(root);
        while let Some(node) = self.waiting.pop() {
            if std::mem::replace(&mut self.nodes[node.index()], true) {
                continue;
            }
            self.waiting.extend_from_slice(&graph[node].inputs);
            let mut next = graph[node].state;
            while let Some(state) = next.filter(|state| !std::mem::replace(&mut self.states[state.index()], true)) {
                let is_skipped =
                    |value: &NodeId| self.skips_callers && next != graph[node].state && graph.op(*value).is_box();
                let unmarked = graph[state].nodes().filter(|value| !self.nodes[value.index()] && !is_skipped(value));
                unmarked.for_each(|value| self.waiting.push(value));
                next = graph[state].parent;
            }
        }
    }
}

pub fn run(context: &mut Context) {
    let graph = &*context.graph;
    let mut marks = Marks {
        nodes: vec![false; graph.nodes.len()],
        states: vec![false; graph.states.len()],
        waiting: Vec::new(),
        skips_callers: context.planted(Fault::DeadInCaller),
    };
    let is_required = |op: Op| match op {
        Op::Helper { helper: Helper::Binary | Helper::Unary, .. } => !context.planted(Fault::DeadOperator),
        _ => op.is_required(),
    };
    graph.placed_nodes().filter(|&node| is_required(graph.op(node))).for_each(|node| marks.mark(graph, node));
    let unused: Vec<_> = graph.placed_nodes().filter(|node| !marks.nodes[node.index()]).collect();
    for node in unused {
        let is_removed = match context.graph.op(node) {
            Op::LoopEntry => true,
            Op::Helper { .. } => context.allow(Rule::DeadCall, node),
            _ => context.allow(Rule::DeadValue, node),
        };
        if !is_removed {
            marks.mark(context.graph, node);
        }
    }
    for block in &mut context.graph.blocks {
        block.phis.retain(|node| marks.nodes[node.index()]);
        block.nodes.retain(|node| marks.nodes[node.index()]);
    }
    if marks.skips_callers {
        let undefined = context.graph.value(Value::UNDEFINED);
        let Graph { nodes, states, .. } = &mut *context.graph;
        let values = states.iter_mut().flat_map(|state| state.nodes_mut());
        values
            .filter(|value| nodes[value.index()].op.is_box() && !marks.nodes[value.index()])
            .for_each(|value| *value = undefined);
    }
    // What a state that is no longer used mentions must not count as a use.
    let states = context.graph.states.iter_mut().zip(marks.states);
    states.filter(|(_, is_used)| !is_used).for_each(|(state, _)| (state.values, state.objects) = Default::default());
}
