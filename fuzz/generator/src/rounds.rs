//! The calls that warm a function up, and then break what its compiled code assumed.
//!
//! A compilation costs as much as hundreds of calls, so the surprises are ordered to let compiled code meet as many
//! as it can before one discards it: first those that no guard sees or that change a sign, then edge values, and other types last.

use crate::builder::{Builder, Function, Place};
use crate::grammar::Role;
use crate::scope::Kind;
use crate::tree::Node;
use crate::types::Type::{self, *};

/// How many values each parameter takes in a round. The counts are coprime, so that many combinations meet.
const VALUES: [usize; 3] = [4, 3, 5];

impl Builder<'_> {
    pub fn rounds(&mut self, function: &Function, lines: &mut Vec<Node>) {
        let warm_up = self.dialect.warm_up as usize;
        // Code that was compiled for edge values goes on running on their other combinations.
        let first = self.choices.one_of(&[
            Role::Tame,
            Role::Tame,
            Role::Tame,
            Role::Tame,
            Role::Edge,
            Role::Edge,
            Role::Edge,
            Role::Wild,
        ]);
        let arguments = self.arguments(function, first);
        lines.push(run(function, warm_up + if first == Role::Tame { 1 } else { 7 }, arguments.clone()));
        let mild = (first == Role::Tame).then(|| run(function, 4, self.arguments(function, Role::Mild)));
        let (before, after) = if self.choices.percent(50) { (mild, None) } else { (None, mild) };
        lines.extend(before);
        lines.push(Node::Word("late = true;"));
        // One at a time: an upset that rightly discards the code would hide another that wrongly does not.
        for _ in 0..self.choices.one_of(&[0, 0, 1, 1, 2, 3]) {
            lines.extend(self.rule(Upset, Role::Computed, Place::TOP_LEVEL));
            lines.push(run(function, 1, arguments.clone()));
        }
        if self.choices.percent(30) {
            self.upset(lines);
        }
        lines.push(run(function, 2, arguments));
        lines.extend(after);
        let relearns = first == Role::Tame && self.choices.percent(20);
        let arguments = self.arguments(function, Role::Edge);
        lines.push(run(function, if relearns { warm_up + 7 } else { 4 }, arguments));
        if self.choices.percent(25) {
            self.upset(lines);
        }
        if self.choices.percent(60) {
            let arguments = self.arguments(function, Role::Wild);
            lines.push(run(function, 3, arguments));
        }
    }

    fn upset(&mut self, lines: &mut Vec<Node>) {
        for _ in 0..self.choices.between(1, 3) {
            lines.extend(self.rule(Upset, Role::Computed, Place::TOP_LEVEL));
        }
    }

    /// One list of values for each parameter.
    fn arguments(&mut self, function: &Function, role: Role) -> Node {
        let mut columns = Vec::new();
        // Surprises in one parameter at a time get past the checks on the others.
        let only = self.choices.percent(45).then(|| self.choices.below(function.parameters.len()));
        for (index, &most) in VALUES.iter().enumerate() {
            let Some(&ty) = function.parameters.get(index) else {
                columns.push(Node::Word("[]"));
                continue;
            };
            let role = if only.is_none_or(|only| only == index) { role } else { Role::Tame };
            // Feedback that has seen one kind of number gives the code with the most to lose.
            let is_narrowed = ty == Val && role == Role::Tame;
            let ty = if is_narrowed { self.choices.one_of(&[Int, Int, Int, Num, Val, Val]) } else { ty };
            let count = match role {
                Role::Tame if ty.is_object() => self.choices.one_of(&[1, 1, 1, 2]),
                _ if ty.is_object() => self.choices.between(1, 3),
                Role::Tame => most.min(4),
                _ => most,
            };
            let values: Vec<Node> = (0..count).map(|_| self.argument(ty, role)).collect();
            columns.push(Node::array(values));
        }
        Node::joined(columns, ", ")
    }

    fn argument(&mut self, ty: Type, role: Role) -> Node {
        // A global passed as an argument is an alias.
        if ty.is_object()
            && self.choices.percent(40)
            && let Some(global) = self.variable(|global| global.ty == ty && global.kind != Kind::Expression)
        {
            return global;
        }
        let is_number = matches!(ty, Int | Num | Val);
        if matches!(role, Role::Edge | Role::Wild)
            && is_number
            && !self.constants.is_empty()
            && self.choices.percent(20)
        {
            return Node::text(self.choices.one_of(&self.constants) + self.choices.one_of(&[0, 0, -1, 1]));
        }
        let role = if role == Role::Wild && self.choices.percent(35) { Role::Edge } else { role };
        self.literal(ty, role, Place::TOP_LEVEL)
    }
}

fn run(function: &Function, calls: usize, arguments: Node) -> Node {
    Node::between("$run(", Node::joined([function.name.clone(), Node::text(calls), arguments], ", "), ");")
}
