//! The crawlers that a finding or a change speaks of.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use foldhash::HashMap;

use super::{Crawler, STAR};
use crate::common::{grouping, words};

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
        let (search, others): (Vec<&Crawler>, Vec<_>) = self.iter().partition(|crawler| crawler.is_search());
        if self.has_star() {
            let mut names: Vec<&str> = search.into_iter().take(2).map(Crawler::token).collect();
            names.push(if names.is_empty() { "crawlers under `*`" } else { "others under `*`" });
            return words::list(&names, names.len());
        }
        if self.len() <= most {
            return words::list(self, most);
        }

        let mut parts = search_engines(&search);
        let mut purposes = grouping::by_key(others, |crawler| crawler.purpose());
        purposes.sort_by_key(|alike| alike[0].purpose().is_none());
        for alike in purposes {
            parts.extend(first_and_others(&alike, purpose_in_words(alike[0].purpose())));
        }
        words::list(&parts, parts.len())
    }
}

/// No count hides a search engine: each is named by its first crawler, or else each that is missing is.
fn search_engines(own: &[&Crawler]) -> Vec<String> {
    let operator = |crawler: &&Crawler| crawler.facts().and_then(|facts| facts.operator);
    let named = |alike: Vec<&Crawler>| {
        first_and_others(&alike, &format!("{} crawler", operator(&alike[0]).unwrap_or("search")))
    };
    let by_operator = |crawlers| Vec::from_iter(grouping::by_key(crawlers, operator).into_iter().map(named));
    let is_missing =
        |crawler: &Crawler| crawler.is_search() && own.iter().all(|one| one.token() != crawler.token());
    let missing: Vec<Crawler> = Crawler::catalogue().filter(is_missing).collect();
    let (named, left_out) = (by_operator(own.to_vec()), by_operator(missing.iter().collect()));
    match own.first() {
        Some(first) if left_out.is_empty() => vec![first.to_string(), "all other search crawlers".into()],
        Some(first) if left_out.len() + 2 < named.len() => {
            let left_out = words::list(&left_out.concat(), usize::MAX);
            vec![first.to_string(), format!("all other search crawlers (except {left_out})")]
        }
        _ => named.concat(),
    }
}

/// Items for a list, such as `GPTBot` and `23 other AI training crawlers`.
fn first_and_others(crawlers: &[&Crawler], noun: &str) -> Vec<String> {
    match crawlers {
        [first, others @ ..] if others.len() > 1 => {
            vec![first.to_string(), words::count(others.len(), &format!("other {noun}"))]
        }
        _ => crawlers.iter().map(ToString::to_string).collect(),
    }
}

fn purpose_in_words(purpose: Option<&str>) -> &'static str {
    match purpose {
        Some("ai-training") => "AI training crawler",
        Some("ai-search") => "AI search crawler",
        Some("user-fetch") => "on-demand fetcher",
        Some("ads") => "advertising crawler",
        Some("social") => "link preview crawler",
        Some("seo") => "SEO crawler",
        Some("archive") => "archive crawler",
        _ => "crawler",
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

/// Joins lists, and each combination only once.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_crawlers_are_counted_in_words() {
        let described = |tokens: &str| {
            CrawlerList::of(&tokens.split(' ').map(Crawler::named).collect::<Vec<_>>()).describe(2)
        };
        assert_eq!(described("CCBot GPTBot ClaudeBot"), "GPTBot and 2 other AI training crawlers");
        assert_eq!(
            described("Googlebot Googlebot-News Googlebot-Image bingbot a b c"),
            "Googlebot, 2 other Google crawlers, bingbot, a and 2 other crawlers"
        );
    }
}
