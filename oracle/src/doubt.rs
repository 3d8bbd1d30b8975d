//! A finding whose rule or tier one program cannot settle, and which so waits for others.

use crate::blame::Blame;
use crate::compare::{Case, Difference};
use crate::engine::Engine;
use crate::finding::Finding;
use crate::run::Way;
use crate::store::Pending;
use anyhow::Result;
use t8_config::{Mode, Tier};

/// This many sightings of a cause that is in doubt are reduced, however little they promise.
const REDUCTIONS: u64 = 3;
/// No more than this many are reduced in the hope of a lower tier.
const MOST_REDUCTIONS: u64 = 8;

pub(crate) struct Doubt {
    pub finding: Finding,
    pub original: Difference,
    pub pending: Option<Pending>,
    pub question: Question,
}

#[derive(Clone)]
pub(crate) struct Question {
    /// The rules that may be at fault instead.
    pub rivals: Vec<Blame>,
    /// Only Turbofan is wrong, but Maglev has the rule too.
    may_be_lower: bool,
    reductions: u64,
}

impl Doubt {
    /// The doubt, if there is any, about a finding that came from `original`, which was blamed as `first`.
    pub fn about(
        engine: &dyn Engine,
        finding: &Finding,
        original: &Difference,
        first: &Blame,
    ) -> Result<Option<Doubt>> {
        let Some(rule) = &finding.blame.rule else { return Ok(None) };
        let in_maglev = original.failing.with(|setup| (setup.mode, setup.deopt_at) = (Mode::Maglev, None));
        let may_be_lower = finding.difference.failing.mode.tier() > Tier::Maglev
            && engine.info().has(Mode::Maglev)
            && engine.run(&original.program, &in_maglev, Way::Quick)?.insight.fired(rule).is_some();
        // Turbofan runs passes twice, so there any rule may feed an earlier one.
        let mut rivals = Vec::new();
        for rival in finding.blame.rivals(engine, &finding.difference, may_be_lower)? {
            if rival.underlies(first, engine, original)? {
                rivals.push(rival);
            }
        }
        let question = Question { rivals, may_be_lower, reductions: 1 };
        let is_open = may_be_lower || !question.rivals.is_empty();
        Ok(is_open.then(|| Doubt { finding: finding.clone(), original: original.clone(), pending: None, question }))
    }

    /// The less doubtful of two about one cause. The other is let go.
    pub fn or(self, other: Doubt) -> Result<Doubt> {
        let weight = |doubt: &Doubt| (doubt.question.rivals.len(), doubt.question.may_be_lower);
        let (mut kept, dropped) = if weight(&other) < weight(&self) { (other, self) } else { (self, other) };
        kept.question.reductions += dropped.question.reductions;
        // The same program is held under the same name.
        let is_apart = |_: &Pending| dropped.original.program != kept.original.program;
        dropped.pending.filter(is_apart).map(Pending::release).transpose()?;
        Ok(kept)
    }
}

impl Question {
    /// Whether another sighting is worth reducing: it is among the first, is in a lower tier, or does without a rival.
    pub fn may_be_answered_by(&self, engine: &dyn Engine, difference: &Difference) -> Result<bool> {
        let is_lower = self.may_be_lower && difference.failing.mode.tier() <= Tier::Maglev;
        if self.reductions < if is_lower { MOST_REDUCTIONS } else { REDUCTIONS } {
            return Ok(true);
        }
        for rival in &self.rivals {
            if !rival.cures(&Case::of(engine, difference), &difference.failing)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
