//! A generated program, and its text.

use crate::choices::Choices;
use crate::grammar::{Hole, Piece, Rule};
use std::ops::Range;
use std::rc::Rc;

/// The functions that print and compare. Their names start with `$`.
pub const HELPERS: &str = include_str!("helpers.js");

/// A piece of a program.
#[derive(Clone, Debug)]
pub enum Node {
    Word(&'static str),
    Name(Rc<str>),
    Sequence(Vec<Node>),
    Use(Rc<Use>),
}

/// One use of a rule.
#[derive(Debug)]
pub struct Use {
    pub rule: &'static Rule,
    pub parts: Vec<Node>,
    /// The input that chose the rule and its parts.
    pub bytes: Range<usize>,
}

impl Node {
    pub fn text(text: impl ToString) -> Node {
        Node::Name(text.to_string().into())
    }

    pub fn joined(nodes: impl IntoIterator<Item = Node>, separator: &'static str) -> Node {
        Node::Sequence(nodes.into_iter().flat_map(|node| [Node::Word(separator), node]).skip(1).collect())
    }

    pub fn between(open: &'static str, inner: Node, close: &'static str) -> Node {
        Node::Sequence(vec![Node::Word(open), inner, Node::Word(close)])
    }

    pub fn array(elements: impl IntoIterator<Item = Node>) -> Node {
        Node::between("[", Node::joined(elements, ", "), "]")
    }

    /// Nearly the same expression: with two operands swapped, or with another operator.
    pub fn twin(&self, choices: &mut Choices) -> Node {
        let Node::Use(used) = self else { return self.clone() };
        let Use { rule, parts, .. } = &**used;
        if !rule
            .pieces
            .iter()
            .all(|piece| matches!(piece, Piece::Text(_) | Piece::Hole(Hole::Value(_) | Hole::OneOf(_))))
        {
            return self.clone();
        }
        let (mut parts, mut operands, swaps) = (parts.clone(), Vec::new(), choices.percent(60));
        for (index, piece) in rule.pieces.iter().enumerate() {
            match piece {
                Piece::Hole(Hole::Value(ty)) => operands.push((index, ty)),
                Piece::Hole(Hole::OneOf(words)) if !swaps => parts[index] = Node::Word(choices.one_of(words)),
                _ => {}
            }
        }
        match operands[..] {
            [.., first, second] if swaps && first.1 == second.1 => parts.swap(first.0, second.0),
            [(index, _)] if rule.pieces.len() == 1 => parts[index] = parts[index].twin(choices),
            _ => {}
        }
        Node::Sequence(parts)
    }

    fn parts(&self) -> &[Node] {
        match self {
            Node::Word(_) | Node::Name(_) => &[],
            Node::Sequence(parts) => parts,
            Node::Use(used) => &used.parts,
        }
    }

    pub fn length(&self) -> usize {
        match self {
            Node::Word(text) => text.len(),
            Node::Name(text) => text.len(),
            _ => self.parts().iter().map(Node::length).sum(),
        }
    }

    pub fn write(&self, out: &mut String) {
        match self {
            Node::Word(text) => out.push_str(text),
            Node::Name(text) => out.push_str(text),
            _ => self.parts().iter().for_each(|part| part.write(out)),
        }
    }

    fn collect_uses<'a>(&'a self, uses: &mut Vec<&'a Use>) {
        if let Node::Use(used) = self {
            uses.push(used);
        }
        self.parts().iter().for_each(|part| part.collect_uses(uses));
    }
}

/// A valid, terminating, deterministic program.
pub struct Program {
    pub(crate) root: Node,
    /// Empty unless it is a row of drills.
    pub(crate) drills: Vec<Node>,
    /// What follows the last drill, also where that is run alone.
    pub(crate) ending: Vec<Node>,
    /// How many bytes of the input it took.
    pub bytes_used: usize,
}

impl Program {
    /// The whole program, which runs unchanged in any engine's shell.
    pub fn source(&self) -> String {
        let mut flat = String::new();
        self.root.write(&mut flat);
        let mut source = format!("{HELPERS}\n");
        let mut depth = 0;
        for line in flat.lines() {
            depth -= usize::from(line.starts_with('}') || line == "];");
            source.extend(std::iter::repeat_n("  ", depth));
            source.push_str(line);
            source.push('\n');
            depth += usize::from(line.ends_with(['{', '[']));
        }
        source
    }

    /// The rules that it uses, as indices into [`crate::templates`].
    pub fn rules(&self) -> Vec<usize> {
        let mut rules: Vec<usize> = self.uses().into_iter().map(|used| used.rule.index).collect();
        rules.sort_unstable();
        rules.dedup();
        rules
    }

    pub(crate) fn uses(&self) -> Vec<&Use> {
        let mut uses = Vec::new();
        self.root.collect_uses(&mut uses);
        uses
    }
}
