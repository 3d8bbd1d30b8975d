//! Removes the nodes whose results nothing needs.

use crate::Context;
use t8_config::Rule;
use t8_ir::{Graph, NodeId, Op};

struct Marks {
    nodes: Vec<bool>,
    states: Vec<bool>,
    waiting: Vec<NodeId>,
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
                self.waiting.extend(graph[state].nodes());
                next = graph[state].parent;
            }
        }
    }
}

pub fn run(context: &mut Context) {
    let graph = &*context.graph;
    let mut marks =
        Marks { nodes: vec![false; graph.nodes.len()], states: vec![false; graph.states.len()], waiting: Vec::new() };
    graph.placed_nodes().filter(|&node| graph.op(node).is_required()).for_each(|node| marks.mark(graph, node));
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
    // What a state that is no longer used mentions must not count as a use.
    let states = context.graph.states.iter_mut().zip(marks.states);
    states.filter(|(_, is_used)| !is_used).for_each(|(state, _)| (state.values, state.objects) = Default::default());
}
