//! Finds the changes between two files, one for each cause.

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::HashMap;

use super::flips::{Cause, Flips};
use super::{
    Change, Comparison, Cost, DecidingRule, Evidence, Impact, Pair, PreferenceChange, Role, Status,
    other_lines,
};
use crate::common::file::Place;
use crate::common::grouping;
use crate::common::side::{Side, Sides};
use crate::common::words::code;
use crate::finding::Diagnostic;
use crate::preferences;
use crate::prover::{Proof, Prover, Region, Undecided};
use crate::robots::crawlers::{Crawler, CrawlerList, Unions};
use crate::robots::{CrawlerScope, Policy, Rule};

/// Takes the winners on the other side that count.
pub(super) type Against<'a> = &'a dyn Fn(Option<&Rule>) -> bool;

/// A URL whose verdict changes, as the gate judges it.
pub(super) struct Flip {
    pub status: Status,
    pub example: String,
}

/// The search for a URL that one cause flips.
pub(super) struct FlipSearch<'s> {
    pub flips: &'s Flips<'s>,
    pub cause: Cause<'s>,
    known: &'s [String],
    prover: &'s Prover,
}

impl FlipSearch<'_> {
    /// A URL in `regions`: a known one, if there is any.
    pub fn example<'r, I: Iterator<Item = Region<'r>>>(
        &self,
        regions: impl Fn() -> I,
    ) -> Proof<Option<String>> {
        if !self.known.is_empty() {
            for region in regions() {
                if let Some(url) = self.known.iter().find(|url| region.contains(url)) {
                    return Ok(Some(url.clone()));
                }
            }
        }
        self.prover.first_example(regions(), self.flips.policies.new.dialect())
    }

    fn worst(&self, judge: &dyn Judge, against: Against<'_>) -> Proof<Option<Flip>> {
        let Some(example) = self.example(|| self.flips.regions(self.cause, |won| vec![won], against))? else {
            return Ok(None);
        };
        Ok(Some(judge.undeclared(self, against)?.unwrap_or(Flip { status: Status::Declared, example })))
    }

    /// A gained winner has a change of its own. So a lost rule is shown with one only if nothing else shows
    /// it, or if that flip is worse than the one that does.
    fn worst_of_lost(&self, judge: &dyn Judge, shown: Option<Status>) -> Proof<Option<Flip>> {
        let is_gained =
            |winner: Option<&Rule>| winner.is_some_and(|rule| self.flips.is_cause(rule, Side::New));
        let alone = self.worst(judge, &|winner| !is_gained(winner))?;
        Ok(match shown.max(alone.as_ref().map(|flip| flip.status)) {
            None => self.worst(judge, &is_gained)?,
            Some(Status::Undeclared) => alone,
            Some(status) => judge.undeclared(self, &is_gained)?.filter(|flip| flip.status > status).or(alone),
        })
    }
}

/// What a diff asks of the gate.
pub(super) trait Judge {
    /// The worst flip that nothing declares, if there is any.
    fn undeclared(&self, search: &FlipSearch<'_>, against: Against<'_>) -> Proof<Option<Flip>>;

    fn is_accepted(&self, cause: Cause<'_>) -> bool;
}

struct NoGate;

impl Judge for NoGate {
    fn undeclared(&self, _: &FlipSearch<'_>, _: Against<'_>) -> Proof<Option<Flip>> {
        Ok(None)
    }

    fn is_accepted(&self, _: Cause<'_>) -> bool {
        false
    }
}

/// Crawlers that read the same groups, and the policies that those give.
struct Readers {
    crawlers: CrawlerList,
    policies: Sides<Arc<Policy>>,
}

/// The rule that decides an example on one side, by its id in any policy with the same rules.
#[derive(Clone, Copy)]
struct Winner {
    rule: usize,
    role: Role,
}

/// Crawlers that meet the same two lines, but gain or lose different ones, need different declarations.
#[derive(PartialEq, Eq, Hash)]
struct ChangeKey {
    status: Status,
    example: String,
    /// Where each winner starts in its file, and its role.
    lines: Sides<Option<(usize, Role)>>,
}

pub(super) struct Builder<'a> {
    pair: &'a Pair,
    evidence: &'a Evidence,
    prover: &'a Prover,
    comparison: Comparison,
    positions: HashMap<ChangeKey, usize>,
    /// For each change, the lists of crawlers that it has been found for.
    readers: Vec<Vec<CrawlerList>>,
}

impl<'a> Builder<'a> {
    pub fn new(pair: &'a Pair, scope: &CrawlerScope, evidence: &'a Evidence, prover: &'a Prover) -> Self {
        let mut comparison = Comparison {
            preferences: Vec::new(),
            old: pair.old.file().clone(),
            new: pair.new.file().clone(),
            changes: Vec::new(),
            other_edits: other_lines::edits(&pair.old, &pair.new),
            undecided: Vec::new(),
            known: evidence.known,
            impact: None,
            saved_requests: 0,
            shares_section: pair.old.is_behind_section() || pair.new.is_behind_section(),
        };
        match preferences::changes(&pair.old, &pair.new, scope, prover) {
            Ok(changes) => {
                comparison.preferences = changes
                    .into_iter()
                    .map(|change| PreferenceChange { change, status: Status::Declared })
                    .collect();
            }
            Err(Undecided) => comparison
                .undecided
                .push(Diagnostic::undecided(Place::whole(pair.new.file()), "a preference changes")),
        }
        Self { pair, evidence, prover, comparison, positions: HashMap::default(), readers: Vec::new() }
    }

    /// Adds a change for each cause that flips a URL for `class`, whose rules `flips` compares.
    /// Crawlers that have those rules from different groups share the search, and get their own lines.
    pub fn add(&mut self, class: &[&Crawler], flips: &Flips<'_>, judge: &dyn Judge) {
        let readers = self.readers_in(class);
        let counted = self.evidence.flips.of(self.pair, class[0]);
        // What search loses weighs most, so its first crawler speaks for the change.
        let is_search = |crawler: &Crawler| crawler.purpose() == Some("search");
        let speaker = class.iter().find(|crawler| is_search(crawler)).unwrap_or(&class[0]);
        if let Some(counted) = counted {
            let weight = |impact: &Impact| (!impact.sections.is_empty(), is_search(&impact.crawler[0]));
            let impact = counted.impact(speaker, class);
            if impact.as_ref().map(weight) > self.comparison.impact.as_ref().map(weight) {
                self.comparison.impact = impact;
            }
            self.comparison.saved_requests += counted.requests.newly_blocked(class);
        }
        // By lost rule, the worst change that shows it so far.
        let mut shown: HashMap<usize, Status> = HashMap::default();
        for cause in flips.causes() {
            let known = counted.map(|counted| counted.examples(cause.id())).unwrap_or_default();
            let search = FlipSearch { flips, cause, known, prover: self.prover };
            let found = match cause.side {
                Side::New => search.worst(judge, &|_| true),
                Side::Old => search.worst_of_lost(judge, shown.get(&cause.rule.id).copied()),
            };
            match found {
                Ok(Some(flip)) => {
                    let winners = Sides::from_fn(|side| winner(flips, judge, side, &flip.example));
                    if let Some(Winner { rule, .. }) = winners.old {
                        let status = shown.entry(rule).or_insert(flip.status);
                        *status = flip.status.max(*status);
                    }
                    for readers in &readers {
                        let cost = counted.map(|counted| counted.cost(cause.id(), &readers.crawlers));
                        self.push(readers, cause, winners, &flip, cost);
                    }
                }
                Ok(None) => {}
                Err(Undecided) => {
                    let robots = self.pair.side(cause.side);
                    let whether = format!("{} changes a verdict", code(robots.spell(cause.rule)));
                    self.comparison
                        .undecided
                        .push(Diagnostic::undecided(robots.place(cause.rule.value.clone()), &whether));
                    if self.prover.is_spent() {
                        return;
                    }
                }
            }
        }
    }

    fn readers_in(&self, class: &[&Crawler]) -> Vec<Readers> {
        let keys = |crawler: &&Crawler| Sides::from_fn(|side| self.pair.side(side).policy_key(crawler));
        let readers = |crawlers: Vec<&Crawler>| Readers {
            policies: Sides::from_fn(|side| self.pair.side(side).policy(crawlers[0])),
            crawlers: CrawlerList::of(crawlers),
        };
        grouping::by_key(class.iter().copied(), keys).into_iter().map(readers).collect()
    }

    fn push(
        &mut self,
        readers: &Readers,
        cause: Cause<'_>,
        winners: Sides<Option<Winner>>,
        flip: &Flip,
        cost: Option<Cost>,
    ) {
        let winner =
            |side| winners[side].map(|winner| (&readers.policies[side].rules()[winner.rule], winner.role));
        let lines = Sides::from_fn(|side| winner(side).map(|(rule, role)| (rule.span.start, role)));
        let key = ChangeKey { status: flip.status, example: flip.example.clone(), lines };
        let changes = &mut self.comparison.changes;
        let position = *self.positions.entry(key).or_insert(changes.len());
        if position == changes.len() {
            let Sides { old, new } = Sides::from_fn(|side| {
                let (robots, (rule, role)) = (self.pair.side(side), winner(side)?);
                let agent_line =
                    robots.agent_line_above(&readers.crawlers[0], rule).map(|line| robots.place(line.span()));
                Some(DecidingRule {
                    side,
                    place: robots.place(rule.value.clone()),
                    text: robots.spell(rule),
                    role,
                    agent_line,
                })
            });
            let (crawlers, example) = (readers.crawlers.clone(), flip.example.clone());
            changes.push(Change {
                crawlers,
                verdict: cause.verdict_now(),
                example,
                old,
                new,
                cost,
                status: flip.status,
            });
            self.readers.push(Vec::new());
        }
        let change = &mut changes[position];
        change.cost = match (change.cost, cost) {
            (Some(so_far), Some(cost)) => Some(so_far.merged(cost, &change.crawlers[0])),
            (so_far, cost) => so_far.or(cost),
        };
        self.readers[position].push(readers.crawlers.clone());
    }

    pub fn finish(mut self) -> Comparison {
        let mut unions = Unions::default();
        for (change, readers) in self.comparison.changes.iter_mut().zip(&self.readers) {
            change.crawlers = unions.of(readers);
        }
        self.comparison.changes.sort_by_cached_key(|change| {
            let first = &change.crawlers[0];
            let who = (!first.is_main_search(), change.verdict, first.prominence());
            (Reverse(change.status), who, Reverse(change.cost), change.example != "/")
        });
        self.comparison
    }
}

fn winner(flips: &Flips<'_>, judge: &dyn Judge, side: Side, url: &str) -> Option<Winner> {
    let rule = flips.policies[side].decide(url)?;
    let role = if !flips.is_cause(rule, side) {
        Role::Kept
    } else if judge.is_accepted(Cause { rule, side }) {
        Role::Accepted
    } else {
        Role::Changed
    };
    Some(Winner { rule: rule.id, role })
}

impl Comparison {
    /// The changes, with no gate.
    pub fn of(pair: &Pair, scope: &CrawlerScope, evidence: &Evidence, prover: &Prover) -> Self {
        let mut builder = Builder::new(pair, scope, evidence, prover);
        for class in scope.classes(|crawler| pair.rule_sets(crawler)) {
            let Sides { old, new } = pair.rule_sets(class[0]);
            builder.add(&class, &Flips::new(&old, &new), &NoGate);
        }
        builder.finish()
    }
}
