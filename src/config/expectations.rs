//! What the expectations require of one crawler, exceptions included.

use std::collections::BTreeSet;

use super::{Config, Entry, EntryPatterns, GlobId, SameAsEntry, Selector, SignalEntry, Variant};
use crate::preferences::{self, SignalBreach};
use crate::prover::{Proof, Prover, Region, Undecided, every};
use crate::robots::Verdict;
use crate::robots::crawlers::Crawler;
use crate::robots::pattern::{self, ANY_QUERY, Dialect, GlobIndex, ROBOTS_PATH};
use crate::robots::{Policy, Robots, Rule, verdict_of};

/// A crawler set that takes in a crawler, and how specifically.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    set: usize,
    specificity: u8,
}

/// Crawlers with equal memberships are held to the same entries.
pub type Membership = Vec<Member>;

pub struct Expectations<'a> {
    config: &'a Config,
    pub patterns: &'a EntryPatterns,
    dialect: Dialect,
    membership: Membership,
}

/// The URLs of some entries.
pub struct EntryUrls<'a> {
    index: &'a GlobIndex,
    chosen: Box<dyn Fn(usize) -> bool + 'a>,
    /// Those of `chosen` whose item has no `except`.
    unconditional: Box<dyn Fn(usize) -> bool + 'a>,
    /// The `except` globs that may make a hole in one of them.
    holes: Vec<&'a str>,
}

impl EntryUrls<'_> {
    /// The part of `region` that none of their patterns matches.
    pub fn outside<'r>(&'r self, region: Region<'r>) -> Region<'r> {
        region.without_any(self.index, &*self.chosen)
    }

    /// Parts that hold every URL of `region` that the entries do not speak of. Inside one item's `except`,
    /// any item that has an `except` is taken to say nothing, which errs towards checking more.
    pub fn all_outside<'r>(&'r self, region: Region<'r>) -> Vec<Region<'r>> {
        let mut parts = vec![self.outside(region.clone())];
        for hole in &self.holes {
            parts.push(region.clone().within(hole).without_any(self.index, &*self.unconditional));
        }
        parts
    }
}

/// A URL that breaks an entry, and the rule that decides it.
pub struct Breach<'p> {
    pub rule: Option<&'p Rule>,
    pub example: String,
    /// The pattern of the entry that it breaks.
    pub pattern: usize,
}

/// What a search for breaches found.
pub struct Breaches<'p> {
    pub found: Vec<Breach<'p>>,
    /// Whether every part was decided.
    pub outcome: Proof<()>,
}

impl<'a> Expectations<'a> {
    pub fn membership(config: &Config, crawler: &Crawler, robots: &Robots) -> Membership {
        if config.sets.is_empty() {
            return Vec::new();
        }
        let mut membership = Vec::new();
        for selector in Selector::naming(crawler, robots) {
            let sets = config.sets_by_selector.get(&selector).into_iter().flatten();
            membership.extend(sets.map(|&set| Member { set, specificity: selector.specificity() }));
        }
        membership.sort_unstable_by_key(|member| (member.set, std::cmp::Reverse(member.specificity)));
        membership.dedup_by_key(|member| member.set);
        membership
    }

    /// The groups of `robots` decide which sets the crawler is in.
    pub fn of(config: &'a Config, crawler: &Crawler, robots: &Robots) -> Self {
        let dialect = crawler.dialect();
        Self {
            config,
            patterns: config.patterns(dialect),
            dialect,
            membership: Self::membership(config, crawler, robots),
        }
    }

    pub fn entries(&self) -> impl Iterator<Item = usize> {
        self.membership.iter().flat_map(|member| self.config.sets[member.set].entries.iter().copied())
    }

    pub fn count(&self) -> usize {
        self.membership.iter().map(|member| self.config.sets[member.set].entries.len()).sum()
    }

    fn entry_of(&self, pattern: usize) -> &'a Entry {
        &self.config.entries[self.patterns.all[pattern].entry]
    }

    /// How specifically the entry names this crawler, if it does.
    fn specificity(&self, entry: usize) -> Option<u8> {
        self.specificity_of_set(self.config.entries[entry].set)
    }

    fn specificity_of_set(&self, set: usize) -> Option<u8> {
        let at = self.membership.binary_search_by_key(&set, |member| member.set).ok()?;
        Some(self.membership[at].specificity)
    }

    /// The `signals` entries for this crawler. Of those with one label, the most specific count.
    pub fn signals(&self) -> Vec<&'a SignalEntry> {
        let own = self.config.signals.iter().filter(|entry| self.specificity_of_set(entry.set).is_some());
        let mut entries = Vec::new();
        for alike in crate::common::grouping::by_key(own, |entry| &entry.label) {
            let specificity = |entry: &SignalEntry| self.specificity_of_set(entry.set);
            // An entry with `except` leaves URLs to the broader ones, so it replaces none.
            let highest =
                alike.iter().filter(|entry| entry.except.is_none()).map(|entry| specificity(entry)).max();
            entries.extend(alike.into_iter().filter(|entry| Some(specificity(entry)) >= highest));
        }
        entries
    }

    /// Where `robots` gives the crawler another value than `entry` wants.
    pub fn signal_breaches(
        &self,
        entry: &SignalEntry,
        robots: &Robots,
        crawler: &Crawler,
        prover: &Prover,
    ) -> Proof<Vec<SignalBreach>> {
        let mut region = Region::matching(pattern::EVERYTHING);
        if let Some(list) = entry.except {
            region = region.without_any(&self.patterns.except_lists[list], &every);
        }
        preferences::breaches(robots, crawler, &entry.label, &entry.value, region, prover)
    }

    pub fn same_as(&self) -> impl Iterator<Item = &'a SameAsEntry> {
        self.config.same_as.iter().filter(|entry| self.specificity_of_set(entry.set).is_some())
    }

    /// The alternatives for the URLs of which `entries`, all with one verdict and one `except`, say nothing.
    pub fn exceptions(&self, entries: &[usize]) -> Vec<String> {
        let (index, first) = (&self.patterns.index, &self.config.entries[entries[0]]);
        let mut rivals = BTreeSet::new();
        for pattern in entries.iter().flat_map(|&entry| self.patterns.of_entry(entry)) {
            let near = index.near(self.patterns.glob(pattern), 0..index.len()).map(GlobId::of);
            let overriding = near.filter(|&other| self.overrides(other, pattern));
            rivals.extend(overriding.map(|other| self.patterns.all[other.pattern].entry));
        }
        let mut paths = first.except.map_or_default(|list| self.config.except_lists[list].clone());
        for path in rivals.into_iter().flat_map(|entry| &self.config.entries[entry].alternatives) {
            paths.push(path.clone());
            paths.extend(first.verdict.blocks().then(|| format!("{path}?*")));
        }
        paths
    }

    pub fn has_entry(&self, entry: usize) -> bool {
        self.specificity(entry).is_some()
    }

    /// Whether the pattern's entry applies to this crawler and asks for this verdict.
    pub fn asks(&self, pattern: usize, verdict: Verdict) -> bool {
        self.entry_of(pattern).verdict == verdict && self.has_entry(self.patterns.all[pattern].entry)
    }

    /// The URLs of the globs that `chosen` takes.
    pub fn urls<'s>(&'s self, chosen: impl Fn(GlobId) -> bool + Copy + 's) -> EntryUrls<'s> {
        let lists = &self.patterns.except_lists;
        let is_unconditional =
            move |glob: GlobId| self.entry_of(glob.pattern).except.is_none() && chosen(glob);
        EntryUrls {
            index: &self.patterns.index,
            chosen: Box::new(move |number| chosen(GlobId::of(number))),
            unconditional: Box::new(move |number| is_unconditional(GlobId::of(number))),
            holes: lists.iter().flat_map(|list| (0..list.len()).map(|at| list.glob(at))).collect(),
        }
    }

    /// The URLs that must-allow entries speak of, with any query string.
    pub fn must_allow_urls(&self) -> EntryUrls<'_> {
        self.urls(|glob| self.asks(glob.pattern, Verdict::Allowed))
    }

    fn except_list(&self, pattern: usize) -> Option<&'a GlobIndex> {
        self.entry_of(pattern).except.map(|list| &self.patterns.except_lists[list])
    }

    /// The patterns that ask this verdict of `text`, a URL or a glob, before opposite entries have their say.
    fn asking(&self, text: &str, verdict: Verdict) -> impl Iterator<Item = usize> {
        self.patterns.matching(text).filter(move |&pattern| {
            let is_excepted = |list: &GlobIndex| list.first_match(text, list.len(), every).is_some();
            self.asks(pattern, verdict)
                && !(self.patterns.all[pattern].skips_queries && text.contains('?'))
                && !self.except_list(pattern).is_some_and(is_excepted)
        })
    }

    /// Whether a must-block entry takes in `text`, which is a URL or a glob.
    pub fn must_block(&self, text: &str) -> bool {
        self.asking(text, Verdict::Blocked).next().is_some()
    }

    /// Whether some entry requires this verdict of `url`, once the opposite entries have had their say.
    pub fn requires(&self, url: &str, verdict: Verdict) -> bool {
        self.asking(url, verdict)
            .any(|pattern| self.with_regions(pattern, |parts| parts.iter().any(|part| part.contains(url))))
    }

    /// Whether must-block says that this known page is meant to go. An entry that only overlaps a must-allow
    /// entry for the page does not: nobody thought of the pages that both match.
    pub fn gives_up_page(&self, url: &str) -> bool {
        self.asking(url, Verdict::Blocked).any(|block| {
            self.asking(url, Verdict::Allowed).all(|allow| {
                let (block, allow) = (self.patterns.glob(block), self.patterns.glob(allow));
                pattern::matches(block, allow) || pattern::matches(allow, block)
            })
        })
    }

    /// Whether the must-allow `pattern` is an exception to the must-block entry `block`.
    fn lifts(&self, pattern: usize, block: usize) -> bool {
        let pattern = &self.patterns.all[pattern];
        let Ok(at) = pattern.inside.binary_search_by_key(&block, |outer| outer.entry) else { return false };
        let (allow, block) = (self.specificity(pattern.entry), self.specificity(block));
        allow > block || (allow == block && pattern.inside[at].is_wider)
    }

    /// Whether `other` asks the opposite of `pattern`, and wins where they overlap.
    fn overrides(&self, other: GlobId, pattern: usize) -> bool {
        let (verdict, entry) = (self.entry_of(pattern).verdict, |of: usize| self.patterns.all[of].entry);
        self.asks(other.pattern, !verdict)
            && match verdict {
                Verdict::Allowed => {
                    other.variant == Variant::Own && !self.lifts(pattern, entry(other.pattern))
                }
                Verdict::Blocked => self.lifts(other.pattern, entry(pattern)),
            }
    }

    /// Calls `ask` with the URLs that `pattern` speaks for once the opposite entries have had their say.
    pub fn with_regions<T>(&self, pattern: usize, ask: impl FnOnce(Vec<Region<'_>>) -> T) -> T {
        let (own, overriding) =
            (&self.patterns.all[pattern], self.urls(move |other| self.overrides(other, pattern)));
        let mut region = Region::matching(self.patterns.glob(pattern));
        if own.skips_queries {
            region = region.without(ANY_QUERY);
        }
        if let Some(list) = self.except_list(pattern) {
            region = region.without_any(list, &every);
        }
        ask(overriding.all_outside(region))
    }

    /// One breach for each rule that breaks `entry`, up to `most`.
    pub fn breaches<'p>(
        &self,
        entry: usize,
        policy: &'p Policy,
        prover: &Prover,
        most: usize,
    ) -> Breaches<'p> {
        let verdict = self.config.entries[entry].verdict;
        let (mut found, mut outcome) = (Vec::<Breach<'p>>::new(), Ok(()));
        for pattern in self.patterns.of_entry(entry) {
            // No region holds this URL, but an entry may ask for it by name.
            if self.patterns.glob(pattern) == ROBOTS_PATH && verdict_of(policy.decide(ROBOTS_PATH)) != verdict
            {
                found.push(Breach { rule: policy.decide(ROBOTS_PATH), example: ROBOTS_PATH.into(), pattern });
            }
            self.with_regions(pattern, |regions| {
                for (winner, part) in regions.into_iter().flat_map(|region| region.split(policy, !verdict)) {
                    let id = winner.map(|rule| rule.id);
                    if found.len() >= most || outcome.is_err() && prover.is_spent() {
                        break;
                    }
                    if found.iter().any(|breach| breach.rule.map(|rule| rule.id) == id) {
                        continue;
                    }
                    match prover.example(&part, self.dialect) {
                        Ok(Some(example)) => {
                            found.push(Breach { rule: id.map(|id| &policy.rules()[id]), example, pattern })
                        }
                        Ok(None) => {}
                        Err(Undecided) => outcome = Err(Undecided),
                    }
                }
            });
        }
        Breaches { found, outcome }
    }

    pub fn fails(&self, entry: usize, policy: &Policy, prover: &Prover) -> Proof<bool> {
        let Breaches { found, outcome } = self.breaches(entry, policy, prover, 1);
        if found.is_empty() { outcome.map(|()| false) } else { Ok(true) }
    }

    /// A must-block entry that takes in all of the must-allow `entry`, if that leaves it nothing to check.
    pub fn overrider(&self, entry: usize) -> Option<usize> {
        let mut overrider = None;
        for pattern in self.patterns.of_entry(entry) {
            let mut blocks = self.patterns.all[pattern].inside.iter().map(|outer| outer.entry);
            overrider = Some(blocks.find(|&block| {
                self.has_entry(block)
                    && self.config.entries[block].except.is_none()
                    && !self.lifts(pattern, block)
            })?);
        }
        overrider
    }
}
