//! What the expectations require of one crawler, exceptions included.

use crate::config::{Clauses, Config, Entry, Selector};
use crate::crawlers::Crawler;
use crate::pattern::{self, ANY_QUERY, Dialect, ROBOTS_PATH};
use crate::prover::{Proof, Prover, Region, Undecided};
use crate::robots::{Policy, Robots, Rule, allows};

/// The crawler sets that take in a crawler, each with how specifically it does so.
pub type Standing = Vec<(usize, u8)>;

pub struct Demands<'a> {
    config: &'a Config,
    pub clauses: &'a Clauses,
    dialect: Dialect,
    standing: Standing,
}

/// A URL that breaks an entry, and the rule that decides it.
pub struct Breach<'p> {
    pub rule: Option<&'p Rule>,
    pub example: String,
    /// The glob of the entry that it breaks.
    pub clause: usize,
}

impl<'a> Demands<'a> {
    pub fn standing(config: &Config, crawler: &Crawler, robots: &Robots) -> Standing {
        if config.sets.is_empty() {
            return Vec::new();
        }
        let mut standing = Vec::new();
        for selector in Selector::naming(crawler, robots) {
            let sets = config.sets_by_selector.get(&selector).into_iter().flatten();
            standing.extend(sets.map(|&set| (set, selector.specificity())));
        }
        standing.sort_unstable_by_key(|&(set, specificity)| (set, u8::MAX - specificity));
        standing.dedup_by_key(|(set, _)| *set);
        standing
    }

    /// The groups of `robots` decide which sets the crawler is in.
    pub fn of(config: &'a Config, crawler: &Crawler, robots: &Robots) -> Self {
        let dialect = crawler.dialect();
        Self {
            config,
            clauses: config.clauses(dialect),
            dialect,
            standing: Self::standing(config, crawler, robots),
        }
    }

    pub fn entries(&self) -> impl Iterator<Item = usize> {
        self.standing.iter().flat_map(|&(set, _)| self.config.sets[set].entries.iter().copied())
    }

    pub fn count(&self) -> usize {
        self.standing.iter().map(|&(set, _)| self.config.sets[set].entries.len()).sum()
    }

    fn entry(&self, entry: usize) -> &'a Entry {
        &self.config.entries[entry]
    }

    fn specificity(&self, entry: usize) -> Option<u8> {
        let at = self.standing.binary_search_by_key(&self.entry(entry).set, |&(set, _)| set).ok()?;
        Some(self.standing[at].1)
    }

    /// The entry of a glob in the index, if it applies to this crawler and asks for this verdict.
    pub fn asking(&self, glob: usize, allow: bool) -> Option<usize> {
        let entry = self.clauses.at(glob).0.entry;
        (self.entry(entry).allow == allow && self.specificity(entry).is_some()).then_some(entry)
    }

    /// Whether a must-block entry takes in `text`, which is a URL or a glob.
    pub fn must_block(&self, text: &str) -> bool {
        let index = &self.clauses.index;
        index
            .first_match(text, index.len(), |glob| {
                self.clauses.at(glob).1 && self.asking(glob, false).is_some()
            })
            .is_some()
    }

    /// Whether a must-allow entry lies inside `glob`, or may speak for a URL in it.
    pub fn must_allow_within(&self, glob: &str, prover: &Prover) -> bool {
        let index = &self.clauses.index;
        let mut entries = index
            .near(glob, 0..index.len())
            .filter(|&id| self.clauses.at(id).1 && self.asking(id, true).is_some());
        entries.any(|id| {
            pattern::matches(glob, index.glob(id))
                || self.with_region(id / 2, |region| prover.is_empty(&region.within(glob))) != Ok(true)
        })
    }

    /// Whether the must-allow `clause` is an exception to the must-block entry `block`.
    fn lifts(&self, clause: usize, block: usize) -> bool {
        let clause = &self.clauses.all[clause];
        let Ok(at) = clause.inside.binary_search_by_key(&block, |&(entry, _)| entry) else { return false };
        let (allow, block) = (self.specificity(clause.entry), self.specificity(block));
        allow > block || (allow == block && clause.inside[at].1)
    }

    /// Calls `ask` with the URLs that `clause` speaks for once the opposite entries have had their say.
    pub fn with_region<T>(&self, clause: usize, ask: impl FnOnce(Region<'_>) -> T) -> T {
        let own = &self.clauses.all[clause];
        let allow = self.entry(own.entry).allow;
        let overrides = |glob: usize| match self.asking(glob, !allow) {
            Some(block) if allow => self.clauses.at(glob).1 && !self.lifts(clause, block),
            Some(_) => self.lifts(glob / 2, own.entry),
            None => false,
        };
        let region = Region::matching(self.clauses.glob(clause)).without_any(&self.clauses.index, &overrides);
        ask(if own.skips_queries { region.without(ANY_QUERY) } else { region })
    }

    /// One breach for each rule that breaks `entry`, up to `most`; then whether some part stayed undecided.
    pub fn breaches<'p>(
        &self,
        entry: usize,
        policy: &'p Policy,
        prover: &Prover,
        most: usize,
    ) -> (Vec<Breach<'p>>, Proof<()>) {
        let allow = self.entry(entry).allow;
        let (mut found, mut outcome) = (Vec::<Breach<'p>>::new(), Ok(()));
        for clause in self.clauses.of_entry(entry) {
            // No region holds this URL, but an entry may ask for it by name.
            if self.clauses.glob(clause) == ROBOTS_PATH && allows(policy.decide(ROBOTS_PATH)) != allow {
                found.push(Breach { rule: policy.decide(ROBOTS_PATH), example: ROBOTS_PATH.into(), clause });
            }
            self.with_region(clause, |region| {
                for (winner, part) in region.split(policy, !allow) {
                    let id = winner.map(|rule| rule.id);
                    if found.len() >= most || outcome.is_err() && prover.is_spent() {
                        break;
                    } else if found.iter().any(|breach| breach.rule.map(|rule| rule.id) == id) {
                        continue;
                    }
                    match prover.example(&part, self.dialect) {
                        Ok(Some(example)) => {
                            found.push(Breach { rule: id.map(|id| &policy.rules()[id]), example, clause })
                        }
                        Ok(None) => {}
                        Err(Undecided) => outcome = Err(Undecided),
                    }
                }
            });
        }
        (found, outcome)
    }

    pub fn fails(&self, entry: usize, policy: &Policy, prover: &Prover) -> Proof<bool> {
        let (found, outcome) = self.breaches(entry, policy, prover, 1);
        if found.is_empty() { outcome.map(|()| false) } else { Ok(true) }
    }

    /// A must-block entry that takes in all of the must-allow `entry`, if that leaves it nothing to check.
    pub fn overrider(&self, entry: usize) -> Option<usize> {
        let mut overrider = None;
        for clause in self.clauses.of_entry(entry) {
            let mut blocks = self.clauses.all[clause].inside.iter().map(|&(block, _)| block);
            overrider =
                Some(blocks.find(|&block| self.specificity(block).is_some() && !self.lifts(clause, block))?);
        }
        overrider
    }
}
