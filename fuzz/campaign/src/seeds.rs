//! The user's own JavaScript as a source of programs: numbers become edge values, and cold code is made hot.

use crate::Watcher;
use anyhow::{Result, ensure};
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};
use std::path::Path;
use tierdiff_generator::HELPERS;
use tierdiff_oracle::program::{Program, javascript_files};
use tierdiff_oracle::syntax::{Outline, outline};

const MOST_SEED_BYTES: usize = 64 << 10;
const EDGES: &[&str] = &[
    "0",
    "1",
    "(-1)",
    "(-0)",
    "0.5",
    "31",
    "32",
    "255",
    "NaN",
    "Infinity",
    "2147483647",
    "(-2147483648)",
    "4294967295",
    "undefined",
];
/// What may differ between two correct runs, or reaches outside the realm. A seed that mentions one is left out.
const UNFIT: &[&str] = &[
    "Date",
    "random",
    "performance",
    "WeakRef",
    "FinalizationRegistry",
    ".stack",
    ".caller",
    ".message",
    "require(",
    "quit(",
    "readline",
    "os.",
    "writeFile",
    "load(",
];

#[derive(Default)]
pub struct Seeds(Vec<(String, Outline)>);

impl Seeds {
    pub fn read(folder: &Path, watcher: &dyn Watcher) -> Result<Seeds> {
        let (mut seeds, mut unfit) = (Vec::new(), 0);
        ensure!(folder.exists(), "cannot read {}: there is no such folder", folder.display());
        for path in javascript_files(folder) {
            let source = match path.and_then(|path| Program::read(&path)) {
                Ok(program) => program.source.replacen("#!", "//", usize::from(program.source.starts_with("#!"))),
                Err(error) => {
                    watcher.warn(&format!("{error:#}"));
                    continue;
                }
            };
            let is_fit = source.len() <= MOST_SEED_BYTES && !UNFIT.iter().any(|word| source.contains(word));
            match is_fit.then(|| outline(&source)).flatten() {
                Some(outline) => seeds.push((source, outline)),
                None => unfit += 1,
            }
        }
        if unfit > 0 {
            watcher.warn(&format!(
                "{unfit} seeds are left out: too large, not a script, or using the clock, randomness or the host"
            ));
        }
        ensure!(!seeds.is_empty(), "{} has no JavaScript that can serve as a seed", folder.display());
        Ok(Seeds(seeds))
    }

    pub fn mutant(&self, warm_up: u32, rng: &mut impl Rng) -> Option<String> {
        let (source, outline) = self.0.choose(rng)?;
        let mut source = source.clone();
        let share = (1.5 / outline.numbers.len() as f64).min(0.5);
        for number in outline.numbers.iter().rev() {
            if rng.random_bool(share) {
                source.replace_range(number.clone(), EDGES.choose(rng)?);
            }
        }
        // The whole seed runs once as a function, or many times if none of its own functions can be called.
        let mut values = |count| EDGES.sample(rng, count).copied().collect::<Vec<_>>().join(", ");
        let mut calls = String::new();
        for function in outline.functions.iter().filter(|name| !name.starts_with('$')).take(4) {
            calls += &format!("$run({function}, {}, [1, 2, 3], [2, 5], [4]);\n", warm_up + 1);
            calls +=
                &format!("$run({function}, {}, [{}], [{}], [{}]);\n", warm_up + 7, values(5), values(4), values(3));
        }
        let times = if calls.is_empty() { warm_up + 2 } else { 1 };
        Some(format!("{HELPERS}\nfunction seed() {{\n{source}\n;{calls}}}\n$run(seed, {times}, [], [], []);\n"))
    }
}
