//! The shape of a whole program: globals, small callees, hot functions, and the rounds of calls that first warm each
//! function on tame values and then break what its compiled code assumed.

use crate::builder::{Builder, Function, Place};
use crate::grammar::Role;
use crate::scope::Kind;
use crate::tree::{Node, Program};
use crate::types::Type::{self, *};

const TOP_LEVEL: Place =
    Place { depth: 2, blocks: 1, runs: 1, returns: None, suspends: None, in_loop: false, strict: false, leaf: false };

const PARAMETER_TYPES: &[Type] = &[
    Int, Int, Int, Int, Int, Int, Num, Num, Num, Val, Val, Val, Val, Idx, Idx, Bool, Arr, Arr, Arr, Obj, Obj, Obj, Str,
    Typed, Fun, Big, Big, Inst, Key, Map, Set, Regex,
];
const CALLEE_RESULTS: &[Type] = &[Int, Int, Num, Num, Val, Val, Bool, Obj, Arr];

/// How many values each parameter takes in a round. The counts are coprime, so that many combinations meet.
const VALUES: [usize; 3] = [5, 4, 3];

impl Builder<'_> {
    pub fn program(mut self) -> Program {
        let mut lines = Vec::new();
        for _ in 0..self.choices.between(3, 6) {
            self.statements_left = 3;
            lines.extend(self.rule(Global, Role::Computed, TOP_LEVEL));
        }
        let globals = self.scope.variables.iter().filter(|global| global.ty.fits(Out));
        let state = Node::between("$see(", Node::array(globals.map(|global| global.node.clone())), ");");
        if self.choices.percent(55) {
            let returns = Some(self.choices.one_of(CALLEE_RESULTS)).filter(|&ty| self.menu.literals.contains(ty));
            let statements = self.choices.between(0, 2);
            let (callee, text) = self.function(returns.unwrap_or(Val), statements, None);
            self.functions.push(callee);
            lines.push(text);
        }
        for _ in 0..self.choices.one_of(&[1, 2, 2, 2]) {
            let suspends = self.menu.has(Await, Role::Computed).then_some(Await);
            let statements = self.choices.between(3, 9);
            let (function, text) = self.function(Out, statements, suspends);
            lines.push(text);
            self.rounds(&function, &mut lines);
            lines.push(state.clone());
        }
        Program { root: Node::joined(lines, "\n"), bytes_used: self.choices.position() }
    }

    fn function(&mut self, returns: Type, statements: usize, suspends: Option<Type>) -> (Function, Node) {
        let mark = self.scope.mark();
        let name = self.fresh_name('f');
        self.constants.clear();
        (self.cost, self.statements_left) = (0, statements as u32 + 3);
        let parameters: Vec<Type> =
            (0..self.choices.one_of(&[2, 2, 3, 3, 3])).map(|index| self.parameter_type(index)).collect();
        let names: Vec<Node> = parameters.iter().map(|_| self.fresh_name('p')).collect();
        for (name, &ty) in names.iter().zip(&parameters) {
            self.scope.declare(name.clone(), ty, if ty == Idx { Kind::Constant } else { Kind::Assignable });
        }
        let strict = self.choices.percent(20);
        let place = Place { blocks: 2, returns: Some(returns), suspends, strict, ..TOP_LEVEL };
        let mut body = Vec::from_iter(strict.then_some(Node::Word("\"use strict\";")));
        for index in 0..statements {
            let declares = index < 2 && returns == Out;
            body.extend(if declares { self.rule(Decl, Role::Computed, place) } else { self.statement(place) });
        }
        let mut result = self.value(returns, Place { depth: 3, ..place });
        if returns == Out {
            let locals = self.scope.variables[mark..].iter();
            let unread = locals.filter(|local| !local.read && local.kind != Kind::Expression && local.ty.fits(Out));
            let mut results: Vec<Node> = unread.map(|local| local.node.clone()).collect();
            results.extend((0..self.choices.below(3)).map(|_| self.value(Out, place)));
            if !results.is_empty() {
                result = Node::array(results.into_iter().chain([result]));
            }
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
        let ty = self.choices.one_of(if index == 0 { &PARAMETER_TYPES[..13] } else { PARAMETER_TYPES });
        let can_make = self.menu.literals.contains(ty) || ty == Inst && self.scope.readable().contains(Ctor);
        if can_make { ty } else { Int }
    }

    /// The first surprise after a warm-up meets code that was compiled for tame values, and throws it away. So a
    /// round starts with edge values, which such code often takes in its stride, and wild ones come last.
    fn rounds(&mut self, function: &Function, lines: &mut Vec<Node>) {
        let warm_up = self.dialect.warm_up as usize;
        let first = if self.choices.percent(25) { Role::Edge } else { Role::Tame };
        let (warm, arguments) = self.round(function, first, warm_up + 1);
        lines.push(warm);
        if self.choices.percent(45) {
            self.upset(lines);
            lines.push(run(function, 3, arguments));
        }
        let calls = if self.choices.percent(70) { warm_up + 7 } else { 5 };
        lines.push(self.round(function, Role::Edge, calls).0);
        if self.choices.percent(25) {
            self.upset(lines);
        }
        let calls = if self.choices.percent(25) { warm_up + 5 } else { 4 };
        lines.push(self.round(function, Role::Wild, calls).0);
    }

    fn upset(&mut self, lines: &mut Vec<Node>) {
        for _ in 0..self.choices.between(1, 2) {
            lines.extend(self.rule(Upset, Role::Computed, TOP_LEVEL));
        }
    }

    fn round(&mut self, function: &Function, role: Role, calls: usize) -> (Node, Node) {
        let mut columns = Vec::new();
        // Surprises in one parameter at a time get past the checks on the others.
        let only = self.choices.percent(45).then(|| self.choices.below(function.parameters.len()));
        for (index, &most) in VALUES.iter().enumerate() {
            let Some(&ty) = function.parameters.get(index) else {
                columns.push(Node::Word("[]"));
                continue;
            };
            let role = if only.is_none_or(|only| only == index) { role } else { Role::Tame };
            let count = match role {
                Role::Tame if ty.is_object() => self.choices.one_of(&[1, 1, 1, 2]),
                Role::Tame => most.min(3),
                _ if ty.is_object() => most.min(3),
                _ => most,
            };
            let values: Vec<Node> = (0..count).map(|_| self.argument(ty, role)).collect();
            columns.push(Node::array(values));
        }
        let arguments = Node::joined(columns, ", ");
        (run(function, calls, arguments.clone()), arguments)
    }

    fn argument(&mut self, ty: Type, role: Role) -> Node {
        // A global passed as an argument is an alias.
        if ty.is_object()
            && self.choices.percent(40)
            && let Some(global) = self.variable(|global| global.ty == ty && global.kind != Kind::Expression)
        {
            return global;
        }
        if role != Role::Tame && matches!(ty, Int | Num | Val) && !self.constants.is_empty() && self.choices.percent(20)
        {
            return Node::text(self.choices.one_of(&self.constants) + self.choices.one_of(&[0, 0, -1, 1]));
        }
        let role = if role == Role::Wild && self.choices.percent(35) { Role::Edge } else { role };
        self.literal(ty, role, TOP_LEVEL)
    }
}

fn run(function: &Function, calls: usize, arguments: Node) -> Node {
    Node::between("$run(", Node::joined([function.name.clone(), Node::text(calls), arguments], ", "), ");")
}
