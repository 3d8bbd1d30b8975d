//! Calls and constructions.

use crate::EVAL_HAS_FIELDS;
use crate::generator::{Arg, Generator, nth};
use t8_bytecode::Instruction::*;
use t8_bytecode::{Intrinsic, Out, Reg, RegList};
use t8_syntax::ast::{Expr, ExpressionKind as E, FunctionBody, MemberKey, StatementKind as S, SuperCall};
use t8_syntax::scopes::{Place, VariableId};
use t8_syntax::{Context, Name, VariableKind};

pub(crate) fn has_spread(items: &[Expr<'_>]) -> bool {
    items.iter().any(|item| matches!(item.kind, E::Spread(_)))
}

impl<'a> Generator<'_, 'a> {
    /// Loads the function to be called, and gives the register of its receiver, if it has one.
    fn callee(&mut self, callee: Expr<'a>, until: u32) -> Option<Reg> {
        match callee.kind {
            E::Member { .. } => Some(self.member(callee, until)),
            E::Optional(operand) => {
                let receiver = self.callee(operand, until);
                self.leave_chain_if_nullish();
                receiver
            }
            E::OptionalChain(chain) if matches!(chain.kind, E::Member { .. }) => {
                let mut receiver = None;
                self.optional_chain(|g| receiver = g.callee(chain, until), |g| g.emit(LdaUndefined));
                // If the chain is cut short the call throws, and never looks at the receiver.
                receiver
            }
            E::Identifier(variable) if self.scopes[variable].place == Place::Dynamic => {
                self.resolve_binding(variable);
                let holder = self.save();
                self.call_runtime(Intrinsic::BindingReceiver, &[Arg::Reg(holder)]);
                let receiver = self.save();
                self.get_binding(Arg::Reg(holder), variable);
                Some(receiver)
            }
            _ => {
                self.value(callee);
                None
            }
        }
    }

    /// Evaluates `values` into consecutive registers, behind `receiver` if there is one.
    pub fn value_list(&mut self, receiver: Option<Reg>, values: &'a [Expr<'a>]) -> RegList {
        let mut first = Reg(self.next_register);
        match receiver {
            Some(receiver) if receiver.index() + 1 == first.index() => first = receiver,
            Some(receiver) => {
                self.register();
                self.emit(Mov(receiver, Out(first)));
            }
            None => {}
        }
        for value in values {
            // A register is taken only when it is needed, so that a suspend never saves one that holds nothing.
            match self.variable_register(value, 0) {
                Some(source) => {
                    let target = self.register();
                    self.emit(Mov(source, Out(target)));
                }
                None => {
                    self.value(value);
                    self.save();
                }
            }
        }
        RegList { first, count: self.next_register - first.0 }
    }

    /// `eval` is the context of a call that may be a direct `eval`.
    pub fn call(&mut self, call: Expr<'a>, eval: Option<Context>) {
        let E::Call { callee, arguments } = call.kind else { unreachable!("not a call") };
        let position =
            if let E::Member { key: MemberKey::Name(_), position, .. } = callee.kind { position } else { callee.start };
        let (function, receiver) = match self.variable_register(callee, call.end).filter(|_| eval.is_none()) {
            Some(function) => (function, None),
            None => {
                let function = self.register();
                let receiver = self.callee(callee, call.end);
                self.star(function);
                (function, receiver)
            }
        };
        if let Some(target) = receiver.filter(|_| self.forwarding_call.is_some_and(|found| std::ptr::eq(found, call))) {
            let this = self.operand(arguments[0], call.end);
            self.builder.set_position(position);
            return self.emit_with_slot(|slot| CallForwardArguments(function, target, this, slot));
        }
        if has_spread(arguments) {
            return self.call_with_spread(function, receiver, arguments, eval, position);
        }
        if arguments.len() > 2 || eval.is_some() {
            let list = self.value_list(receiver, arguments);
            self.builder.set_position(position);
            if let Some(context) = eval.filter(|_| !arguments.is_empty()) {
                self.resolve_eval(function, Arg::Reg(nth(list, usize::from(receiver.is_some()))), context);
            }
            let call = if receiver.is_some() { CallProperty } else { CallUndefinedReceiver };
            return self.emit_with_slot(|slot| call(function, list, slot));
        }
        let first = arguments.first().map(|first| self.operand(first, call.end));
        let second = arguments.get(1).map(|second| self.operand(second, call.end));
        self.builder.set_position(position);
        self.emit_with_slot(|slot| match (receiver, first, second) {
            (Some(receiver), Some(first), Some(second)) => CallProperty2(function, receiver, first, second, slot),
            (Some(receiver), Some(first), None) => CallProperty1(function, receiver, first, slot),
            (Some(receiver), None, _) => CallProperty0(function, receiver, slot),
            (None, Some(first), Some(second)) => CallUndefinedReceiver2(function, first, second, slot),
            (None, Some(first), None) => CallUndefinedReceiver1(function, first, slot),
            (None, None, _) => CallUndefinedReceiver0(function, slot),
        });
    }

    fn call_with_spread(
        &mut self,
        function: Reg,
        receiver: Option<Reg>,
        arguments: &'a [Expr<'a>],
        eval: Option<Context>,
        position: u32,
    ) {
        self.array(arguments);
        let array = self.save();
        self.builder.set_position(position);
        if let Some(context) = eval {
            self.get_property(array, "length");
            self.unless(JumpIfToBooleanFalse, |g| {
                g.load_smi(0);
                g.emit_with_cache(|cache| GetKeyedProperty(array, cache));
                g.resolve_eval(function, Arg::Accumulator, context);
            });
        }
        self.emit(receiver.map_or(LdaUndefined, Ldar));
        self.call_runtime(Intrinsic::CallWithSpread, &[Arg::Reg(function), Arg::Accumulator, Arg::Reg(array)]);
    }

    /// If `function` holds the real `eval`, replaces it by the compiled `code`.
    fn resolve_eval(&mut self, function: Reg, code: Arg, context: Context) {
        let flags = Arg::Smi(i32::from(context.bits()) | if self.has_fields { EVAL_HAS_FIELDS } else { 0 });
        let arguments = [Arg::Reg(function), code, Arg::Reg(Reg::CONTEXT), Arg::Reg(Reg::CALLEE), flags];
        self.call_runtime(Intrinsic::ResolvePossiblyDirectEval, &arguments);
        self.star(function);
    }

    /// A statement `f.apply(x, arguments)` of the function's own body, if nothing else can see `arguments`.
    pub fn find_forwarding_call(&self, body: &'a FunctionBody<'a>, arguments: VariableId) -> Option<Expr<'a>> {
        let variable = &self.scopes[arguments];
        let aliases_parameters = self.scopes[body.scope].has_mapped_arguments && !body.parameters.is_empty();
        let is_private = matches!(variable.place, Place::Register(_)) && variable.kind == VariableKind::Implicit;
        if !is_private || variable.reference_count != 1 || aliases_parameters || self.coroutine.is_some() {
            return None;
        }
        body.statements.iter().find_map(|statement| {
            let (S::Expression(call) | S::Return(Some(call))) = statement.kind else { return None };
            let E::Call { callee, arguments: [this, list] } = call.kind else { return None };
            let E::Member { object, key: MemberKey::Name(Name::APPLY), .. } = callee.kind else { return None };
            let forwards = matches!(list.kind, E::Identifier(list) if self.scopes[list].variable == Some(arguments));
            (forwards && !has_spread(&[this]) && !matches!(object.kind, E::Super { .. })).then_some(call)
        })
    }

    /// `arguments` is `None` to pass on the function's own.
    fn construct(&mut self, constructor: Reg, new_target: Reg, arguments: Option<&'a [Expr<'a>]>, position: u32) {
        match arguments {
            Some(arguments) if !has_spread(arguments) => {
                let list = self.value_list(None, arguments);
                self.builder.set_position(position);
                self.emit(Ldar(new_target));
                return self.emit_with_slot(|slot| Construct(constructor, list, slot));
            }
            Some(arguments) => self.array(arguments),
            None => self.emit(CreateRestParameter(0)),
        }
        self.builder.set_position(position);
        self.call_runtime(
            Intrinsic::ConstructWithSpread,
            &[Arg::Reg(constructor), Arg::Reg(new_target), Arg::Accumulator],
        );
    }

    pub fn new_expression(&mut self, expression: Expr<'a>, callee: Expr<'a>, arguments: &'a [Expr<'a>]) {
        let constructor = self.operand(callee, expression.end);
        self.construct(constructor, constructor, Some(arguments), expression.start);
    }

    pub fn super_call(&mut self, call: &'a SuperCall<'a>, position: u32) {
        self.load_variable(call.this_function);
        self.call_runtime(Intrinsic::GetPrototype, &[Arg::Accumulator]);
        let parent = self.save();
        let new_target = self.steady_register(call.new_target, 0).unwrap_or_else(|| {
            self.load_variable(call.new_target);
            self.save()
        });
        self.construct(parent, new_target, call.arguments, position);
        let instance = self.save();
        let this = self.scopes[call.this].place;
        self.load_place(this, false);
        self.unless(JumpIfTheHole, |g| {
            g.throw_error(Intrinsic::ThrowReferenceError, "Super constructor may only be called once")
        });
        self.move_to_place(instance, this);
        self.initialize_fields(call.fields, instance);
        self.emit(Ldar(instance));
    }

    pub fn import_call(&mut self, specifier: Expr<'a>, options: Option<Expr<'a>>) {
        self.value(specifier);
        let specifier = self.save();
        match options {
            Some(options) => self.value(options),
            None => self.emit(LdaUndefined),
        }
        self.call_runtime(Intrinsic::DynamicImport, &[Arg::Reg(Reg::CALLEE), Arg::Reg(specifier), Arg::Accumulator]);
    }

    pub fn native_call(&mut self, name: Name, arguments: &'a [Expr<'a>]) {
        self.load_member_key(MemberKey::Name(name));
        let name = self.save();
        let list = self.value_list(Some(name), arguments);
        self.emit(CallRuntime(Intrinsic::CallNative, list));
    }
}
