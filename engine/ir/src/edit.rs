//! Changing a graph. A pass notes replacements as it goes, and [`Graph::settle`] applies them all at once.

use crate::{BlockId, Graph, NodeId, Op};

impl Graph {
    /// What stands in for `node` now.
    #[inline]
    pub fn resolve(&self, mut node: NodeId) -> NodeId {
        while self.replacements[node.index()] != node {
            node = self.replacements[node.index()];
        }
        node
    }

    /// Takes `node` out of its block, and makes its uses refer to `by`.
    pub fn replace(&mut self, node: NodeId, by: NodeId) {
        self.replacements[node.index()] = self.resolve(by);
        self.has_replacements = true;
    }

    /// Takes out a node that nothing uses.
    pub fn remove(&mut self, node: NodeId) {
        let nothing = self.constant(Op::Word(0));
        self.replace(node, nothing);
    }

    pub fn is_replaced(&self, node: NodeId) -> bool {
        self.replacements[node.index()] != node
    }

    /// Brings a node's inputs up to date.
    #[inline]
    pub fn refresh(&mut self, node: NodeId) {
        if self.has_replacements {
            for index in 0..self[node].inputs.len() {
                self[node].inputs[index] = self.input(node, index);
            }
        }
    }

    /// Gives a node another operation and inputs, keeping its uses.
    pub fn rewrite(&mut self, node: NodeId, op: Op, inputs: &[NodeId]) {
        let node = &mut self[node];
        node.state = node.state.filter(|_| op.is_required());
        (node.op, node.inputs) = (op, inputs.into());
    }

    /// Adds a node at the end of a block, before its control node.
    pub fn append(&mut self, block: BlockId, op: Op, inputs: &[NodeId]) -> NodeId {
        let node = self.add(op, inputs, None, self[self.control(block)].site);
        let nodes = &mut self[block].nodes;
        nodes.insert(nodes.len() - 1, node);
        node
    }

    /// Turns a block's branch or switch into a jump to one of its successors.
    pub fn keep_successor(&mut self, block: BlockId, index: usize) {
        let kept = self[block].successors[index];
        for successor in std::mem::replace(&mut self[block].successors, [kept][..].into()) {
            if successor != kept {
                self[successor].predecessors.clear();
            }
        }
        self.rewrite(self.control(block), Op::Goto, &[]);
        self.lost_edges = true;
    }

    /// Applies the replacements, and drops unreachable blocks and phis that merge only one value.
    pub fn settle(&mut self) {
        if std::mem::take(&mut self.lost_edges) {
            self.drop_unreachable_blocks();
        }
        while self.replace_trivial_phis() {}
        if !self.has_replacements {
            return;
        }
        for node in 0..self.nodes.len() {
            self.replacements[node] = self.resolve(NodeId(node as u32));
        }
        let Graph { nodes, blocks, states, replacements, order, .. } = self;
        for block in order {
            let block = &mut blocks[block.index()];
            for list in [&mut block.phis, &mut block.nodes] {
                list.retain(|&node| {
                    nodes[node.index()].inputs.iter_mut().for_each(|input| *input = replacements[input.index()]);
                    replacements[node.index()] == node
                });
            }
        }
        states.iter_mut().flat_map(|state| state.nodes_mut()).for_each(|node| *node = replacements[node.index()]);
        self.has_replacements = false;
    }

    fn drop_unreachable_blocks(&mut self) {
        let mut reachable = vec![false; self.blocks.len()];
        for (position, block) in std::mem::take(&mut self.order).into_iter().enumerate() {
            if position == 0 || self[block].predecessors.iter().any(|from| reachable[from.index()]) {
                reachable[block.index()] = true;
                self.place(block);
            }
        }
        for position in 0..self.order.len() {
            let block = self.order[position];
            for index in (0..self[block].predecessors.len()).rev() {
                if !reachable[self[block].predecessors[index].index()] {
                    self[block].predecessors.remove(index);
                    for phi in &self.blocks[block.index()].phis {
                        self.nodes[phi.index()].inputs.remove(index);
                    }
                }
            }
        }
    }

    fn replace_trivial_phis(&mut self) -> bool {
        let mut changed = false;
        for position in 0..self.order.len() {
            let block = self.order[position];
            for index in 0..self[block].phis.len() {
                let phi = self[block].phis[index];
                let mut others =
                    self[phi].inputs.iter().map(|&input| self.resolve(input)).filter(|&input| input != phi);
                let only = others.next().filter(|&first| !self.is_replaced(phi) && others.all(|other| other == first));
                drop(others);
                if let Some(only) = only {
                    self.replace(phi, only);
                    changed = true;
                }
            }
        }
        changed
    }
}
