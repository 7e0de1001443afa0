//! The URLs on which two policies disagree.
//!
//! A verdict can flip only where the winner on one side is a rule that the other side lacks.

use foldhash::HashSet;

use crate::prover::Region;
use crate::robots::{Policy, Rule, allows};

/// A rule that one side lacks.
pub struct Cause<'a> {
    pub rule: &'a Rule,
    pub is_gained: bool,
}

impl Cause<'_> {
    /// The new verdict on the URLs that it flips.
    pub fn allows_now(&self) -> bool {
        self.rule.allow == self.is_gained
    }
}

pub struct Flips<'a> {
    pub old: &'a Policy,
    pub new: &'a Policy,
    /// By rule id.
    lost: Vec<bool>,
    gained: Vec<bool>,
}

impl<'a> Flips<'a> {
    pub fn new(old: &'a Policy, new: &'a Policy) -> Self {
        let lacking = |side: &Policy, other: &Policy| {
            let others: HashSet<_> = other.rules().iter().map(|rule| other.identity(rule)).collect();
            side.rules().iter().map(|rule| !others.contains(&side.identity(rule))).collect()
        };
        Self { old, new, lost: lacking(old, new), gained: lacking(new, old) }
    }

    pub fn is_possible(&self) -> bool {
        self.lost.contains(&true) || self.gained.contains(&true)
    }

    /// Whether a rule of the new policy, or of the old, is on that side only.
    pub fn is_cause(&self, rule: &Rule, is_new: bool) -> bool {
        if is_new { self.gained[rule.id] } else { self.lost[rule.id] }
    }

    /// The gained rules, then the lost ones.
    pub fn causes(&self) -> impl Iterator<Item = Cause<'a>> {
        [(self.new, true), (self.old, false)].into_iter().flat_map(move |(policy, is_gained)| {
            let rules = policy.rules().iter().filter(move |rule| self.is_cause(rule, is_gained));
            rules.map(move |rule| Cause { rule, is_gained })
        })
    }

    /// Regions that together hold the URLs that `cause` flips, within `narrow`, against a winner on the
    /// other side that `against` takes.
    pub fn regions<'r>(
        &'r self,
        cause: &'r Cause<'a>,
        narrow: impl Fn(Region<'r>) -> Region<'r> + 'r,
        against: impl Fn(Option<&Rule>) -> bool + Copy + 'r,
    ) -> impl Iterator<Item = Region<'r>> {
        let (own, other) = if cause.is_gained { (self.new, self.old) } else { (self.old, self.new) };
        own.ranks_of(cause.rule).flat_map(move |rank| {
            let differs = move |winner: Option<&Rule>| allows(winner) != cause.rule.allow && against(winner);
            narrow(Region::won_by(own, rank)).split(other, differs).map(|(_, part)| part)
        })
    }
}
