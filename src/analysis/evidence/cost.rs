//! What a change hits, in pages, clicks and requests.

use crate::common::words::{count, number, percent};
use crate::robots::Verdict;
use crate::robots::crawlers::{Crawler, CrawlerList};

/// The order of the fields is that in which changes are ranked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cost {
    pub clicks: usize,
    pub pages: usize,
    /// Those of one crawler, from a log.
    pub requests: usize,
    /// All that this crawler made.
    pub all_requests: usize,
    /// Its token, or empty.
    pub requester: &'static str,
}

impl Cost {
    pub(super) fn add_page(&mut self, other: Self) {
        self.pages += other.pages;
        self.clicks = self.clicks.saturating_add(other.clicks);
    }

    /// These pages and clicks, with the requests of `other`.
    pub(in crate::analysis) fn with_requests(self, other: Self) -> Self {
        Self { clicks: self.clicks, pages: self.pages, ..other }
    }

    /// For a change that two sets of crawlers share. The requests of `first` speak for it, or else the most.
    pub(in crate::analysis) fn merged(self, other: Self, first: &Crawler) -> Self {
        let weight = |cost: &Self| (cost.requester == first.token(), cost.requests);
        self.max(other).with_requests(std::cmp::max_by_key(other, self, weight))
    }

    /// `blocks 2 of 40 known pages, with 56% of clicks`, if anything was hit. `known` is all there is.
    pub fn describe(self, now: Verdict, known: Self, crawler: &Crawler) -> Option<String> {
        let mut parts = Vec::new();
        if self.pages > 0 {
            let verb = if now.blocks() { "blocks" } else { "opens" };
            let mut pages = format!("{verb} {} of {}", number(self.pages), count(known.pages, "known page"));
            if known.clicks > 0 {
                pages += &format!(", with {} of clicks", percent(self.clicks, known.clicks));
            }
            parts.push(pages);
        }
        if self.requests > 0 {
            let verb = if now.blocks() { "saves" } else { "allows" };
            let requester = if self.requester.is_empty() { crawler.token() } else { self.requester };
            parts.push(format!(
                "{verb} {} of {requester}'s requests",
                percent(self.requests, self.all_requests)
            ));
            if self.pages == 0 && known.clicks > 0 && now.blocks() {
                parts.push("costs no clicks".to_owned());
            }
        }
        (!parts.is_empty()).then(|| parts.join(", "))
    }
}

/// What changes in one top-level folder of the site.
#[derive(Clone, Debug, Default)]
pub struct Section {
    /// `/products/`, or `/` for the pages at the top.
    pub path: String,
    pub known: Cost,
    pub blocked: Cost,
    pub allowed: Cost,
}

/// All that one crawler gains and loses, with each page counted once.
#[derive(Clone, Debug)]
pub struct Impact {
    pub crawler: CrawlerList,
    pub blocked: Cost,
    pub allowed: Cost,
    /// Those in which anything changes, the costliest first.
    pub sections: Vec<Section>,
}
