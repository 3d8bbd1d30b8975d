//! What the reducer needs of a syntax tree, as spans of the source. Edits are made to the text, since a printer may
//! change what a program means.

use crate::program::{Loading, finds_print};
use crate::syntax::with_tree;
use oxc_ast::AstKind;
use oxc_ast::ast::{self, Expression, Statement};
use oxc_ast_visit::{Visit, walk};
use oxc_span::{GetSpan, Span};
use std::collections::HashSet;

#[derive(Default)]
pub struct Shape {
    /// Statements and expressions, each before those inside it.
    pub nodes: Vec<Node>,
    pub lists: Vec<List>,
    /// Parts that can simply be left out, such as an `else`.
    pub optional: Vec<Span>,
    pub functions: Vec<Function>,
    pub calls: Vec<Call>,
    pub variables: Vec<Variable>,
    pub bindings: Vec<Span>,
    pub references: Vec<Span>,
    /// Names that are property names too, as in `{ x }`.
    pub shorthands: Vec<Span>,
    pub integers: Vec<(Span, u64)>,
    /// Statements that find out how to print. They keep a repro portable, so they stay whole or go.
    pub pinned: Vec<Span>,
    open: Vec<usize>,
    depth: u32,
}

pub struct Node {
    pub span: Span,
    pub class: Class,
    pub children: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Statement,
    Block,
    /// An expression that needs no parentheses.
    Primary,
    Expression,
}

pub struct List {
    pub items: Vec<Span>,
    pub has_commas: bool,
    /// How many lists it is inside.
    pub depth: u32,
}

pub struct Function {
    pub span: Span,
    pub name: Span,
    pub parameters: Vec<Span>,
    pub body: Span,
    /// Its result, if it does nothing but return.
    pub result: Option<Span>,
    pub is_plain: bool,
}

pub struct Call {
    pub span: Span,
    pub callee: Span,
    pub arguments: Vec<Span>,
}

pub struct Variable {
    pub name: Span,
    pub value: Span,
    /// What to remove to be rid of it.
    pub declaration: Span,
}

impl Shape {
    pub fn of(source: &str, loading: Loading) -> Option<Shape> {
        with_tree(source, loading, |tree| {
            let mut shape = Shape::default();
            shape.visit_program(tree);

            let declarations =
                tree.body.iter().filter(|statement| matches!(statement, Statement::VariableDeclaration(_)));
            shape.pinned = declarations
                .map(GetSpan::span)
                .filter(|span| span.size() < 200)
                .filter(|&span| finds_print(&source[span]))
                .collect();
            shape
        })
    }

    /// The names that are used and nowhere bound.
    pub fn free_names<'a>(&self, source: &'a str) -> HashSet<&'a str> {
        let bound: HashSet<&str> = self.bindings.iter().map(|&span| &source[span]).collect();
        self.references.iter().map(|&span| &source[span]).filter(|name| !bound.contains(name)).collect()
    }

    fn within(&mut self, span: Span, class: Class, walk: impl FnOnce(&mut Shape)) {
        let index = self.nodes.len();
        if let Some(&parent) = self.open.last() {
            self.nodes[parent].children.push(index);
        }
        self.nodes.push(Node { span, class, children: Vec::new() });
        self.open.push(index);
        walk(self);
        self.open.pop();
    }

    fn list<T: GetSpan>(&mut self, items: &[T], has_commas: bool) {
        self.lists.push(List { items: spans(items), has_commas, depth: self.depth });
    }

    fn function(&mut self, function: &ast::Function) -> Option<()> {
        let body = function.body.as_ref().filter(|_| function.is_declaration())?;
        let result = match &body.statements[..] {
            [Statement::ReturnStatement(only)] if body.directives.is_empty() => {
                only.argument.as_ref().map(GetSpan::span)
            }
            _ => None,
        };
        let is_plain = !function.generator && !function.r#async;
        let (name, parameters) = (function.id.as_ref()?.span, spans(&function.params.items));
        self.functions.push(Function { span: function.span, name, parameters, body: body.span, result, is_plain });
        Some(())
    }
}

fn spans<T: GetSpan>(items: &[T]) -> Vec<Span> {
    items.iter().map(GetSpan::span).collect()
}

/// What to remove to take `items[from..to]` out of a list with commas.
pub fn with_comma(items: &[Span], from: usize, to: usize) -> Span {
    match (items.get(to), from.checked_sub(1)) {
        (Some(next), _) => Span::new(items[from].start, next.start),
        (None, Some(previous)) => Span::new(items[previous].end, items[to - 1].end),
        (None, None) => items[from].merge(items[to - 1]),
    }
}

impl<'a> Visit<'a> for Shape {
    fn visit_statements(&mut self, statements: &oxc_allocator::Vec<'a, Statement<'a>>) {
        self.list(statements, false);
        self.depth += 1;
        walk::walk_statements(self, statements);
        self.depth -= 1;
    }

    fn visit_statement(&mut self, statement: &Statement<'a>) {
        match statement {
            Statement::BlockStatement(block) => self.visit_block_statement(block),
            _ => self.within(statement.span(), Class::Statement, |shape| walk::walk_statement(shape, statement)),
        }
    }

    fn visit_block_statement(&mut self, block: &ast::BlockStatement<'a>) {
        self.within(block.span, Class::Block, |shape| walk::walk_block_statement(shape, block));
    }

    fn visit_expression(&mut self, expression: &Expression<'a>) {
        let is_primary = expression.is_literal()
            || expression.is_member_expression()
            || matches!(
                expression,
                Expression::Identifier(_) | Expression::CallExpression(_) | Expression::ArrayExpression(_)
            );
        let class = if is_primary { Class::Primary } else { Class::Expression };
        self.within(expression.span(), class, |shape| walk::walk_expression(shape, expression));
    }

    fn enter_node(&mut self, node: AstKind<'a>) {
        match node {
            AstKind::Directive(directive) => self.optional.push(directive.span),
            AstKind::ClassBody(class) => self.list(&class.body, false),
            AstKind::SwitchStatement(switch) => self.list(&switch.cases, false),
            AstKind::ArrayExpression(array) => self.list(&array.elements, true),
            AstKind::ObjectExpression(object) => self.list(&object.properties, true),
            AstKind::ObjectPattern(object) => self.list(&object.properties, true),
            AstKind::SequenceExpression(sequence) => self.list(&sequence.expressions, true),
            AstKind::FormalParameters(parameters) => self.list(&parameters.items, true),
            AstKind::NewExpression(call) => self.list(&call.arguments, true),
            AstKind::CallExpression(call) => {
                self.list(&call.arguments, true);
                self.calls.push(Call {
                    span: call.span,
                    callee: call.callee.span(),
                    arguments: spans(&call.arguments),
                });
            }
            AstKind::VariableDeclaration(declaration) => {
                self.list(&declaration.declarations, true);
                let all = spans(&declaration.declarations);
                for (index, variable) in declaration.declarations.iter().enumerate() {
                    let Some(value) = variable.init.as_ref().map(GetSpan::span) else { continue };
                    let whole = if all.len() == 1 { declaration.span } else { with_comma(&all, index, index + 1) };
                    self.variables.push(Variable { name: variable.id.span(), value, declaration: whole });
                    self.optional.push(Span::new(variable.id.span().end, variable.span.end));
                }
            }
            AstKind::IfStatement(branch) if branch.alternate.is_some() => {
                self.optional.push(Span::new(branch.consequent.span().end, branch.span.end));
            }
            AstKind::TryStatement(attempt) if attempt.finalizer.is_some() => {
                let handler = attempt.handler.as_ref().map(|handler| handler.span);
                self.optional
                    .extend(handler.into_iter().flat_map(|span| [span, Span::new(span.end, attempt.span.end)]));
            }
            AstKind::ForStatement(repeat) => self.optional.extend(repeat.init.as_ref().map(GetSpan::span)),
            AstKind::Class(class) => {
                let heritage = class.id.as_ref().map(|id| Span::new(id.span.end, class.body.span.start));
                self.optional.extend(heritage);
            }
            AstKind::Function(function) => {
                self.optional.extend(function.r#async.then(|| Span::sized(function.span.start, "async".len() as u32)));
                self.function(function);
            }
            AstKind::BindingIdentifier(name) => self.bindings.push(name.span),
            AstKind::IdentifierReference(name) => self.references.push(name.span),
            AstKind::ObjectProperty(property) if property.shorthand => self.shorthands.push(property.key.span()),
            AstKind::BindingProperty(property) if property.shorthand => self.shorthands.push(property.key.span()),
            AstKind::ImportSpecifier(import) => self.shorthands.push(import.local.span),
            AstKind::NumericLiteral(number) if number.value.fract() == 0.0 => {
                self.integers.push((number.span, number.value as u64))
            }
            _ => {}
        }
    }
}
