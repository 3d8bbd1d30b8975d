//! The verifier. It checks that:
//! - each block ends in its only control node, with the right number of successors, and edges agree at both ends;
//! - edges go forwards, but for loops' back edges, and none is critical;
//! - each phi has an input for each predecessor;
//! - each input has the representation that its user needs, and is defined on every path to the use;
//! - each guard has a frame state, whose values are defined there too, and whose removed objects are described.

use crate::{BlockId, Dominators, Graph, NodeId, Op};

struct Verifier<'a> {
    graph: &'a Graph,
    dominators: Dominators,
    /// Each node's block and its rank in the whole order.
    places: Vec<Option<(BlockId, usize)>>,
}

macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(format!($($message)*));
        }
    };
}

pub fn verify(graph: &Graph) -> Result<(), String> {
    let mut places = vec![None; graph.nodes.len()];
    for &block in &graph.order {
        for (rank, node) in graph[block].phis.iter().chain(&graph[block].nodes).enumerate() {
            ensure!(places[node.index()].replace((block, rank)).is_none(), "{node} is placed twice");
        }
    }
    let verifier = Verifier { graph, dominators: Dominators::new(graph), places };
    graph.order.iter().try_for_each(|&block| verifier.edges(block).and_then(|()| verifier.nodes(block)))
}

impl Verifier<'_> {
    fn edges(&self, block: BlockId) -> Result<(), String> {
        let graph = self.graph;
        let controls = graph[block].nodes.iter().filter(|&&node| graph.op(node).is_control()).count();
        ensure!(controls == 1 && graph.op(graph.control(block)).is_control(), "{block} is not properly ended");
        let count = graph[block].successors.len();
        let expected = match graph.op(graph.control(block)) {
            Op::Goto => 1,
            Op::Branch => 2,
            Op::Switch => count.max(1),
            _ => 0,
        };
        ensure!(count == expected, "{block} has {count} successors");
        for &to in &graph[block].successors {
            let from = &graph[to].predecessors;
            ensure!(from.contains(&block), "{to} does not know its predecessor {block}");
            ensure!(count == 1 || from.len() == 1, "the edge from {block} to {to} is critical");
            let closes_loop = from.len() == 2 && from[1] == block && self.dominators.dominates(to, block);
            ensure!(graph[to].position > graph[block].position || closes_loop, "{block} jumps back to {to}");
        }
        Ok(())
    }

    fn is_defined(&self, node: NodeId, block: BlockId, rank: usize) -> bool {
        match self.places[node.index()] {
            Some((home, defined)) if home == block => defined < rank,
            Some((home, _)) => self.dominators.dominates(home, block),
            None => self.graph.op(node).is_constant(),
        }
    }

    fn nodes(&self, block: BlockId) -> Result<(), String> {
        let graph = self.graph;
        for (rank, &node) in graph[block].phis.iter().chain(&graph[block].nodes).enumerate() {
            let (op, inputs, is_phi) = (graph.op(node), &graph[node].inputs, rank < graph[block].phis.len());
            ensure!(
                !is_phi || inputs.len() == graph[block].predecessors.len(),
                "{node} has the wrong number of inputs"
            );
            for (index, &input) in inputs.iter().enumerate() {
                let (at, rank) = if is_phi { (graph[block].predecessors[index], usize::MAX) } else { (block, rank) };
                ensure!(self.is_defined(input, at, rank), "{node} uses {input}, which is not defined there");
                let fits = op.input_rep(index, inputs.len()).is_none_or(|rep| rep == graph.rep(input));
                ensure!(fits && !matches!(graph.op(input), Op::Virtual(_)), "{node} cannot take {input}");
            }
            ensure!(!op.is_guard() || graph[node].state.is_some(), "{node} has no frame state");
            let objects = graph[node].state.map_or(&[][..], |state| &graph[state].objects);
            for value in graph.state_chain(graph[node].state).flat_map(|state| state.nodes()) {
                let is_known = match graph.op(value) {
                    Op::Virtual(_) => objects.iter().any(|object| object.node == value),
                    _ => self.is_defined(value, block, rank),
                };
                ensure!(is_known, "the state of {node} has {value}, which is not defined there");
            }
        }
        Ok(())
    }
}
