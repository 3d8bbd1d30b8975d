//! `for-in`, `for-of`, and the iterator protocol.

use crate::control::{Exit, Finally};
use crate::generator::{Arg, Generator, nth};
use crate::statements::continues;
use t8_bytecode::Instruction::*;
use t8_bytecode::{Intrinsic, Label, Reg};
use t8_syntax::Name;
use t8_syntax::ast::{ForEach, Iteration};

/// ECMA-262's Iterator Record.
#[derive(Clone, Copy)]
pub(crate) struct Iterator {
    pub object: Reg,
    pub next: Reg,
    pub is_async: bool,
}

impl<'a> Generator<'_, 'a> {
    pub fn get_iterator(&mut self, iterable: Reg, is_async: bool) -> Iterator {
        let pair = self.registers(2);
        let iterator = Iterator { object: pair.first, next: nth(pair, 1), is_async };
        if is_async {
            self.call_runtime(Intrinsic::GetAsyncIterator, &[Arg::Reg(iterable)]);
        } else {
            self.emit_with_cache(|cache| GetIterator(iterable, cache));
        }
        self.star(iterator.object);
        self.get_property(iterator.object, "next");
        self.star(iterator.next);
        iterator
    }

    pub fn check_iterator_result(&mut self) {
        self.unless(JumpIfJSReceiver, |g| g.throw_with(Intrinsic::ThrowIteratorResultNotAnObject, Arg::Accumulator));
    }

    /// Loads the next value, or jumps to `done`.
    pub fn iterator_step(&mut self, iterator: Iterator, done: Label) {
        if !iterator.is_async {
            self.emit_with_slot(|slot| ForOfNext(iterator.object, iterator.next, slot));
            return self.emit(JumpIfTheHole(done));
        }
        self.emit_with_slot(|slot| CallProperty0(iterator.next, iterator.object, slot));
        self.await_accumulator();
        self.check_iterator_result();
        self.with_temporaries(|g| {
            let result = g.save();
            g.get_property(result, "done");
            g.emit(JumpIfToBooleanTrue(done));
            g.get_property(result, "value");
        });
    }

    /// Closes an iterator after code that did not throw.
    pub fn close_iterator(&mut self, iterator: Iterator) {
        if !iterator.is_async {
            return self.call_runtime(Intrinsic::IteratorClose, &[Arg::Reg(iterator.object), Arg::Bool(false)]);
        }
        self.call_runtime(Intrinsic::IteratorReturn, &[Arg::Reg(iterator.object)]);
        self.unless(JumpIfTheHole, |g| {
            g.await_accumulator();
            g.check_iterator_result();
        });
    }

    /// Closes an iterator in a `finally`, where an exception on its way out wins over a new one.
    pub fn close_iterator_in(&mut self, finally: Finally, iterator: Iterator) {
        if !iterator.is_async {
            self.load_is_throwing(finally);
            return self.call_runtime(Intrinsic::IteratorClose, &[Arg::Reg(iterator.object), Arg::Accumulator]);
        }
        self.try_catch(
            |g| g.close_iterator(iterator),
            |g| {
                let exception = g.save();
                g.load_is_throwing(finally);
                g.unless(JumpIfTrue, |g| {
                    g.emit(Ldar(exception));
                    g.emit(ReThrow);
                });
            },
        );
    }

    pub fn for_each(&mut self, for_each: &'a ForEach<'a>, labels: &[Name]) {
        let ForEach { iteration, scope, each, subject, .. } = *for_each;
        if let Some(value) = each.value {
            self.assign_from(each.target, value.end, |g| g.value_for(each.target, value));
        }
        self.in_scope(scope, |g| g.value(subject));
        self.builder.set_position(subject.start);
        if iteration == Iteration::In {
            self.emit(ForInEnumerate);
        }
        let source = self.save();
        self.with_exits([Exit::Break(None)], |g, end| {
            if iteration == Iteration::In {
                let header = g.builder.loop_header();
                g.emit(ForInNext(source));
                g.emit(JumpIfUndefined(end));
                g.iteration_body(for_each, labels);
                return g.emit(JumpLoop(header));
            }
            let iterator = g.get_iterator(source, iteration == Iteration::AwaitOf);
            let finally = g.begin_finally();
            let header = g.builder.loop_header();
            g.builder.set_position(subject.start);
            g.iterator_step(iterator, end);
            let protected = g.protect(finally, |g| g.iteration_body(for_each, labels));
            g.emit(JumpLoop(header));
            g.finish_finally(protected, |g| g.close_iterator_in(finally, iterator));
        });
    }

    /// One iteration, for the value in the accumulator.
    fn iteration_body(&mut self, for_each: &'a ForEach<'a>, labels: &[Name]) {
        let value = self.save();
        self.with_exits(continues(labels), |g, _| {
            g.in_scope(for_each.scope, |g| {
                g.with_disposal(for_each.scope, |g| {
                    g.assign_element(for_each.each.target, |g| {
                        g.emit(Ldar(value));
                        if let Some(kind) = for_each.declaration {
                            g.add_resource(kind);
                        }
                    });
                    g.statement(&for_each.body);
                });
            });
        });
    }
}
