//! Generators and async functions.
//!
//! A `yield` suspends with the bare value, and whoever resumed the generator wraps it. An `await` first tells the
//! runtime what to wait for.

use crate::control::Exit;
use crate::generator::{Arg, Coroutine, Generator, nth};
use t8_bytecode::Instruction::*;
use t8_bytecode::{Intrinsic, Reg, RegList};
use t8_syntax::ast::Expr;

/// What `GetResumeMode` gives, but for `throw`.
const NEXT: i32 = 0;
const RETURN: i32 = 1;

impl<'a> Generator<'_, 'a> {
    pub fn is_async_generator(&self) -> bool {
        self.function.header.is_async && self.function.header.is_generator
    }

    fn generator_object(&self) -> Reg {
        self.coroutine.expect("the parser allows `yield` and `await` only where they can suspend").generator
    }

    pub fn resume_prologue(&mut self) {
        let resume_points = self.builder.jump_table(Vec::new());
        self.emit(SwitchOnGeneratorState(resume_points));
        self.coroutine = Some(Coroutine { generator: self.register(), resume_points });
    }

    /// Whatever `body` throws rejects the function's promise.
    pub fn async_function(&mut self, body: impl FnOnce(&mut Self)) {
        let generator = self.generator_object();
        self.call_runtime(Intrinsic::AsyncFunctionEnter, &[Arg::Reg(Reg::CALLEE)]);
        self.star(generator);
        self.try_catch(body, |g| {
            g.call_runtime(Intrinsic::AsyncFunctionReject, &[Arg::Reg(generator), Arg::Accumulator]);
            g.emit(Return);
        });
    }

    pub fn initial_yield(&mut self) {
        self.call_runtime(Intrinsic::CreateGeneratorObject, &[Arg::Reg(Reg::CALLEE)]);
        self.star(self.generator_object());
        self.with_temporaries(Self::yield_accumulator);
    }

    /// Returns the accumulator to the caller, and comes back with the value that is sent.
    fn suspend(&mut self) {
        let Some(Coroutine { generator, resume_points }) = self.coroutine.filter(|_| self.builder.is_reachable())
        else {
            return;
        };
        let live = RegList { first: Reg::THIS, count: self.next_register - Reg::THIS.0 };
        let resume = self.builder.label();
        let index = self.builder.extend_jump_table(resume_points, resume);
        self.emit(SuspendGenerator(generator, live, index));
        self.builder.bind(resume);
        self.emit(ResumeGenerator(live));
    }

    pub fn await_accumulator(&mut self) {
        let generator = self.generator_object();
        self.call_runtime(Intrinsic::Await, &[Arg::Reg(generator), Arg::Accumulator]);
        self.suspend();
        self.with_temporaries(|g| {
            let sent = g.save();
            g.emit(GetResumeMode(generator));
            g.unless(JumpIfToBooleanFalse, |g| {
                g.emit(Ldar(sent));
                g.emit(Throw);
            });
            g.emit(Ldar(sent));
        });
    }

    fn yield_accumulator(&mut self) {
        self.suspend();
        let sent = self.save();
        let (on_next, on_return) = (self.builder.label(), self.builder.label());
        let table = self.builder.jump_table(vec![on_next, on_return]);
        self.emit(GetResumeMode(self.generator_object()));
        self.emit(SwitchOnSmiNoFeedback(table, NEXT));
        self.emit(Ldar(sent));
        self.emit(Throw);
        self.builder.bind(on_return);
        self.emit(Ldar(sent));
        self.exit(Exit::Return);
        self.builder.bind(on_next);
        self.emit(Ldar(sent));
    }

    pub fn yield_expression(&mut self, operand: Option<Expr<'a>>, position: u32) {
        match operand {
            Some(operand) => self.value(operand),
            None => self.emit(LdaUndefined),
        }
        self.builder.set_position(position);
        if self.is_async_generator() {
            self.await_accumulator();
        }
        self.yield_accumulator();
    }

    /// ECMA-262, 15.5.5.
    pub fn yield_star(&mut self, operand: Expr<'a>) {
        let (generator, is_async) = (self.generator_object(), self.is_async_generator());
        let result = self.register();
        self.value_into(operand, result);
        let iterator = self.get_iterator(result, is_async);
        let resumption = self.registers(2);
        let (mode, sent) = (resumption.first, nth(resumption, 1));
        self.load_smi(NEXT);
        self.star(mode);
        self.emit(LdaUndefined);
        self.star(sent);

        let header = self.builder.loop_header();
        self.call_runtime(Intrinsic::IteratorDelegate, &[iterator.object, iterator.next, mode, sent].map(Arg::Reg));
        let no_method = self.jump(JumpIfTheHole);
        if is_async {
            self.await_accumulator();
        }
        self.check_iterator_result();
        self.star(result);
        self.get_property(result, "done");
        let done = self.jump(JumpIfToBooleanTrue);
        if is_async {
            self.get_property(result, "value");
        } else {
            self.call_runtime(Intrinsic::YieldIteratorResult, &[Arg::Reg(generator)]);
            self.emit(Ldar(result));
        }
        self.suspend();
        self.star(sent);
        self.emit(GetResumeMode(generator));
        self.star(mode);
        self.emit(JumpLoop(header));

        self.builder.bind(no_method);
        self.return_if_asked(mode, sent, is_async);
        self.close_iterator(iterator);
        self.throw_error(Intrinsic::ThrowTypeError, "The iterator does not provide a 'throw' method");

        self.builder.bind(done);
        self.get_property(result, "value");
        self.star(sent);
        self.return_if_asked(mode, sent, false);
        self.emit(Ldar(sent));
    }

    fn return_if_asked(&mut self, mode: Reg, value: Reg, awaits: bool) {
        self.load_smi(RETURN);
        self.emit(TestReferenceEqual(mode));
        self.unless(JumpIfFalse, |g| {
            g.emit(Ldar(value));
            if awaits {
                g.await_accumulator();
            }
            g.exit(Exit::Return);
        });
    }
}
