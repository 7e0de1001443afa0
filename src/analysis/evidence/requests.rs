//! Counts the requests in a log that each changed rule flips, crawler by crawler.

use foldhash::HashMap;

use super::Cost;
use crate::analysis::flips::CauseId;
use crate::common::side::{Side, Sides};
use crate::robots::Verdict;
use crate::robots::crawlers::Crawler;
use crate::robots::{RuleSet, verdict_of};
use crate::site::traffic::LoggedUrl;

/// For crawlers that have the same old and new rules.
#[derive(Debug, Default)]
pub struct RequestCounts {
    by_token: HashMap<&'static str, OfCrawler>,
}

#[derive(Debug, Default)]
struct OfCrawler {
    all: usize,
    newly_blocked: usize,
    newly_allowed: usize,
    by_cause: HashMap<CauseId, usize>,
}

impl RequestCounts {
    pub fn see(&mut self, token: &'static str, url: LoggedUrl<'_>, rules: &Sides<RuleSet>) {
        let counts = self.by_token.entry(token).or_default();
        counts.all += 1;
        let Some(path) = url.to_match(rules.new.dialect()) else { return };
        let winners = Sides::from_fn(|side| rules[side].decide(&path));
        match (verdict_of(winners.old), verdict_of(winners.new)) {
            (Verdict::Allowed, Verdict::Blocked) => counts.newly_blocked += 1,
            (Verdict::Blocked, Verdict::Allowed) => counts.newly_allowed += 1,
            _ => return,
        }
        for side in [Side::Old, Side::New] {
            if let Some(rule) = winners[side] {
                *counts.by_cause.entry(CauseId { side, rule: rule.id }).or_default() += 1;
            }
        }
    }

    /// The requests of `crawler` that `cause` flips.
    pub fn flipped_by(&self, cause: CauseId, crawler: &Crawler) -> Cost {
        self.cost(crawler, |counts| counts.by_cause.get(&cause).copied().unwrap_or(0))
    }

    /// The requests of `crawler` whose verdict becomes `now`.
    pub fn becoming(&self, now: Verdict, crawler: &Crawler) -> Cost {
        self.cost(crawler, |counts| if now.blocks() { counts.newly_blocked } else { counts.newly_allowed })
    }

    /// Of all these crawlers together.
    pub fn newly_blocked(&self, crawlers: &[&Crawler]) -> usize {
        let mut tokens: Vec<&str> = crawlers.iter().map(|crawler| crawler.token()).collect();
        tokens.sort_unstable();
        tokens.dedup();
        tokens
            .into_iter()
            .filter_map(|token| self.by_token.get(token))
            .map(|counts| counts.newly_blocked)
            .sum()
    }

    fn cost(&self, crawler: &Crawler, count: impl Fn(&OfCrawler) -> usize) -> Cost {
        match self.by_token.get_key_value(crawler.token()) {
            Some((&requester, counts)) if count(counts) > 0 => {
                Cost { requests: count(counts), all_requests: counts.all, requester, ..Cost::default() }
            }
            _ => Cost::default(),
        }
    }
}
