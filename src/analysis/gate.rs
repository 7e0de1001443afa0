//! Judges each change: declared by an expectation or an `accept` entry, or not.

use std::cell::RefCell;

use foldhash::{HashMap, HashSet};

use super::diff::{Builder, Search, Status};
use super::flips::Flips;
use super::{Comparison, Demands, Evidence, Pair, Subject, access, undeclared};
use crate::check::Diagnostic;
use crate::config::{Acceptance, Config, Directive, Selector};
use crate::crawlers::{Crawler, MAIN_SEARCH};
use crate::pattern::{Dialect, EVERYTHING};
use crate::prover::{Proof, Prover};
use crate::robots::{Key, Policy, Robots, Rule, agent_tokens, allows};

pub struct Judgement {
    pub comparison: Comparison,
    pub diagnostics: Vec<Diagnostic>,
    /// What would declare the undeclared changes.
    pub acceptances: Vec<Acceptance>,
    /// The `accept` entries that name a rule or group that some crawler gains or loses.
    pub used_accepts: HashSet<usize>,
}

pub fn judge(subject: &Subject<'_>, pair: &Pair, evidence: &Evidence) -> Judgement {
    let Subject { config, prover, .. } = subject;
    let accepts = Accepts::new(config);
    let is_closed = |robots: &Robots, token| {
        matches!(access::closing_rule(&robots.policy(&Crawler::named(token)), prover), Ok(Some(_)))
    };
    let reopens =
        MAIN_SEARCH.into_iter().any(|token| is_closed(&pair.old, token) && !is_closed(&pair.new, token));

    let (mut builder, mut used_accepts) = (Builder::new(pair, evidence, prover), HashSet::default());
    let classes = subject.audience.classes(|crawler| {
        let policies = [Some(&pair.old), Some(&pair.new), pair.base.as_ref()]
            .map(|file| file.map(|file| file.policy_key(crawler)));
        (
            policies,
            Demands::standing(config, crawler, &pair.new),
            accepts.limited_to(crawler, pair),
            accepts.of_regrouping(crawler, pair),
        )
    });
    for class in classes {
        let (crawler, regrouping) = (class[0], accepts.of_regrouping(class[0], pair));
        let (old, new) = (pair.old.policy(crawler), pair.new.policy(crawler));
        let flips = Flips::new(&old, &new);
        used_accepts.extend(&regrouping);
        if !flips.is_possible() {
            continue;
        }
        let accepted = accepts.of_rules(crawler, pair, &flips);
        used_accepts.extend(accepted.values().flatten());
        let gate = Gate {
            demands: Demands::of(config, crawler, &pair.new),
            accepted,
            reopened: access::closing_rule(&old, prover).ok().flatten().filter(|_| reopens),
            base: pair.base.as_ref().map(|base| base.policy(crawler)),
            baseline_fails: RefCell::default(),
            prover,
        };
        builder
            .add(&class, &flips, &|search| if regrouping.is_empty() { gate.worst(search) } else { Ok(None) });
    }
    let comparison = builder.finish();
    let (diagnostics, acceptances) = undeclared::report(subject, pair, &comparison);
    Judgement { comparison, diagnostics, acceptances, used_accepts }
}

/// What declares a change for one class of crawlers.
struct Gate<'a> {
    demands: Demands<'a>,
    /// By whether the rule is in the new policy, and its id there.
    accepted: HashMap<(bool, usize), Vec<usize>>,
    /// The rule that closed the baseline, if this change reopens the site.
    reopened: Option<&'a Rule>,
    base: Option<std::sync::Arc<Policy>>,
    baseline_fails: RefCell<HashMap<usize, bool>>,
    prover: &'a Prover,
}

impl Gate<'_> {
    fn worst(&self, search: &Search<'_>) -> Proof<Option<(Status, String)>> {
        let Search { flips, cause, .. } = *search;
        let allows_now = cause.allows_now();
        let excuses = |rule: &Rule, is_new: bool| {
            self.accepted.contains_key(&(is_new, rule.id))
                || !is_new && self.reopened.is_some_and(|closing| closing.id == rule.id)
        };
        let was_all_closed = self.reopened.is_some() && !allows(flips.old.decide(EVERYTHING));
        if excuses(cause.rule, cause.is_gained) || allows_now && was_all_closed {
            return Ok(None);
        }
        let against = |winner: Option<&Rule>| {
            (search.against)(winner) && !winner.is_some_and(|rule| excuses(rule, !cause.is_gained))
        };
        let declares =
            |glob| self.demands.asking(glob, allows_now).is_some_and(|entry| self.fails_in(entry, flips.old));
        let undeclared = || {
            flips.regions(cause, |region| region.without_any(&self.demands.clauses.index, &declares), against)
        };

        let Some(base) = &self.base else {
            return Ok(search.example(undeclared)?.map(|url| (Status::Undeclared, url)));
        };
        for (status, verdict) in [(Status::Undeclared, !allows_now), (Status::Drift, allows_now)] {
            let as_in_base = || {
                undeclared()
                    .flat_map(|region| region.split(base, move |winner| allows(winner) == verdict))
                    .map(|(_, part)| part)
            };
            if let Some(url) = search.example(as_in_base)? {
                return Ok(Some((status, url)));
            }
        }
        Ok(None)
    }

    /// An entry that is not shown to fail declares nothing.
    fn fails_in(&self, entry: usize, baseline: &Policy) -> bool {
        *self
            .baseline_fails
            .borrow_mut()
            .entry(entry)
            .or_insert_with(|| self.demands.fails(entry, baseline, self.prover) == Ok(true))
    }
}

/// The `accept` entries, by the line that they name.
struct Accepts<'a> {
    config: &'a Config,
    by_line: HashMap<(bool, Directive), Vec<usize>>,
    by_selector: HashMap<&'a Selector, Vec<usize>>,
}

impl<'a> Accepts<'a> {
    fn new(config: &'a Config) -> Self {
        let mut accepts = Self { config, by_line: HashMap::default(), by_selector: HashMap::default() };
        for (id, accept) in config.accepts.iter().enumerate() {
            let Directive { key, value } = &accept.directive;
            let mut values = vec![value.clone()];
            if *key == Key::UserAgent {
                let tokens =
                    Dialect::ALL.into_iter().flat_map(|dialect| agent_tokens(value.as_bytes(), dialect));
                values.extend(tokens.map(|token| String::from_utf8_lossy(token).into_owned()));
            }
            for value in values {
                accepts
                    .by_line
                    .entry((accept.is_added, Directive { key: *key, value }))
                    .or_default()
                    .push(id);
            }
            accept
                .crawlers
                .iter()
                .for_each(|selector| accepts.by_selector.entry(selector).or_default().push(id));
        }
        accepts
    }

    /// The entries whose `crawlers` take in this one.
    fn limited_to(&self, crawler: &Crawler, pair: &Pair) -> Vec<usize> {
        if self.by_selector.is_empty() {
            return Vec::new();
        }
        let selectors =
            [&pair.old, &pair.new].into_iter().flat_map(|robots| Selector::naming(crawler, robots));
        let mut ids: Vec<usize> =
            selectors.filter_map(|selector| self.by_selector.get(&selector)).flatten().copied().collect();
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    fn naming(&self, is_added: bool, directive: Directive, limited: &[usize]) -> Vec<usize> {
        let ids = self.by_line.get(&(is_added, directive)).into_iter().flatten().copied();
        ids.filter(|id| self.config.accepts[*id].crawlers.is_empty() || limited.binary_search(id).is_ok())
            .collect()
    }

    /// The entries that name the crawler's change of group.
    fn of_regrouping(&self, crawler: &Crawler, pair: &Pair) -> Vec<usize> {
        let [old, new] =
            [&pair.old, &pair.new].map(|robots| robots.selected(crawler).map(|(token, _)| token));
        if old == new || self.by_line.is_empty() {
            return Vec::new();
        }
        let limited = self.limited_to(crawler, pair);
        let named = |is_added, token: &str| {
            self.naming(
                is_added,
                Directive { key: Key::UserAgent, value: token.to_ascii_lowercase() },
                &limited,
            )
        };
        // Falling back to a group that was there all along does not add it.
        let is_in = |robots: &Robots, token: &&str| robots.reading(crawler.dialect()).named(token).is_some();
        let removed = old.filter(|token| !is_in(&pair.new, token)).map(|token| named(false, token));
        let added = new.filter(|token| !is_in(&pair.old, token)).map(|token| named(true, token));
        removed.into_iter().chain(added).flatten().collect()
    }

    /// The entries that name each gained or lost rule.
    fn of_rules(
        &self,
        crawler: &Crawler,
        pair: &Pair,
        flips: &Flips<'_>,
    ) -> HashMap<(bool, usize), Vec<usize>> {
        if self.by_line.is_empty() {
            return HashMap::default();
        }
        let limited = self.limited_to(crawler, pair);
        let named = flips.causes().map(|cause| {
            let robots = if cause.is_gained { &pair.new } else { &pair.old };
            (
                (cause.is_gained, cause.rule.id),
                self.naming(cause.is_gained, Directive::of(&robots.spell(cause.rule)), &limited),
            )
        });
        named.filter(|(_, ids)| !ids.is_empty()).collect()
    }
}
