//! Loads, stores and allocation.

use crate::emit::{Lowering, at, float, indexed, int, test, test32, test64};
use crate::routines::routine;
use crate::{Address, Argument, Binary, Instruction, Operand, Storage, Test, Unary, Width};
use t8_config::Rule;
use t8_ir::{Field, Kinds, NodeId, Op, Rep};
use t8_runtime::layout::*;
use t8_runtime::{Heap, Str, TypedKind};

fn storage(field: Field) -> Storage {
    match field {
        Field::Typed(TypedKind::Int8) => Storage::I8,
        Field::Typed(TypedKind::Uint8 | TypedKind::Uint8Clamped) => Storage::U8,
        Field::Typed(TypedKind::Int16) => Storage::I16,
        Field::Typed(TypedKind::Uint16) => Storage::U16,
        Field::Typed(TypedKind::Float32) => Storage::F32,
        Field::Typed(TypedKind::Float64) => Storage::F64,
        _ if field.rep() == Rep::Int32 => Storage::I32,
        _ => Storage::I64,
    }
}

impl Lowering<'_> {
    pub fn memory(&mut self, node: NodeId) -> Option<Operand> {
        Some(match self.graph.op(node) {
            Op::Load(field, _) => {
                let address = self.address(node, field);
                let loaded = self.load(storage(field), address);
                self.with_canonical_nan(field, loaded)
            }
            Op::Store(field) => {
                let value = self.input(node, self.graph[node].inputs.len() - 1);
                let (value, address) = (self.with_canonical_nan(field, value), self.address(node, field));
                self.store(storage(field), address, value);
                if self.needs_barrier(node) {
                    self.write_barrier(address);
                }
                return None;
            }
            Op::Allocate(bytes, _) => {
                self.young_cells.push(node);
                self.allocate(bytes)
            }
            Op::Reserve => {
                let (elements, index) = (self.input(node, 1), self.input(node, 2));
                let capacity = self.load(Storage::I32, at(elements, LENGTH));
                self.unless(
                    Width::I64,
                    !test32(Test::Below, index, capacity),
                    |_| elements,
                    |this| {
                        let object = this.input(node, 0);
                        this.preserving_call(routine!(grow_elements), object)
                    },
                )
            }
            Op::CharCodeAt => self.code_unit(node),
            _ => {
                let unit = self.input(node, 0);
                let unit = self.int32(Binary::And, unit, int(0xffff));
                let from_table =
                    |this: &mut Self| this.load(Storage::I64, indexed(Operand::Vm, unit, 3, VM_SINGLE_CHARACTERS));
                self.unless(Width::I64, !test32(Test::Below, unit, int(256)), from_table, |this| {
                    let unit = this.unary(Unary::Widen, unit);
                    this.preserving_call(routine!(from_char_code), unit)
                })
            }
        })
    }

    fn address(&mut self, node: NodeId, field: Field) -> Address {
        let base = self.input(node, 0);
        match field {
            Field::Element => indexed(base, self.input(node, 1), 3, field.offset()),
            Field::Typed(kind) => indexed(base, self.input(node, 1), kind.size().ilog2() as u8, 0),
            _ => at(base, field.offset()),
        }
    }

    /// Whether a store could make an old cell point to a young one. The code's own constants are kept alive with it.
    fn needs_barrier(&mut self, store: NodeId) -> bool {
        let inputs = &self.graph[store].inputs;
        let value = self.graph.op(inputs[inputs.len() - 1]);
        value.rep() == Rep::Tagged
            && value.kinds().intersects(Kinds::CELL)
            && !value.is_constant()
            && !(self.young_cells.iter().rev().take(16).any(|&cell| cell == inputs[0])
                && self.allow(Rule::LowerYoungStore))
    }

    fn write_barrier(&mut self, Address { base, index, shift, offset }: Address) {
        let mut place = self.unary(Unary::Narrow, base);
        if let Some(index) = index {
            let scaled = self.int32(Binary::ShiftLeft, Operand::Var(index), int(shift.into()));
            place = self.int32(Binary::Add, place, scaled);
        }
        if offset as usize >= CARD_REACH {
            place = self.int32(Binary::Add, place, int(offset));
        }
        let card = self.int32(Binary::ShiftRightLogical, place, int(CARD_SHIFT as i32));
        let cards = Operand::Bits(self.program.linkage.cards);
        self.store(Storage::U8, indexed(cards, card, 0, 0), int(1));
    }

    /// A NaN's payload could be taken for a tag when loaded, and would tell the tiers apart when stored.
    fn with_canonical_nan(&mut self, field: Field, value: Operand) -> Operand {
        if field.rep() != Rep::Float64 {
            return value;
        }
        self.unless(Width::F64, !test(Test::Equal, Width::F64, value, value), |_| value, |_| float(f64::NAN))
    }

    fn allocate(&mut self, bytes: u32) -> Operand {
        if !self.allow(Rule::LowerAllocation) {
            return self.preserving_call(routine!(allocate), Operand::Bits(bytes.into()));
        }
        let (run, cell_bytes) = Heap::run_for(bytes as usize);
        let [next, end] = [0, 8].map(|word| at(Operand::Vm, VM_HEAP + run as i32 + word));
        let is_used_up = test64(Test::Equal, self.load(Storage::I64, next), self.load(Storage::I64, end));
        self.push(Instruction::CallIf(is_used_up, routine!(refill), Argument::Bits(bytes.into()), None));
        let cell = self.load(Storage::I64, next);
        let after = self.int64(Binary::Add, cell, Operand::Bits(cell_bytes as u64));
        self.store(Storage::I64, next, after);
        cell
    }

    fn code_unit(&mut self, node: NodeId) -> Operand {
        let (string, index) = (self.input(node, 0), self.input(node, 1));
        let has = |this: &mut Self, flag: u8| {
            test32(Test::Overlaps, this.load(Storage::U8, at(string, FLAGS)), int(flag.into()))
        };
        let is_rope = has(self, Str::ROPE);
        self.rarely(is_rope, |this| _ = this.preserving_call(routine!(flatten), string));
        let (characters, wide) = (self.load(Storage::I64, at(string, STRING_CHARACTERS)), self.label());
        let is_wide = has(self, Str::WIDE);
        self.jump_if(is_wide, wide);
        self.either(
            Width::I32,
            wide,
            |this| this.load(Storage::U8, indexed(characters, index, 0, 0)),
            |this| this.load(Storage::U16, indexed(characters, index, 1, 0)),
        )
    }
}
