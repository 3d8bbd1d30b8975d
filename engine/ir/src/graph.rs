//! Nodes and blocks.

use crate::{InlinedFrame, Kinds, Op, Rep, Site, State, StateId};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::ops::{Index, IndexMut, RangeInclusive};
use t8_runtime::Value;

/// An index into [`Graph::nodes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub u32);

/// An index into [`Graph::blocks`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlockId(pub u32);

/// The nodes whose values a node uses.
pub type Inputs = SmallVec<NodeId, 4>;

/// One operation, which also stands for its value.
#[derive(Clone, Debug)]
pub struct Node {
    pub op: Op,
    pub inputs: Inputs,
    /// Where to carry on if the node fails. A node that can only throw out of the code has none.
    pub state: Option<StateId>,
    pub site: Site,
}

/// No edge leads from a block with several successors to one with several predecessors.
#[derive(Clone, Debug, Default)]
pub struct Block {
    /// Each has one input for each predecessor.
    pub phis: Vec<NodeId>,
    /// The last is the control node.
    pub nodes: Vec<NodeId>,
    pub predecessors: SmallVec<BlockId, 4>,
    pub successors: SmallVec<BlockId, 4>,
    /// Its place in [`Graph::order`].
    pub position: u32,
    /// Expected to run rarely.
    pub is_cold: bool,
}

/// A function in SSA form, with all that is inlined into it.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub blocks: Vec<Block>,
    pub states: Vec<State>,
    pub frames: Vec<InlinedFrame>,
    /// The reachable blocks. Every edge goes forwards, but for each loop's one back edge, which is the second of
    /// its header's two predecessors.
    pub order: Vec<BlockId>,
    /// How many slots of the JavaScript stack the code may need.
    pub stack_extent: u32,
    /// The shapes that no object leaves while the code is valid, and the names of the fields that never change.
    pub stable_shapes: FxHashSet<u64>,
    pub constant_fields: FxHashSet<u32>,
    constants: FxHashMap<Op, NodeId>,
    /// For each node, what stands in for it.
    pub(crate) replacements: Vec<NodeId>,
    pub(crate) has_replacements: bool,
    pub(crate) lost_edges: bool,
}

macro_rules! arena {
    ($($id:ty => $field:ident: $item:ty,)*) => {$(
        impl $id {
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl Index<$id> for Graph {
            type Output = $item;

            #[inline]
            fn index(&self, id: $id) -> &$item {
                &self.$field[id.index()]
            }
        }

        impl IndexMut<$id> for Graph {
            #[inline]
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id.index()]
            }
        }
    )*};
}

arena! {
    NodeId => nodes: Node,
    BlockId => blocks: Block,
    StateId => states: State,
}

impl Graph {
    pub fn with_capacity(nodes: usize) -> Graph {
        Graph {
            nodes: Vec::with_capacity(nodes),
            replacements: Vec::with_capacity(nodes),
            blocks: Vec::with_capacity(nodes / 8),
            states: Vec::with_capacity(nodes / 8),
            constants: FxHashMap::with_capacity_and_hasher(nodes / 8, Default::default()),
            ..Graph::default()
        }
    }

    /// A node that is in no block yet.
    #[inline]
    pub fn add(&mut self, op: Op, inputs: &[NodeId], state: Option<StateId>, site: Site) -> NodeId {
        let id = NodeId(self.nodes.len() as u32);
        self.nodes.push(Node { op, inputs: Inputs::from(inputs), state, site });
        self.replacements.push(id);
        id
    }

    pub fn add_block(&mut self) -> BlockId {
        self.blocks.push(Block::default());
        BlockId(self.blocks.len() as u32 - 1)
    }

    pub fn add_state(&mut self, state: State) -> StateId {
        self.states.push(state);
        StateId(self.states.len() as u32 - 1)
    }

    /// Puts a block at the end of the order.
    pub fn place(&mut self, block: BlockId) {
        self[block].position = self.order.len() as u32;
        self.order.push(block);
    }

    pub fn connect(&mut self, from: BlockId, to: BlockId) {
        self[from].successors.push(to);
        self[to].predecessors.push(from);
    }

    /// The one node for this constant.
    pub fn constant(&mut self, op: Op) -> NodeId {
        let next = NodeId(self.nodes.len() as u32);
        let id = *self.constants.entry(op).or_insert(next);
        if id == next { self.add(op, &[], None, Site::default()) } else { id }
    }

    /// Off the main thread, `value` must not be a cell.
    pub fn value(&mut self, value: Value) -> NodeId {
        self.constant(Op::Constant(value, Kinds::of(value)))
    }

    pub fn int32(&mut self, value: i32) -> NodeId {
        self.constant(Op::Int32Constant(value))
    }

    pub fn float64(&mut self, value: f64) -> NodeId {
        self.constant(Op::Float64Constant(if value.is_nan() { f64::NAN } else { value }.to_bits()))
    }

    pub fn boolean(&mut self, value: bool) -> NodeId {
        self.constant(Op::BoolConstant(value))
    }

    #[inline]
    pub fn op(&self, node: NodeId) -> Op {
        self[node].op
    }

    #[inline]
    pub fn rep(&self, node: NodeId) -> Rep {
        self[node].op.rep()
    }

    #[inline]
    pub fn input(&self, node: NodeId, index: usize) -> NodeId {
        self.resolve(self[node].inputs[index])
    }

    pub fn as_value(&self, node: NodeId) -> Option<Value> {
        if let Op::Constant(value, _) = self.op(node) { Some(value) } else { None }
    }

    pub fn as_int32(&self, node: NodeId) -> Option<i32> {
        if let Op::Int32Constant(value) = self.op(node) { Some(value) } else { None }
    }

    pub fn as_float64(&self, node: NodeId) -> Option<f64> {
        if let Op::Float64Constant(bits) = self.op(node) { Some(f64::from_bits(bits)) } else { None }
    }

    /// The bits of a tagged constant or a word.
    pub fn as_bits(&self, node: NodeId) -> Option<u64> {
        if let Op::Word(bits) = self.op(node) { Some(bits) } else { self.as_value(node).map(Value::bits) }
    }

    pub fn control(&self, block: BlockId) -> NodeId {
        *self[block].nodes.last().expect("a block ends in a control node")
    }

    /// For a loop's header, the positions that its blocks lie within. Some paths out of the loop may too.
    pub fn loop_span(&self, header: BlockId) -> Option<RangeInclusive<usize>> {
        let (first, last) = (self[header].position, self[*self[header].predecessors.get(1)?].position);
        (last >= first).then_some(first as usize..=last as usize)
    }

    /// Every phi and node of every block, in order.
    pub fn placed_nodes(&self) -> impl Iterator<Item = NodeId> {
        self.order.iter().flat_map(|&block| self[block].phis.iter().chain(&self[block].nodes)).copied()
    }

    /// A state and its parents.
    pub fn state_chain(&self, state: Option<StateId>) -> impl Iterator<Item = &State> {
        std::iter::successors(state.map(|state| &self[state]), |state| state.parent.map(|parent| &self[parent]))
    }
}
