//! Global variables and context slots.

use crate::builder::Builder;
use t8_bytecode::{Reg, Slot};
use t8_config::{Fault, Rule};
use t8_ir::{Field, Kinds, NodeId, Op};
use t8_runtime::layout::CONTEXT_PARENT;
use t8_runtime::{CellState, Fact, GlobalCell, Value};

impl Builder<'_> {
    pub fn load_global(&mut self, slot: Slot) -> Option<NodeId> {
        let Some(cell) = GlobalCell::cached_in(self.feedback(slot.0)) else { return self.unreached() };
        let (value, fact) = (cell.value.get(), Fact::GlobalCell(cell.address()));
        if value.is_hole() {
            return None;
        }
        if cell.state.get() != CellState::Mutable && self.allow(Rule::GlobalConstant) {
            if !self.planted(Fault::StaleGlobal) {
                self.depend(fact);
            }
            return Some(self.value(value));
        }
        self.allow(Rule::GlobalCell).then(|| {
            self.depend(fact);
            let cell = self.word(cell.address());
            self.emit(Op::Load(Field::GlobalCell, !Kinds::HOLE), &[cell])
        })
    }

    pub fn store_global(&mut self, slot: Slot, value: NodeId) -> Option<NodeId> {
        let Some(cell) = GlobalCell::cached_in(self.feedback(slot.0)) else { return self.unreached() };
        (cell.state.get() == CellState::Mutable && self.allow(Rule::GlobalCell)).then(|| {
            self.depend(Fact::GlobalCell(cell.address()));
            let cell = self.word(cell.address());
            self.store(Field::GlobalCell, cell, value);
            value
        })
    }

    fn context_at(&mut self, depth: u32) -> NodeId {
        (0..depth).fold(self.get(Reg::CONTEXT), |context, _| {
            let constant = self.graph.as_value(context).and_then(|context| context.as_context()?.parent);
            let known = constant.map(|parent| self.value(parent)).or(self.enclosing_contexts.get(&context).copied());
            known.unwrap_or_else(|| self.load(Field::Fixed(CONTEXT_PARENT), context))
        })
    }

    pub fn load_context_slot(&mut self, index: u32, depth: u32, is_immutable: bool) -> NodeId {
        let context = self.context_at(depth);
        let constant = self.graph.as_value(context).and_then(|context| context.as_context());
        let is_fixed = |value: &Value| is_immutable || (value.is_object() && self.planted(Fault::StaleContextObject));
        match constant.map(|context| context.slots()[index as usize].get()).filter(is_fixed) {
            Some(value) if !value.is_hole() && !value.is_undefined() && self.allow(Rule::ContextConstant) => {
                self.value(value)
            }
            _ => self.load(Field::ContextSlot(index), context),
        }
    }

    pub fn store_context_slot(&mut self, index: u32, depth: u32, value: NodeId) -> NodeId {
        let context = self.context_at(depth);
        self.store(Field::ContextSlot(index), context, value);
        value
    }
}
