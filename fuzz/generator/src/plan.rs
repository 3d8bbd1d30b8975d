//! The shape of a whole program: globals, small callees, and hot functions, each followed by its rounds of calls.

use crate::builder::{Builder, Function, Place};
use crate::grammar::Role;
use crate::scope::Kind;
use crate::tree::{Node, Program};
use crate::types::Type::{self, *};

const NUMBER_TYPES: &[Type] = &[Int, Int, Int, Int, Int, Int, Num, Num, Num, Val, Val, Val, Val];
const OTHER_TYPES: &[Type] =
    &[Idx, Idx, Bool, Arr, Arr, Arr, Obj, Obj, Obj, Str, Str, Typed, Fun, Big, Big, Inst, Key, Map, Set, Regex];
const CALLEE_RESULTS: &[Type] = &[Int, Int, Num, Num, Val, Val, Bool, Obj, Arr];

/// How many hot functions a program has, and the least and most statements of each. One deopt discards a whole
/// function, so small ones keep more of their speculations; in large ones more features meet.
const SIZES: &[(usize, usize, usize)] =
    &[(1, 4, 8), (1, 3, 5), (1, 2, 4), (1, 1, 3), (1, 1, 3), (1, 1, 2), (1, 0, 2), (1, 0, 2), (2, 0, 2)];

/// How many characters a program's functions have before they are wound up. Compile time follows their length, and
/// would otherwise go mostly to the few programs that drew many long rules.
const ROOMS: &[usize] = &[350, 450, 450, 550, 550, 650, 650, 1500];
/// The results that a hot function has however long it is.
const LEAST_RESULTS: usize = 3;

impl Builder<'_> {
    pub fn program(mut self) -> Program {
        // Assigned twice, so that no compiler takes it for a constant.
        let mut lines = vec![Node::Word("let late = true;\nlate = false;")];
        for _ in 0..self.choices.between(5, 8) {
            (self.size, self.statements_left) = (0, 3);
            lines.extend(self.rule(Global, Role::Computed, Place::TOP_LEVEL));
        }
        let globals = self.scope.variables.iter().filter(|global| global.ty.fits(Out));
        let state = Node::between("$see(", Node::array(globals.map(|global| global.node.clone())), ");");
        let mut room = self.choices.one_of(ROOMS);
        for _ in 0..self.choices.one_of(&[0, 0, 0, 1, 1, 1, 1, 2]) {
            let returns = Some(self.choices.one_of(CALLEE_RESULTS)).filter(|&ty| self.menu.literals.contains(ty));
            let statements = self.choices.between(0, 2);
            let (callee, text) = self.function(returns.unwrap_or(Val), statements, None, room / 3);
            room = room.saturating_sub(text.length() / 2);
            self.functions.push(callee);
            lines.push(text);
        }
        let (count, least, most) = self.choices.one_of(SIZES);
        for index in 0..count {
            lines.extend((index > 0).then_some(Node::Word("late = false;")));
            let suspends = self.menu.has(Await, Role::Computed).then_some(Await);
            let statements = self.choices.between(least, most);
            let (function, text) = self.function(Out, statements, suspends, room / count);
            lines.push(text);
            // Only what the function mentions is worth passing to it or upsetting.
            let in_use = self.scope.in_use();
            let whole = std::mem::replace(&mut self.scope, in_use);
            self.size = 0;
            self.rounds(&function, &mut lines);
            self.scope = whole;
            lines.push(state.clone());
        }
        let mut root = Node::joined(lines, "\n");
        // Inside a function, the globals are slots of a context.
        if self.choices.percent(20) {
            root = Node::between("function main() {\n", root, "\n}\nmain();");
        }
        Program { root, drills: Vec::new(), ending: Vec::new(), bytes_used: self.choices.position() }
    }

    fn function(&mut self, returns: Type, statements: usize, suspends: Option<Type>, room: usize) -> (Function, Node) {
        let mark = self.scope.mark();
        let name = self.fresh_name('f');
        self.constants.clear();
        (self.cost, self.size, self.statements_left) = (0, 0, statements as u32 + 2);
        let parameters: Vec<Type> =
            (0..self.choices.one_of(&[2, 2, 3, 3, 3])).map(|index| self.parameter_type(index)).collect();
        let names: Vec<Node> = parameters.iter().map(|_| self.fresh_name('p')).collect();
        self.scope.declare(Node::Word("arguments"), Args, Kind::Constant);
        for (name, &ty) in names.iter().zip(&parameters) {
            self.scope.declare(name.clone(), ty, if ty == Idx { Kind::Constant } else { Kind::Assignable });
        }
        let strict = self.choices.percent(20);
        let place = Place { blocks: 2, returns: Some(returns), suspends, strict, ..Place::TOP_LEVEL };
        let mut body = Vec::from_iter(strict.then_some(Node::Word("\"use strict\";")));
        for index in 0..statements {
            if length(&body) > room / 2 {
                break;
            }
            let declares = index < 2 && returns == Out;
            body.extend(if declares { self.rule(Decl, Role::Computed, place) } else { self.statement(place) });
        }
        let mut result = self.value(returns, place);
        if returns == Out {
            // Edge values reach a shallow expression intact, and nothing around it hides a wrong result.
            let more = if statements < 4 { self.choices.between(3, 8) } else { self.choices.between(1, 3) };
            let mut results = vec![result];
            for _ in 0..more {
                if results.len() >= LEAST_RESULTS && length(&body) + length(&results) > room {
                    break;
                }
                let depth = self.choices.one_of(&[1, 1, 2]);
                results.push(self.value(Out, Place { depth, ..place }));
            }
            let locals = self.scope.variables[mark..].iter();
            let unread = locals.filter(|local| !local.read && local.kind != Kind::Expression && local.ty.fits(Out));
            results.extend(unread.map(|local| local.node.clone()));
            result = Node::between("[\n", Node::joined(results, ",\n"), "\n]");
        }
        body.push(Node::between("return ", result, ";"));
        self.scope.leave(mark);
        let text = Node::Sequence(vec![
            Node::Word(if suspends.is_some() { "async function " } else { "function " }),
            name.clone(),
            Node::between("(", Node::joined(names, ", "), ") "),
            Node::between("{\n", Node::joined(body, "\n"), "\n}"),
        ]);
        (Function { name, parameters, returns, cost: self.cost }, text)
    }

    fn parameter_type(&mut self, index: usize) -> Type {
        // Every function gets a number to compute with.
        let types = if index == 0 || self.choices.percent(35) { NUMBER_TYPES } else { OTHER_TYPES };
        // A parameter of a global's type can be its alias.
        let objects: Vec<Type> = self
            .scope
            .variables
            .iter()
            .map(|global| global.ty)
            .filter(|ty| OTHER_TYPES.contains(ty) && ty.is_object())
            .collect();
        let aliases = index > 0 && !objects.is_empty() && self.choices.percent(25);
        let ty = self.choices.one_of(if aliases { &objects } else { types });
        let can_make = self.menu.literals.contains(ty) || ty == Inst && self.scope.readable().contains(Ctor);
        if can_make { ty } else { Int }
    }
}

fn length(nodes: &[Node]) -> usize {
    nodes.iter().map(Node::length).sum()
}
