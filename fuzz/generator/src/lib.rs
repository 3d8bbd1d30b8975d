//! Turns any bytes into a JavaScript program that aims at what JIT compilers assume.
//!
//! The language is tables of typed templates in `rules/`. A program draws a subset of them, fills their holes
//! into a tree, and prints it.

mod builder;
mod choices;
mod dialect;
mod drills;
mod grammar;
mod menu;
mod mutate;
mod plan;
mod rounds;
mod scope;
mod tree;
mod types;

pub use dialect::{Dialect, Drills};
pub use drills::Focus;
pub use menu::{FAVOURITES, favour};
pub use mutate::mutate;
pub use tree::{HELPERS, Program};

use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

/// More than almost any program takes.
const INPUT_BYTES: usize = 8192;

/// The program that `bytes` stand for. Fewer bytes give a smaller one.
pub fn generate(bytes: &[u8], dialect: &Dialect) -> Program {
    let mut builder = builder::Builder::new(bytes, dialect);
    if builder.choices.percent(dialect.drills.percent) { builder.drills() } else { builder.program() }
}

/// The template of each rule.
pub fn templates() -> impl ExactSizeIterator<Item = &'static str> {
    grammar::GRAMMAR.rules.iter().map(|rule| rule.text)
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
