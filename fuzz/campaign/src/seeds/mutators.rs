//! Small changes to someone else's JavaScript. Each gives the span to replace, and the new text.

use super::Seed;
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};
use std::ops::Range;

pub const EDGES: &[&str] = &[
    "0",
    "1",
    "(-1)",
    "(-0)",
    "0.5",
    "(-1.5)",
    "31",
    "32",
    "255",
    "NaN",
    "Infinity",
    "1073741824",
    "2147483647",
    "(-2147483648)",
    "4294967295",
    "9007199254740991",
    "undefined",
    "null",
    "true",
    "\"1\"",
];
/// Operators that may take each other's place.
const OPERATORS: &[&[&str]] =
    &[&["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", ">>>"], &["<", "<=", ">", ">=", "==", "!=", "===", "!=="]];
/// `@` is the operand and `#` an edge value. `$late` turns true once the seed is hot.
const WRAPPERS: &[&str] = &[
    "($late ? # : (@))",
    "($late ? # : (@))",
    "((@) | 0)",
    "((@) >>> 0)",
    "(-(@))",
    "((@) * #)",
    "((@) % #)",
    "Math.abs((@))",
    "Math.floor((@))",
    "Math.max((@), #)",
    "[(@), #][$late & 1]",
    "({ x: (@) }).x",
    "(($value) => ($see($value), $value))((@))",
];

type Change = Option<(Range<usize>, String)>;

/// One change to `seed`, which may take a part of `donor`.
pub fn change(seed: &Seed, donor: &Seed, rng: &mut impl Rng) -> Change {
    match rng.random_range(0..10) {
        0..=2 => Some((seed.outline.numbers.choose(rng)?.clone(), (*EDGES.choose(rng)?).to_owned())),
        3 | 4 => swap_operator(seed, rng),
        5..=7 => wrap_operand(seed, rng),
        8 => repeat_statement(seed, rng),
        _ => splice_statement(seed, donor, rng),
    }
}

fn swap_operator(seed: &Seed, rng: &mut impl Rng) -> Change {
    let span = seed.outline.operators.choose(rng)?.clone();
    let kin = OPERATORS.iter().find(|kin| kin.contains(&&seed.source[span.clone()]))?;
    Some((span, format!(" {} ", kin.choose(rng)?)))
}

fn wrap_operand(seed: &Seed, rng: &mut impl Rng) -> Change {
    let span = seed.outline.operands.choose(rng)?.clone();
    let text = WRAPPERS.choose(rng)?.replace('#', EDGES.choose(rng)?).replace('@', &seed.source[span.clone()]);
    Some((span, format!(" {text}")))
}

fn repeat_statement(seed: &Seed, rng: &mut impl Rng) -> Change {
    let span = seed.outline.statements.choose(rng)?.clone();
    let count = [0, 2, 20].choose(rng)?;
    Some((span.clone(), format!("for (let $turn = 0; $turn < {count}; $turn++) {{ {} }}", &seed.source[span])))
}

fn splice_statement(seed: &Seed, donor: &Seed, rng: &mut impl Rng) -> Change {
    let span = seed.outline.statements.choose(rng)?.clone();
    let part = &donor.source[donor.outline.statements.choose(rng)?.clone()];
    Some((span.clone(), format!("{{ try {{ {part} }} catch ($error) {{}} {} }}", &seed.source[span])))
}
