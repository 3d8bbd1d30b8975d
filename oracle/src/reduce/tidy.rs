//! Makes a reduced program pleasant to read.

use super::shape::Shape;
use crate::program::{HELPER_PREFIX, Loading, Program};
use crate::syntax::{each_node, splice, with_tree};
use oxc_ast::AstKind;
use oxc_ast::ast::{self, Statement};
use oxc_codegen::{Codegen, CodegenOptions, CommentOptions, IndentChar};
use oxc_span::{GetSpan, Span};
use std::collections::{HashMap, HashSet};

const SHORT_LITERAL: usize = 90;

pub fn formatted(source: &str, loading: Loading) -> Option<String> {
    let comments = CommentOptions::disabled();
    let options =
        CodegenOptions { comments, indent_char: IndentChar::Space, indent_width: 2, ..CodegenOptions::default() };
    let printed = with_tree(source, loading, |tree| Codegen::new().with_options(options).build(tree).code)?;
    // The printer gives each element of a literal a line of its own.
    let mut joined: Vec<(Span, String)> = Vec::new();
    each_node(&printed, loading, |node| {
        let span = node.span();
        let is_inside = joined.last().is_some_and(|outer| outer.0.end > span.start);
        if matches!(node, AstKind::ArrayExpression(_) | AstKind::ObjectExpression(_)) && !is_inside {
            let line = span.source_text(&printed).lines().map(str::trim).collect::<Vec<_>>().join(" ");
            if line.len() <= SHORT_LITERAL && !line.contains('`') {
                let has_strings = line.contains('"');
                joined.push((span, if has_strings { line } else { line.replace("[ ", "[").replace(" ]", "]") }));
            }
        }
    })?;
    splice(&printed, joined)
}

/// Gives each name that the program binds a single letter: functions from `f`, and the rest from `a`.
pub fn renamed(shape: &Shape, source: &str) -> Option<String> {
    let is_pinned = |span: Span| shape.pinned.iter().any(|pinned| pinned.contains_inclusive(span));
    let mut kept: HashSet<&str> = shape.free_names(source);
    kept.extend(shape.shorthands.iter().map(|&span| &source[span]));
    kept.extend(shape.bindings.iter().filter(|&&span| is_pinned(span)).map(|&span| &source[span]));
    kept.extend(
        shape.bindings.iter().map(|&span| &source[span]).filter(|name| name.starts_with(HELPER_PREFIX) || *name == "i"),
    );
    let mut names: HashMap<&str, &str> = HashMap::new();
    let functions = shape.functions.iter().map(|function| (function.name, "fghkmabcdenopqrtuvwxyz"));
    for (span, letters) in functions.chain(shape.bindings.iter().map(|&span| (span, "abcdenopqrtuvwxyzfghkm"))) {
        let mut letters = (0..letters.len()).map(|at| &letters[at..=at]);
        if !kept.contains(&source[span]) && !names.contains_key(&source[span]) {
            names.insert(
                &source[span],
                letters.find(|letter| !kept.contains(letter) && !names.values().any(|used| used == letter))?,
            );
        }
    }
    let spans = shape.bindings.iter().chain(&shape.references);
    splice(source, spans.filter_map(|&span| Some((span, names.get(&source[span])?.to_string()))).collect())
}

/// The program, ending with a print of each of its globals. That shows a difference which was only in their state.
pub fn with_globals_printed(program: &Program) -> Option<String> {
    let names = |tree: &ast::Program| -> Vec<String> {
        let declarations = tree.body.iter().flat_map(|statement| match statement {
            Statement::VariableDeclaration(variables) => &variables.declarations[..],
            _ => &[],
        });
        let names = declarations.flat_map(|variable| variable.id.get_binding_identifiers());
        names.map(|id| id.name.to_string()).filter(|name| !name.starts_with(HELPER_PREFIX)).collect()
    };
    let log = if program.has_helpers() { "$log" } else { "console.log" };
    let views =
        ["\"\" + @", "1 / @", "JSON.stringify(@)"].map(|view| format!("try {{ {log}({view}); }} catch (e) {{}}\n"));
    let template = if program.source.contains("function $see(") { "$see(@);\n".to_owned() } else { views.concat() };
    let prints: String =
        with_tree(&program.source, program.loading, names)?.iter().map(|name| template.replace('@', name)).collect();
    Some(format!("{}\n;{prints}", program.source))
}
