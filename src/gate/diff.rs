//! Proves which candidates are changes, and records each with its example, its lines and its cost.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::candidates::{self, Candidate, Urls};
use super::comparison::{Comparison, DecidingLine, Difference, Involvement, OpenQuestion, Status};
use super::cost::{Cost, Impact, RequestShare, UrlFlips};
use super::declarations::{Declarations, Gate};
use super::effect::Effect;
use super::flips::Flips;
use super::other_lines;
use super::view::{Regions, View};
use crate::common::file::Place;
use crate::common::grouping;
use crate::common::side::{Side, Sides};
use crate::preferences;
use crate::prover::{Proof, Prover, Undecided};
use crate::robots::crawlers::{Crawler, CrawlerList, Unions};
use crate::robots::{CrawlerScope, Policy, Verdict, verdict_of};
use crate::site::{Evidence, FlipTally, Pair};

/// Each known URL is tried on every pair of rule sets that is counted, so only those of the best known crawlers are.
const MOST_COUNTED: usize = 64;

pub struct Differ<'a> {
    pair: &'a Pair,
    evidence: &'a Evidence,
    prover: &'a Prover,
    comparison: Comparison,
    counted: Vec<UrlFlips<'a>>,
    positions: HashMap<DifferenceKey, usize>,
    /// For each difference, the lists of crawlers that it has been found for.
    readers: Vec<Vec<CrawlerList>>,
}

/// Crawlers that meet the same two lines, but gain or lose different ones, need different declarations.
#[derive(PartialEq, Eq, Hash)]
struct DifferenceKey {
    status: Status,
    effect: Effect,
    /// `None` for a preference, whose cells are no news apart.
    example: Option<String>,
    lines: Sides<Option<(Option<usize>, Involvement)>>,
}

/// Crawlers whose old and new rules read the same, and that the gate treats alike.
struct Class<'c> {
    /// By the groups that they read, which give them their own lines.
    readers: Vec<CrawlerList>,
    views: &'c Sides<View>,
    declarations: Option<Declarations<'c>>,
    /// A position in `Differ::counted`.
    counted: Option<usize>,
    /// For each lost line, the worst difference that shows it so far.
    shown: HashMap<(String, Effect), Status>,
}

/// A URL that a candidate changes.
struct Witness {
    url: String,
    is_known: bool,
    status: Status,
    /// Whether others of its URLs are declared.
    is_remainder: bool,
}

impl<'a> Differ<'a> {
    pub fn new(pair: &'a Pair, evidence: &'a Evidence, prover: &'a Prover) -> Self {
        let comparison = Comparison {
            old: pair.old.file().clone(),
            new: pair.new.file().clone(),
            differences: Vec::new(),
            other_edits: other_lines::edits(&pair.old, &pair.new),
            undecided: Vec::new(),
            known: Cost::of_pages(&evidence.urls),
            known_requests: evidence.requests.total,
            impact: None,
            saved_requests: 0,
            shares_section: pair.old.is_behind_section() || pair.new.is_behind_section(),
        };
        Self {
            pair,
            evidence,
            prover,
            comparison,
            counted: Vec::new(),
            positions: HashMap::default(),
            readers: Vec::new(),
        }
    }

    pub fn compare(mut self, scope: &CrawlerScope, gate: Option<&Gate<'_>>) -> Comparison {
        let pair = self.pair;
        let has_preferences = preferences::has_any(&pair.old) || preferences::has_any(&pair.new);
        let files: Vec<_> =
            [&pair.old, &pair.new].into_iter().chain(gate.into_iter().flat_map(Gate::other_files)).collect();
        // The first of a class is judged for all, so the key holds everything that is looked at.
        let classes = scope.classes(|crawler| {
            let read = files
                .iter()
                .map(|file| (file.rule_set(crawler), has_preferences.then(|| file.policy_key(crawler))));
            (Vec::from_iter(read), gate.map(|gate| gate.class_key(crawler)))
        });
        let is_affordable = !has_preferences || preferences::is_comparable(&[&pair.old, &pair.new], &classes);
        if !is_affordable {
            self.leave_preferences_open();
        }
        for class in classes {
            self.add_class(&class, gate, has_preferences && is_affordable);
        }
        self.finish()
    }

    fn leave_preferences_open(&mut self) {
        self.comparison
            .undecided
            .push(OpenQuestion { place: Place::whole(self.pair.new.file()), line: None });
    }

    fn add_class(&mut self, crawlers: &[&Crawler], gate: Option<&Gate<'_>>, has_preferences: bool) {
        let pair = self.pair;
        let views = Sides { old: View::of(&pair.old, crawlers[0]), new: View::of(&pair.new, crawlers[0]) };
        let flips = Flips::new(&views.old.policy, &views.new.policy);
        let groups = |crawler: &&Crawler| Sides::from_fn(|side| pair.side(side).policy_key(crawler));
        let mut class = Class {
            readers: grouping::by_key(crawlers.iter().copied(), groups)
                .into_iter()
                .map(CrawlerList::of)
                .collect(),
            views: &views,
            declarations: gate.map(|gate| gate.declarations(crawlers[0], &views)),
            counted: flips.causes().next().and_then(|_| self.count(crawlers)),
            shown: HashMap::default(),
        };
        let of_preferences =
            if has_preferences { candidates::of_preferences(&views, self.prover) } else { Ok(Vec::new()) };
        if of_preferences.is_err() {
            self.leave_preferences_open();
        }
        for candidate in candidates::of_rules(&flips, &views).chain(of_preferences.into_iter().flatten()) {
            match self.witness(&class, &candidate) {
                Ok(Some(witness)) => self.record(&mut class, &candidate, &witness),
                Ok(None) => {}
                Err(Undecided) => {
                    let place = match candidate.urls {
                        Urls::WonBy(_, cause) => pair.side(cause.side).place(cause.rule.value.clone()),
                        Urls::Cell { .. } => Place::whole(pair.new.file()),
                    };
                    self.comparison.undecided.push(OpenQuestion { place, line: Some(candidate.line) });
                    if self.prover.is_spent() {
                        return;
                    }
                }
            }
        }
    }

    /// The worst URL of `candidate`, unless it has none or another difference says as much.
    fn witness(&self, class: &Class<'_>, candidate: &Candidate<'_>) -> Proof<Option<Witness>> {
        let shown = candidate
            .is_overlap
            .then(|| class.shown.get(&(candidate.line.clone(), candidate.effect.clone())).copied())
            .flatten();
        let worst = if class.declarations.is_some() { Status::Undeclared } else { Status::Declared };
        if shown == Some(worst) {
            return Ok(None);
        }
        let Some(any) = self.find(class, candidate, Status::Declared, &|| candidate.all_regions())? else {
            return Ok(None);
        };
        let undeclared = match &class.declarations {
            Some(declarations) => declarations
                .search(candidate, |status, regions| self.find(class, candidate, status, regions))?,
            None => None,
        };
        let undeclared =
            undeclared.map(|witness| Witness { is_remainder: witness.url != any.url, ..witness });
        Ok(Some(undeclared.unwrap_or(any)).filter(|witness| Some(witness.status) > shown))
    }

    /// A URL in `regions`: a known one, if there is any.
    fn find<'r>(
        &self,
        class: &Class<'_>,
        candidate: &Candidate<'_>,
        status: Status,
        regions: &dyn Fn() -> Regions<'r>,
    ) -> Proof<Option<Witness>> {
        let dialect = class.views.new.policy.dialect();
        if let (Urls::WonBy(_, cause), Some(counted)) = (&candidate.urls, class.counted)
            && let Some(hits) = self.counted[counted].tally.by_rule.get(&cause.id())
            && let Some(url) = regions().find_map(|region| {
                hits.examples().map(|url| dialect.path(url)).find(|url| region.contains(url))
            })
        {
            return Ok(Some(Witness { url: url.into_owned(), is_known: true, status, is_remainder: false }));
        }
        Ok(self.prover.first_example(regions(), dialect)?.map(|url| Witness {
            url,
            is_known: false,
            status,
            is_remainder: false,
        }))
    }

    fn record(&mut self, class: &mut Class<'_>, candidate: &Candidate<'_>, witness: &Witness) {
        for crawlers in &class.readers {
            let lines =
                Sides::from_fn(|side| self.deciding_line(class, candidate, &crawlers[0], side, &witness.url));
            if let Some(lost) = &lines.old {
                let status = class
                    .shown
                    .entry((lost.text.clone(), candidate.effect.clone()))
                    .or_insert(witness.status);
                *status = witness.status.max(*status);
            }
            let key = DifferenceKey {
                status: witness.status,
                effect: candidate.effect.clone(),
                example: candidate.effect.verdict().map(|_| witness.url.clone()),
                lines: Sides::from_fn(|side| {
                    lines[side].as_ref().map(|line| (line.place.line(), line.involvement))
                }),
            };
            let cost = self.cost(class, candidate, crawlers);
            let differences = &mut self.comparison.differences;
            let position = *self.positions.entry(key).or_insert(differences.len());
            let is_total = !witness.is_remainder
                && candidate.effect.verdict().is_some_and(|now| {
                    candidate.globs().iter().all(|glob| gives_throughout(&class.views.new.policy, glob, now))
                });
            if let Some(known) = differences.get_mut(position) {
                known.is_total &= is_total;
                known.cost = merged(std::mem::take(&mut known.cost), cost, &known.crawlers[0]);
                self.readers[position].push(crawlers.clone());
            } else {
                differences.push(Difference {
                    effect: candidate.effect.clone(),
                    crawlers: crawlers.clone(),
                    example: witness.url.clone(),
                    is_known: witness.is_known,
                    side: candidate.side,
                    is_total,
                    lines,
                    cost,
                    status: witness.status,
                });
                self.readers.push(vec![crawlers.clone()]);
            }
        }
    }

    /// `reader` has the rules of the class, perhaps from other groups than its first crawler.
    fn deciding_line(
        &self,
        class: &Class<'_>,
        candidate: &Candidate<'_>,
        reader: &Crawler,
        side: Side,
        url: &str,
    ) -> Option<DecidingLine> {
        let robots = self.pair.side(side);
        let (place, text, is_unshared, agent_line) = match &candidate.urls {
            Urls::WonBy(flips, _) => {
                let policy = robots.policy(reader);
                let rule = policy.decide(url)?;
                let agent_line = robots.agent_line_above(reader, rule).map(|line| robots.place(line.span()));
                (robots.place(rule.value.clone()), robots.spell(rule), flips.is_cause(rule, side), agent_line)
            }
            Urls::Cell { lines, .. } => {
                let line = lines[side]?;
                (line.place.clone(), line.place.line_text()?, line.is_unshared, None)
            }
        };
        let involvement = match &class.declarations {
            _ if !is_unshared => Involvement::Kept,
            Some(declarations) if declarations.accepts_line(side, &text) => Involvement::Accepted,
            _ => Involvement::Changed,
        };
        Some(DecidingLine { side, place, text, involvement, agent_line })
    }

    /// Counts what the class gains and loses, and returns its position in `counted`.
    fn count(&mut self, class: &[&Crawler]) -> Option<usize> {
        let rules = self.pair.rule_sets(class[0]);
        let position =
            self.counted.iter().position(|flips| flips.tally.rules == rules).unwrap_or(self.counted.len());
        self.comparison.saved_requests += class
            .iter()
            .filter_map(|crawler| self.share(crawler, |tally| tally.blocked))
            .map(|share| share.count)
            .sum::<usize>();
        if position == MOST_COUNTED {
            return None;
        }
        if position == self.counted.len() {
            self.counted.push(UrlFlips::count(&self.evidence.urls, rules));
        }
        // What search loses weighs most, so its first crawler speaks for the change.
        let weight =
            |impact: &Impact| (!impact.sections.is_empty(), impact.crawler.purpose() == Some("search"));
        let impact = self.impact(&self.counted[position], class);
        if impact.as_ref().map(weight) > self.comparison.impact.as_ref().map(weight) {
            self.comparison.impact = impact;
        }
        Some(position)
    }

    /// For the first search crawler of `class`, or the busiest if only requests change. `None` if nothing known does.
    fn impact(&self, flips: &UrlFlips<'_>, class: &[&Crawler]) -> Option<Impact> {
        let FlipTally { blocked, allowed, .. } = &flips.tally;
        let flipped = |crawler: &Crawler| {
            self.share(crawler, |tally| tally.blocked + tally.allowed).map(|share| share.count)
        };
        let mut crawler =
            *class.iter().find(|crawler| crawler.purpose() == Some("search")).unwrap_or(&class[0]);
        if blocked.cost.is_nothing() && allowed.cost.is_nothing() && flipped(crawler).is_none() {
            crawler = class
                .iter()
                .filter_map(|&crawler| Some((flipped(crawler)?, crawler)))
                .max_by_key(|&(count, _)| count)?
                .1;
        }
        Some(Impact {
            crawler: crawler.clone(),
            blocked: Cost { requests: self.share(crawler, |tally| tally.blocked), ..blocked.cost.clone() },
            allowed: Cost { requests: self.share(crawler, |tally| tally.allowed), ..allowed.cost.clone() },
            example: if blocked.cost.is_nothing() { allowed } else { blocked }
                .examples()
                .next()
                .map(String::from),
            sections: flips.sections.clone(),
        })
    }

    /// `None` if the log has no such request.
    fn share(&self, crawler: &Crawler, count: impl Fn(&FlipTally<usize>) -> usize) -> Option<RequestShare> {
        let requests = self.evidence.requests.of(crawler)?;
        let count = count(requests.flipped_by(self.pair, crawler)?);
        (count > 0).then(|| RequestShare { crawler: crawler.clone(), count, total: requests.total })
    }

    fn cost(&self, class: &Class<'_>, candidate: &Candidate<'_>, crawlers: &[Crawler]) -> Cost {
        let (Urls::WonBy(_, cause), Some(counted)) = (&candidate.urls, class.counted) else {
            return Cost::default();
        };
        let mut cost =
            self.counted[counted].tally.by_rule.get(&cause.id()).map_or_default(|hits| hits.cost.clone());
        for crawler in crawlers.iter().filter(|_| self.evidence.requests.total > 0) {
            let requests = self.share(crawler, |tally| tally.by_rule.get(&cause.id()).copied().unwrap_or(0));
            cost = merged(cost, Cost { requests, ..Cost::default() }, &crawlers[0]);
        }
        cost
    }

    fn finish(mut self) -> Comparison {
        let mut unions = Unions::default();
        for (difference, readers) in self.comparison.differences.iter_mut().zip(&self.readers) {
            difference.crawlers = unions.of(readers);
        }
        self.comparison.differences.sort_by_cached_key(|difference| {
            let first = &difference.crawlers[0];
            let who = (!first.is_main_search(), difference.effect.verdict(), first.prominence());
            let is_mild = matches!(&difference.effect, Effect::Preference(shift) if !shift.loosens());
            (
                Reverse(difference.status),
                is_mild,
                who,
                Reverse(difference.cost.rank()),
                difference.example != "/",
            )
        });
        self.comparison
    }
}

/// The cost of a change that two sets of crawlers share. The requests of `first` speak for it, or else the most.
fn merged(mut one: Cost, mut other: Cost, first: &Crawler) -> Cost {
    let shares = one.requests.take().into_iter().chain(other.requests.take());
    let requests = shares.rev().max_by_key(|share| (share.crawler.token() == first.token(), share.count));
    Cost { requests, ..std::cmp::max_by_key(other, one, Cost::rank) }
}

/// Whether `policy` plainly gives this verdict to all of `glob`. A rule that only may be an exception counts as one.
fn gives_throughout(policy: &Policy, glob: &str, verdict: Verdict) -> bool {
    let floor = policy.index().first_match(glob, policy.index().len(), |_| true);
    verdict_of(floor.map(|rank| policy.rule_at(rank))) == verdict
        && policy.with_verdict(!verdict).near(glob, 0..floor.unwrap_or(policy.index().len())).next().is_none()
}
