//! Finds the `accept` entries that name a change.

use foldhash::{HashMap, HashSet};

use super::regrouping;
use crate::analysis::flips::{CauseId, Flips};
use crate::analysis::{Pair, PairKind, Site};
use crate::common::side::Side;
use crate::config::{AcceptId, Config, Directive, Selector};
use crate::robots::crawlers::Crawler;
use crate::robots::pattern::Dialect;
use crate::robots::{Key, agent_tokens};

/// The `accept` entries that serve for one pair, by the line that they name.
pub struct Accepts<'a> {
    config: &'a Config,
    pair: &'a Pair,
    by_line: HashMap<(Side, Directive), Vec<AcceptId>>,
    by_selector: HashMap<&'a Selector, Vec<AcceptId>>,
}

/// The entries that no parent commit holds. Of equal ones, the later are the new.
fn written_since_base(site: &Site<'_>) -> Vec<AcceptId> {
    let mut held = HashMap::default();
    for parent in [&site.baselines.base].into_iter().chain(&site.baselines.other_parents) {
        let Some(config) = &parent.config else { continue };
        for equal in crate::common::grouping::by_key(&config.accepts, |&accept| accept.identity()) {
            let copies: &mut usize = held.entry(equal[0].identity()).or_default();
            *copies = equal.len().max(*copies);
        }
    }
    let mut fresh = Vec::new();
    for id in site.config.accept_ids() {
        match held.get_mut(&site.config.accept(id).identity()) {
            Some(copies) if *copies > 0 => *copies -= 1,
            _ => fresh.push(id),
        }
    }
    fresh
}

/// Whether `"*"` in an `accept` entry takes in the crawler. It goes by the baseline, and unlike in an
/// expectation it leaves out a search engine with a group of its own: that group's rules are another change.
pub fn reads_star(pair: &Pair, crawler: &Crawler) -> bool {
    pair.old
        .group_token(crawler)
        .map_or(crawler.falls_back_to_star(), |token| token == crate::robots::crawlers::STAR)
}

impl<'a> Accepts<'a> {
    pub fn new(site: &'a Site<'a>, pair: &'a Pair) -> Self {
        let config = site.config;
        let serving = match pair.kind {
            PairKind::Deploy => config.accept_ids().collect(),
            PairKind::SinceBase => written_since_base(site),
        };
        let mut accepts = Self { config, pair, by_line: HashMap::default(), by_selector: HashMap::default() };
        for id in serving {
            let accept = config.accept(id);
            let Directive { key, value } = &accept.directive;
            let mut values = HashSet::from_iter([value.clone()]);
            if *key == Key::UserAgent {
                let tokens =
                    Dialect::ALL.into_iter().flat_map(|dialect| agent_tokens(value.as_bytes(), dialect));
                values.extend(tokens.map(|token| String::from_utf8_lossy(token).into_owned()));
            }
            for value in values {
                accepts.by_line.entry((accept.side, Directive { key: *key, value })).or_default().push(id);
            }
            for selector in accept.crawlers.iter() {
                accepts.by_selector.entry(selector).or_default().push(id);
            }
        }
        accepts
    }

    /// The entries whose `crawlers` take in this one, in order.
    pub fn naming_crawler(&self, crawler: &Crawler) -> Vec<AcceptId> {
        if self.by_selector.is_empty() {
            return Vec::new();
        }
        let mut selectors =
            [Selector::naming(crawler, &self.pair.old), Selector::naming(crawler, &self.pair.new)].concat();
        selectors.retain(|selector| *selector != Selector::Star || reads_star(self.pair, crawler));
        let mut ids: Vec<AcceptId> = selectors
            .iter()
            .filter_map(|selector| self.by_selector.get(selector))
            .flatten()
            .copied()
            .collect();
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    /// The entries for a line that name no crawlers, or are among `of_crawler`.
    pub fn naming_line(&self, side: Side, line: Directive, of_crawler: &[AcceptId]) -> Vec<AcceptId> {
        let ids = self.by_line.get(&(side, line)).into_iter().flatten().copied();
        ids.filter(|id| self.config.accept(*id).crawlers.is_empty() || of_crawler.binary_search(id).is_ok())
            .collect()
    }

    /// The entries that name the User-agent line by which the crawler changes group.
    pub fn of_move(&self, crawler: &Crawler) -> Vec<AcceptId> {
        if self.by_line.is_empty() {
            return Vec::new();
        }
        let mut ids = Vec::new();
        for found in regrouping::moves(self.pair, crawler) {
            let line = Directive { key: Key::UserAgent, value: found.token.to_ascii_lowercase() };
            ids.extend(self.naming_line(found.side, line, &self.naming_crawler(crawler)));
        }
        ids
    }

    /// The entries that name each gained or lost rule.
    pub fn of_rules(&self, crawler: &Crawler, flips: &Flips<'_>) -> HashMap<CauseId, Vec<AcceptId>> {
        let mut accepted = HashMap::default();
        if self.by_line.is_empty() {
            return accepted;
        }
        let of_crawler = self.naming_crawler(crawler);
        for cause in flips.causes() {
            let line = Directive::of(&self.pair.side(cause.side).spell(cause.rule));
            let ids = self.naming_line(cause.side, line, &of_crawler);
            if !ids.is_empty() {
                accepted.insert(cause.id(), ids);
            }
        }
        accepted
    }
}
