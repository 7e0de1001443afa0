//! What the site's known URLs show. They pass by once, and only counts and examples are kept.

mod blocked;
mod cost;
mod flips;
mod requests;
mod segments;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::hash::BuildHasher;

use foldhash::{HashMap, HashSet};

pub use blocked::{Blocked, BlockedUrls};
pub use cost::{Cost, Impact, Section};
pub use segments::cuts_segment;

use super::{Pair, Site};
use crate::robots::crawlers::Crawler;
use crate::robots::pattern::{Dialect, ROBOTS_PATH};
use crate::robots::{CrawlerScope, Policy, Rule};
use crate::site::pages::Pages;
use crate::site::traffic::{LoggedUrl, Request};
use blocked::{BlockedId, SearchClass};
use flips::FlipCounts;

/// Past this many, a URL that is listed twice counts twice.
const MOST_REMEMBERED: usize = 900_000;

/// One URL that the site is known to have.
#[derive(Clone, Copy)]
pub struct KnownPage<'a> {
    pub url: &'a str,
    pub clicks: usize,
    pub has_noindex: bool,
    /// Whether a sitemap or a feed lists it.
    pub is_submitted: bool,
    /// Set if `url` comes from a log, and so may hold what no output may show.
    pub logged: Option<LoggedUrl<'a>>,
}

impl<'a> KnownPage<'a> {
    /// Of which nothing more is known.
    pub fn at(url: &'a str) -> Self {
        Self { url, clicks: 0, has_noindex: false, is_submitted: false, logged: None }
    }

    /// The page of a visit from search. What only crawlers ask for may be a crawl trap, and is no page.
    pub fn visited(request: &Request<'a>) -> Option<Self> {
        let page = Self { clicks: 1, logged: Some(request.url), ..Self::at(request.url.unredacted()) };
        request.is_from_search.then_some(page)
    }
}

/// One URL as each dialect compares it.
struct Paths<'a> {
    by_dialect: [Cow<'a, str>; Dialect::ALL.len()],
    /// Whether it has a part that must be hidden, so that it cannot be an example.
    is_private: bool,
}

impl Paths<'_> {
    fn of(&self, dialect: Dialect) -> &str {
        &self.by_dialect[dialect as usize]
    }
}

/// A few URLs to give as examples, the one with most clicks first.
#[derive(Debug, Default)]
struct Sample {
    urls: Vec<String>,
    most_clicks: usize,
}

impl Sample {
    fn add(&mut self, url: &str, clicks: usize) {
        const MOST: usize = 16;
        if clicks > self.most_clicks {
            self.most_clicks = clicks;
            self.urls.insert(0, url.to_owned());
            self.urls.truncate(MOST);
        } else if self.urls.len() < MOST {
            self.urls.push(url.to_owned());
        }
    }

    fn urls(&self) -> &[String] {
        &self.urls
    }
}

/// A rule of one policy, or the lack of one. Policies live as long as their file, so an address names one.
#[derive(Debug, PartialEq, Eq, Hash)]
struct Decider {
    policy: usize,
    rule: Option<usize>,
}

impl Decider {
    fn new(policy: &Policy, rule: Option<&Rule>) -> Self {
        Self { policy: std::ptr::from_ref(policy).addr(), rule: rule.map(|rule| rule.id) }
    }
}

#[derive(Debug, Default)]
pub struct Evidence {
    /// All the pages, and their clicks.
    pub known: Cost,
    /// The pages on another host than a `live` one. They count only where there are no others, and settle nothing.
    pub foreign_pages: usize,
    /// Whether some pages were skipped, unreadable or only guessed at. The rest then settle nothing.
    pub has_gaps: bool,
    /// What the pages need.
    pub pages: Pages,
    pub blocked: BTreeMap<BlockedId, Blocked>,
    pub(super) flips: FlipCounts,
    decided: HashMap<Decider, Sample>,
}

impl Evidence {
    /// How many pages can show that a rule is harmless.
    pub fn own_pages(&self) -> usize {
        if self.has_gaps { 0 } else { self.known.pages.saturating_sub(self.foreign_pages) }
    }

    /// Replaces the counts of requests with those of `other`, which is for the same site.
    pub fn take_requests(&mut self, other: Self) {
        self.known.requests = other.known.requests;
        self.flips.take_requests(other.flips);
    }

    /// Known URLs that `rule` wins.
    pub(super) fn decided_by(&self, policy: &Policy, rule: Option<&Rule>) -> &[String] {
        self.decided.get(&Decider::new(policy, rule)).map_or(&[], Sample::urls)
    }
}

/// Gathers [`Evidence`].
pub struct Observer<'a> {
    search_classes: Vec<SearchClass<'a>>,
    seen: HashSet<u64>,
    pub evidence: Evidence,
}

impl<'a> Observer<'a> {
    /// Watches only for flips.
    pub fn of_changes(pairs: &[Pair], scope: &CrawlerScope) -> Self {
        let evidence = Evidence { flips: FlipCounts::new(pairs, scope), ..Evidence::default() };
        Self { search_classes: Vec::new(), seen: HashSet::default(), evidence }
    }

    pub fn new(site: &Site<'a>) -> Self {
        Self { search_classes: SearchClass::all(site), ..Self::of_changes(&site.pairs, &site.scope) }
    }

    pub fn see(&mut self, page: KnownPage<'_>) {
        let paths = Paths {
            by_dialect: Dialect::ALL.map(|dialect| dialect.path(page.url)),
            is_private: page.logged.is_some_and(|url| url.public().is_none()),
        };
        if paths.of(Dialect::Google) == ROBOTS_PATH {
            return;
        }
        let is_first_sight = self.remember(paths.of(Dialect::Google));
        let evidence = &mut self.evidence;
        let cost = Cost { pages: usize::from(is_first_sight), clicks: page.clicks, ..Cost::default() };
        if cost != Cost::default() {
            evidence.known.add_page(cost);
            evidence.flips.see_page(&paths, cost);
        }
        // A page that is visited again adds only a click.
        if page.logged.is_some() && !is_first_sight {
            return;
        }
        for class in &self.search_classes {
            let path = class.path(&paths);
            let winner = class.policy.decide(path);
            if !paths.is_private {
                evidence
                    .decided
                    .entry(Decider::new(&class.policy, winner))
                    .or_default()
                    .add(path, page.clicks);
            }
            let Some(rule) = winner.filter(|rule| rule.verdict.blocks()) else { continue };
            let blocked = class.counts(rule, &mut evidence.blocked);
            class.count(path, &page, is_first_sight, blocked);
        }
    }

    pub fn see_request(&mut self, crawler: &Crawler, url: LoggedUrl<'_>) {
        self.evidence.known.requests += 1;
        self.evidence.flips.see_request(crawler, url);
    }

    /// Whether the URL is seen for the first time.
    fn remember(&mut self, path: &str) -> bool {
        let hash = foldhash::quality::FixedState::default().hash_one(path);
        if self.seen.len() < MOST_REMEMBERED { self.seen.insert(hash) } else { !self.seen.contains(&hash) }
    }
}
