//! The crawlers that a finding or a change speaks of.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use foldhash::HashMap;

use super::{Crawler, STAR};
use crate::common::grouping;
use crate::common::words;

/// Crawlers once each, the best known first and `*` last. Thousands of findings can share one.
#[derive(Clone, Debug, Default)]
pub struct CrawlerList(Arc<[Crawler]>);

impl CrawlerList {
    pub fn of<'a>(crawlers: impl IntoIterator<Item = &'a Crawler>) -> Self {
        let mut crawlers: Vec<&Crawler> = crawlers.into_iter().collect();
        crawlers.sort_by_key(|crawler| (crawler.prominence(), crawler.token()));
        crawlers.dedup_by(|a, b| a.token() == b.token());
        Self(crawlers.into_iter().cloned().collect())
    }

    pub fn tokens(&self) -> Vec<String> {
        self.iter().map(|crawler| crawler.token().to_owned()).collect()
    }

    pub fn has_star(&self) -> bool {
        self.last().is_some_and(|crawler| crawler.token() == STAR)
    }

    /// Names them in a few words: one by one up to `most`, and past that by purpose.
    pub fn describe(&self, most: usize) -> String {
        let is_search = |crawler: &&Crawler| crawler.purpose() == Some("search");
        if self.has_star() {
            let mut names: Vec<&str> = self.iter().filter(is_search).take(2).map(Crawler::token).collect();
            names.push(if names.is_empty() { "crawlers under `*`" } else { "others under `*`" });
            return words::list(&names, names.len());
        }
        if self.len() <= most {
            return words::list(self, most);
        }

        let mut parts = search_engines(&self.iter().filter(is_search).collect::<Vec<_>>());
        let mut purposes =
            grouping::by_key(self.iter().filter(|crawler| !is_search(crawler)), |crawler| crawler.purpose());
        purposes.sort_by_key(|alike| alike[0].purpose().is_none());
        for alike in purposes {
            parts.push(with_more(
                &alike,
                &alike[0].purpose().map_or("others".to_owned(), |purpose| format!("for {purpose}")),
            ));
        }
        words::list(&parts, parts.len())
    }
}

/// No count hides a search engine: each is named by its first crawler, or else each that is missing is.
fn search_engines(own: &[&Crawler]) -> Vec<String> {
    let by_operator = |crawlers: &[&Crawler]| {
        let engines = grouping::by_key(crawlers.iter().copied(), |crawler| {
            crawler.facts().and_then(|facts| facts.operator)
        });
        engines.iter().map(|alike| with_more(alike, "of its kind")).collect::<Vec<_>>()
    };
    let is_missing = |crawler: &Crawler| {
        crawler.purpose() == Some("search") && own.iter().all(|one| one.token() != crawler.token())
    };
    let missing: Vec<Crawler> = Crawler::catalogue().filter(is_missing).collect();
    let (named, left_out) = (by_operator(own), by_operator(&missing.iter().collect::<Vec<_>>()));
    match own.first() {
        Some(first) if left_out.is_empty() => vec![first.to_string(), "all other search crawlers".into()],
        Some(first) if left_out.len() + 2 < named.len() => {
            vec![first.to_string(), format!("all other search crawlers but {}", left_out.join(", "))]
        }
        _ => named,
    }
}

/// `GPTBot (+11 for ai-training)`.
fn with_more(crawlers: &[&Crawler], kind: &str) -> String {
    match crawlers.len() - 1 {
        0 => crawlers[0].to_string(),
        1 => format!("{}, {}", crawlers[0], crawlers[1]),
        more => format!("{} (+{} {kind})", crawlers[0], words::number(more)),
    }
}

impl std::fmt::Display for CrawlerList {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.describe(4))
    }
}

impl std::ops::Deref for CrawlerList {
    type Target = [Crawler];

    fn deref(&self) -> &[Crawler] {
        &self.0
    }
}

impl PartialEq for CrawlerList {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.iter().map(Crawler::token).eq(other.iter().map(Crawler::token))
    }
}

impl Eq for CrawlerList {}

impl Hash for CrawlerList {
    /// By the ends alone, so that a look-up does not cost the length.
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.len(), self.first().map(Crawler::token), self.last().map(Crawler::token)).hash(state);
    }
}

impl serde::Serialize for CrawlerList {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter().map(Crawler::token))
    }
}

/// Joins crowds, and each combination only once.
#[derive(Default)]
pub struct Unions(HashMap<Vec<CrawlerList>, CrawlerList>);

impl Unions {
    pub fn of<'a>(&mut self, lists: impl IntoIterator<Item = &'a CrawlerList>) -> CrawlerList {
        let mut parts: Vec<CrawlerList> = lists.into_iter().cloned().collect();
        parts.dedup();
        if let [only] = &parts[..] {
            return only.clone();
        }
        self.0
            .entry(parts)
            .or_insert_with_key(|parts| CrawlerList::of(parts.iter().flat_map(|part| part.iter())))
            .clone()
    }
}
