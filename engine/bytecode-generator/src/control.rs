//! Leaving code early. A `break`, `continue` or `return` that meets a `finally` leaves a token there, and goes on
//! from the `finally`'s end.

use crate::generator::Generator;
use std::rc::Rc;
use t8_bytecode::Instruction::*;
use t8_bytecode::{Label, Out, Reg, ScopeInfo};
use t8_syntax::Name;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Exit {
    Break(Option<Name>),
    Continue(Option<Name>),
    /// With the accumulator.
    Return,
}

pub(crate) enum Control {
    Target { exit: Exit, label: Label },
    Context { saved: Reg, outer: Option<Rc<ScopeInfo>> },
    Finally(Protected),
}

#[derive(Clone, Copy)]
pub(crate) struct Finally {
    /// How the protected code ended.
    token: Reg,
    /// What it threw or returned.
    pub value: Reg,
    context: Reg,
    entry: Label,
    handler: Label,
}

/// A `finally`, and the exits that pass through it. An exit's token is its index plus one.
pub(crate) struct Protected {
    finally: Finally,
    exits: Vec<Exit>,
}

const THROW: i32 = 0;
const FALL_THROUGH: i32 = -1;

impl Generator<'_, '_> {
    pub fn exit(&mut self, exit: Exit) {
        let mut context = None;
        for index in (0..self.controls.len()).rev() {
            let (label, token) = match &mut self.controls[index] {
                Control::Context { saved, .. } => {
                    context = Some(*saved);
                    continue;
                }
                Control::Target { exit: taken, label } if *taken == exit => (*label, None),
                Control::Target { .. } => continue,
                Control::Finally(Protected { finally, exits }) => {
                    let index = exits.iter().position(|&known| known == exit).unwrap_or_else(|| {
                        exits.push(exit);
                        exits.len() - 1
                    });
                    (finally.entry, Some((*finally, index as i32 + 1)))
                }
            };
            if let Some(saved) = context {
                self.emit(PopContext(saved));
            }
            if let Some((finally, token)) = token {
                if exit == Exit::Return {
                    self.star(finally.value);
                }
                self.set_token(finally, token);
            }
            return self.emit(Jump(label));
        }
        self.return_accumulator();
    }

    /// Inside `body`, each of `exits` jumps to its end.
    pub fn with_exits(&mut self, exits: impl IntoIterator<Item = Exit>, body: impl FnOnce(&mut Self, Label)) {
        let (label, depth) = (self.builder.label(), self.controls.len());
        self.controls.extend(exits.into_iter().map(|exit| Control::Target { exit, label }));
        body(self, label);
        self.controls.truncate(depth);
        self.builder.bind(label);
    }

    fn save_context(&mut self) -> Reg {
        let context = self.register();
        self.emit(Mov(Reg::CONTEXT, Out(context)));
        context
    }

    /// `handler` finds the exception in the accumulator.
    pub fn try_catch(&mut self, body: impl FnOnce(&mut Self), handler: impl FnOnce(&mut Self)) {
        let mark = self.next_register;
        let context = self.save_context();
        let (start, target) = (self.builder.pc(), self.builder.label());
        body(self);
        self.builder.add_handler(start, target, context);
        self.next_register = mark;
        self.unless(Jump, |g| {
            g.builder.bind(target);
            handler(g);
        });
    }

    /// The first of three steps, of which the others are `protect` and `finish_finally`.
    pub fn begin_finally(&mut self) -> Finally {
        Finally {
            token: self.register(),
            value: self.register(),
            context: self.save_context(),
            entry: self.builder.label(),
            handler: self.builder.label(),
        }
    }

    pub fn protect(&mut self, finally: Finally, body: impl FnOnce(&mut Self)) -> Protected {
        let start = self.builder.pc();
        self.controls.push(Control::Finally(Protected { finally, exits: Vec::new() }));
        body(self);
        self.builder.add_handler(start, finally.handler, finally.context);
        match self.controls.pop() {
            Some(Control::Finally(protected)) => protected,
            _ => unreachable!("the body pops what it pushes"),
        }
    }

    fn set_token(&mut self, finally: Finally, token: i32) {
        self.load_smi(token);
        self.star(finally.token);
    }

    pub fn load_is_throwing(&mut self, finally: Finally) {
        self.load_smi(THROW);
        self.emit(TestReferenceEqual(finally.token));
    }

    /// Emits the `finally` block, and after it goes on as the protected code would have.
    pub fn finish_finally(&mut self, Protected { finally, exits }: Protected, block: impl FnOnce(&mut Self)) {
        let falls_through = self.builder.is_reachable();
        self.set_token(finally, FALL_THROUGH);
        self.emit(Jump(finally.entry));
        self.builder.bind(finally.handler);
        self.star(finally.value);
        self.set_token(finally, THROW);
        self.builder.bind(finally.entry);
        block(self);

        let targets: Vec<Label> = (0..=exits.len()).map(|_| self.builder.label()).collect();
        if falls_through || !exits.is_empty() {
            let table = self.builder.jump_table(targets.clone());
            self.emit(Ldar(finally.token));
            self.emit(SwitchOnSmiNoFeedback(table, THROW));
        }
        let after = self.builder.label();
        if falls_through {
            self.emit(Jump(after));
        }
        self.builder.bind(targets[0]);
        self.emit(Ldar(finally.value));
        self.emit(ReThrow);
        for (&target, exit) in targets[1..].iter().zip(exits) {
            self.builder.bind(target);
            if exit == Exit::Return {
                self.emit(Ldar(finally.value));
            }
            self.exit(exit);
        }
        self.builder.bind(after);
    }
}
