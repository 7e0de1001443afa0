//! Counts the known URLs that each changed rule flips.

use std::borrow::Cow;
use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::requests::RequestCounts;
use super::{Cost, Impact, Paths, Sample, Section};
use crate::analysis::Pair;
use crate::analysis::flips::{CauseId, Flips};
use crate::common::side::{Side, Sides};
use crate::config::Directive;
use crate::robots::Verdict;
use crate::robots::crawlers::{Crawler, CrawlerList};
use crate::robots::{CrawlerScope, RuleSet, verdict_of};
use crate::site::traffic::LoggedUrl;

/// Each URL is tried on every pair of rule sets that is watched, so only those of the best known crawlers are.
const MOST_WATCHED: usize = 64;

/// Past this many, further folders count with the top of the site.
const MOST_SECTIONS: usize = 10_000;

#[derive(Debug, Default)]
pub struct FlipCounts {
    watches: Vec<Watch>,
    /// By token, in lower case unless the catalogue spells it.
    watched: HashMap<String, Watched>,
}

/// A crawler whose rules change.
#[derive(Debug)]
struct Watched {
    crawler: Crawler,
    /// Set at its first request.
    token: Option<&'static str>,
    /// Positions in `watches`, one for each baseline at most.
    watches: Vec<usize>,
}

fn key(crawler: &Crawler) -> Cow<'_, str> {
    if crawler.facts().is_some() {
        crawler.token().into()
    } else {
        crawler.token().to_ascii_lowercase().into()
    }
}

/// The counts for the crawlers whose old and new rules are these.
#[derive(Debug)]
pub struct Watch {
    rules: Sides<RuleSet>,
    by_cause: HashMap<CauseId, Hits>,
    /// The new Disallow rules that win a known page, flipped or not.
    blocking: HashSet<Directive>,
    is_blocking: Vec<bool>,
    sections: HashMap<String, Section>,
    pub(in crate::analysis) requests: RequestCounts,
}

#[derive(Debug, Default)]
struct Hits {
    cost: Cost,
    sample: Sample,
}

impl FlipCounts {
    pub(super) fn new(pairs: &[Pair], scope: &CrawlerScope) -> Self {
        let mut counts = Self::default();
        for pair in pairs {
            let classes = scope.classes(|crawler| pair.rule_sets(crawler));
            let with_rules = classes.into_iter().map(|class| (pair.rule_sets(class[0]), class));
            let changed = with_rules.filter(|(rules, _)| Flips::new(&rules.old, &rules.new).is_possible());
            for (rules, class) in changed.take(MOST_WATCHED) {
                counts.watch(rules, &class);
            }
        }
        counts
    }

    fn watch(&mut self, rules: Sides<RuleSet>, class: &[&Crawler]) {
        let position =
            self.watches.iter().position(|watch| watch.rules == rules).unwrap_or(self.watches.len());
        if position == self.watches.len() {
            self.watches.push(Watch::new(rules));
        }
        for &crawler in class {
            let unseen = || Watched { crawler: crawler.clone(), token: None, watches: Vec::new() };
            let watched = self.watched.entry(key(crawler).into_owned()).or_insert_with(unseen);
            if !watched.watches.contains(&position) {
                watched.watches.push(position);
            }
        }
    }

    pub(super) fn see_request(&mut self, crawler: &Crawler, url: LoggedUrl<'_>) {
        let Some(watched) = self.watched.get_mut(&*key(crawler)) else { return };
        // A cost is a plain value that names its crawler, so a token that the catalogue lacks is kept for good.
        let token = *watched.token.get_or_insert_with(|| {
            watched.crawler.facts().map_or_else(|| &*watched.crawler.to_string().leak(), |facts| facts.token)
        });
        for &position in &watched.watches {
            let watch = &mut self.watches[position];
            watch.requests.see(token, url, &watch.rules);
        }
    }

    pub(super) fn take_requests(&mut self, other: Self) {
        for (watch, other) in self.watches.iter_mut().zip(other.watches) {
            watch.requests = other.requests;
        }
    }

    /// `cost` is one page, or only clicks for a page that has been counted.
    pub(super) fn see_page(&mut self, paths: &Paths<'_>, cost: Cost) {
        for watch in &mut self.watches {
            watch.see_page(paths, cost);
        }
    }

    /// The counts for `crawler`, if they were made.
    pub fn of(&self, pair: &Pair, crawler: &Crawler) -> Option<&Watch> {
        let rules = pair.rule_sets(crawler);
        self.watches.iter().find(|watch| watch.rules == rules)
    }

    /// Whether every known page was tried for `crawler`, and the Disallow `line` won none.
    pub fn spares_every_page(&self, pair: &Pair, crawler: &Crawler, line: &Directive) -> bool {
        let mut own = line.clone();
        own.value.clear();
        crate::robots::normalise(line.value.as_bytes(), crawler.dialect(), &mut own.value);
        self.of(pair, crawler).is_some_and(|watch| !watch.blocking.contains(&own))
    }
}

impl Watch {
    fn new(rules: Sides<RuleSet>) -> Self {
        Self {
            is_blocking: vec![false; rules.new.rules().len()],
            rules,
            by_cause: HashMap::default(),
            blocking: HashSet::default(),
            sections: HashMap::default(),
            requests: RequestCounts::default(),
        }
    }

    fn see_page(&mut self, paths: &Paths<'_>, cost: Cost) {
        let path = paths.of(self.rules.new.dialect());
        let winners = Sides::from_fn(|side| self.rules[side].decide(path));
        let now = verdict_of(winners.new);
        if let Some(rule) = winners.new.filter(|rule| now.blocks() && !self.is_blocking[rule.id]) {
            self.is_blocking[rule.id] = true;
            let value = self.rules.new.pattern(rule).to_owned();
            self.blocking.insert(Directive { key: crate::robots::Key::Disallow, value });
        }
        let mut name = section_of(path);
        if paths.is_private && LoggedUrl::new(name).public().is_none() {
            name = "/";
        }
        if !self.sections.contains_key(name) {
            if self.sections.len() >= MOST_SECTIONS {
                name = "/";
            }
            self.sections
                .entry(name.to_owned())
                .or_insert_with(|| Section { path: name.to_owned(), ..Section::default() });
        }
        let Some(section) = self.sections.get_mut(name) else { return };
        section.known.add_page(cost);
        if verdict_of(winners.old) == now {
            return;
        }
        match now {
            Verdict::Blocked => section.blocked.add_page(cost),
            Verdict::Allowed => section.allowed.add_page(cost),
        }
        for side in [Side::Old, Side::New] {
            if let Some(rule) = winners[side] {
                let hits = self.by_cause.entry(CauseId { side, rule: rule.id }).or_default();
                hits.cost.add_page(cost);
                if !paths.is_private {
                    hits.sample.add(path, cost.clicks);
                }
            }
        }
    }

    /// Some of the known URLs that `cause` flips.
    pub fn examples(&self, cause: CauseId) -> &[String] {
        self.by_cause.get(&cause).map_or(&[], |hits| hits.sample.urls())
    }

    /// What `cause` flips for these crawlers. The requests are the first one's or, if it has none, the busiest's.
    pub fn cost(&self, cause: CauseId, crawlers: &[Crawler]) -> Cost {
        let pages = self.by_cause.get(&cause).map(|hits| hits.cost).unwrap_or_default();
        let requests = crawlers.iter().map(|crawler| self.requests.flipped_by(cause, crawler));
        requests.fold(pages, |so_far, requests| so_far.merged(requests, &crawlers[0]))
    }

    /// For `speaker`, or the busiest of `class` if only others' requests change. `None` if nothing known changes.
    pub fn impact(&self, speaker: &Crawler, class: &[&Crawler]) -> Option<Impact> {
        let is_hit = |section: &&Section| section.blocked.pages + section.allowed.pages > 0;
        let mut sections: Vec<Section> = self.sections.values().filter(is_hit).cloned().collect();
        sections.sort_by_cached_key(|section| {
            (Reverse((section.blocked, section.allowed)), section.path.clone())
        });
        let (mut blocked, mut allowed) = (Cost::default(), Cost::default());
        for section in &sections {
            blocked.add_page(section.blocked);
            allowed.add_page(section.allowed);
        }
        let requests = |crawler: &Crawler| {
            [Verdict::Blocked, Verdict::Allowed].map(|now| self.requests.becoming(now, crawler))
        };
        let flipped = |crawler: &&Crawler| requests(crawler).iter().map(|cost| cost.requests).sum::<usize>();
        let crawler = if sections.is_empty() && flipped(&speaker) == 0 {
            class.iter().copied().max_by_key(flipped).filter(|busiest| flipped(busiest) > 0)?
        } else {
            speaker
        };
        let [saved, added] = requests(crawler);
        let (blocked, allowed) = (blocked.with_requests(saved), allowed.with_requests(added));
        Some(Impact { crawler: CrawlerList::of([crawler]), blocked, allowed, sections })
    }
}

/// `/products/` for `/products/mug?size=2`, and `/` for `/about`.
fn section_of(path: &str) -> &str {
    match memchr::memchr2(b'/', b'?', &path.as_bytes()[1..]) {
        Some(at) if path[1 + at..].starts_with('/') => &path[..at + 2],
        _ => "/",
    }
}
