//! `--print-scopes`.

use super::{location, mode};
use crate::ast::FunctionKind;
use crate::error::Result;
use crate::scopes::{Place, ScopeId, ScopeTree, Variable};
use crate::{Arena, Goal, Names, Options, ParseCache, ScopeKind, VariableKind, parse_program};
use rustc_hash::FxHashMap;
use std::fmt::Write;

struct Printer<'p> {
    tree: &'p ScopeTree,
    names: &'p Names,
    /// From a parse with the real options, to tell which functions it only preparses.
    preparsed: &'p ParseCache,
    children: FxHashMap<ScopeId, Vec<ScopeId>>,
    text: String,
}

/// Every scope of a program, with where each variable lives and which functions are parsed lazily.
pub fn scopes(source: &[u8], goal: Goal, options: Options) -> Result<String> {
    let (arena, mut preparsed, mut cache) = (Arena::new(), ParseCache::default(), ParseCache::default());
    parse_program(&arena, source, &mut preparsed, goal.clone(), options)?;
    let tree = &parse_program(&arena, source, &mut cache, goal, Options { lazy: false, ..options })?.scopes;
    let mut printer = Printer {
        tree,
        names: &cache.names,
        preparsed: &preparsed,
        children: FxHashMap::default(),
        text: String::new(),
    };
    for scope in tree.scopes() {
        if let Some(parent) = tree[scope].parent {
            printer.children.entry(parent).or_default().push(scope);
        }
    }
    tree.scopes().take(1).for_each(|root| printer.scope(root, 0));
    Ok(printer.text)
}

/// What the engine declares and the program never uses is left out.
fn is_shown(variable: &Variable) -> bool {
    variable.place != Place::Unused || !matches!(variable.kind, VariableKind::Implicit | VariableKind::Internal)
}

impl Printer<'_> {
    fn line(&mut self, depth: usize, line: &str) {
        _ = writeln!(self.text, "{:1$}{line}", "", 2 * depth);
    }

    fn scope(&mut self, id: ScopeId, depth: usize) {
        let (tree, children) = (self.tree, self.children.remove(&id).unwrap_or_default());
        let scope = &tree[id];
        let variables: Vec<&Variable> =
            scope.variables().map(|id| &tree[id]).filter(|variable| is_shown(variable)).collect();
        let is_function = matches!(scope.kind, ScopeKind::Function(_));
        if variables.is_empty() && scope.info.is_none() && !is_function {
            return children.into_iter().for_each(|child| self.scope(child, depth));
        }
        let kind = if scope.kind == ScopeKind::Function(FunctionKind::Arrow) { "arrow" } else { scope.kind.name() };
        let name = scope.function_name.map_or(String::new(), |name| format!(" {}", self.names.text(name)));
        self.line(depth, &format!("{kind}{name} {{ // ({})", scope.start));
        if is_function && scope.parent.is_some() {
            let is_lazy = self.preparsed.has_preparsed(scope.start);
            self.line(depth + 1, if is_lazy { "// lazily parsed" } else { "// parsed with the code around it" });
        }
        if scope.register_count > 0 {
            self.line(depth + 1, &format!("// {} stack slots", scope.register_count));
        }
        if let Some(info) = &scope.info {
            let extension = if info.is_extensible { ", and a sloppy eval may add variables" } else { "" };
            self.line(depth + 1, &format!("// {} heap slots{extension}", info.slot_count));
        }
        for variable in variables {
            self.variable(variable, depth + 1);
        }
        children.into_iter().for_each(|child| self.scope(child, depth + 1));
        self.line(depth, "}");
    }

    fn variable(&mut self, variable: &Variable, depth: usize) {
        let is_global = variable.place == Place::Global;
        let notes = [
            (!variable.is_assigned && !is_global, ", never assigned"),
            (variable.kind.has_dead_zone() && !variable.needs_hole && !is_global, ", hole initialization elided"),
            (variable.is_hoisted_function, ", hoisted from a block's function"),
            (variable.kind == VariableKind::CatchParameter, ", catch parameter"),
        ];
        let notes: String = notes.into_iter().filter_map(|(applies, note)| applies.then_some(note)).collect();
        let name = self.names.text(variable.name);
        self.line(depth, &format!("{} {name};  // {}{notes}", mode(variable.kind), location(variable.place)));
    }
}
