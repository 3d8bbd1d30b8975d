//! `forEach`, `map` and their like, as a loop around the inlined callback.
//!
//! The frame states inside carry the loop's own variables, and a deopt hands those to the built-in, which finishes.

use crate::builder::{Builder, Join};
use crate::builtins::known;
use crate::calls::Call;
use t8_bytecode::Reg;
use t8_config::{DeoptReason, Fault, Rule, Tier};
use t8_ir::{Field, NodeId, Op};
use t8_runtime::CallbackMethod::{self, *};
use t8_runtime::helpers::Helper;
use t8_runtime::{
    Access, BinaryOp, CallbackLoop, Comparison, ElementKind, Fact, Gc, Handler, KnownNative, Shape, Shared, Value,
    WellKnown,
};

impl Builder<'_> {
    pub fn callback_loop(&mut self, method: CallbackMethod, call: Call) -> Option<NodeId> {
        let (&callback, second) = (call.arguments.first()?, call.arguments.get(1).copied());
        if self.request.tier != Tier::Turbofan
            || method.goes_backwards()
            || (method.reduces() && second.is_none())
            || call.offset != self.stack_top()
            || self.failed(DeoptReason::Hole)
        {
            return None;
        }
        let (function, shapes) = (self.function_of(callback)?, self.plain_array_shapes(call.this)?);
        let facts = if matches!(method, Map | Filter) { self.plain_species(&shapes)? } else { Vec::new() };
        if !self.speculate(Rule::InlineCallback) {
            return None;
        }
        facts.into_iter().for_each(|fact| self.depend(fact));
        self.check_array(call.this, &shapes);
        let (length, zero, undefined) = (self.load(Field::Length, call.this), self.value(0), self.undefined());
        if self.block.is_none() {
            return Some(undefined);
        }
        let length = self.emit(Op::BoxInt32, &[length]);
        let frame_size = u32::from(Reg::HEADER_SIZE) + call.arguments.len() as u32;
        let first = CallbackLoop {
            method: self.value(method as i32),
            frame_size: self.value(frame_size),
            array: call.this,
            length,
            callback,
            this: second.filter(|_| !method.reduces()).unwrap_or(undefined),
            index: zero,
            element: undefined,
            result: match method {
                Map | Filter => self.helper(Helper::CreateArrayOfLength, &[if method == Map { length } else { zero }]),
                Reduce => second?,
                _ => self.value(method.initial_result()),
            },
            kept: zero,
        };
        Some(self.iterate(method, first, &shapes, function, call.offset + frame_size))
    }

    /// What must hold for ArraySpeciesCreate to make a plain array without running any JavaScript.
    fn plain_species(&self, shapes: &[Gc<Shape>]) -> Option<Vec<Fact>> {
        let (array, names) = (self.frame.function.realm.try_get(WellKnown::Array)?, &self.vm.names);
        let getter = self.vm.stored_property(array, names.symbol_species).filter(|found| found.is_accessor())?;
        let mut facts = vec![Fact::InheritedKey(names.symbol_species), Fact::InheritedValue(names.symbol_species)];
        for &shape in shapes {
            let entry = self.vm.plan_access(Access::Load, shape, names.constructor);
            let entry =
                entry.filter(|entry| entry.handler == Handler::Constant && entry.value() == Value::from(array))?;
            facts.extend(entry.facts(names.constructor));
        }
        let is_watched = array.shape().is_prototype && facts.iter().all(|&fact| self.vm.is_dependable(fact));
        (is_watched && known(getter.value) == Some(KnownNative::ArraySpecies)).then_some(facts)
    }

    fn move_in_loop(&mut self, at: Option<CallbackLoop<NodeId>>) {
        (self.frame.callback_loop, self.frame.before, self.frame.after) = (at, None, None);
    }

    fn iterate(
        &mut self,
        method: CallbackMethod,
        first: CallbackLoop<NodeId>,
        shapes: &[Gc<Shape>],
        function: Gc<Shared>,
        offset: u32,
    ) -> NodeId {
        let header = self.start_loop();
        let phis = [first.index, first.result, first.kept].map(|value| self.new_phi(&[value]));
        let [index, result, kept] = phis;
        let mut at = CallbackLoop { index, result, kept, ..first };
        let (position, end) = (self.emit(Op::UnboxInt32, &[index]), self.int32(at.length));
        let has_more = self.emit(Op::CompareInt32(Comparison::Less), &[position, end]);
        let [body, finished] = self.branch(has_more);
        self.enter(body);

        // The callback may have changed the array in any way.
        self.move_in_loop(Some(at));
        self.check_array(at.array, shapes);
        let length = self.load(Field::Length, at.array);
        self.check_that(Op::Below, [position, length], DeoptReason::OutOfBounds);
        let kind = shapes.iter().fold(ElementKind::PackedSmi, |kind, shape| kind.join(shape.elements));
        at.element = self.load_element(at.array, position, kind, false);

        self.move_in_loop(Some(at));
        let arguments = &[result, at.element, index, at.array][usize::from(!method.reduces())..];
        let call = Call { callee: at.callback, this: at.this, arguments, new_target: None, offset };
        let answer = self.call_function(call, function, Rule::InlineCall);
        self.move_in_loop(None);

        let mut exits = Join::new();
        self.take_answer(method, &mut at, answer, &mut exits);
        at.index = self.successor_of(index);
        // Where ticks are counted, the callback's entry has had the one for this element.
        if !self.counts_ticks() {
            self.tick();
        }
        if self.block.is_some() {
            for (phi, value) in phis.into_iter().zip([at.index, at.result, at.kept]) {
                self.graph[phi].inputs.push(value);
            }
            self.goto(header);
        }
        self.enter(finished);
        self.merge(exits, result)
    }

    /// One more than a boxed int32 that is less than an array's length.
    fn successor_of(&mut self, count: NodeId) -> NodeId {
        let inputs = [self.emit(Op::UnboxInt32, &[count]), self.graph.int32(1)];
        let sum = self.int32_op(BinaryOp::Add, inputs);
        self.emit(Op::BoxInt32, &[sum])
    }

    fn take_answer(&mut self, method: CallbackMethod, at: &mut CallbackLoop<NodeId>, answer: NodeId, exits: &mut Join) {
        let put = Op::Helper { helper: Helper::PutElement, caught: false };
        let CallbackLoop { index, element, result, kept, .. } = *at;
        match method {
            ForEach => {}
            Reduce => at.result = answer,
            ReduceRight | FindLast | FindLastIndex => unreachable!("a loop that goes backwards is not inlined"),
            Map => _ = self.emit(put, &[result, index, answer]),
            Filter => {
                let (mut join, keeps) = (Join::new(), self.truth(answer));
                self.when(keeps, &mut join, |this| {
                    let place = if this.planted(Fault::FilterLeavesGaps) { index } else { kept };
                    this.emit(put, &[result, place, element]);
                    this.successor_of(kept)
                });
                at.kept = self.merge(join, kept);
            }
            Any | Every | Find | FindIndex => {
                let truth = self.truth(answer);
                let stops = if method == Every { self.not(truth) } else { truth };
                self.when(stops, exits, |this| match method {
                    Any | Every => this.value(method == Any),
                    Find => element,
                    _ => index,
                });
            }
        }
    }
}
