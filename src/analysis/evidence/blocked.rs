//! The known pages that the file keeps from search crawlers.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::HashSet;
use foldhash::quality::FixedState;

use super::{KnownPage, Paths, cuts_segment};
use crate::analysis::{Expectations, Site};
use crate::common::grouping;
use crate::robots::crawlers::Crawler;
use crate::robots::{Policy, Rule, allows};

/// How many URLs there are of some kind, and the first.
#[derive(Clone, Debug, Default)]
pub struct UrlCount {
    pub count: usize,
    pub first: String,
}

impl UrlCount {
    fn add(&mut self, url: &str) {
        if self.count == 0 {
            url.clone_into(&mut self.first);
        }
        self.count += 1;
    }
}

/// Blocked URLs of some kind.
#[derive(Debug, Default)]
pub struct BlockedUrls {
    pub all: UrlCount,
    /// Those that a baseline allowed.
    pub newly: UrlCount,
}

impl BlockedUrls {
    fn add(&mut self, url: &str, was_allowed: bool) {
        self.all.add(url);
        if was_allowed {
            self.newly.add(url);
        }
    }
}

/// The known URLs that one rule keeps from search crawlers.
#[derive(Debug)]
pub struct Blocked {
    pub rule: Rule,
    pub crawlers: Vec<Crawler>,
    /// Those that must-block does not declare.
    pub undeclared: BlockedUrls,
    /// Those of them that the rule cuts inside a segment.
    pub cut: UrlCount,
    /// Those that must-block declares, but that a sitemap or a feed still submits.
    pub submitted: BlockedUrls,
    pub noindex: BlockedUrls,
    seen_submitted: HashSet<u64>,
}

/// One rule of one class of search crawlers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BlockedId {
    class: usize,
    rule: usize,
}

/// Search crawlers that are treated alike.
pub struct SearchClass<'a> {
    id: usize,
    crawlers: Vec<Crawler>,
    pub policy: Arc<Policy>,
    expectations: Expectations<'a>,
    /// Each baseline, with the base beside it.
    before: Vec<Vec<Arc<Policy>>>,
}

impl<'a> SearchClass<'a> {
    pub fn all(site: &Site<'a>) -> Vec<Self> {
        let Site { config, robots, pairs, scope, .. } = site;
        let earlier = || pairs.iter().map(|pair| [&pair.old].into_iter().chain(&pair.base));
        let search = scope.crawlers.iter().filter(|crawler| crawler.purpose() == Some("search"));
        let classes = grouping::by_key(search, |crawler| {
            let before: Vec<_> = earlier().flatten().map(|file| file.policy_key(crawler)).collect();
            (robots.policy_key(crawler), Expectations::membership(config, crawler, robots), before)
        });
        let class = |(id, class): (usize, Vec<&Crawler>)| Self {
            id,
            policy: robots.policy(class[0]),
            expectations: Expectations::of(config, class[0], robots),
            before: earlier().map(|files| files.map(|file| file.policy(class[0])).collect()).collect(),
            crawlers: class.into_iter().cloned().collect(),
        };
        classes.into_iter().enumerate().map(class).collect()
    }

    pub(super) fn path<'p>(&self, paths: &'p Paths<'_>) -> &'p str {
        paths.of(self.policy.dialect())
    }

    pub fn counts<'b>(&self, rule: &Rule, all: &'b mut BTreeMap<BlockedId, Blocked>) -> &'b mut Blocked {
        all.entry(BlockedId { class: self.id, rule: rule.id }).or_insert_with(|| Blocked {
            rule: rule.clone(),
            crawlers: self.crawlers.clone(),
            undeclared: BlockedUrls::default(),
            cut: UrlCount::default(),
            submitted: BlockedUrls::default(),
            noindex: BlockedUrls::default(),
            seen_submitted: HashSet::default(),
        })
    }

    /// Counts a page that `blocked.rule` wins.
    pub fn count(&self, path: &str, page: &KnownPage<'_>, is_first_sight: bool, blocked: &mut Blocked) {
        if page.has_noindex {
            blocked.noindex.add(path, self.was_allowed(path));
        } else if self.expectations.gives_up_page(path) {
            // Shutting out a lesser engine is no reason to change the sitemap.
            let hash = FixedState::default().hash_one(path);
            if page.is_submitted
                && self.crawlers.iter().any(Crawler::is_main_search)
                && blocked.seen_submitted.insert(hash)
            {
                blocked.submitted.add(path, self.was_allowed(path));
            }
        } else if is_first_sight {
            self.count_undeclared(path, &self.example(path, page, &blocked.rule), blocked);
        }
    }

    /// A URL from a log is shown redacted. If `rule` needs what that hides, its own pattern gives the example.
    fn example<'p>(&self, path: &'p str, page: &KnownPage<'_>, rule: &Rule) -> Cow<'p, str> {
        let Some(logged) = page.logged.filter(|url| url.public().is_none()) else { return path.into() };
        let wins = |url: &String| {
            self.policy.decide(&self.policy.dialect().path(url)).is_some_and(|winner| winner.id == rule.id)
        };
        let redacted = logged.to_string();
        let literal =
            self.policy.pattern(rule).trim_end_matches(['$', '*']).trim_start_matches('/').replace('*', "…");
        let from_rule = format!("/{literal}");
        if !wins(&redacted) && wins(&from_rule) { from_rule.into() } else { redacted.into() }
    }

    fn count_undeclared(&self, path: &str, example: &str, blocked: &mut Blocked) {
        blocked.undeclared.add(example, self.was_allowed(path));
        let (policy, rule) = (&self.policy, &blocked.rule);
        let is_other = |other: &Rule| policy.identity(other) != policy.identity(rule);
        if cuts_segment(policy.pattern(rule), path) && allows(policy.decide_among(path, is_other)) {
            blocked.cut.add(example);
        }
    }

    fn was_allowed(&self, path: &str) -> bool {
        self.before.iter().any(|files| files.iter().all(|policy| allows(policy.decide(path))))
    }
}
