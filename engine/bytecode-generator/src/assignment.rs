//! Assignment in all its forms, and destructuring.

use crate::generator::{Arg, Generator, nth};
use crate::iteration::Iterator;
use t8_bytecode::Instruction::*;
use t8_bytecode::{Const, Intrinsic, Out, Reg};
use t8_syntax::Name;
use t8_syntax::ast::{
    BinaryOperator, Expr, ExpressionKind as E, LogicalOperator, MemberKey, Operand, Property, PropertyKey,
};
use t8_syntax::scopes::{Place, ReferenceId};

/// A left-hand side whose parts have been evaluated: ECMA-262's Reference Record.
#[derive(Clone, Copy)]
enum Target {
    Variable(ReferenceId),
    Dynamic {
        holder: Reg,
        variable: ReferenceId,
    },
    Named {
        object: Reg,
        name: Const,
        position: u32,
    },
    Keyed {
        object: Reg,
        key: Reg,
        position: u32,
    },
    /// The base, the key and the receiver.
    Super([Reg; 3]),
    /// A call, after which an error has been thrown.
    Invalid,
}

/// Whether converting the expression's value to a key certainly runs no JavaScript.
fn is_primitive(expression: Expr<'_>) -> bool {
    matches!(expression.kind, E::Number(_) | E::String(_) | E::Binary { .. } | E::Unary(..) | E::Update { .. })
}

impl<'a> Generator<'_, 'a> {
    /// The parts stay valid while the source up to `until` is evaluated.
    fn target(&mut self, target: Expr<'a>, until: u32) -> Target {
        match target.kind {
            E::Identifier(variable) if self.scopes[variable].place == Place::Dynamic => {
                self.resolve_binding(variable);
                Target::Dynamic { holder: self.save(), variable }
            }
            E::Identifier(variable) => Target::Variable(variable),
            E::Member { object, key, .. } if matches!(object.kind, E::Super { .. }) => {
                Target::Super(self.super_access(object, key))
            }
            E::Member { object, key, position } => {
                let object = self.operand(object, until);
                match (self.constant_key(key), key) {
                    (Some(name), _) => Target::Named { object, name, position },
                    (None, MemberKey::Computed(key)) => {
                        Target::Keyed { object, key: self.operand(key, until), position }
                    }
                    (None, _) => {
                        self.load_member_key(key);
                        Target::Keyed { object, key: self.save(), position }
                    }
                }
            }
            _ => {
                self.effect(target);
                self.throw_error(Intrinsic::ThrowReferenceError, "Invalid left-hand side in assignment");
                Target::Invalid
            }
        }
    }

    /// Evaluates a target that is read and then written, and loads its value. A key is converted only once.
    fn read_target(&mut self, expression: Expr<'a>, until: u32) -> Target {
        let mut target = self.target(expression, until);
        let may_be_object =
            matches!(expression.kind, E::Member { key: MemberKey::Computed(key), .. } if !is_primitive(key));
        match &mut target {
            Target::Variable(variable) => self.load_variable(*variable),
            Target::Dynamic { holder, variable } => self.get_binding(Arg::Reg(*holder), *variable),
            &mut Target::Named { object, name, position } => {
                self.builder.set_position(position);
                self.emit_with_cache(|cache| GetNamedProperty(object, name, cache));
            }
            Target::Keyed { object, key, position } => {
                self.builder.set_position(*position);
                self.emit(Ldar(*key));
                if may_be_object {
                    *key = self.convert_key(*object);
                }
                self.emit_with_cache(|cache| GetKeyedProperty(*object, cache));
            }
            Target::Super(access) => {
                self.call_runtime(Intrinsic::ToKeyOf, &[Arg::Reg(access[0]), Arg::Reg(access[1])]);
                self.star(access[1]);
                self.call_runtime(Intrinsic::LoadFromSuper, &access.map(Arg::Reg));
            }
            Target::Invalid => {}
        }
        target
    }

    fn convert_key(&mut self, object: Reg) -> Reg {
        let is_object = self.jump(JumpIfJSReceiver);
        self.unless(Jump, |g| {
            g.builder.bind(is_object);
            g.call_runtime(Intrinsic::ToKeyOf, &[Arg::Reg(object), Arg::Accumulator]);
        });
        self.save()
    }

    /// Stores the accumulator, and leaves it as it is.
    fn store(&mut self, target: Target) {
        let is_strict = Arg::Bool(self.is_strict);
        match target {
            Target::Variable(variable) => self.store_variable(variable),
            Target::Dynamic { holder, variable } => {
                let name = Arg::Const(self.name_constant(self.scopes[variable].name));
                self.call_runtime(Intrinsic::SetBinding, &[Arg::Reg(holder), name, Arg::Accumulator, is_strict]);
            }
            Target::Named { object, name, position } => {
                self.builder.set_position(position);
                self.emit_with_cache(|cache| SetNamedProperty(object, name, cache));
            }
            Target::Keyed { object, key, position } => {
                self.builder.set_position(position);
                self.emit_with_cache(|cache| SetKeyedProperty(object, key, cache));
            }
            Target::Super(access) => {
                let [base, key, receiver] = access.map(Arg::Reg);
                self.call_runtime(Intrinsic::StoreToSuper, &[base, key, receiver, Arg::Accumulator, is_strict]);
            }
            Target::Invalid => {}
        }
    }

    /// Assigns what `load` leaves in the accumulator, where it stays. `load` evaluates source up to `until`.
    pub fn assign_from(&mut self, target: Expr<'a>, until: u32, load: impl FnOnce(&mut Self)) {
        let mark = self.next_register;
        if target.is_pattern() {
            load(self);
            self.destructure(target);
        } else {
            let target = self.target(target, until);
            load(self);
            self.store(target);
        }
        self.next_register = mark;
    }

    /// As `assign_from`, for a part of a pattern, which may have a default.
    pub fn assign_element(&mut self, element: Expr<'a>, load: impl FnOnce(&mut Self)) {
        let E::Assign { target, value } = element.kind else { return self.assign_from(element, element.end, load) };
        self.assign_from(target, element.end, |g| {
            load(g);
            g.unless(JumpIfNotUndefined, |g| g.value_for(target, value));
        });
    }

    pub fn binary_assignment(&mut self, operator: BinaryOperator, target: Expr<'a>, value: Expr<'a>) {
        let register = self.variable_register(target, value.end);
        let evaluated =
            if register.is_some() { self.target(target, value.end) } else { self.read_target(target, value.end) };
        self.operate(register, Operand { operator, position: target.end, value });
        self.store(evaluated);
    }

    pub fn logical_assignment(&mut self, operator: LogicalOperator, target: Expr<'a>, value: Expr<'a>) {
        let evaluated = self.read_target(target, value.end);
        let end = self.builder.label();
        self.short_circuit(operator, target, end);
        self.value_for(target, value);
        self.store(evaluated);
        self.builder.bind(end);
    }

    pub fn update(&mut self, target: Expr<'a>, increment: bool, gives_old_value: bool) {
        let evaluated = self.read_target(target, target.end);
        self.builder.set_position(target.end);
        let old_value = gives_old_value.then(|| {
            self.emit_with_slot(ToNumeric);
            self.save()
        });
        self.emit_with_slot(if increment { Inc } else { Dec });
        self.store(evaluated);
        if let Some(old_value) = old_value {
            self.emit(Ldar(old_value));
        }
    }

    fn destructure(&mut self, pattern: Expr<'a>) {
        let source = self.save();
        self.builder.set_position(pattern.start);
        match pattern.kind {
            E::Array(elements) => self.destructure_array(elements, source),
            E::Object(properties) => self.destructure_object(properties, source),
            _ => unreachable!("not a pattern"),
        }
        self.emit(Ldar(source));
    }

    fn destructure_object(&mut self, properties: &'a [Property<'a>], source: Reg) {
        let is_nullish = self.jump(JumpIfUndefinedOrNull);
        self.unless(Jump, |g| {
            g.builder.bind(is_nullish);
            g.throw_with(Intrinsic::ThrowNotDestructurable, Arg::Reg(source));
        });
        // The arguments of `CopyDataProperties`: the target, the source, and the keys that the pattern names.
        let has_rest = matches!(properties.last(), Some(Property::Spread(_)));
        let rest_arguments = has_rest.then(|| self.registers(properties.len() + 1));
        for (index, property) in properties.iter().enumerate() {
            let key_register = rest_arguments.map(|list| nth(list, index + 2));
            match (*property, rest_arguments) {
                (Property::Value(key, element), _) => self.destructure_property(key, element, source, key_register),
                (Property::Prototype(element), _) => {
                    self.destructure_property(PropertyKey::Name(Name::PROTO), element, source, key_register);
                }
                (Property::Spread(rest), Some(list)) => self.assign_element(rest, |g| {
                    g.emit(CreateEmptyObjectLiteral);
                    g.star(list.first);
                    g.emit(Mov(source, Out(nth(list, 1))));
                    g.emit(CallRuntime(Intrinsic::CopyDataProperties, list));
                }),
                _ => unreachable!("the parser has checked the pattern"),
            }
        }
    }

    fn destructure_property(
        &mut self,
        key: PropertyKey<'a>,
        element: Expr<'a>,
        source: Reg,
        key_register: Option<Reg>,
    ) {
        if let Some(name) = self.constant_property_key(key).filter(|_| key_register.is_none()) {
            return self.assign_element(element, |g| g.emit_with_cache(|cache| GetNamedProperty(source, name, cache)));
        }
        self.with_temporaries(|g| {
            g.load_property_key(key);
            let key = key_register.unwrap_or_else(|| g.register());
            g.star(key);
            g.assign_element(element, |g| {
                g.emit(Ldar(key));
                g.emit_with_cache(|cache| GetKeyedProperty(source, cache));
            });
        });
    }

    fn destructure_array(&mut self, elements: &'a [Expr<'a>], source: Reg) {
        let iterator = self.get_iterator(source, false);
        self.emit(LdaFalse);
        let is_done = self.save();
        let finally = self.begin_finally();
        let protected = self.protect(finally, |g| {
            elements.iter().for_each(|element| g.destructure_element(element, iterator, is_done));
        });
        self.finish_finally(protected, |g| {
            g.emit(Ldar(is_done));
            g.unless(JumpIfTrue, |g| g.close_iterator_in(finally, iterator));
        });
    }

    fn destructure_element(&mut self, element: Expr<'a>, iterator: Iterator, is_done: Reg) {
        let record = [Arg::Reg(iterator.object), Arg::Reg(iterator.next)];
        let exhausted = self.builder.label();
        // An iterator that throws counts as done.
        let begin_step = |g: &mut Self| {
            g.emit(Ldar(is_done));
            g.emit(JumpIfTrue(exhausted));
            g.emit(LdaTrue);
            g.star(is_done);
        };
        match element.kind {
            E::Elision => {
                begin_step(self);
                self.call_runtime(Intrinsic::IteratorSkip, &record);
                self.star(is_done);
                self.builder.bind(exhausted);
            }
            E::Spread(rest) => self.assign_element(rest, |g| {
                begin_step(g);
                g.call_runtime(Intrinsic::IteratorRest, &record);
                g.unless(Jump, |g| {
                    g.builder.bind(exhausted);
                    g.array(&[]);
                });
            }),
            _ => self.assign_element(element, |g| {
                begin_step(g);
                g.iterator_step(iterator, exhausted);
                let value = g.save();
                g.emit(LdaFalse);
                g.star(is_done);
                g.emit(Ldar(value));
                g.unless(Jump, |g| {
                    g.builder.bind(exhausted);
                    g.emit(LdaUndefined);
                });
            }),
        }
    }
}
