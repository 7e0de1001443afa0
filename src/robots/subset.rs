//! Some of a policy's globs, indexed apart, so that a search for rivals need not pass over the rest.

use std::ops::Range;

use super::{Policy, Rule};
use crate::robots::pattern::GlobIndex;

#[derive(Debug)]
pub struct Subset {
    index: GlobIndex,
    /// The rank in the policy of each glob in `index`, ascending.
    ranks: Vec<usize>,
}

impl Subset {
    pub fn of(policy: &Policy, keep: impl Fn(&Rule) -> bool) -> Self {
        let ranks: Vec<usize> =
            (0..policy.index().len()).filter(|&rank| keep(policy.rule_at(rank))).collect();
        Self { index: GlobIndex::new(ranks.iter().map(|&rank| policy.index().glob(rank))), ranks }
    }

    /// Of `ranks`, those that are in the subset and can share a URL with `glob`.
    pub fn near<'a>(&'a self, glob: &'a str, ranks: Range<usize>) -> impl Iterator<Item = usize> {
        let id = |rank| self.ranks.partition_point(|&other| other < rank);
        self.index.near(glob, id(ranks.start)..id(ranks.end)).map(|id| self.ranks[id])
    }
}
