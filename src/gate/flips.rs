//! The URLs on which two policies disagree.
//!
//! A verdict can flip only where the winner on one side is a rule that the other side lacks.

use std::cell::OnceCell;

use foldhash::HashSet;

use crate::common::side::{Side, Sides};
use crate::prover::{Region, every};
use crate::robots::Verdict;
use crate::robots::{Policy, Rule, Subset};
use crate::site::RuleId;

/// A rule that only one side has.
#[derive(Clone, Copy)]
pub struct UnsharedRule<'a> {
    pub rule: &'a Rule,
    pub side: Side,
}

impl UnsharedRule<'_> {
    pub fn id(self) -> RuleId {
        RuleId { side: self.side, rule: self.rule.id }
    }

    /// The new verdict on the URLs that it flips.
    pub fn verdict_now(self) -> Verdict {
        match self.side {
            Side::New => self.rule.verdict,
            Side::Old => !self.rule.verdict,
        }
    }
}

/// The rules of one side that the other lacks.
struct Unshared {
    by_rule: Vec<bool>,
    allowing: OnceCell<Subset>,
    blocking: OnceCell<Subset>,
}

pub struct Flips<'a> {
    pub policies: Sides<&'a Policy>,
    unshared: Sides<Unshared>,
}

impl<'a> Flips<'a> {
    pub fn new(old: &'a Policy, new: &'a Policy) -> Self {
        let policies = Sides { old, new };
        let unshared = Sides::from_fn(|side| {
            let (own, other) = (policies[side], policies[side.other()]);
            let others: HashSet<_> = other.rules().iter().map(|rule| other.identity(rule)).collect();
            let by_rule = own.rules().iter().map(|rule| !others.contains(&own.identity(rule))).collect();
            Unshared { by_rule, allowing: OnceCell::new(), blocking: OnceCell::new() }
        });
        Self { policies, unshared }
    }

    /// Whether a rule of `side` is on that side only.
    pub fn is_cause(&self, rule: &Rule, side: Side) -> bool {
        self.unshared[side].by_rule[rule.id]
    }

    fn causes_with(&self, side: Side, verdict: Verdict) -> &Subset {
        let subset = match verdict {
            Verdict::Allowed => &self.unshared[side].allowing,
            Verdict::Blocked => &self.unshared[side].blocking,
        };
        subset.get_or_init(|| {
            Subset::of(self.policies[side], |rule| rule.verdict == verdict && self.is_cause(rule, side))
        })
    }

    /// The gained rules, then the lost ones.
    pub fn causes(&self) -> impl Iterator<Item = UnsharedRule<'a>> {
        [Side::New, Side::Old].into_iter().flat_map(move |side| {
            let rules = self.policies[side].rules().iter().filter(move |rule| self.is_cause(rule, side));
            rules.map(move |rule| UnsharedRule { rule, side })
        })
    }

    /// Regions that together hold the URLs that `cause` flips against a winner on the other side that
    /// `against` takes. `narrow` gives the parts of the rule's own URLs to look in.
    pub fn regions<'r>(
        &'r self,
        cause: UnsharedRule<'a>,
        narrow: impl Fn(Region<'r>) -> Vec<Region<'r>> + 'r,
        against: impl Fn(Option<&Rule>) -> bool + Copy + 'r,
    ) -> impl Iterator<Item = Region<'r>> {
        let (own, other) = (self.policies[cause.side], self.policies[cause.side.other()]);
        let opposite = !cause.rule.verdict;
        own.ranks_of(cause.rule).flat_map(move |rank| {
            // A stronger rule that both sides have wins on both, so of the stronger ones only causes are rivals.
            let stronger = other.count_stronger_than(own, rank);
            let rivals = move |glob, limit| {
                let changed = std::iter::once_with(move || {
                    self.causes_with(cause.side.other(), opposite).near(glob, 0..stronger.min(limit))
                });
                let weaker = other.with_verdict(opposite).near(glob, stronger..limit);
                weaker.chain(changed.flatten()).filter(move |&rank| against(Some(other.rule_at(rank))))
            };
            let won = narrow(Region::won_by(own, rank)).into_iter();
            let parts = won.flat_map(move |region| region.split_among(other, &every, opposite, rivals));
            parts.filter(move |(winner, _)| against(*winner)).map(|(_, part)| part)
        })
    }
}
