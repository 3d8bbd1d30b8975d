//! The edits that do away with a name, by putting what it stands for in its place. Each public function here is one pass.

use super::edits::Fill::{Source, Text};
use super::edits::{Edit, Fill, parenthesised, replace};
use super::shape::{Call, Function, Shape, with_comma};
use oxc_span::Span;
use std::collections::HashSet;

/// How many calls of a function may each get a copy of its body.
const MOST_COPIES: usize = 4;
const MOST_FIELDS: usize = 6;
/// The iterations of a loop that are tried alone.
const COUNTS: [&str; 6] = ["0", "1", "2", "3", "4", "5"];

fn everywhere(source: &str) -> Span {
    Span::sized(0, source.len() as u32)
}

/// Puts a variable's first value in the place of each use.
pub fn variables(shape: &Shape, source: &str) -> Vec<Edit> {
    let counters: HashSet<Span> = shape.loops.iter().map(|repeat| repeat.counter).collect();
    let variables = shape.variables.iter().filter(|variable| !counters.contains(&variable.name));
    let inline = |variable: &super::shape::Variable| {
        let uses = shape.uses(source, variable.name, everywhere(source));
        let uses = uses.map(|span| (span, parenthesised(variable.value)));
        uses.chain([(variable.declaration, Vec::new())]).collect()
    };
    variables.map(inline).collect()
}

/// Drops a parameter together with its arguments, putting one of them in the place of its uses.
pub fn parameters(shape: &Shape, source: &str) -> Vec<Edit> {
    let names: HashSet<&str> =
        shape.functions.iter().flat_map(|function| &function.parameters).map(|&span| &source[span]).collect();
    let mut edits = Vec::new();
    for function in &shape.functions {
        let mut calls = shape.calls_of(source, function);
        if calls.is_empty() {
            // It is passed around, so it is called under another name.
            calls = shape.calls.iter().filter(|call| names.contains(&source[call.callee])).collect();
        }
        for (index, &parameter) in function.parameters.iter().enumerate() {
            let passing = || calls.iter().filter(|call| index < call.arguments.len());
            let mut removal = replace(with_comma(&function.parameters, index, index + 1), []);
            removal.extend(passing().map(|call| (with_comma(&call.arguments, index, index + 1), Vec::new())));
            let values = passing().take(3).map(|call| parenthesised(call.arguments[index]));
            for value in values.chain([vec![Text("undefined")]]) {
                let uses = shape.uses(source, parameter, function.body).map(|span| (span, value.clone()));
                edits.push(uses.chain(removal.iter().cloned()).collect());
            }
        }
    }
    edits
}

/// The text of `within`, with each of `names` replaced by its value.
fn substituted(shape: &Shape, source: &str, within: Span, names: &[(Span, Vec<Fill>)]) -> Vec<Fill> {
    let uses = names.iter().flat_map(|(name, value)| shape.uses(source, *name, within).map(move |span| (span, value)));
    let mut uses: Vec<_> = uses.collect();
    uses.sort_by_key(|(span, _)| span.start);
    uses.dedup_by_key(|(span, _)| span.start);
    let (mut text, mut done) = (Vec::new(), within.start);
    for (span, value) in uses {
        text.push(Source(Span::new(done, span.start)));
        text.extend(value);
        done = span.end;
    }
    text.push(Source(Span::new(done, within.end)));
    text
}

/// Removes `function`, and puts what `copy` gives in the place of each call.
fn without(function: &Function, calls: &[&Call], copy: impl Fn(&Call) -> Vec<Fill>) -> Edit {
    calls.iter().map(|call| (call.span, copy(call))).chain([(function.span, Vec::new())]).collect()
}

/// Puts the body of a function in the place of its calls. With several calls the program grows, but each copy can
/// then be cut down to what that call needs.
pub fn functions(shape: &Shape, source: &str) -> Vec<Edit> {
    let inline = |function: &Function| {
        let copy = |call: &Call| {
            let value = |index| call.arguments.get(index).map_or(vec![Text("undefined")], |&span| parenthesised(span));
            let names: Vec<_> = function.parameters.iter().enumerate().map(|(at, &name)| (name, value(at))).collect();
            match function.result {
                Some(result) => [vec![Text("(")], substituted(shape, source, result, &names), vec![Text(")")]].concat(),
                None => substituted(shape, source, function.body, &names),
            }
        };
        let calls = shape.calls_of(source, function);
        (function.is_plain && calls.len() <= MOST_COPIES).then(|| without(function, &calls, copy))
    };
    shape.functions.iter().filter_map(inline).collect()
}

/// Does away with a function that describes its argument, by looking at only the part of it that is wrong.
/// `1 / x` tells `-0` from `0`.
pub fn descriptions(shape: &Shape, source: &str) -> Vec<Edit> {
    let mut seen = HashSet::new();
    let fields = shape.fields.iter().filter(|&&field| seen.insert(&source[field])).take(MOST_FIELDS);
    let parts = ["", "[0]", "[1]", "[2]", "[3]", ".length"].map(|part| vec![Text(part)]);
    let parts: Vec<_> = parts.into_iter().chain(fields.map(|&field| vec![Text("."), Source(field)])).collect();
    let mut edits = Vec::new();
    for function in shape.functions.iter().filter(|function| function.result.is_none()) {
        let calls = shape.calls_of(source, function);
        if calls.is_empty() || calls.iter().any(|call| call.arguments.is_empty()) {
            continue;
        }
        // Only a function that returns early, for one kind of value or another, is worth so many tries.
        let is_thorough = source[function.body].contains("typeof");
        let simple = parts.iter().take(if is_thorough { usize::MAX } else { 1 });
        let simple = simple.flat_map(|part| [("((", &part[..]), ("(1 / (", part)]);
        let whole = [("(typeof (", &[][..]), ("JSON.stringify((", &[])].into_iter().filter(|_| is_thorough);
        for (before, part) in simple.chain(whole) {
            let copy =
                |call: &Call| [&[Text(before), Source(call.arguments[0]), Text(")")], part, &[Text(")")]].concat();
            edits.push(without(function, &calls, copy));
        }
    }
    edits
}

/// Puts one iteration in the place of a loop.
pub fn iterations(shape: &Shape, source: &str) -> Vec<Edit> {
    let mut edits = Vec::new();
    for repeat in &shape.loops {
        let body = |count| substituted(shape, source, repeat.body, &[(repeat.counter, vec![Text(count)])]);
        edits.extend(COUNTS.map(|count| replace(repeat.span, body(count))));
    }
    edits
}

/// Writes a function that only returns on one line.
pub fn arrows(shape: &Shape, _: &str) -> Vec<Edit> {
    let arrow = |function: &Function| {
        let result = function.result.filter(|_| function.is_plain && function.is_declaration)?;
        let parameters = Span::new(function.name.end, function.body.start);
        let head = [Text("var "), Source(function.name), Text(" = "), Source(parameters)];
        Some(replace(function.span, [&head[..], &[Text("=> ("), Source(result), Text(");")]].concat()))
    };
    shape.functions.iter().filter_map(arrow).collect()
}
