//! Counts the requests in a log that a change flips, crawler by crawler. No request is kept.

use foldhash::HashMap;

use super::baselines::Pair;
use super::tally::FlipTally;
#[cfg(feature = "cli")]
use super::traffic::LoggedUrl;
use crate::robots::crawlers::Crawler;
#[cfg(feature = "cli")]
use crate::robots::pattern::ROBOTS_PATH;

#[derive(Debug, Default)]
pub struct RequestCounts {
    pub total: usize,
    by_token: HashMap<String, CrawlerRequests>,
}

#[derive(Debug)]
pub struct CrawlerRequests {
    pub total: usize,
    /// One for each pair that changes the crawler's rules.
    tallies: Vec<FlipTally<usize>>,
}

impl RequestCounts {
    #[cfg(feature = "cli")]
    pub(super) fn add(&mut self, pairs: &[Pair], crawler: &Crawler, url: LoggedUrl<'_>) {
        self.total += 1;
        let requests = match self.by_token.get_mut(crawler.token()) {
            Some(requests) => requests,
            None => {
                let changed =
                    pairs.iter().map(|pair| pair.rule_sets(crawler)).filter(|rules| rules.old != rules.new);
                let unseen = CrawlerRequests { total: 0, tallies: changed.map(FlipTally::new).collect() };
                self.by_token.entry(crawler.to_string()).or_insert(unseen)
            }
        };
        requests.total += 1;
        // Crawlers must fetch it to obey it.
        if url.unredacted() != ROBOTS_PATH {
            for tally in &mut requests.tallies {
                tally.add(url.unredacted(), |count| *count += 1);
            }
        }
    }

    pub fn of(&self, crawler: &Crawler) -> Option<&CrawlerRequests> {
        self.by_token.get(crawler.token())
    }
}

impl CrawlerRequests {
    /// `None` if `pair` leaves the crawler's rules as they are.
    pub fn flipped_by(&self, pair: &Pair, crawler: &Crawler) -> Option<&FlipTally<usize>> {
        let rules = pair.rule_sets(crawler);
        self.tallies.iter().find(|tally| tally.rules == rules)
    }
}
