//! Changes an input so that one expression or statement of its program changes and the rest stays.

use crate::{Dialect, fresh_input, generate};
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};

/// A variant of `input`. With a `donor`, the new part may be one of the same type from the donor's program.
pub fn mutate(input: &[u8], donor: Option<&[u8]>, dialect: &Dialect, rng: &mut impl Rng) -> Vec<u8> {
    let mut input = input.to_vec();
    for _ in 0..rng.random_range(1..=4) {
        input = replace_one(&input, donor, dialect, rng).unwrap_or_else(|| fresh_input(rng));
    }
    input
}

fn replace_one(input: &[u8], donor: Option<&[u8]>, dialect: &Dialect, rng: &mut impl Rng) -> Option<Vec<u8>> {
    let program = generate(input, dialect);
    let uses: Vec<_> = program.uses().into_iter().filter(|used| !used.bytes.is_empty()).collect();
    let old = uses.choose(rng)?;
    let mut changed = input[..old.bytes.start].to_vec();
    if let Some(donor) = donor.filter(|_| rng.random_bool(0.3)) {
        let other = generate(donor, dialect);
        let parts: Vec<_> = other.uses().into_iter().filter(|used| used.rule.ty == old.rule.ty).collect();
        changed.extend(parts.choose(rng).map_or(&[][..], |part| &donor[part.bytes.clone()]));
    }
    changed.extend(fresh_input(rng));
    // The new part takes as many bytes as it needs; the old ones resume where it ends.
    let trial = generate(&changed, dialect);
    let new = trial.uses().into_iter().find(|used| used.bytes.start == old.bytes.start && used.rule.ty == old.rule.ty);
    if let Some(new) = new {
        changed.splice(new.bytes.end..new.bytes.end, input[old.bytes.end..].iter().copied());
    }
    changed.truncate(generate(&changed, dialect).bytes_used);
    Some(changed)
}
