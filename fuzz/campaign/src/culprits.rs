//! The generator's rules that keep showing a bug. In an outside engine only a slow reduction tells one bug from
//! another, so a campaign rests these rules, and spends the time on bugs that it has not met.

use rand::{Rng, RngExt};
use tierdiff_generator::{Program, templates};

/// A rule in more programs than this is too useful to rest.
const COMMON_SHARE: f64 = 0.1;
/// A rule is rested once it is this unlikely to have been in so many differences by chance.
const CHANCE: f64 = 1e-4;
const LEAST_DIFFERENCES: u32 = 3;
/// The share of a rested rule's programs that are run all the same, since the rule may show a second bug.
const RESTED_SHARE: f64 = 0.05;

/// Drills have rules of their own, and each is counted as a program.
#[derive(Default)]
pub struct Culprits {
    programs: Tally,
    drills: Tally,
}

impl Culprits {
    /// What is to be run of `program`.
    pub fn admit(&self, program: Program, rng: &mut impl Rng) -> Option<Program> {
        if self.programs.all.differences + self.drills.all.differences == 0 {
            return Some(program);
        }
        let mut admits =
            |tally: &Tally, program: &Program| !tally.has_rested(&program.rules()) || rng.random_bool(RESTED_SHARE);
        if program.drills().len() > 0 {
            return Some(program.with_drills(|drill| admits(&self.drills, drill)));
        }
        admits(&self.programs, &program).then_some(program)
    }

    /// Counts a program, or each of its drills.
    pub fn count(&mut self, program: &Program, differs: bool) {
        match program.drills().len() {
            0 => self.programs.count(&program.rules(), differs),
            _ => program.drills().for_each(|drill| self.drills.count(&drill.rules(), differs)),
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Counts {
    programs: u64,
    differences: u32,
    is_rested: bool,
}

struct Tally {
    rules: Vec<Counts>,
    all: Counts,
}

impl Default for Tally {
    fn default() -> Tally {
        Tally { rules: vec![Counts::default(); templates().len()], all: Counts::default() }
    }
}

impl Tally {
    fn has_rested(&self, rules: &[usize]) -> bool {
        rules.iter().any(|&rule| self.rules[rule].is_rested)
    }

    /// Counts one program under each of its `rules`.
    fn count(&mut self, rules: &[usize], differs: bool) {
        // A difference that has its culprit says nothing against the program's other rules.
        let is_unexplained = differs && !self.has_rested(rules);
        let add = |counts: &mut Counts| {
            counts.programs += 1;
            counts.differences += u32::from(is_unexplained);
        };
        add(&mut self.all);
        rules.iter().for_each(|&rule| add(&mut self.rules[rule]));
        if !is_unexplained {
            return;
        }
        let chances = rules.iter().filter_map(|&rule| Some((self.chance(self.rules[rule])?, rule)));
        if let Some((_, rule)) = chances.filter(|&(chance, _)| chance < CHANCE).min_by(|a, b| a.0.total_cmp(&b.0)) {
            self.rules[rule].is_rested = true;
        }
    }

    /// A bound on the chance that an innocent rule is in this many differences: `expected ^ n / n!`.
    fn chance(&self, rule: Counts) -> Option<f64> {
        let share = rule.programs as f64 / self.all.programs as f64;
        let expected = share * f64::from(self.all.differences);
        (rule.differences >= LEAST_DIFFERENCES && share <= COMMON_SHARE)
            .then(|| (1..=rule.differences).map(|n| expected / f64::from(n)).product())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::RngExt;
    use tierdiff_generator::rng_for;

    #[test]
    fn only_the_rule_behind_the_differences_is_rested() {
        const GUILTY: usize = 7;
        let (mut tally, mut rng) = (Tally::default(), rng_for(1, 0));
        for _ in 0..5000 {
            let rules: Vec<usize> = (0..200).filter(|&rule| rule == 0 || rng.random_bool(0.02)).collect();
            tally.count(&rules, rules.contains(&GUILTY) && rng.random_bool(0.3));
        }
        let rested: Vec<usize> = (0..200).filter(|&rule| tally.has_rested(&[rule])).collect();
        assert_eq!(rested, [GUILTY]);
    }
}
