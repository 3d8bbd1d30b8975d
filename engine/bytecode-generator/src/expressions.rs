//! Expressions. Each leaves its value in the accumulator.

use crate::functions::Definition;
use crate::generator::{Arg, Generator};
use t8_bytecode::Instruction::*;
use t8_bytecode::{Constant, Intrinsic, Out, Reg, Text};
use t8_syntax::ast::{Expr, ExpressionKind as E, MemberKey};

/// The name that an anonymous function gets from where it is put.
#[derive(Clone)]
pub(crate) enum Naming {
    None,
    Fixed(Text),
    /// After a property key.
    Computed(Reg),
}

impl Naming {
    pub fn fixed(&self) -> Option<Text> {
        if let Naming::Fixed(name) = self { Some(name.clone()) } else { None }
    }
}

impl<'a> Generator<'_, 'a> {
    pub fn value(&mut self, expression: Expr<'a>) {
        let mark = self.next_register;
        match expression.kind {
            E::Null => self.emit(LdaNull),
            E::Boolean(value) => self.load_boolean(value),
            E::Number(value) => self.load_number(value),
            E::String(value) => self.load_string(value),
            E::BigInt { digits, radix } => self.load_bigint(digits, radix),
            E::RegExp(regexp) => self.regexp(regexp),
            E::Template(template) => self.template(template),
            E::TemplateObject(strings) => self.template_object(strings),
            E::Identifier(id) | E::This(id) | E::NewTarget(id) => self.load_variable(id),
            E::ImportMeta => self.call_runtime(Intrinsic::GetImportMeta, &[Arg::Reg(Reg::CALLEE)]),
            E::Array(elements) => self.array(elements),
            E::Elision => self.emit(LdaTheHole),
            E::Object(properties) => self.object(properties),
            E::Function(_) | E::Class(_) => self.named_value(expression, Naming::None),
            E::Member { .. } => _ = self.member(expression, expression.end),
            E::Optional(operand) => {
                self.value(operand);
                self.leave_chain_if_nullish();
            }
            E::OptionalChain(chain) => self.optional_chain(|g| g.value(chain), |g| g.emit(LdaUndefined)),
            E::Call { .. } => self.call(expression, None),
            E::PossiblyEval { call, context } => self.call(call, Some(context)),
            E::New { callee, arguments } => self.new_expression(expression, callee, arguments),
            E::SuperCall(call) => self.super_call(call, expression.start),
            E::ImportCall { specifier, options } => self.import_call(specifier, options),
            E::Native { name, arguments } => self.native_call(name, arguments),
            E::Unary(operator, operand) => self.unary(expression, operator, operand),
            E::Update { increment, prefix, target } => self.update(target, increment, !prefix),
            E::Binary { first, rest } => self.binary(first, rest),
            E::Logical(operator, operands) => self.logical(operator, operands),
            E::PrivateIn(name, object) => {
                self.load_variable(name);
                let name = self.save();
                self.value(object);
                self.emit(TestIn(name));
            }
            E::Conditional { test, consequent, alternate } => {
                self.conditional(test, [consequent, alternate], Self::value)
            }
            E::Assign { target, value } => self.assign_from(target, value.end, |g| g.value_for(target, value)),
            E::BinaryAssign { operator, target, value } => self.binary_assignment(operator, target, value),
            E::LogicalAssign { operator, target, value } => self.logical_assignment(operator, target, value),
            E::Sequence(items) => {
                let (last, others) = items.split_last().expect("a sequence is not empty");
                others.iter().for_each(|item| self.effect(item));
                self.value(last);
            }
            E::Yield(operand) => self.yield_expression(operand, expression.start),
            E::YieldStar(operand) => self.yield_star(operand),
            E::Await(operand) => {
                self.value(operand);
                self.builder.set_position(expression.start);
                self.await_accumulator();
            }
            E::Spread(_) | E::Super { .. } => unreachable!("handled by the expression around it"),
        }
        self.next_register = mark;
    }

    /// Evaluates an expression whose value is not needed.
    pub fn effect(&mut self, expression: Expr<'a>) {
        match expression.kind {
            E::String(_) | E::Number(_) => {}
            E::Update { increment, target, .. } => self.with_temporaries(|g| g.update(target, increment, false)),
            E::Sequence(items) => items.iter().for_each(|item| self.effect(item)),
            E::Conditional { test, consequent, alternate } => {
                self.conditional(test, [consequent, alternate], Self::effect)
            }
            _ => self.value(expression),
        }
    }

    pub fn value_into(&mut self, expression: Expr<'a>, target: Reg) {
        if let Some(source) = self.variable_register(expression, 0) {
            return self.emit(Mov(source, Out(target)));
        }
        self.value(expression);
        self.star(target);
    }

    /// A register that holds the expression's value while the source up to `until` is evaluated.
    pub fn operand(&mut self, expression: Expr<'a>, until: u32) -> Reg {
        self.variable_register(expression, until).unwrap_or_else(|| {
            self.value(expression);
            self.save()
        })
    }

    /// Evaluates what is to be assigned to `target`.
    pub fn value_for(&mut self, target: Expr<'a>, value: Expr<'a>) {
        match target.kind {
            E::Identifier(id) if !target.parenthesized && value.is_anonymous_function() => {
                self.named_value(value, Naming::Fixed(self.unit.function_name(self.scopes[id].name)));
            }
            _ => self.value(value),
        }
    }

    /// ECMA-262, NamedEvaluation.
    pub fn named_value(&mut self, expression: Expr<'a>, naming: Naming) {
        let naming = if expression.is_anonymous_function() { naming } else { Naming::None };
        match expression.kind {
            E::Function(function) => {
                self.closure(Definition { name: naming.fixed(), ..Definition::of(function) });
                self.name_closure(&naming);
            }
            E::Class(class) => self.class(class, naming),
            _ => self.value(expression),
        }
    }

    /// Names the function in the accumulator, if that could not be done in its template.
    pub fn name_closure(&mut self, naming: &Naming) {
        if let Naming::Computed(key) = *naming {
            self.call_runtime(Intrinsic::SetFunctionName, &[Arg::Accumulator, Arg::Reg(key)]);
        }
    }

    pub fn load_string(&mut self, string: &'a [u16]) {
        let constant = self.string_constant(string);
        self.emit(LdaConstant(constant));
    }

    fn load_bigint(&mut self, digits: &str, radix: u32) {
        let constant = self.builder.constant(Constant::BigInt { digits: digits.into(), radix });
        self.emit(LdaConstant(constant));
    }

    fn conditional(&mut self, test: Expr<'a>, [consequent, alternate]: [Expr<'a>; 2], visit: fn(&mut Self, Expr<'a>)) {
        let otherwise = self.builder.label();
        self.jump_if(test, false, otherwise);
        visit(self, consequent);
        self.unless(Jump, |g| {
            g.builder.bind(otherwise);
            visit(g, alternate);
        });
    }

    /// Loads a property. Gives the register of the receiver, which is good until the position `until`.
    pub fn member(&mut self, expression: Expr<'a>, until: u32) -> Reg {
        let E::Member { object, key, position } = expression.kind else { unreachable!("not a property access") };
        if let E::Super { .. } = object.kind {
            let access = self.super_access(object, key);
            self.builder.set_position(position);
            self.call_runtime(Intrinsic::LoadFromSuper, &access.map(Arg::Reg));
            return access[2];
        }
        let object = self.operand(object, until);
        if let Some(name) = self.constant_key(key) {
            self.builder.set_position(position);
            self.emit_with_cache(|cache| GetNamedProperty(object, name, cache));
        } else {
            self.load_member_key(key);
            self.builder.set_position(position);
            self.emit_with_cache(|cache| GetKeyedProperty(object, cache));
        }
        object
    }

    /// The name of a key that is known and is no array index.
    pub fn constant_key(&mut self, key: MemberKey<'a>) -> Option<t8_bytecode::Const> {
        match key {
            MemberKey::Name(name) => Some(self.name_constant(name)),
            MemberKey::Computed(key) => match key.kind {
                E::String(name) if !may_be_numeric(name) => Some(self.string_constant(name)),
                _ => None,
            },
            MemberKey::Private(_) => None,
        }
    }

    pub fn load_member_key(&mut self, key: MemberKey<'a>) {
        match key {
            MemberKey::Name(name) => {
                let name = self.name_constant(name);
                self.emit(LdaConstant(name));
            }
            MemberKey::Private(name) => self.load_variable(name),
            MemberKey::Computed(key) => self.value(key),
        }
    }

    /// The base, key and receiver of `super[key]`.
    pub fn super_access(&mut self, object: Expr<'a>, key: MemberKey<'a>) -> [Reg; 3] {
        let E::Super { this, home_object } = object.kind else { unreachable!("not `super`") };
        let access = [(); 3].map(|()| self.register());
        self.load_variable(this);
        self.star(access[2]);
        self.load_member_key(key);
        self.star(access[1]);
        self.load_variable(home_object);
        self.call_runtime(Intrinsic::GetPrototype, &[Arg::Accumulator]);
        self.star(access[0]);
        access
    }

    /// `nullish` gives the result if a `?.` in `chain` cuts it short.
    pub fn optional_chain(&mut self, chain: impl FnOnce(&mut Self), nullish: impl FnOnce(&mut Self)) {
        let exit = self.builder.label();
        let outer = self.nullish_exit.replace(exit);
        chain(self);
        self.nullish_exit = outer;
        self.unless(Jump, |g| {
            g.builder.bind(exit);
            nullish(g);
        });
    }

    pub fn leave_chain_if_nullish(&mut self) {
        self.emit(JumpIfUndefinedOrNull(self.nullish_exit.expect("a `?.` is inside a chain")));
    }
}

/// Whether a property name could be an index, which the named bytecodes do not take.
pub(crate) fn may_be_numeric(name: &[u16]) -> bool {
    name.first()
        .and_then(|&first| u8::try_from(first).ok())
        .is_some_and(|first| first.is_ascii_digit() || first == b'-')
}
