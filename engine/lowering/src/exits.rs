//! The ways out of optimised code other than a return, and where each finds the values of its frame state.

use crate::emit::{Lowering, ZERO, test64};
use crate::{Condition, ExitId, Instruction, Operand, Test, Var};
use t8_config::{DeoptReason, Rule};
use t8_ir::{NodeId, Op, Rep, Site, StateId};

/// One deopt or throw.
#[derive(Clone, Copy, Debug)]
pub struct Exit {
    /// `None` for a throw that no frame of the code catches.
    pub reason: Option<DeoptReason>,
    pub site: Site,
    pub snapshot: Option<u32>,
}

/// Where a value is. A number counts through [`Snapshot::vars`].
#[derive(Clone, Copy, Debug)]
pub enum Place {
    Bits(u64),
    /// Still in this register of the code's own frame.
    Frame(u16),
    Tagged(u16),
    Int32(u16),
    Float64(u16),
    /// A removed allocation, and its size.
    Object(NodeId, u32),
}

/// Where the values of a frame state are when an exit is taken.
#[derive(Debug)]
pub struct Snapshot {
    pub state: StateId,
    /// One for each of [`t8_ir::State::nodes`], for the state and then for each of its parents.
    pub places: Vec<Place>,
    /// After a call, its result comes first.
    pub vars: Vec<Var>,
}

impl Lowering<'_> {
    pub fn add_exit(&mut self, reason: Option<DeoptReason>, snapshot: Option<u32>) -> ExitId {
        self.program.exits.push(Exit { reason, site: self.site, snapshot });
        ExitId(self.program.exits.len() as u32 - 1)
    }

    /// Leaves the code if `result` says that something was thrown.
    pub fn exit_if_thrown(&mut self, result: Operand) {
        let exit = self.add_exit(None, None);
        self.push(Instruction::ExitIf(test64(Test::Equal, result, ZERO), exit));
    }

    /// Must come before the node's first branch.
    pub fn prepare_guard(&mut self, node: NodeId) {
        let state = self.graph[node].state.expect("a guard has a frame state");
        if self.last_snapshot.is_none_or(|(last, _)| last != state) {
            let snapshot = self.snapshot(state, None);
            self.last_snapshot = Some((state, snapshot));
        }
    }

    /// An exit for the guard that was prepared last.
    pub fn deopt(&mut self, reason: DeoptReason) -> ExitId {
        let snapshot = self.last_snapshot.map(|(_, snapshot)| snapshot);
        match self.program.exits.last() {
            Some(last) if (last.reason, last.site, last.snapshot) == (Some(reason), self.site, snapshot) => {
                ExitId(self.program.exits.len() as u32 - 1)
            }
            _ => self.add_exit(Some(reason), snapshot),
        }
    }

    pub fn deopt_if(&mut self, condition: Condition, reason: DeoptReason) {
        let exit = self.deopt(reason);
        self.push(Instruction::ExitIf(condition, exit));
    }

    pub fn snapshot(&mut self, state: StateId, result: Option<Operand>) -> u32 {
        let graph = self.graph;
        let count = graph.state_chain(Some(state)).map(|state| state.values.len()).sum();
        let (mut places, mut vars) = (Vec::with_capacity(count), Vec::with_capacity(count + 1));
        if let Some(result) = result.and_then(Operand::as_var) {
            self.index_among(&mut vars, result);
        }
        for state in graph.state_chain(Some(state)) {
            state.nodes().for_each(|node| places.push(self.place(node, &mut vars)));
        }
        self.program.snapshots.push(Snapshot { state, places, vars });
        self.program.snapshots.len() as u32 - 1
    }

    #[inline]
    fn place(&mut self, node: NodeId, vars: &mut Vec<Var>) -> Place {
        let unboxed = || self.graph.input(node, 0);
        let is_variable = || !self.graph.op(unboxed()).is_constant();
        let node = match self.graph.op(node) {
            Op::FrameSlot(register) => return Place::Frame(register),
            Op::Virtual(bytes) => return Place::Object(node, bytes),
            Op::BoxInt32 if is_variable() && self.rewrites.allow(Rule::DeoptUnboxed, self.site.0) => unboxed(),
            Op::BoxFloat64 | Op::BoxNumber
                if is_variable() && self.rewrites.allow(Rule::DeoptUnboxedDouble, self.site.0) =>
            {
                unboxed()
            }
            _ => node,
        };
        let var = match self.operand(node) {
            Operand::Bits(bits) => return Place::Bits(bits),
            operand => operand.as_var().expect("no value is the VM or the frame"),
        };
        let index = self.index_among(vars, var);
        match self.graph.rep(node) {
            Rep::Int32 => Place::Int32(index),
            Rep::Float64 => Place::Float64(index),
            _ => Place::Tagged(index),
        }
    }

    /// Adds `var` to a snapshot's `vars` unless it is there. A search would cost the square of a large frame.
    #[inline]
    fn index_among(&mut self, vars: &mut Vec<Var>, var: Var) -> u16 {
        let indices = &mut self.snapshot_indices;
        if indices.len() <= var.0 as usize {
            indices.resize(self.program.widths.len(), 0);
        }
        let index = &mut indices[var.0 as usize];
        if vars.get(usize::from(*index)) != Some(&var) {
            *index = vars.len() as u16;
            vars.push(var);
        }
        *index
    }
}

impl Operand {
    #[inline]
    pub fn as_var(self) -> Option<Var> {
        if let Operand::Var(var) = self { Some(var) } else { None }
    }
}
