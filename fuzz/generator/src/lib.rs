//! Turns any bytes into a JavaScript program that aims at what JIT compilers assume.
//!
//! The language is four tables of typed templates in `rules/`. A program draws a subset of them, fills their holes
//! into a tree, and prints it.

mod builder;
mod choices;
mod dialect;
mod grammar;
mod menu;
mod mutate;
mod plan;
mod scope;
mod tree;
mod types;

pub use dialect::Dialect;
pub use mutate::mutate;
pub use tree::{HELPERS, Program};

use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

/// More than almost any program takes.
const INPUT_BYTES: usize = 4096;

/// The program that `bytes` stand for. Fewer bytes give a smaller one.
pub fn generate(bytes: &[u8], dialect: &Dialect) -> Program {
    builder::Builder::new(bytes, dialect).program()
}

/// Random bytes, enough for one program.
pub fn fresh_input(rng: &mut impl Rng) -> Vec<u8> {
    let mut bytes = vec![0; INPUT_BYTES];
    rng.fill_bytes(&mut bytes);
    bytes
}

/// The randomness of program number `index` under `seed`.
pub fn rng_for(seed: u64, index: u64) -> StdRng {
    let mut key = [0; 32];
    key[..8].copy_from_slice(&seed.to_le_bytes());
    key[8..16].copy_from_slice(&index.to_le_bytes());
    StdRng::from_seed(key)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;

    fn sample(index: u64, dialect: &Dialect) -> Program {
        generate(&fresh_input(&mut rng_for(1, index)), dialect)
    }

    #[test]
    fn the_median_program_has_forty_lines_of_its_own() {
        let own_lines =
            |index| sample(index, &Dialect::default()).source().lines().count() - HELPERS.lines().count() - 1;
        let mut lines: Vec<usize> = (0..501).map(own_lines).collect();
        lines.sort();
        assert!(lines[250] >= 40, "{}", lines[250]);
    }

    #[test]
    fn every_rule_is_used() {
        let dialect = Dialect { one_engine: true, approximate: true, missing: [].into(), ..Dialect::default() };
        let used: HashSet<&str> =
            (0..8000).flat_map(|index| sample(index, &dialect).rules().collect::<Vec<_>>()).collect();
        let unused: Vec<_> =
            grammar::GRAMMAR.rules.iter().map(|rule| rule.text).filter(|text| !used.contains(text)).collect();
        assert_eq!(unused, [""; 0]);
    }

    #[test]
    fn short_and_uniform_inputs_give_small_programs() {
        for byte in 0..=255 {
            for length in [0, 1, 150, 5000] {
                assert!(generate(&vec![byte; length], &Dialect::default()).source().len() < 100_000);
            }
        }
    }

    #[test]
    fn missing_features_are_left_out() {
        let dialect = Dialect { missing: Dialect::probes(), ..Dialect::default() };
        for index in 0..300 {
            let source = sample(index, &dialect).source();
            assert!(!["BigInt", "?.", "await ", ".at("].iter().any(|feature| source.contains(feature)), "{source}");
        }
    }

    #[test]
    fn a_mutant_is_a_different_program_that_keeps_some_of_its_parent() {
        let (dialect, mut rng) = (Dialect::default(), rng_for(2, 0));
        let (mut changed, mut kept, mut lines) = (0, 0, 0);
        for _ in 0..100 {
            let parent = fresh_input(&mut rng);
            let before = generate(&parent, &dialect).source();
            let after = generate(&mutate(&parent, None, &dialect, &mut rng), &dialect).source();
            changed += usize::from(before != after);
            lines += before[HELPERS.len()..].lines().count();
            kept += before[HELPERS.len()..].lines().filter(|line| after.contains(line)).count();
        }
        assert!(changed > 85 && kept * 2 > lines, "{changed} changed, {kept} of {lines} lines kept");
    }
}
