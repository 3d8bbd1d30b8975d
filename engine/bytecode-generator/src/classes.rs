//! Class definitions, and the statements of their initialisers.

use crate::expressions::Naming;
use crate::functions::Definition;
use crate::generator::{Arg, Generator, text};
use crate::literals::method_kind;
use t8_bytecode::Instruction::*;
use t8_bytecode::{Intrinsic, Reg, Text};
use t8_syntax::Name;
use t8_syntax::ast::{Class, ClassMember, FunctionKind, Method, PropertyKey};
use t8_syntax::scopes::{ReferenceId, ScopeId};

impl<'a> Generator<'_, 'a> {
    /// ECMA-262, ClassDefinitionEvaluation.
    pub fn class(&mut self, class: &'a Class<'a>, naming: Naming) {
        let was_strict = std::mem::replace(&mut self.is_strict, true);
        self.in_scope(class.scope, |g| {
            let [constructor, prototype, heritage] = [(); 3].map(|()| g.register());
            match class.heritage {
                Some(heritage) => g.value(heritage),
                None => g.emit(LdaTheHole),
            }
            g.star(heritage);
            g.builder.set_position(class.heritage.map_or(class.start, |heritage| heritage.start));
            g.call_runtime(Intrinsic::CreateClassPrototype, &[Arg::Reg(heritage)]);
            g.star(prototype);
            g.in_scope(class.body_scope, |g| {
                g.create_private_names(class.body_scope);
                g.constructor(class, prototype, &naming);
                g.star(constructor);
                g.call_runtime(Intrinsic::DefineClass, &[constructor, prototype, heritage].map(Arg::Reg));
                for &member in class.members {
                    g.with_temporaries(|g| g.class_member(member, constructor, prototype));
                }
                g.emit(Ldar(constructor));
                if let Some(name) = class.name {
                    g.initialize_variable(class.scope, name);
                }
                if let Some(initializer) = class.static_initializer {
                    g.method_closure(initializer, constructor, Some(text("<static_initializer>")));
                    g.call_accumulator_on(constructor);
                    g.emit(Ldar(constructor));
                }
            });
        });
        self.is_strict = was_strict;
    }

    fn create_private_names(&mut self, scope: ScopeId) {
        let scopes = self.scopes;
        for variable in scopes[scope].variables().map(|variable| &scopes[variable]) {
            if self.unit.names.text(variable.name).starts_with('#') {
                let description = self.name_constant(variable.name);
                self.call_runtime(Intrinsic::CreatePrivateName, &[Arg::Const(description)]);
                self.store_place(variable.place);
            }
        }
    }

    fn constructor(&mut self, class: &'a Class<'a>, prototype: Reg, naming: &Naming) {
        let fields = class.instance_initializer.map(|initializer| {
            self.method_closure(initializer, prototype, Some(text("<instance_members_initializer>")));
            self.save()
        });
        let Method { home, function } = class.constructor;
        let name = class.name.map(|name| self.unit.function_name(name)).or_else(|| naming.fixed());
        self.in_home_scope(home, prototype, |g| {
            if let Some(fields) = fields {
                g.emit(Ldar(fields));
                g.initialize_variable(home, Name::FIELDS);
            }
            g.closure(Definition { function, name, span: class.start..class.end, has_fields: fields.is_some() });
        });
        self.name_closure(naming);
    }

    fn class_member(&mut self, member: ClassMember<'a>, constructor: Reg, prototype: Reg) {
        let home = |is_static| if is_static { constructor } else { prototype };
        match member {
            ClassMember::Method { key, method, is_static } => self.define_method(home(is_static), key, method, false),
            ClassMember::PrivateMethod { name, method, is_static, store } => {
                self.method_closure(method, home(is_static), Some(self.unit.function_name(name)));
                self.store_variable(store);
            }
            ClassMember::FieldKey { key, store } => {
                self.load_property_key(PropertyKey::Computed(key));
                self.store_variable(store);
            }
        }
    }

    fn in_home_scope(&mut self, home: ScopeId, home_object: Reg, body: impl FnOnce(&mut Self)) {
        self.in_scope(home, |g| {
            if g.scopes[home].info.is_some() {
                g.emit(Ldar(home_object));
                g.initialize_variable(home, Name::HOME_OBJECT);
            }
            body(g);
        });
    }

    /// Without a `key`, the function is named when it is defined.
    pub fn method_closure(&mut self, method: Method<'a>, home_object: Reg, key: Option<Text>) {
        let prefix = method_kind(method.function.header.kind).prefix();
        let name = key.map(|key| prefix.encode_utf16().chain(key.iter().copied()).collect());
        self.in_home_scope(method.home, home_object, |g| {
            g.closure(Definition { name, ..Definition::of(method.function) })
        });
    }

    fn call_accumulator_on(&mut self, receiver: Reg) {
        let function = self.with_temporaries(Self::save);
        self.emit_with_slot(|slot| CallProperty0(function, receiver, slot));
    }

    /// ECMA-262, InitializeInstanceElements.
    pub fn initialize_fields(&mut self, initializer: ReferenceId, instance: Reg) {
        if self.has_fields {
            self.load_variable(initializer);
            self.call_accumulator_on(instance);
        }
    }

    pub fn define_private_method(&mut self, name: ReferenceId, method: ReferenceId, kind: FunctionKind) {
        self.load_variable(name);
        let name = Arg::Reg(self.save());
        self.load_variable(method);
        let kind = Arg::Smi(method_kind(kind) as i32);
        self.call_runtime(Intrinsic::DefinePrivateMethod, &[Arg::Reg(Reg::THIS), name, Arg::Accumulator, kind]);
    }
}
