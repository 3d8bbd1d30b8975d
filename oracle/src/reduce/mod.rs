//! Shrinks any JavaScript program while it keeps its bug.

mod bug;
mod edits;
mod inline;
mod setup;
mod shape;
mod tidy;

pub(crate) use bug::{Bug, Specimen, is_visible};
pub(crate) use setup::{plainest_setups, untwisted};

use crate::blame::first_true;
use crate::interrupt;
use crate::syntax::splice;
use anyhow::Result;
use edits::{Edit, Fill, Level};
use oxc_span::Span;
use rayon::prelude::*;
use shape::Shape;
use std::collections::HashSet;
use xxhash_rust::xxh3::xxh3_64;

type Pass = fn(&Shape, &str) -> Vec<Edit>;

/// Passes that are worth their tries on a program of any size.
const COARSE: [Pass; 3] = [edits::unwrap, edits::remove_optional, edits::simplify];
/// Passes that take time in proportion to the square of the program, and wait until it is [`SMALL_BYTES`].
const FINE: [Pass; 7] = [
    inline::descriptions,
    inline::parameters,
    inline::variables,
    inline::functions,
    inline::iterations,
    edits::return_early,
    edits::print_directly,
];
/// Below this size an edit may leave no name unbound. Above it, most such names are in code that never runs.
const SMALL_BYTES: usize = 20_000;
/// Up to this size, a program may grow in the hope of shrinking further.
const TINY_BYTES: usize = 2_000;
/// A loop's bound from this size on slows every run down.
const SLOW_BOUND: u64 = 2000;
/// More slow bounds than this mostly belong to code that is about to go.
const FEW_BOUNDS: usize = 4;
/// An integer from this size on is an edge value, and not a count.
const EDGE_VALUE: u64 = 1_000_000_001;

/// Returns the smallest program found, which when interrupted is the best so far. `progress` is given each better one.
pub(crate) fn reduce(bug: &Bug, start: Specimen, progress: &(dyn Fn(&str) + Sync)) -> Result<Specimen> {
    let Some(shape) = Shape::of(start.source(), start.difference.program.loading) else { return Ok(start) };
    let mut reducer = Reducer { bug, best: start, shape, tried: HashSet::new(), progress };
    if !is_visible(&reducer.best.difference.expected, &reducer.best.difference.actual) {
        let revealed = tidy::with_globals_printed(&reducer.best.difference.program);
        let revealed = revealed.map(|source| reducer.test(&source)).transpose()?.flatten();
        let shows = |(found, _): &(Specimen, Shape)| is_visible(&found.difference.expected, &found.difference.actual);
        revealed.into_iter().filter(shows).for_each(|kept| reducer.keep(kept));
    }
    reducer.lower_slow_bounds(FEW_BOUNDS)?;
    reducer.remove_items(false)?;
    reducer.lower_slow_bounds(usize::MAX)?;
    reducer.shrink()?;
    reducer.gamble(inline::functions)?;
    let before = size(reducer.source());
    reducer.pass(edits::simplify_to_edges)?;
    if size(reducer.source()) < before {
        reducer.shrink()?;
    }
    // Runs of other engines vary, so their counts keep a margin.
    reducer.lower_integers(if bug.is_exact() { 1 } else { 2 }, |_, _, value| value >= 10)?;
    reducer.attempt(tidy::renamed(&reducer.shape, reducer.source()))?;
    reducer.pass(inline::arrows)?;
    reducer.format()?;
    Ok(reducer.best)
}

struct Reducer<'a> {
    bug: &'a Bug<'a>,
    best: Specimen,
    shape: Shape,
    /// The fingerprints of programs that lack the bug.
    tried: HashSet<u64>,
    progress: &'a (dyn Fn(&str) + Sync),
}

/// Each edit must lower this, so reduction ends. Brackets count last, as edits add them to be safe.
fn size(source: &str) -> (usize, usize, usize) {
    let count = |is_counted: fn(u8) -> bool| source.bytes().filter(|&byte| is_counted(byte)).count();
    let words = count(|byte| !byte.is_ascii_whitespace() && !b"(){};".contains(&byte));
    (
        words,
        count(|byte| !matches!(byte, b'0' | b'1') && byte.is_ascii_alphanumeric()),
        count(|byte| matches!(byte, b'{' | b';')),
    )
}

impl Reducer<'_> {
    fn source(&self) -> &str {
        self.best.source()
    }

    /// Runs the passes until none of them helps.
    fn shrink(&mut self) -> Result<()> {
        loop {
            let before = size(self.source());
            let fine = FINE.into_iter().filter({
                let is_small = self.source().len() < SMALL_BYTES;
                move |_| is_small
            });
            for pass in COARSE.into_iter().chain(fine) {
                if self.pass(pass)? {
                    self.remove_items(false)?;
                }
            }
            // An item cannot be cut out of the parentheses that edits have put around it.
            self.format()?;
            self.remove_items(true)?;
            if size(self.source()) >= before {
                return Ok(());
            }
        }
    }

    /// Makes each edit even though it grows the program, and goes back unless shrinking then ends lower.
    fn gamble(&mut self, list: Pass) -> Result<()> {
        let mut next = 0;
        while self.source().len() < TINY_BYTES && !interrupt::requested() {
            let Some(edit) = list(&self.shape, self.source()).into_iter().nth(next) else { break };
            let before = (self.best.clone(), self.shape.clone());
            if self.attempt(self.apply(&edit))? {
                self.remove_items(false)?;
                self.shrink()?;
            }
            if size(self.source()) >= size(before.0.source()) {
                self.keep(before);
                next += 1;
            }
        }
        Ok(())
    }

    /// Removes statements and members, or the items of lists with commas: outer lists first, long runs first.
    fn remove_items(&mut self, has_commas: bool) -> Result<()> {
        let mut level = Level { has_commas, depth: 0 };
        while self.shape.lists.iter().any(|list| list.depth >= level.depth) {
            let lengths = level.lists(&self.shape).map(<[Span]>::len);
            let items = if has_commas { lengths.max().unwrap_or(0) } else { lengths.sum() };
            for step in (0..=(items / 2).max(1).ilog2()).rev() {
                self.pass(|shape, _| edits::remove_runs(shape, level, 1 << step))?;
            }
            level.depth += 1;
        }
        Ok(())
    }

    /// Tries each edit in turn, as many at once as there are cores, and takes the first that keeps the bug.
    /// Returns whether any did.
    fn pass(&mut self, list: impl Fn(&Shape, &str) -> Vec<Edit>) -> Result<bool> {
        let (mut edits, mut next, mut has_helped) = (list(&self.shape, self.source()), 0, false);
        while next < edits.len() && !interrupt::requested() {
            let (mut batch, limit) = (Vec::new(), size(self.source()));
            while batch.len() < rayon::current_num_threads() && next < edits.len() {
                let edited = self.apply(&edits[next]).filter(|source| size(source) < limit);
                let edited = edited.filter(|source| !self.tried.contains(&fingerprint(source)));
                batch.extend(edited.map(|source| (next, source)));
                next += 1;
            }
            let test =
                |(index, source): &(usize, String)| self.test(source).map(|found| Some((*index, found?))).transpose();
            let found = batch.par_iter().find_map_first(test).transpose()?;
            let tested = batch.iter().take_while(|(index, _)| found.as_ref().is_none_or(|found| *index < found.0));
            self.tried.extend(tested.map(|(_, source)| fingerprint(source)));
            if let Some((index, kept)) = found {
                self.keep(kept);
                (edits, next, has_helped) = (list(&self.shape, self.source()), index, true);
            }
        }
        Ok(has_helped)
    }

    fn apply(&self, edit: &Edit) -> Option<String> {
        let source = self.source();
        let spoils_pinned = |(span, fill): &(Span, Vec<Fill>)| {
            let cuts =
                |&pinned: &Span| span.start < pinned.end && pinned.start < span.end && !span.contains_inclusive(pinned);
            self.shape.pinned.iter().any(cuts) || self.shape.pinned.contains(span) && !fill.is_empty()
        };
        if edit.iter().any(spoils_pinned) {
            return None;
        }
        let text = |fill: &Fill| match *fill {
            Fill::Text(text) => text,
            Fill::Source(span) => &source[span],
        };
        splice(source, edit.iter().map(|(span, fill)| (*span, fill.iter().map(text).collect())).collect())
    }

    fn test(&self, source: &str) -> Result<Option<(Specimen, Shape)>> {
        let Some(shape) = Shape::of(source, self.best.difference.program.loading) else { return Ok(None) };
        if source.len() < SMALL_BYTES {
            let free = self.shape.free_names(self.source());
            let is_bound = |name: &&str| free.contains(name) || ["undefined", "NaN", "JSON", "console"].contains(name);
            if !shape.free_names(source).iter().all(is_bound) {
                return Ok(None);
            }
        }
        Ok(self.bug.shown_by(source.to_owned(), &self.best)?.map(|specimen| (specimen, shape)))
    }

    fn keep(&mut self, (specimen, shape): (Specimen, Shape)) {
        if specimen.blame.rule != self.best.blame.rule {
            self.tried.clear();
        }
        (self.best, self.shape) = (specimen, shape);
        (self.progress)(self.source());
    }

    fn format(&mut self) -> Result<bool> {
        let formatted = tidy::formatted(self.source(), self.best.difference.program.loading);
        self.attempt(formatted.filter(|formatted| formatted != self.source()))
    }

    fn attempt(&mut self, source: Option<String>) -> Result<bool> {
        let kept = source.map(|source| self.test(&source)).transpose()?.flatten();
        Ok(kept.map(|kept| self.keep(kept)).is_some())
    }

    /// Later edits change how soon a function gets hot, so bounds keep a margin until the end.
    fn lower_slow_bounds(&mut self, most: usize) -> Result<()> {
        let is_slow = |shape: &Shape, span, value| {
            value >= SLOW_BOUND
                && (shape.integers.len() < 100 || shape.loops.iter().any(|repeat| repeat.test.contains_inclusive(span)))
        };
        let slow = self.shape.integers.iter().filter(|&&(span, value)| is_slow(&self.shape, span, value));
        if slow.count() <= most { self.lower_integers(4, is_slow) } else { Ok(()) }
    }

    /// Bisects each wanted integer down to `margin` times the lowest value that keeps the bug.
    fn lower_integers(&mut self, margin: u64, is_wanted: impl Fn(&Shape, Span, u64) -> bool) -> Result<()> {
        for index in 0..self.shape.integers.len() {
            let (span, value) = self.shape.integers[index];
            if value >= EDGE_VALUE || !is_wanted(&self.shape, span, value) || interrupt::requested() {
                continue;
            }
            let with = |value: u64| splice(self.source(), vec![(span, value.to_string())]);
            let holds = |value| Ok(with(value).map(|source| self.test(&source)).transpose()?.flatten().is_some());
            // Small bounds run soonest, and two digits are enough.
            let mut high = value.min(10);
            while high < value && !holds(high)? {
                high = value.min(high * 10);
            }
            let unit = 10u64.pow(high.ilog10().saturating_sub(1));
            let low = 10u64.pow((high - 1).ilog10()) / unit * u64::from(high > 10);
            let lowest = first_true(low, high.div_ceil(unit), |count| holds(count * unit))? * unit;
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
