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
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use xxhash_rust::xxh3::xxh3_64;

type Pass = fn(&Shape, &str) -> Vec<Edit>;

/// Passes that are worth their tries on a program of any size.
const COARSE: [Pass; 3] = [edits::unwrap, edits::remove_optional, edits::simplify];
/// Passes that take time in proportion to the square of the program, and wait until it is [`SMALL_BYTES`].
const FINE: [Pass; 8] = [
    inline::descriptions,
    inline::parameters,
    inline::variables,
    inline::functions,
    inline::iterations,
    edits::return_early,
    edits::print_directly,
    edits::drop_methods,
];
/// Below this size an edit may leave no name unbound. Above it, most such names are in code that never runs.
const SMALL_BYTES: usize = 20_000;
/// Up to this size, a program may grow in the hope of shrinking further.
const TINY_BYTES: usize = 2_000;
/// A loop's bound from this size on slows every run down.
const SLOW_BOUND: u64 = 2000;
/// More slow bounds than this mostly belong to code that is about to go.
const FEW_BOUNDS: usize = 4;
/// How many edits in a row are kept before the result is verified.
const MOST_TRUST: usize = 32;
/// An integer from this size on is an edge value, and not a count.
const EDGE_VALUE: u64 = 1_000_000_001;

/// What a reduction has found.
pub(crate) struct Reduction {
    /// The smallest program with the bug, or when interrupted the best so far.
    pub best: Specimen,
    /// Programs on the way that failed through an earlier rule.
    pub leads: Vec<Specimen>,
}

/// `progress` is given each better program.
pub(crate) fn reduce(bug: &Bug, start: Specimen, progress: &(dyn Fn(&str) + Sync)) -> Result<Reduction> {
    let (trail, leads, tried) = Default::default();
    let Some(shape) = Shape::of(start.source(), start.difference.program.loading) else {
        return Ok(Reduction { best: start, leads });
    };
    let mut reducer = Reducer { bug, best: start, shape, trail, trust: MOST_TRUST, leads, tried, progress };
    if !is_visible(&reducer.best.difference.expected, &reducer.best.difference.actual) {
        let revealed = tidy::with_globals_printed(&reducer.best.difference.program);
        let revealed = revealed.map(|source| reducer.test(&source)).transpose()?.flatten();
        let shows = |(found, _): &(Specimen, Shape)| is_visible(&found.difference.expected, &found.difference.actual);
        revealed.filter(shows).map(|kept| reducer.keep(kept)).transpose()?;
        reducer.verify()?;
    }
    reducer.lower_slow_bounds(FEW_BOUNDS)?;
    reducer.remove_items(false)?;
    reducer.lower_slow_bounds(usize::MAX)?;
    reducer.clear_the_way()?;
    reducer.shrink()?;
    reducer.gamble(inline::functions)?;
    let before = size(reducer.source());
    reducer.pass(edits::simplify_to_edges)?;
    if size(reducer.source()) < before {
        reducer.shrink()?;
    }
    reducer.verify()?;
    let shrunk = (reducer.best.clone(), reducer.shape.clone());
    reducer.polish()?;
    if !reducer.verify()? {
        (reducer.best, reducer.shape) = shrunk;
        reducer.trust = 0;
        reducer.polish()?;
    }
    Ok(Reduction { best: reducer.best, leads: reducer.leads })
}

struct Reducer<'a> {
    bug: &'a Bug<'a>,
    best: Specimen,
    shape: Shape,
    /// The specimens that `best` came from, back to the last one that was verified. Empty if that is `best` itself.
    trail: Vec<Specimen>,
    /// How long the trail may get. Nearly all that still fails has the same bug, and to make sure takes many runs.
    trust: usize,
    leads: Vec<Specimen>,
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
            // Going back undoes later edits too. They are made again, unless the same edit keeps losing the bug.
            let tried = self.tried.len();
            let has_gone_back = !self.verify()? && self.tried.len() > tried;
            if !has_gone_back && size(self.source()) >= before || interrupt::requested() {
                return Ok(());
            }
        }
    }

    /// Takes out helpers, arguments and parameters, so that the costlier passes have fewer expressions to try.
    fn clear_the_way(&mut self) -> Result<()> {
        if self.source().len() < SMALL_BYTES {
            self.pass(inline::descriptions)?;
            self.remove_items(true)?;
            self.pass(inline::parameters)?;
            self.remove_items(false)?;
        }
        Ok(())
    }

    fn polish(&mut self) -> Result<()> {
        // Runs of other engines vary, so their counts keep a margin.
        self.lower_integers(if self.bug.is_exact() { 1 } else { 2 }, |_, _, value| value >= 10)?;
        self.attempt(tidy::renamed(&self.shape, self.source()))?;
        self.pass(inline::arrows)?;
        self.format().map(drop)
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
                (self.best, self.shape) = before;
                (self.progress)(self.source());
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

    /// Tries each edit in turn, and keeps those after which the program still fails. Returns whether there were any.
    fn pass(&mut self, list: impl Fn(&Shape, &str) -> Vec<Edit>) -> Result<bool> {
        let (mut next, mut has_helped) = (0, false);
        while let Some((index, found)) = self.first_success(&list(&self.shape, self.source()), next)? {
            has_helped |= self.keep(found)?;
            next = index;
        }
        Ok(has_helped)
    }

    /// The first of `edits`, from number `start` on, after which the program still fails. Every core searches.
    fn first_success(&mut self, edits: &[Edit], start: usize) -> Result<Option<(usize, (Specimen, Shape))>> {
        let (next, end, limit) = (AtomicUsize::new(start), AtomicUsize::new(edits.len()), size(self.source()));
        let search = |_| {
            let mut failed = Vec::new();
            loop {
                let index = next.fetch_add(1, Relaxed);
                if index >= end.load(Relaxed) || interrupt::requested() {
                    return Ok((failed, None));
                }
                let Some(source) = self.apply(&edits[index]).filter(|source| size(source) < limit) else { continue };
                let print = fingerprint(&source);
                if self.tried.contains(&print) || failed.contains(&print) {
                    continue;
                }
                let Some(found) = self.test(&source)? else {
                    failed.push(print);
                    continue;
                };
                end.fetch_min(index, Relaxed);
                return Ok((failed, Some((index, found))));
            }
        };
        let threads = rayon::current_num_threads().min(edits.len().saturating_sub(start));
        let (failed, found): (Vec<_>, Vec<_>) = (0..threads).into_par_iter().map(search).collect::<Result<_>>()?;
        self.tried.extend(failed.into_iter().flatten());
        Ok(found.into_iter().flatten().min_by_key(|found| found.0))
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

    /// Returns whether it was kept for now.
    fn keep(&mut self, (specimen, shape): (Specimen, Shape)) -> Result<bool> {
        self.trail.push(std::mem::replace(&mut self.best, specimen));
        self.shape = shape;
        let is_kept = self.trail.len() <= self.trust || self.verify()?;
        (self.progress)(self.source());
        Ok(is_kept)
    }

    /// Returns whether `best` has the bug. If not, goes back to before the edit that lost it.
    fn verify(&mut self) -> Result<bool> {
        let mut trail = std::mem::take(&mut self.trail);
        if trail.is_empty() {
            return Ok(true);
        }
        if self.bug.is_in(&self.best)? {
            self.trust = MOST_TRUST.min(self.trust * 2);
            return Ok(true);
        }
        let lead = self.bug.as_lead(&self.best, &self.leads)?;
        self.leads.extend(lead);
        let first_lost = first_true(0, trail.len() as u64, |at| Ok(!self.bug.is_in(&trail[at as usize])?))? as usize;
        self.tried.insert(fingerprint(trail.get(first_lost).unwrap_or(&self.best).source()));
        self.trust /= 4;
        self.best = trail.swap_remove(first_lost - 1);
        self.shape = Shape::of(self.source(), self.best.difference.program.loading).expect("it has been parsed before");
        Ok(false)
    }

    fn format(&mut self) -> Result<bool> {
        let formatted = tidy::formatted(self.source(), self.best.difference.program.loading);
        self.attempt(formatted.filter(|formatted| formatted != self.source()))
    }

    fn attempt(&mut self, source: Option<String>) -> Result<bool> {
        let kept = source.map(|source| self.test(&source)).transpose()?.flatten();
        kept.map_or(Ok(false), |kept| self.keep(kept))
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
            let Some(&(span, value)) = self.shape.integers.get(index) else { break };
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
