//! The edits that remove or simplify a part of a program. Each public function here is one pass.

use super::shape::{Call, Class, Node, Shape, with_comma};
use oxc_span::Span;

/// Changes that are made together.
pub type Edit = Vec<(Span, Vec<Fill>)>;

/// A piece of a replacement.
#[derive(Clone, Copy)]
pub enum Fill {
    Text(&'static str),
    Source(Span),
}
use Fill::{Source, Text};

/// How many of the nodes inside one, nearest first, are tried in its place.
const NEAREST: usize = 7;
/// One value of each kind that a compiler treats apart.
const EDGE_CONSTANTS: [&str; 10] = ["(-0)", "(-1)", "2", "0.5", "0.1", "NaN", "2e9", "(-2e9)", "\"\"", "({})"];

pub fn replace(span: Span, fill: impl Into<Vec<Fill>>) -> Edit {
    vec![(span, fill.into())]
}

pub fn parenthesised(span: Span) -> Vec<Fill> {
    vec![Text("("), Source(span), Text(")")]
}

/// The lists of one kind at one depth, whose items are removed together.
#[derive(Clone, Copy)]
pub struct Level {
    pub has_commas: bool,
    pub depth: u32,
}

impl Level {
    pub fn lists(self, shape: &Shape) -> impl DoubleEndedIterator<Item = &[Span]> {
        let lists =
            shape.lists.iter().filter(move |list| list.has_commas == self.has_commas && list.depth == self.depth);
        lists.map(|list| &list.items[..])
    }
}

/// Removes runs of `size` items, last first, since later code uses earlier code. A run of statements may span
/// several lists, so that many functions which never run are emptied at once.
pub fn remove_runs(shape: &Shape, level: Level, size: usize) -> Vec<Edit> {
    let (mut edits, mut edit, mut room) = (Vec::new(), Edit::new(), size);
    for items in level.lists(shape).rev().filter(|items| !level.has_commas || items.len() >= size) {
        let mut to = items.len();
        while to > 0 {
            let from = to.saturating_sub(room);
            let span = if level.has_commas { with_comma(items, from, to) } else { items[from].merge(items[to - 1]) };
            edit.push((span, Vec::new()));
            (room, to) = (room - (to - from), from);
            // Lists with commas lie inside each other, so their runs would overlap.
            if room == 0 || level.has_commas {
                edits.push(std::mem::take(&mut edit));
                room = size;
            }
        }
    }
    edits.extend((!edit.is_empty()).then_some(edit));
    edits
}

pub fn remove_optional(shape: &Shape, _: &str) -> Vec<Edit> {
    let optional = shape.optional.iter().map(|&span| replace(span, [Text(" ")]));
    optional.chain(shape.constants.iter().map(|&span| replace(span, [Text("let")]))).collect()
}

/// The nodes inside `node`, nearest first.
fn nearest<'a>(shape: &'a Shape, node: &'a Node) -> Vec<&'a Node> {
    let mut found = vec![node];
    let mut next = 0;
    while next < found.len() && found.len() <= NEAREST {
        found.extend(found[next].children.iter().take(NEAREST).map(|&child| &shape.nodes[child]));
        next += 1;
    }
    found.split_off(1)
}

fn is_value(shape: &Shape, node: &Node) -> bool {
    node.class == Class::Expression && !shape.fixed.contains(&node.span)
}

/// Puts a part of a statement in its place: a branch, the body of a loop or a function, or a condition.
pub fn unwrap(shape: &Shape, _: &str) -> Vec<Edit> {
    let mut edits = Vec::new();
    for node in &shape.nodes {
        if node.class == Class::Block {
            edits.push(replace(node.span, [Source(node.span.shrink(1))]));
        }
        if node.class != Class::Statement {
            continue;
        }
        for inner in nearest(shape, node) {
            let is_child = node.children.iter().any(|&child| shape.nodes[child].span == inner.span);
            match inner.class {
                Class::Block | Class::Body => edits.push(replace(node.span, [Source(inner.span.shrink(1))])),
                Class::Statement => edits.push(replace(node.span, [Source(inner.span)])),
                Class::Expression if is_child && is_value(shape, inner) => {
                    edits.push(replace(node.span, [Text("("), Source(inner.span), Text(");")]));
                }
                Class::Expression => {}
            }
        }
    }
    edits
}

/// Puts one of its own operands, or else 0 or 1, in the place of an expression.
pub fn simplify(shape: &Shape, source: &str) -> Vec<Edit> {
    let mut edits = Vec::new();
    for node in shape.nodes.iter().filter(|node| is_value(shape, node)) {
        let operands = nearest(shape, node).into_iter().filter(|inner| is_value(shape, inner));
        let operands = operands.filter(|inner| &source[inner.span] != "0");
        edits.extend(operands.map(|inner| replace(node.span, parenthesised(inner.span))));
        edits.extend(["0", "1"].map(|constant| replace(node.span, [Text(constant)])));
    }
    edits
}

/// Reads an element where a method is called, since any method would show that its receiver is missing.
pub fn drop_methods(shape: &Shape, source: &str) -> Vec<Edit> {
    let receiver = |call: &Call| {
        let callee = shape.nodes.iter().find(|node| node.span == call.callee)?;
        let receiver = shape.nodes[*callee.children.first()?].span;
        source[Span::new(receiver.end, call.callee.end)].trim_start_matches(')').starts_with('.').then_some(receiver)
    };
    let read = |call: &Call| Some(replace(call.span, [Text("("), Source(receiver(call)?), Text(")[0]")]));
    shape.calls.iter().filter_map(read).collect()
}

/// Puts a short edge value in the place of an expression that only serves to compute one.
pub fn simplify_to_edges(shape: &Shape, _: &str) -> Vec<Edit> {
    let nodes = shape.nodes.iter().filter(|node| is_value(shape, node) && node.span.size() > 4);
    let is_plain = |node: &&Node| node.children.len() <= 2 && node.span.size() < 60;
    nodes.filter(is_plain).flat_map(|node| EDGE_CONSTANTS.map(|edge| replace(node.span, [Text(edge)]))).collect()
}

/// Ends a function at one of its statements by returning a value from there, so that a wrong value need not be
/// stored and fetched again to be seen.
pub fn return_early(shape: &Shape, _: &str) -> Vec<Edit> {
    let mut edits = Vec::new();
    for body in shape.nodes.iter().filter(|node| node.class == Class::Body) {
        let statements = body.children.iter().map(|&child| &shape.nodes[child]);
        for statement in statements.filter(|node| node.class == Class::Statement) {
            let rest = Span::new(statement.span.start, body.span.end - 1);
            let values = nearest(shape, statement).into_iter().filter(|inner| is_value(shape, inner));
            let values = values.filter(|inner| !inner.children.is_empty());
            edits.extend(values.map(|value| replace(rest, [Text("return ("), Source(value.span), Text(");")])));
        }
    }
    edits
}

/// Prints a value where it is handed on to be collected or stored, and drops the printing that came later.
pub fn print_directly(shape: &Shape, source: &str) -> Vec<Edit> {
    let is_printer = |name: &str| {
        let declares = |&pinned: &Span| source[pinned].split([' ', '=']).nth(1) == Some(name);
        matches!(name, "print" | "console.log") || shape.pinned.iter().any(declares)
    };
    let calls = shape.calls.iter().filter(|call| !call.arguments.is_empty());
    let (prints, others): (Vec<_>, Vec<_>) = calls.partition(|call| is_printer(&source[call.callee]));
    let Some(last) = prints.last() else { return Vec::new() };
    let print = |span, before, value| {
        vec![(span, vec![Source(last.callee), Text(before), Source(value), Text("))")]), (last.span, Vec::new())]
    };
    let forms = |call: &Call| ["((", "(\"\" + (", "(1 / ("].map(|before| print(call.span, before, call.arguments[0]));
    others.into_iter().flat_map(forms).collect()
}
