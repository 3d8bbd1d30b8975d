//! `--print-ast`.

use super::{location, mode};
use crate::ast::{
    Block, Class, ClassMember, Declarator, Expr, ExpressionKind as E, Function, MemberKey, Property, PropertyKey,
    Statement, StatementKind as S,
};
use crate::error::Result;
use crate::scopes::{ReferenceId, ScopeId, ScopeTree};
use crate::{Arena, Goal, Name, Names, Options, ParseCache, VariableKind, parse_program};
use std::fmt::Write;

struct Printer<'p> {
    scopes: &'p ScopeTree,
    names: &'p Names,
    depth: usize,
    text: String,
}

/// The whole tree of a program, with each scope's declarations hoisted and each variable resolved.
pub fn tree(source: &[u8], goal: Goal, options: Options) -> Result<String> {
    let (arena, mut cache) = (Arena::new(), ParseCache::default());
    let parsed = parse_program(&arena, source, &mut cache, goal, Options { lazy: false, ..options })?;
    let mut printer =
        Printer { scopes: &parsed.scopes, names: &cache.names, depth: 0, text: "--- AST ---\n".to_owned() };
    printer.function(parsed.function);
    Ok(printer.text)
}

fn quoted(string: &[u16]) -> String {
    format!("{:?}", String::from_utf16_lossy(string))
}

/// `StrictEqual` as `STRICT_EQUAL`.
fn upper(word: impl std::fmt::Debug) -> String {
    let mut text = String::new();
    for character in format!("{word:?}").chars() {
        text.extend((character.is_uppercase() && !text.is_empty()).then_some('_'));
        text.push(character.to_ascii_uppercase());
    }
    text
}

impl Printer<'_> {
    fn leaf(&mut self, label: &str) {
        _ = writeln!(self.text, "{}{label}", ". ".repeat(self.depth));
    }

    fn node(&mut self, label: &str, children: impl FnOnce(&mut Self)) {
        self.leaf(label);
        self.depth += 1;
        children(self);
        self.depth -= 1;
    }

    fn operands(&mut self, label: &str, operands: &[Expr<'_>]) {
        self.node(label, |p| operands.iter().for_each(|operand| p.expression(operand)));
    }

    /// A labelled part that may be absent.
    fn part(&mut self, label: &str, expression: Option<Expr<'_>>) {
        if let Some(expression) = expression {
            self.operands(label, &[expression]);
        }
    }

    fn body(&mut self, label: &str, statement: &Statement<'_>) {
        self.node(label, |p| p.statement(statement));
    }

    fn name(&self, name: Option<Name>) -> String {
        format!("{:?}", name.map_or("", |name| self.names.text(name)))
    }

    fn proxy(&mut self, id: ReferenceId) {
        let reference = &self.scopes[id];
        let declared = reference.variable.map_or("DYNAMIC_GLOBAL", |_| mode(reference.kind));
        let check = if reference.needs_hole_check { ", hole check" } else { "" };
        let name = self.name(Some(reference.name));
        self.leaf(&format!("VAR PROXY {} (mode = {declared}{check}) {name}", location(reference.place)));
    }

    fn declarations(&mut self, scope: ScopeId) {
        let scopes = self.scopes;
        let is_written =
            |kind| !matches!(kind, VariableKind::Implicit | VariableKind::DerivedThis | VariableKind::Internal);
        let mut variables =
            scopes[scope].variables().map(|id| &scopes[id]).filter(|variable| is_written(variable.kind)).peekable();
        if variables.peek().is_none() {
            return;
        }
        self.node("DECLS", |p| {
            for variable in variables {
                let (place, name) = (location(variable.place), p.name(Some(variable.name)));
                p.leaf(&format!(
                    "VARIABLE {place} (mode = {}, assigned = {}) {name}",
                    mode(variable.kind),
                    variable.is_assigned
                ));
            }
        });
    }

    /// Function declarations come first, as they take effect first.
    fn statements(&mut self, statements: &[Statement<'_>]) {
        for is_hoisted in [true, false] {
            let chosen =
                statements.iter().filter(|statement| matches!(statement.kind, S::Function { .. }) == is_hoisted);
            chosen.for_each(|statement| self.statement(statement));
        }
    }

    fn function(&mut self, function: &Function<'_>) {
        let Function { header, body: Some(body), .. } = *function else { return };
        self.node(&format!("FUNC at {}", header.start), |p| {
            let modifiers =
                [if header.is_async { "ASYNC " } else { "" }, if header.is_generator { "GENERATOR " } else { "" }];
            p.leaf(&format!("KIND {}{}", modifiers.concat(), upper(header.kind)));
            p.leaf(&format!("NAME {}", p.name(header.name)));
            if !body.parameters.is_empty() {
                p.operands("PARAMS", body.parameters);
            }
            p.declarations(body.scope);
            if body.variable_scope != body.scope {
                p.declarations(body.variable_scope);
            }
            p.statements(body.statements);
        });
    }

    fn block(&mut self, label: &str, block: Block<'_>) {
        self.node(label, |p| {
            p.declarations(block.scope);
            p.statements(block.statements);
        });
    }

    fn declarator(&mut self, declarator: &Declarator<'_>) {
        self.node("INIT", |p| {
            [declarator.target].into_iter().chain(declarator.value).for_each(|part| p.expression(part))
        });
    }

    fn statement(&mut self, statement: &Statement<'_>) {
        let at = |label: &str| format!("{label} at {}", statement.start);
        match statement.kind {
            S::Empty => self.leaf(&at("EMPTY")),
            S::Debugger => self.leaf(&at("DEBUGGER")),
            S::Expression(expression) => self.operands(&at("EXPRESSION STATEMENT"), &[expression]),
            S::Declaration(declaration) => {
                self.node(&at(&upper(declaration.kind)), |p| {
                    declaration.declarators.iter().for_each(|each| p.declarator(each))
                });
            }
            S::Function { binding, function, .. } => self.node(&at("FUNCTION DECLARATION"), |p| {
                p.proxy(binding);
                p.function(function);
            }),
            S::Block(block) => self.block(&at("BLOCK"), block),
            S::If { test, consequent, alternate } => self.node(&at("IF"), |p| {
                p.part("CONDITION", Some(test));
                p.body("THEN", consequent);
                alternate.inspect(|alternate| p.body("ELSE", alternate));
            }),
            S::While { test, body } | S::DoWhile { body, test } => {
                self.node(&at(if matches!(statement.kind, S::While { .. }) { "WHILE" } else { "DO" }), |p| {
                    p.part("COND", Some(test));
                    p.body("BODY", body);
                });
            }
            S::For(for_loop) => self.node(&at("FOR"), |p| {
                p.declarations(for_loop.scope);
                for_loop.init.inspect(|init| p.body("INIT", init));
                p.part("COND", for_loop.test);
                p.body("BODY", &for_loop.body);
                p.part("NEXT", for_loop.update);
            }),
            S::ForEach(for_each) => self.node(&at(&format!("FOR {}", upper(for_each.iteration))), |p| {
                p.declarations(for_each.scope);
                p.declarator(&for_each.each);
                p.part("SUBJECT", Some(for_each.subject));
                p.body("BODY", &for_each.body);
            }),
            S::Switch { discriminant, scope, cases } => self.node(&at("SWITCH"), |p| {
                p.part("TAG", Some(discriminant));
                p.declarations(scope);
                for case in cases {
                    p.node(if case.test.is_some() { "CASE" } else { "DEFAULT" }, |p| {
                        p.part("LABEL", case.test);
                        p.statements(case.statements);
                    });
                }
            }),
            S::Labelled(name, body) => self.body(&format!("LABEL {}", self.name(Some(name))), body),
            S::Break(label) => self.leaf(&format!("{} {}", at("BREAK"), self.name(label))),
            S::Continue(label) => self.leaf(&format!("{} {}", at("CONTINUE"), self.name(label))),
            S::Return(value) => self.operands(&at("RETURN"), value.as_slice()),
            S::Throw(value) => self.operands(&at("THROW"), &[value]),
            S::Try(parts) => self.node(&at("TRY"), |p| {
                p.block("TRY", parts.block);
                if let Some(catch) = parts.catch {
                    p.part("CATCHVAR", catch.parameter);
                    p.block("CATCH", catch.block);
                }
                parts.finally.inspect(|&block| p.block("FINALLY", block));
            }),
            S::With { object, body, .. } => self.node(&at("WITH"), |p| {
                p.part("OBJECT", Some(object));
                p.body("BODY", body);
            }),
            S::DefineField(field) => self.keyed("FIELD", field.key, |p| p.part("VALUE", field.value)),
            S::DefinePrivateMethod { name, method, .. } => {
                self.keyed("PRIVATE METHOD", PropertyKey::Private(name), |p| p.proxy(method))
            }
        }
    }

    fn keyed(&mut self, label: &str, key: PropertyKey<'_>, value: impl FnOnce(&mut Self)) {
        self.node(label, |p| {
            match key {
                PropertyKey::Name(name) => p.leaf(&format!("KEY {}", p.name(Some(name)))),
                PropertyKey::String(name) => p.leaf(&format!("KEY {}", quoted(name))),
                PropertyKey::Number(number) => p.leaf(&format!("KEY {number}")),
                PropertyKey::Computed(key) => p.operands("KEY", &[key]),
                PropertyKey::Private(name) => p.node("KEY", |p| p.proxy(name)),
            }
            value(p);
        });
    }

    fn property(&mut self, property: Property<'_>) {
        match property {
            Property::Value(key, value) => self.keyed("PROPERTY", key, |p| p.expression(value)),
            Property::Method(key, method) => self.keyed("METHOD", key, |p| p.function(method.function)),
            Property::Prototype(value) => self.operands("PROTOTYPE", &[value]),
            Property::Spread(value) => self.operands("SPREAD", &[value]),
        }
    }

    fn class(&mut self, class: &Class<'_>) {
        self.leaf(&format!("NAME {}", self.name(class.name)));
        self.part("EXTENDS", class.heritage);
        self.function(class.constructor.function);
        let label = |is_static| if is_static { "STATIC METHOD" } else { "METHOD" };
        for &member in class.members {
            match member {
                ClassMember::Method { key, method, is_static } => {
                    self.keyed(label(is_static), key, |p| p.function(method.function))
                }
                ClassMember::PrivateMethod { name, method, is_static, .. } => {
                    self.keyed(label(is_static), PropertyKey::Name(name), |p| p.function(method.function));
                }
                ClassMember::FieldKey { key, store } => {
                    self.keyed("FIELD KEY", PropertyKey::Computed(key), |p| p.proxy(store))
                }
            }
        }
        class.instance_initializer.inspect(|method| self.node("INSTANCE MEMBERS", |p| p.function(method.function)));
        class.static_initializer.inspect(|method| self.node("STATIC MEMBERS", |p| p.function(method.function)));
    }

    fn expression(&mut self, expression: Expr<'_>) {
        let at = |label: &str| format!("{label} at {}", expression.start);
        match expression.kind {
            E::Null => self.leaf("LITERAL null"),
            E::Boolean(value) => self.leaf(&format!("LITERAL {value}")),
            E::Number(value) => self.leaf(&format!("LITERAL {value}")),
            E::String(value) => self.leaf(&format!("LITERAL {}", quoted(value))),
            E::BigInt { digits, radix } => self.leaf(&format!("LITERAL {digits}n in base {radix}")),
            E::RegExp(regexp) => self.leaf(&format!("REGEXP LITERAL {} {:?}", quoted(regexp.pattern), regexp.flags)),
            E::Template(template) => self.node(&at("TEMPLATE-LITERAL"), |p| {
                for (index, string) in template.strings.iter().enumerate() {
                    p.leaf(&format!("SPAN {}", quoted(string)));
                    p.part("EXPR", template.substitutions.get(index).copied());
                }
            }),
            E::TemplateObject(strings) => self.node(&at("GET-TEMPLATE-OBJECT"), |p| {
                strings.iter().for_each(|string| p.leaf(&format!("SPAN {}", quoted(string.raw))));
            }),
            E::Identifier(id) | E::This(id) | E::NewTarget(id) => self.proxy(id),
            E::ImportMeta => self.leaf("IMPORT-META"),
            E::Array(elements) => self.operands(&at("ARRAY LITERAL"), elements),
            E::Elision => self.leaf("LITERAL the_hole"),
            E::Spread(operand) => self.operands(&at("SPREAD"), &[operand]),
            E::Object(properties) => {
                self.node(&at("OBJ LITERAL"), |p| properties.iter().for_each(|&each| p.property(each)))
            }
            E::Function(function) => self.function(function),
            E::Class(class) => self.node(&at("CLASS LITERAL"), |p| p.class(class)),
            E::Member { object, key, position } => self.node(&format!("PROPERTY at {position}"), |p| {
                p.expression(object);
                match key {
                    MemberKey::Name(name) => p.leaf(&format!("NAME {}", p.names.text(name))),
                    MemberKey::Private(name) => p.proxy(name),
                    MemberKey::Computed(key) => p.operands("KEY", &[key]),
                }
            }),
            E::Super { home_object, .. } => self.node("SUPER-PROPERTY-REFERENCE", |p| p.proxy(home_object)),
            E::Optional(operand) => self.operands("OPTIONAL", &[operand]),
            E::OptionalChain(chain) => self.operands(&at("OPTIONAL_CHAIN"), &[chain]),
            E::Call { callee, arguments } => self.operands(&at("CALL"), &[&[callee], arguments].concat()),
            E::PossiblyEval { call, .. } => self.operands("POSSIBLY DIRECT EVAL", &[call]),
            E::New { callee, arguments } => self.operands(&at("CALL NEW"), &[&[callee], arguments].concat()),
            E::SuperCall(call) => self.operands(&at("SUPER-CALL"), call.arguments.unwrap_or_default()),
            E::ImportCall { specifier, options } => {
                self.operands(&at("IMPORT-CALL"), &[&[specifier], options.as_slice()].concat())
            }
            E::Native { name, arguments } => {
                self.operands(&at(&format!("CALL RUNTIME {}", self.names.text(name))), arguments)
            }
            E::Unary(operator, operand) => self.operands(&at(&upper(operator)), &[operand]),
            E::Update { increment, prefix, target } => {
                let label = [if prefix { "PRE " } else { "POST " }, if increment { "INC" } else { "DEC" }].concat();
                self.operands(&at(&label), &[target]);
            }
            E::Binary { first, rest: [only] } => {
                self.operands(&format!("{} at {}", upper(only.operator), only.position), &[first, only.value])
            }
            E::Binary { first, rest } => self.node(&at("NARY"), |p| {
                p.expression(first);
                rest.iter().for_each(|next| {
                    p.operands(&format!("{} at {}", upper(next.operator), next.position), &[next.value])
                });
            }),
            E::Logical(operator, operands) => self.operands(&at(&upper(operator)), operands),
            E::PrivateIn(name, object) => self.keyed(&at("IN"), PropertyKey::Private(name), |p| p.expression(object)),
            E::Conditional { test, consequent, alternate } => {
                self.operands(&at("CONDITIONAL"), &[test, consequent, alternate])
            }
            E::Assign { target, value } => self.operands(&at("ASSIGN"), &[target, value]),
            E::BinaryAssign { operator, target, value } => {
                self.operands(&at(&format!("ASSIGN_{}", upper(operator))), &[target, value])
            }
            E::LogicalAssign { operator, target, value } => {
                self.operands(&at(&format!("ASSIGN_{}", upper(operator))), &[target, value])
            }
            E::Sequence(items) => self.operands(&at("COMMA"), items),
            E::Yield(operand) => self.operands(&at("YIELD"), operand.as_slice()),
            E::YieldStar(operand) => self.operands(&at("YIELD_STAR"), &[operand]),
            E::Await(operand) => self.operands(&at("AWAIT"), &[operand]),
        }
    }
}
