//! Entering and leaving the code, and calling out of it.

use crate::emit::{Lowering, NOT_CELL, ZERO, at, int, test32, test64, value};
use crate::routines::routine;
use crate::{Argument, Binary, Instruction, Linkage, Operand, Operands, Storage, Test, Width};
use t8_bytecode::Reg;
use t8_config::{DeoptReason, Thresholds};
use t8_ir::{CallKind, Kinds, NodeId, Op};
use t8_runtime::helpers::{Effects, Helper};
use t8_runtime::layout::*;
use t8_runtime::{Kind, Value};

fn slot(register: Reg) -> i32 {
    8 * i32::from(register.0)
}

fn helper(helper: Helper) -> Operand {
    Operand::Bits(helper.address() as u64)
}

impl Lowering<'_> {
    fn above_frame(&mut self, slots: u32) -> Operand {
        self.int64(Binary::Add, Operand::Frame, Operand::Bits(8 * u64::from(slots)))
    }

    /// The end of the frame that the current bytecode runs in.
    fn stack_top(&self) -> u32 {
        let frame = self.graph.frames[self.site.frame()];
        frame.offset + frame.size
    }

    pub fn prologue(&mut self) {
        let Linkage { tier, code, parameter_count, uses_actual_arguments, is_osr, .. } = self.program.linkage;
        if !is_osr {
            // The context has no use in the frame; its slot keeps the code alive while it runs.
            self.store(Storage::I64, at(Operand::Frame, slot(Reg::CONTEXT)), Operand::Bits(code));
            if parameter_count > 0 {
                let passed = self.load(Storage::I32, at(Operand::Frame, slot(Reg::ARGUMENTS)));
                let has_too_few = test32(Test::Less, passed, int(parameter_count.into()));
                self.push(Instruction::CallIf(has_too_few, routine!(pad_arguments), Argument::Frame(0), None));
            }
            if uses_actual_arguments {
                self.call(Helper::KeepArguments.address() as u64, &[Operand::Frame]);
            }
        }
        self.store(Storage::U8, at(Operand::Vm, VM_RAN + tier as i32), int(1));
    }

    pub fn return_value(&mut self, result: Operand) {
        self.store(Storage::I64, at(Operand::Vm, VM_STACK_TOP), Operand::Frame);
        self.push(Instruction::Return(result));
    }

    fn inputs(&mut self, node: NodeId) -> Operands {
        (0..self.graph[node].inputs.len()).map(|index| self.input(node, index)).collect()
    }

    pub fn calling(&mut self, node: NodeId) -> Option<Operand> {
        let linkage = self.program.linkage;
        match self.graph.op(node) {
            Op::List => {
                let (list, count) = (self.define(Width::I64, Instruction::Scratch), self.graph[node].inputs.len());
                self.program.scratch_words = self.program.scratch_words.max(count);
                for index in 0..count {
                    let item = self.input(node, index);
                    self.store(Storage::I64, at(list, 8 * index as i32), item);
                }
                return Some(list);
            }
            Op::Helper { helper, caught } => {
                let may_throw = helper.effects() != Effects::None;
                if may_throw {
                    let top = self.above_frame(self.stack_top());
                    self.store(Storage::I64, at(Operand::Vm, VM_STACK_TOP), top);
                }
                let arguments = self.inputs(node);
                let result = self.call(helper.address() as u64, &arguments);
                return Some(if may_throw { self.after_call(node, result, caught) } else { result });
            }
            Op::Call { kind, offset, caught } => {
                let result = self.call_function(node, kind, offset);
                return Some(self.after_call(node, result, caught));
            }
            Op::Catch => {
                let site = self.input(node, 0);
                let exception = self.call(linkage.catch, &[site, Operand::Bits(linkage.code)]);
                self.exit_if_thrown(exception);
                return Some(exception);
            }
            op @ (Op::Tick | Op::Poll) => {
                // The heap asks for a collection by setting the countdown to zero.
                let countdown = at(Operand::Vm, VM_COUNTDOWN);
                let is_due = match op {
                    Op::Tick => test64(Test::Less, self.count_down(Storage::I64, countdown, 1), ZERO),
                    _ => test64(Test::LessOrEqual, self.load(Storage::I64, countdown), ZERO),
                };
                let (top, exit) = (Argument::Frame(8 * self.stack_top()), self.add_exit(None, None));
                self.push(Instruction::CallIf(is_due, routine!(poll), top, Some(exit)));
            }
            Op::Heat(amount) => {
                let left = self.count_down(Storage::I32, at(Operand::Bits(linkage.function), SHARED_BUDGET), amount);
                let snapshot = self.graph[node].state.map(|state| self.snapshot(state, None));
                let exit = snapshot.map(|snapshot| self.add_exit(Some(DeoptReason::TierUp), Some(snapshot)));
                let routine = if amount == Thresholds::CALL_HEAT { linkage.hot_call } else { linkage.hot_loop };
                self.push(Instruction::CallIf(test32(Test::Less, left, ZERO), routine, Argument::Frame(0), exit));
            }
            _ => {
                let arguments = self.inputs(node);
                let result = self.call(linkage.assert_type, &arguments);
                self.exit_if_thrown(result);
            }
        }
        None
    }

    /// Leaves the code if the call threw, unless that is `caught`, or if it made the code invalid.
    fn after_call(&mut self, node: NodeId, result: Operand, caught: bool) -> Operand {
        let Some(state) = self.graph[node].state else {
            if !caught {
                self.exit_if_thrown(result);
            }
            return result;
        };
        let snapshot = self.snapshot(state, Some(result));
        let mask = self.load(Storage::I64, at(Operand::Bits(self.program.linkage.code), CODE_VALID_MASK));
        let exit = self.add_exit(Some(DeoptReason::Invalidated), Some(snapshot));
        self.push(Instruction::ExitIf(!test64(Test::Overlaps, if caught { mask } else { result }, mask), exit));
        result
    }

    fn call_function(&mut self, node: NodeId, kind: CallKind, offset: u32) -> Operand {
        let (count, base) = (self.graph[node].inputs.len(), 8 * offset as i32);
        for index in 1..count {
            let place = if index == 1 { slot(Reg::NEW_TARGET) } else { slot(Reg::THIS) + 8 * (index as i32 - 2) };
            let argument = self.input(node, index);
            self.store(Storage::I64, at(Operand::Frame, base + place), argument);
        }
        let callee = self.input(node, 0);
        self.store(Storage::I64, at(Operand::Frame, base + slot(Reg::CALLEE)), callee);
        self.store(Storage::I64, at(Operand::Frame, base + slot(Reg::ARGUMENTS)), value(Value::int(count as i32 - 3)));
        let may_be_closure = self.graph.op(self.graph.input(node, 0)).kinds().contains(Kinds::CLOSURE);
        let target = match kind {
            CallKind::Known(function) => self.load(Storage::I64, at(Operand::Bits(function), SHARED_ENTRY)),
            CallKind::Construct => helper(Helper::ConstructFrame),
            CallKind::Any if may_be_closure => self.entry_of(callee),
            CallKind::Any => helper(Helper::CallFrame),
        };
        let frame = self.above_frame(offset);
        // The helpers also take a feedback slot, or none.
        let arguments = &[frame, ZERO][..if matches!(kind, CallKind::Known(_)) { 1 } else { 2 }];
        self.define(Width::I64, |var| Instruction::Call(var, target, arguments.into()))
    }

    /// The code of a closure from this realm, or else the helper that calls anything.
    fn entry_of(&mut self, callee: Operand) -> Operand {
        let other = self.label();
        self.jump_if(test64(Test::Overlaps, callee, NOT_CELL), other);
        let kind = self.load(Storage::U8, at(callee, KIND));
        self.jump_if(!test32(Test::Equal, kind, int(Kind::Closure as i32)), other);
        let function = self.load(Storage::I64, at(callee, CLOSURE_SHARED));
        let realm = self.load(Storage::I64, at(function, SHARED_REALM));
        self.jump_if(!test64(Test::Equal, realm, Operand::Bits(self.program.linkage.realm)), other);
        self.either(
            Width::I64,
            other,
            |this| this.load(Storage::I64, at(function, SHARED_ENTRY)),
            |_| helper(Helper::CallFrame),
        )
    }
}
