//! The rules that one crawler obeys, and the verdicts they give.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use foldhash::fast::FixedState;

use super::compile::{Compiled, Rule};
use crate::robots::Verdict;
use crate::robots::pattern::{Dialect, GlobIndex, ROBOTS_PATH};

/// The rules of a file that apply to one crawler, indexed for verdicts.
#[derive(Debug)]
pub struct Policy {
    dialect: Dialect,
    compiled: Compiled,
    /// Of the patterns.
    hash: OnceLock<u64>,
    /// The Disallow rules, then the Allow rules.
    by_verdict: [OnceLock<Subset>; 2],
}

impl Policy {
    pub(super) fn new(compiled: Compiled, dialect: Dialect) -> Self {
        Self { dialect, compiled, hash: OnceLock::new(), by_verdict: Default::default() }
    }

    /// Whether the crawler may fetch `url`, which is a path or a full URL.
    pub fn allows(&self, url: &str) -> bool {
        allows(self.decide(&self.dialect.path(url)))
    }

    /// The winning rule for a path that is in this dialect's form.
    pub(crate) fn decide(&self, path: &str) -> Option<&Rule> {
        if self.dialect.exempts_robots_txt() && path == ROBOTS_PATH {
            return None;
        }
        self.decide_among(path, |_| true)
    }

    /// The winning rule if those that `keep` refuses were gone.
    pub(crate) fn decide_among(&self, path: &str, keep: impl Fn(&Rule) -> bool) -> Option<&Rule> {
        let rank = self.index().first_match(path, self.index().len(), |rank| keep(self.rule_at(rank)))?;
        Some(self.rule_at(rank))
    }

    /// That of its crawlers, or the RFC's where the two give the same policy.
    pub(crate) fn dialect(&self) -> Dialect {
        self.dialect
    }

    pub(crate) fn rules(&self) -> &[Rule] {
        &self.compiled.rules
    }

    pub(crate) fn pattern(&self, rule: &Rule) -> &str {
        &self.compiled.patterns[rule.pattern.clone()]
    }

    /// Whether the rule matches every URL.
    pub(crate) fn is_blanket(&self, rule: &Rule) -> bool {
        let pattern = self.pattern(rule);
        matches!(pattern.trim_suffix("*$").trim_matches('*'), "" | "/")
    }

    /// Equal for rules that say the same, wherever they stand.
    pub(crate) fn identity(&self, rule: &Rule) -> (Verdict, &str) {
        (rule.verdict, self.pattern(rule))
    }

    /// The globs of the rules, numbered by rank: 0 beats all others.
    pub(crate) fn index(&self) -> &GlobIndex {
        &self.compiled.index
    }

    pub(crate) fn rule_at(&self, rank: usize) -> &Rule {
        &self.compiled.rules[self.compiled.ranked[rank].rule]
    }

    /// The length by which the glob at `rank` competes.
    pub(crate) fn length_at(&self, rank: usize) -> usize {
        self.compiled.ranked[rank].precedence.length
    }

    pub(crate) fn with_verdict(&self, verdict: Verdict) -> &Subset {
        self.by_verdict[verdict as usize].get_or_init(|| Subset::of(self, |rule| rule.verdict == verdict))
    }

    /// How many globs here would beat the one at `rank` in `other`.
    pub(crate) fn count_stronger_than(&self, other: &Self, rank: usize) -> usize {
        self.compiled.ranked.partition_point(|glob| glob.precedence > other.compiled.ranked[rank].precedence)
    }

    /// The ranks of a rule's globs.
    pub(crate) fn ranks_of(&self, rule: &Rule) -> impl Iterator<Item = usize> + use<'_> {
        self.compiled.ranks[rule.globs.clone()].iter().copied()
    }
}

/// Some of a policy's globs, indexed apart, so that a search for rivals need not pass over the rest.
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

/// The verdict that a winning rule, or the lack of one, gives.
pub fn verdict_of(winner: Option<&Rule>) -> Verdict {
    winner.map_or(Verdict::Allowed, |rule| rule.verdict)
}

pub fn allows(winner: Option<&Rule>) -> bool {
    verdict_of(winner).allows()
}

/// Whether a pattern such as `/admin` stops inside a name, and so matches longer names too.
pub fn is_open_prefix(pattern: &str) -> bool {
    let last_segment = pattern.rsplit('/').next().unwrap_or_default();
    pattern.ends_with(char::is_alphanumeric)
        && !pattern.contains(['*', '?', '&', '='])
        && !last_segment.contains('.')
}

/// Compares policies by what their rules say.
#[derive(Debug)]
pub struct RuleSet(pub(super) Arc<Policy>);

impl std::ops::Deref for RuleSet {
    type Target = Policy;

    fn deref(&self) -> &Policy {
        &self.0
    }
}

impl PartialEq for RuleSet {
    fn eq(&self, other: &Self) -> bool {
        let others = other.rules().iter().map(|rule| other.identity(rule));
        Arc::ptr_eq(&self.0, &other.0)
            || self.dialect == other.dialect && self.rules().iter().map(|rule| self.identity(rule)).eq(others)
    }
}

impl Eq for RuleSet {}

impl Hash for RuleSet {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let of_patterns = || FixedState::default().hash_one(&self.compiled.patterns);
        self.hash.get_or_init(of_patterns).hash(state);
    }
}
