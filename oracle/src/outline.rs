//! The places in a script that a mutator can change, and the names that it takes from its host.

use crate::program::{Loading, Program};
use crate::syntax::{each_node, splice};
use oxc_ast::AstKind;
use oxc_ast::ast::{Expression, Statement};
use oxc_span::{GetSpan, Span};
use std::collections::BTreeSet;
use std::ops::Range;

/// A count outside these is not one that warms a function up.
const LEAST_WARM_UP: f64 = 5.0;
const MOST_WARM_UP: f64 = 20_000.0;

/// Nothing in a loop's head is listed, since changing that seldom gives a program that ends.
#[derive(Default)]
pub struct Outline {
    pub numbers: Vec<Range<usize>>,
    /// The operands of binary operators, and returned values.
    pub operands: Vec<Range<usize>>,
    pub operators: Vec<Range<usize>>,
    /// The expression statements.
    pub statements: Vec<Range<usize>>,
    /// The top-level functions that take arguments.
    pub functions: Vec<String>,
    /// The names that are used and bound nowhere.
    pub free: BTreeSet<String>,
    /// The `%` of each call of a V8 intrinsic.
    pub intrinsics: Vec<usize>,
}

/// `None` if `source` is not a script.
pub fn outline(source: &str) -> Option<Outline> {
    let range = |span: Span| span.start as usize..span.end as usize;
    let (mut outline, mut bound, mut head) = (Outline::default(), BTreeSet::new(), Span::default());
    each_node(source, Loading::Script, |node| match node {
        AstKind::Program(tree) => {
            let names = tree.body.iter().filter_map(|statement| match statement {
                Statement::FunctionDeclaration(function) if !function.params.items.is_empty() => function.id.as_ref(),
                _ => None,
            });
            outline.functions.extend(names.map(|id| id.name.to_string()));
        }
        AstKind::BindingIdentifier(binding) => _ = bound.insert(binding.name.to_string()),
        AstKind::IdentifierReference(reference) => _ = outline.free.insert(reference.name.to_string()),
        AstKind::V8IntrinsicExpression(call) => outline.intrinsics.push(call.span.start as usize),
        _ if head.contains_inclusive(node.span()) => {}
        AstKind::ForStatement(found) => head = Span::new(found.span.start, found.body.span().start),
        AstKind::WhileStatement(found) => head = found.test.span(),
        AstKind::NumericLiteral(number) => outline.numbers.push(range(number.span)),
        AstKind::ExpressionStatement(statement) => outline.statements.push(range(statement.span)),
        AstKind::ReturnStatement(found) => {
            outline.operands.extend(found.argument.iter().map(|value| range(value.span())))
        }
        AstKind::BinaryExpression(binary) => {
            let (left, right, operator) =
                (range(binary.left.span()), range(binary.right.span()), binary.operator.as_str());
            let at = source[left.end..right.start].find(operator).map(|at| left.end + at);
            outline.operators.extend(at.map(|at| at..at + operator.len()));
            outline.operands.extend([left, right]);
        }
        _ => {}
    })?;
    outline.free.retain(|name| !bound.contains(name));
    Some(outline)
}

/// The program with each counted loop, and each round of a generated program's calls, `factor` times as long.
pub fn hotter(program: &Program, factor: u32) -> Option<Program> {
    let mut changes = Vec::new();
    each_node(&program.source, program.loading, |node| {
        let count = match node {
            AstKind::ForStatement(found) => match &found.test {
                Some(Expression::BinaryExpression(test)) if test.operator.as_str().starts_with('<') => {
                    Some(&test.right)
                }
                _ => None,
            },
            AstKind::CallExpression(call) if call.callee.is_specific_id("$run") => call
                .arguments
                .iter()
                .find_map(|argument| argument.as_expression().filter(|value| value.is_number_literal())),
            _ => None,
        };
        if let Some(Expression::NumericLiteral(count)) = count
            && (LEAST_WARM_UP..MOST_WARM_UP).contains(&count.value)
        {
            changes.push((count.span, (count.value * f64::from(factor)).to_string()));
        }
    })?;
    (!changes.is_empty()).then(|| splice(&program.source, changes))?.map(|source| program.with_source(source))
}
