//! The edits that may make a program smaller. Each function here is one pass.

use super::shape::{Call, Class, Function, Node, Shape, with_comma};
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

fn replace(span: Span, fill: impl Into<Vec<Fill>>) -> Edit {
    vec![(span, fill.into())]
}

fn parenthesised(span: Span) -> Vec<Fill> {
    vec![Text("("), Source(span), Text(")")]
}

/// Removes runs of `size` items from the lists at one depth, last first, since later code uses earlier code.
pub fn remove_runs(shape: &Shape, has_commas: bool, depth: u32, size: usize) -> Vec<Edit> {
    let lists = shape.lists.iter().rev().filter(|list| list.has_commas == has_commas && list.depth == depth);
    let mut edits = Vec::new();
    for items in lists.map(|list| &list.items).filter(|items| items.len() >= size) {
        for to in (1..=items.len()).rev().step_by(size) {
            let from = to.saturating_sub(size);
            let span = if has_commas { with_comma(items, from, to) } else { items[from].merge(items[to - 1]) };
            edits.push(replace(span, []));
        }
    }
    edits
}

pub fn remove_optional(shape: &Shape, _: &str) -> Vec<Edit> {
    shape.optional.iter().map(|&span| replace(span, [Text(" ")])).collect()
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

/// Puts a part of a statement in its place: a branch, the body of a loop or a function, or a condition.
pub fn unwrap(shape: &Shape, _: &str) -> Vec<Edit> {
    let mut edits = Vec::new();
    for node in shape.nodes.iter().filter(|node| matches!(node.class, Class::Statement | Class::Block)) {
        if node.class == Class::Block {
            edits.push(replace(node.span, [Source(node.span.shrink(1))]));
            continue;
        }
        for inner in nearest(shape, node) {
            let is_child = node.children.iter().any(|&child| shape.nodes[child].span == inner.span);
            match inner.class {
                Class::Block => edits.push(replace(node.span, [Source(inner.span.shrink(1))])),
                Class::Statement => edits.push(replace(node.span, [Source(inner.span)])),
                _ if is_child => edits.push(replace(node.span, [Text("("), Source(inner.span), Text(");")])),
                _ => {}
            }
        }
    }
    edits
}

/// Puts a constant, or one of its own operands, in the place of an expression.
pub fn simplify(shape: &Shape, source: &str) -> Vec<Edit> {
    let mut edits = Vec::new();
    let is_expression = |node: &&Node| matches!(node.class, Class::Primary | Class::Expression);
    for node in shape.nodes.iter().filter(is_expression) {
        // A helper that prints is only ever worth replacing by what it was given.
        if source[node.span].starts_with('$') && node.children.is_empty() {
            continue;
        }
        let operands =
            nearest(shape, node).into_iter().filter(is_expression).filter(|inner| &source[inner.span] != "0");
        let operands = operands.filter(|inner| !shape.calls.iter().take(200).any(|call| call.callee == inner.span));
        edits.extend(operands.map(|inner| replace(node.span, parenthesised(inner.span))));
        edits.extend(["0", "1"].map(|constant| replace(node.span, [Text(constant)])));
    }
    edits
}

/// `1 / x` tells `-0` from `0` as well as a function that prints does, and lets that function go.
pub fn show_sign(shape: &Shape, source: &str) -> Vec<Edit> {
    let is_declared =
        |call: &&Call| shape.functions.iter().any(|function| source[function.name] == source[call.callee]);
    let calls = shape.calls.iter().filter(is_declared).filter(|call| !call.arguments.is_empty());
    calls.map(|call| replace(call.span, [Text("(1 / ("), Source(call.arguments[0]), Text("))")])).collect()
}

fn uses<'a>(shape: &'a Shape, source: &'a str, name: Span, within: Span) -> impl Iterator<Item = Span> + 'a {
    let is_use = move |&span: &Span| within.contains_inclusive(span) && source[span] == source[name];
    shape.references.iter().copied().filter(is_use)
}

fn calls_of<'a>(shape: &'a Shape, source: &str, function: &Function) -> Vec<&'a Call> {
    shape.calls.iter().filter(|call| source[call.callee] == source[function.name]).collect()
}

/// Puts a variable's first value in the place of each use.
pub fn inline_variables(shape: &Shape, source: &str) -> Vec<Edit> {
    let everywhere = Span::sized(0, source.len() as u32);
    let variables = shape.variables.iter().filter(|variable| !shape.pinned.contains(&variable.declaration));
    let inline = |variable: &super::shape::Variable| {
        let uses = uses(shape, source, variable.name, everywhere).map(|span| (span, parenthesised(variable.value)));
        uses.chain([(variable.declaration, Vec::new())]).collect()
    };
    variables.map(inline).collect()
}

/// Drops a parameter together with its arguments, putting one of them in the place of its uses.
pub fn inline_parameters(shape: &Shape, source: &str) -> Vec<Edit> {
    let is_parameter = |name: Span| {
        shape.functions.iter().flat_map(|function| &function.parameters).any(|&span| source[span] == source[name])
    };
    let mut edits = Vec::new();
    for function in &shape.functions {
        let mut calls = calls_of(shape, source, function);
        if calls.is_empty() {
            // It is passed around, so it is called under another name.
            calls = shape.calls.iter().filter(|call| is_parameter(call.callee)).collect();
        }
        for (index, &parameter) in function.parameters.iter().enumerate() {
            let passing = || calls.iter().filter(|call| index < call.arguments.len());
            let mut removal = replace(with_comma(&function.parameters, index, index + 1), []);
            removal.extend(passing().map(|call| (with_comma(&call.arguments, index, index + 1), Vec::new())));
            let values = passing().take(3).map(|call| parenthesised(call.arguments[index]));
            for value in values.chain([vec![Text("undefined")]]) {
                let uses = uses(shape, source, parameter, function.body).map(|span| (span, value.clone()));
                edits.push(uses.chain(removal.iter().cloned()).collect());
            }
        }
    }
    edits
}

/// Puts the body of a function in the place of its calls.
pub fn inline_functions(shape: &Shape, source: &str) -> Vec<Edit> {
    let mut edits = Vec::new();
    for function in shape.functions.iter().filter(|function| function.is_plain && function.parameters.is_empty()) {
        let body = function.result.map_or_else(|| vec![Source(function.body)], parenthesised);
        let calls = calls_of(shape, source, function).into_iter().map(|call| (call.span, body.clone()));
        edits.push(calls.chain([(function.span, Vec::new())]).collect());
    }
    edits
}

/// Writes a function that only returns on one line.
pub fn to_arrows(shape: &Shape, _: &str) -> Vec<Edit> {
    let arrow = |function: &Function| {
        let head = [
            Text("var "),
            Source(function.name),
            Text(" = "),
            Source(Span::new(function.name.end, function.body.start)),
        ];
        let body = [Text("=> ("), Source(function.result.filter(|_| function.is_plain)?), Text(");")];
        Some(replace(function.span, [&head[..], &body].concat()))
    };
    shape.functions.iter().filter_map(arrow).collect()
}
