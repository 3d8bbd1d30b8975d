//! A graph as text. It shows no addresses, so the same program always prints the same.

use crate::{BlockId, Field, Graph, Kinds, NodeId, Op, Site, Slot, State};
use std::fmt::{self, Display, Write};
use t8_runtime::Value;

impl Display for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "n{}", self.0)
    }
}

impl Display for BlockId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "b{}", self.0)
    }
}

impl Display for Kinds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.iter_names().map(|(name, _)| name.to_lowercase()).collect();
        f.write_str(&if names.is_empty() { "internal".to_owned() } else { names.join("|") })
    }
}

impl Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Field::Property(offset, _) = self { write!(f, "Property(+{offset})") } else { write!(f, "{self:?}") }
    }
}

impl Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Op::Constant(value, kinds) => match value.as_number() {
                Some(number) => write!(f, "#{number}"),
                None if kinds == Kinds::BOOLEAN => write!(f, "#{}", value == Value::TRUE),
                None => write!(f, "#{kinds}"),
            },
            Op::Word(bits) if bits >> 32 == 0 => write!(f, "{bits}"),
            Op::Word(bits) if bits >> 48 == 0 => f.write_str("address"),
            Op::Word(bits) => write!(f, "bits of {:?}", f64::from_bits(bits)),
            Op::Int32Constant(value) => write!(f, "{value}"),
            Op::Float64Constant(bits) => write!(f, "{:?}", f64::from_bits(bits)),
            Op::BoolConstant(value) => write!(f, "{value}"),
            Op::Int32(op, checks) | Op::Int64(op, checks) => {
                write!(f, "Int{}{op:?}", if matches!(self, Op::Int32(..)) { 32 } else { 64 })?;
                checks.iter_names().try_for_each(|(name, _)| write!(f, "[{}]", name.to_lowercase()))
            }
            Op::Float64ToInt32(checks) if checks.is_all() => f.write_str("Float64ToInt32[minus_zero]"),
            Op::Float64ToInt32(_) => f.write_str("Float64ToInt32"),
            Op::Float64(op) => write!(f, "Float64{op:?}"),
            Op::Is(kinds) => write!(f, "Is({kinds})"),
            Op::Load(field, _) => write!(f, "Load{field}"),
            Op::Allocate(bytes, kinds) => write!(f, "Allocate({bytes}, {kinds})"),
            Op::Store(field) => write!(f, "Store{field}"),
            Op::Helper { helper, .. } => write!(f, "Helper({helper:?})"),
            Op::Call { kind: crate::CallKind::Known(_), .. } => f.write_str("Call(Known)"),
            Op::Call { kind, .. } => write!(f, "Call({kind:?})"),
            _ => write!(f, "{self:?}"),
        }
    }
}

impl Graph {
    fn operand(&self, node: NodeId) -> String {
        if self.op(node).is_constant() { self.op(node).to_string() } else { node.to_string() }
    }

    /// One node with its inputs.
    pub fn describe(&self, node: NodeId) -> String {
        let inputs: Vec<_> = self[node].inputs.iter().map(|&input| self.operand(input)).collect();
        format!("{node}: {} {}", self.op(node), inputs.join(", ")).trim_end().to_owned()
    }

    fn describe_state(&self, state: &State) -> String {
        let mut text = format!(" {{{}@{}", if state.is_after { "after " } else { "" }, state.site.pc());
        for &(slot, node) in state.values.iter().filter(|&&(slot, node)| self.op(node) != Op::FrameSlot(slot.0)) {
            _ = match slot {
                Slot::ACCUMULATOR => write!(text, " acc={}", self.operand(node)),
                Slot::RECEIVER => write!(text, " new={}", self.operand(node)),
                Slot::CALLBACK_LOOP => write!(text, " loop={}", self.operand(node)),
                Slot(index) => write!(text, " s{index}={}", self.operand(node)),
            };
        }
        for object in &state.objects {
            let fields: Vec<_> = object.fields.iter().map(|field| self.operand(field.2)).collect();
            _ = write!(text, " {}=[{}]", object.node, fields.join(", "));
        }
        text + "}"
    }

    /// A node with its frame state, and a control node with its successors.
    fn describe_in(&self, block: BlockId, node: NodeId) -> String {
        let mut text = self.describe(node);
        text.extend(self.state_chain(self[node].state).map(|state| self.describe_state(state)));
        if self.op(node).is_control() {
            text.extend(self[block].successors.iter().map(|successor| format!(" → {successor}")));
        }
        text
    }
}

impl Graph {
    /// The whole graph, each node's line with the bytecode that it comes from.
    pub fn lines(&self) -> Vec<(Option<Site>, String)> {
        let mut lines = Vec::new();
        for &block in &self.order {
            let mut heading = format!("Block {block}{}", if self.loop_span(block).is_some() { " (loop)" } else { "" });
            heading.extend(self[block].predecessors.iter().map(|from| format!(" ← {from}")));
            lines.push((None, heading));
            let nodes = self[block].phis.iter().chain(&self[block].nodes);
            lines.extend(nodes.map(|&node| (Some(self[node].site), format!("  {}", self.describe_in(block, node)))));
        }
        lines
    }
}
