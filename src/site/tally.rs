//! Adds up the URLs whose verdict flips between two policies.

use foldhash::HashMap;

use crate::common::side::{Side, Sides};
use crate::robots::{RuleSet, Verdict, verdict_of};

/// Names a rule of either policy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RuleId {
    pub side: Side,
    pub rule: usize,
}

/// A `T` for each direction, and one for each rule that wins a flipped URL on its side.
#[derive(Debug)]
pub struct FlipTally<T> {
    pub rules: Sides<RuleSet>,
    pub blocked: T,
    pub allowed: T,
    pub by_rule: HashMap<RuleId, T>,
}

impl<T: Default> FlipTally<T> {
    pub fn new(rules: Sides<RuleSet>) -> Self {
        Self { rules, blocked: T::default(), allowed: T::default(), by_rule: HashMap::default() }
    }

    /// If `url` flips, calls `count` on each total that it belongs to, and returns its new verdict.
    pub fn add(&mut self, url: &str, count: impl Fn(&mut T)) -> Option<Verdict> {
        let path = self.rules.new.dialect().path(url);
        let winners = Sides::from_fn(|side| self.rules[side].decide(&path));
        let now = verdict_of(winners.new);
        if verdict_of(winners.old) == now {
            return None;
        }
        count(if now.blocks() { &mut self.blocked } else { &mut self.allowed });
        for side in [Side::Old, Side::New] {
            if let Some(rule) = winners[side] {
                count(self.by_rule.entry(RuleId { side, rule: rule.id }).or_default());
            }
        }
        Some(now)
    }
}
