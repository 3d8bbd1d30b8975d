//! Shrinks any JavaScript program while it keeps its bug.

mod bug;
mod edits;
mod shape;
mod tidy;

pub(crate) use bug::{is_visible, plainest_setup};

use crate::blame::{Blame, first_true};
use crate::compare::Difference;
use crate::engine::Engine;
use crate::interrupt;
use crate::run::Way;
use crate::syntax::splice;
use anyhow::Result;
use bug::Bug;
use edits::{Edit, Fill};
use rayon::prelude::*;
use shape::Shape;
use std::collections::HashSet;
use xxhash_rust::xxh3::xxh3_64;

type Pass = fn(&Shape, &str) -> Vec<Edit>;

const PASSES: [Pass; 7] = [
    edits::unwrap,
    edits::remove_optional,
    edits::simplify,
    edits::show_sign,
    edits::inline_variables,
    edits::inline_parameters,
    edits::inline_functions,
];
/// Below this size an edit may leave no name unbound. Above it, most such names are in code that never runs.
const CAREFUL_BYTES: usize = 20_000;
/// An integer from this size on may be a loop's bound that slows every run down.
const SLOW_BOUND: u64 = 2000;
/// An integer from this size on is an edge value, and not a count.
const EDGE_VALUE: u64 = 1_000_000_001;

/// Returns the smallest program found. When interrupted, that is the best so far.
pub fn reduce(engine: &dyn Engine, difference: &Difference, blame: &Blame, way: Way) -> Result<Difference> {
    let Some(shape) = Shape::of(&difference.program.source, difference.program.loading) else {
        return Ok(difference.clone());
    };
    let bug = Bug::new(engine, difference, blame, way)?;
    let mut reducer = Reducer { bug, best: difference.clone(), shape, tried: HashSet::new() };
    reducer.remove_items(false)?;
    // Later edits change how soon a function gets hot, so counts keep a margin until the end.
    reducer.lower_integers(SLOW_BOUND, 4)?;
    loop {
        let before = size(reducer.source());
        for pass in PASSES {
            reducer.pass(pass)?;
            reducer.remove_items(false)?;
        }
        reducer.remove_items(true)?;
        if size(reducer.source()) >= before {
            break;
        }
    }
    reducer.lower_integers(10, if engine.info().exact { 1 } else { 2 })?;
    reducer.attempt(tidy::renamed(&reducer.shape, reducer.source()))?;
    reducer.pass(edits::to_arrows)?;
    reducer.attempt(tidy::formatted(reducer.source(), difference.program.loading))?;
    Ok(reducer.best)
}

struct Reducer<'a> {
    bug: Bug<'a>,
    best: Difference,
    shape: Shape,
    tried: HashSet<u64>,
}

/// Each edit must lower this, so reduction ends. Brackets count last, as edits add them to be safe.
fn size(source: &str) -> (usize, usize, usize) {
    let count = |is_counted: fn(u8) -> bool| source.bytes().filter(|&byte| is_counted(byte)).count();
    let words = count(|byte| !byte.is_ascii_whitespace() && !b"(){};".contains(&byte));
    (words, count(|byte| !matches!(byte, b'0' | b'1') && byte.is_ascii_alphanumeric()), count(|byte| byte == b'{'))
}

impl Reducer<'_> {
    fn source(&self) -> &str {
        &self.best.program.source
    }

    /// Removes statements and members, or the items of lists with commas: outer lists first, long runs first.
    fn remove_items(&mut self, has_commas: bool) -> Result<()> {
        let mut depth = 0;
        while self.shape.lists.iter().any(|list| list.depth >= depth) {
            let lists = self.shape.lists.iter().filter(|list| list.depth == depth && list.has_commas == has_commas);
            let mut run = lists.map(|list| list.items.len()).max().unwrap_or(0).next_power_of_two() / 2;
            loop {
                self.pass(|shape, _| edits::remove_runs(shape, has_commas, depth, run.max(1)))?;
                run /= 2;
                if run == 0 {
                    break;
                }
            }
            depth += 1;
        }
        Ok(())
    }

    /// Tries each edit in turn, as many at once as there are cores, and takes the first that keeps the bug.
    fn pass(&mut self, list: impl Fn(&Shape, &str) -> Vec<Edit>) -> Result<()> {
        let mut edits = list(&self.shape, self.source());
        let mut next = 0;
        while next < edits.len() && !interrupt::requested() {
            let (mut batch, limit) = (Vec::new(), size(self.source()));
            while batch.len() < rayon::current_num_threads() && next < edits.len() {
                let edited = self.apply(&edits[next]).filter(|source| size(source) < limit);
                batch.extend(
                    edited.filter(|source| !self.tried.contains(&fingerprint(source))).map(|source| (next, source)),
                );
                next += 1;
            }
            let test =
                |(index, source): &(usize, String)| self.test(source).map(|found| Some((*index, found?))).transpose();
            let found = batch.par_iter().find_map_first(test).transpose()?;
            let tested = batch.iter().take_while(|(index, _)| found.as_ref().is_none_or(|found| *index < found.0));
            self.tried.extend(tested.map(|(_, source)| fingerprint(source)));
            if let Some((index, kept)) = found {
                (self.best, self.shape) = kept;
                (edits, next) = (list(&self.shape, self.source()), index);
            }
        }
        Ok(())
    }

    fn apply(&self, edit: &Edit) -> Option<String> {
        let source = self.source();
        let cuts_pinned = |span: oxc_span::Span| {
            self.shape
                .pinned
                .iter()
                .any(|&pinned| span.start < pinned.end && pinned.start < span.end && !span.contains_inclusive(pinned))
        };
        let text = |fill: &Fill| match *fill {
            Fill::Text(text) => text,
            Fill::Source(span) => &source[span],
        };
        if edit.iter().any(|(span, fill)| cuts_pinned(*span) || self.shape.pinned.contains(span) && !fill.is_empty()) {
            return None;
        }
        splice(source, edit.iter().map(|(span, fill)| (*span, fill.iter().map(text).collect())).collect())
    }

    fn test(&self, source: &str) -> Result<Option<(Difference, Shape)>> {
        let Some(shape) = Shape::of(source, self.best.program.loading) else { return Ok(None) };
        let was_free = |name: &str, free: &HashSet<&str>| name == "undefined" || free.contains(name);
        if source.len() < CAREFUL_BYTES {
            let free = self.shape.free_names(self.source());
            if !shape.free_names(source).iter().all(|name| was_free(name, &free)) {
                return Ok(None);
            }
        }
        Ok(self.bug.shown_by(source.to_owned(), &self.best.failing)?.map(|difference| (difference, shape)))
    }

    fn attempt(&mut self, source: Option<String>) -> Result<bool> {
        let Some(kept) = source.map(|source| self.test(&source)).transpose()?.flatten() else { return Ok(false) };
        (self.best, self.shape) = kept;
        Ok(true)
    }

    /// Bisects each integer of at least `least` down to `margin` times the lowest value that keeps the bug.
    fn lower_integers(&mut self, least: u64, margin: u64) -> Result<()> {
        for index in 0..self.shape.integers.len() {
            let (span, value) = self.shape.integers[index];
            if !(least..EDGE_VALUE).contains(&value) || interrupt::requested() {
                continue;
            }
            let with = |value: u64| splice(self.source(), vec![(span, value.to_string())]);
            let holds = |value| Ok(with(value).map(|source| self.test(&source)).transpose()?.flatten().is_some());
            // Two digits are enough, and save most of the runs on a large bound.
            let mut high = value;
            while high >= 100 && holds(high / 10)? {
                high /= 10;
            }
            let unit = 10u64.pow(high.ilog10().saturating_sub(1));
            let lowest = first_true(if high >= 100 { high / 10 / unit } else { 0 }, high.div_ceil(unit), |count| {
                holds(count * unit)
            })? * unit;
            if lowest * margin < value {
                self.attempt(with(lowest * margin))?;
            }
        }
        Ok(())
    }
}

/// The same for texts that differ only in white space.
fn fingerprint(source: &str) -> u64 {
    xxh3_64(&source.bytes().filter(|byte| !byte.is_ascii_whitespace()).collect::<Vec<u8>>())
}
