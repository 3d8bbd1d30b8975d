//! Array, object, template and regular expression literals.

use crate::expressions::{Naming, may_be_numeric};
use crate::functions::Definition;
use crate::generator::{Arg, Generator, text};
use crate::operators::number_literal;
use t8_bytecode::Instruction::*;
use t8_bytecode::{Const, Constant, Intrinsic, MethodKind, Reg, RegList, Text};
use t8_syntax::ast::{
    Expr, ExpressionKind as E, FunctionKind, MemberKey, Method, Property, PropertyKey, RegExp, Template, TemplateString,
};

/// The most values that one bytecode turns into an array or object. The rest are added one by one.
const MAX_LITERAL_VALUES: usize = 64;

fn primitive_constant(expression: Expr<'_>) -> Option<Constant> {
    Some(match expression.kind {
        E::Null => Constant::Null,
        E::Boolean(value) => Constant::Boolean(value),
        E::String(value) => Constant::String(value.into()),
        E::Elision => Constant::Hole,
        _ => Constant::Number(number_literal(expression)?),
    })
}

pub(crate) fn method_kind(kind: FunctionKind) -> MethodKind {
    match kind {
        FunctionKind::Getter => MethodKind::Getter,
        FunctionKind::Setter => MethodKind::Setter,
        _ => MethodKind::Method,
    }
}

impl<'a> Generator<'_, 'a> {
    pub fn regexp(&mut self, regexp: &'a RegExp<'a>) {
        let arguments = [self.string_constant(regexp.pattern), self.text_constant(regexp.flags)];
        self.call_runtime(Intrinsic::CreateRegExpLiteral, &arguments.map(Arg::Const));
    }

    pub fn template(&mut self, template: &'a Template<'a>) {
        self.load_string(template.strings[0]);
        let so_far = self.register();
        for (substitution, string) in template.substitutions.iter().zip(&template.strings[1..]) {
            self.star(so_far);
            self.value(substitution);
            self.emit(ToString);
            self.emit_with_slot(|slot| Add(so_far, slot));
            if !string.is_empty() {
                self.star(so_far);
                self.load_string(string);
                self.emit_with_slot(|slot| Add(so_far, slot));
            }
        }
    }

    pub fn template_object(&mut self, strings: &[TemplateString<'_>]) {
        let constant = |string: &[u16]| Constant::String(string.into());
        let cooked = strings.iter().map(|string| string.cooked.map_or(Constant::Undefined, constant)).collect();
        let raw = strings.iter().map(|string| constant(string.raw)).collect();
        let site = self.builder.constant(Constant::List(vec![
            Constant::List(cooked),
            Constant::List(raw),
            Constant::Undefined,
        ]));
        self.call_runtime(Intrinsic::GetTemplateObject, &[Arg::Const(site)]);
    }

    pub fn array(&mut self, elements: &'a [Expr<'a>]) {
        let constants: Option<Vec<_>> = elements.iter().map(|element| primitive_constant(element)).collect();
        if let Some(constants) = constants.filter(|constants| !constants.is_empty()) {
            let list = self.builder.constant(Constant::List(constants));
            return self.emit_with_slot(|slot| CreateConstantArrayLiteral(list, slot));
        }
        let direct =
            elements.iter().take(MAX_LITERAL_VALUES).take_while(|element| !matches!(element.kind, E::Spread(_)));
        let (direct, appended) = elements.split_at(direct.count());
        let values = self.with_temporaries(|g| g.value_list(None, direct));
        self.emit_with_slot(|slot| CreateArrayLiteral(values, slot));
        if appended.is_empty() {
            return;
        }
        let array = self.save();
        for element in appended {
            if let E::Spread(iterable) = element.kind {
                self.value(iterable);
                self.builder.set_position(iterable.start);
                self.call_runtime(Intrinsic::AppendSpread, &[Arg::Reg(array), Arg::Accumulator]);
            } else {
                self.value(element);
                self.emit(StaInArrayLiteral(array));
            }
        }
        self.emit(Ldar(array));
    }

    /// The spelling of a key that is known and is no array index.
    pub fn key_text(&self, key: PropertyKey<'a>) -> Option<Text> {
        match key {
            PropertyKey::Name(name) => Some(text(self.unit.names.text(name))),
            PropertyKey::String(name) if !may_be_numeric(name) => Some(name.into()),
            _ => None,
        }
    }

    /// As `key_text`, in the constant pool.
    pub fn constant_property_key(&mut self, key: PropertyKey<'a>) -> Option<Const> {
        match key {
            PropertyKey::Name(name) => Some(self.name_constant(name)),
            PropertyKey::String(name) if !may_be_numeric(name) => Some(self.string_constant(name)),
            _ => None,
        }
    }

    pub fn load_property_key(&mut self, key: PropertyKey<'a>) {
        match key {
            PropertyKey::Name(name) => self.load_member_key(MemberKey::Name(name)),
            PropertyKey::String(name) => self.load_string(name),
            PropertyKey::Number(value) => self.load_number(value),
            PropertyKey::Private(name) => self.load_variable(name),
            PropertyKey::Computed(key) => {
                self.value(key);
                self.emit(ToName);
            }
        }
    }

    pub fn object(&mut self, properties: &'a [Property<'a>]) {
        let mut keys = Vec::new();
        let first = Reg(self.next_register);
        for property in properties.iter().take(MAX_LITERAL_VALUES) {
            let new_key = |g: &Self, key| g.key_text(key).filter(|key| !keys.contains(key));
            let key = match *property {
                Property::Value(key, value) => {
                    let Some(key) = new_key(self, key) else { break };
                    self.named_value(value, Naming::Fixed(key.clone()));
                    key
                }
                Property::Method(key, Method { home, function })
                    if function.header.kind == FunctionKind::Method && self.scopes[home].info.is_none() =>
                {
                    let Some(key) = new_key(self, key) else { break };
                    self.closure(Definition { name: Some(key.clone()), ..Definition::of(function) });
                    key
                }
                _ => break,
            };
            self.save();
            keys.push(key);
        }
        let remaining = &properties[keys.len()..];
        if keys.is_empty() {
            self.emit(CreateEmptyObjectLiteral);
        } else {
            let values = RegList { first, count: self.next_register - first.0 };
            let keys = self.builder.constant(Constant::Keys(keys));
            self.emit_with_slot(|slot| CreateObjectLiteral(keys, values, slot));
        }
        self.next_register = first.0;
        if !remaining.is_empty() {
            let object = self.save();
            remaining.iter().for_each(|&property| self.with_temporaries(|g| g.add_property(object, property)));
            self.emit(Ldar(object));
        }
    }

    fn add_property(&mut self, object: Reg, property: Property<'a>) {
        let (intrinsic, value) = match property {
            Property::Value(key, value) => return self.define_property(object, key, Some(value)),
            Property::Method(key, method) => return self.define_method(object, key, method, true),
            Property::Prototype(value) => (Intrinsic::SetLiteralPrototype, value),
            Property::Spread(value) => (Intrinsic::CopyDataProperties, value),
        };
        self.value(value);
        self.call_runtime(intrinsic, &[Arg::Reg(object), Arg::Accumulator]);
    }

    /// Defines a data property of a literal, or a field. With no `value` it is `undefined`.
    pub fn define_property(&mut self, object: Reg, key: PropertyKey<'a>, value: Option<Expr<'a>>) {
        let load = |g: &mut Self, naming| match value {
            Some(value) => g.named_value(value, naming),
            None => g.emit(LdaUndefined),
        };
        if let Some((name, spelling)) = self.constant_property_key(key).zip(self.key_text(key)) {
            load(self, Naming::Fixed(spelling));
            return self.emit_with_cache(|cache| DefineNamedOwnProperty(object, name, cache));
        }
        self.load_property_key(key);
        let key_register = self.save();
        load(
            self,
            match key {
                PropertyKey::Private(name) => Naming::Fixed(self.unit.function_name(self.scopes[name].name)),
                _ => Naming::Computed(key_register),
            },
        );
        self.emit_with_cache(|cache| DefineKeyedOwnProperty(object, key_register, cache));
    }

    pub fn define_method(&mut self, object: Reg, key: PropertyKey<'a>, method: Method<'a>, is_enumerable: bool) {
        self.load_property_key(key);
        let key_register = self.save();
        self.method_closure(method, object, self.key_text(key));
        let kind = Arg::Smi(method_kind(method.function.header.kind) as i32);
        let arguments = [Arg::Reg(object), Arg::Reg(key_register), Arg::Accumulator, kind, Arg::Bool(is_enumerable)];
        self.call_runtime(Intrinsic::DefineMethod, &arguments);
    }
}
