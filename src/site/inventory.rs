//! The URLs that a site is known to have, each once.

use indexmap::IndexMap;

use super::pages::UrlKind;
use super::traffic::LoggedUrl;
use crate::robots::pattern::{Dialect, ROBOTS_PATH};

/// What a source tells of a URL.
#[derive(Clone, Copy, Debug)]
pub struct UrlFacts {
    pub kind: UrlKind,
    /// Whether a source names it as a page, rather than a build holding it or a page linking to it.
    pub is_listed: bool,
    /// Whether the site asks crawlers to fetch it, in a sitemap or a feed.
    pub is_submitted: bool,
    /// Whether only a log has it, so that it may hold what no output may show.
    pub is_logged: bool,
    pub clicks: usize,
}

/// A page in a plain list.
impl Default for UrlFacts {
    fn default() -> Self {
        Self { kind: UrlKind::Page, is_listed: true, is_submitted: false, is_logged: false, clicks: 0 }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct KnownUrl<'a> {
    /// In Google's form, from which that of any other dialect follows.
    pub path: &'a str,
    pub facts: UrlFacts,
}

impl<'a> KnownUrl<'a> {
    pub fn is_page(self) -> bool {
        self.facts.is_listed || self.facts.kind == UrlKind::Page
    }

    /// The path, if nothing in it needs hiding.
    pub fn public(self) -> Option<&'a str> {
        if self.facts.is_logged { LoggedUrl::new(self.path).public() } else { Some(self.path) }
    }
}

const MOST_URLS: usize = 10_000_000;
const MOST_BYTES: usize = 1 << 30;

/// Some URLs were left out, so nothing may be concluded from the rest.
#[derive(Debug)]
pub struct TooManyUrls;

impl std::fmt::Display for TooManyUrls {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a site has more known URLs than the limit of 10,000,000, or 1 GiB together")
    }
}

impl std::error::Error for TooManyUrls {}

/// In the order in which they were met.
#[derive(Debug, Default)]
pub struct Inventory {
    urls: IndexMap<Box<str>, UrlFacts, foldhash::fast::RandomState>,
    /// Of all paths together.
    bytes: usize,
}

impl Inventory {
    /// `url` is a path or a full URL.
    pub fn add(&mut self, url: &str, facts: UrlFacts) {
        let path = Dialect::Google.path(url);
        if let Some(known) = self.urls.get_mut(&*path) {
            *known = UrlFacts {
                kind: known.kind.merge(facts.kind),
                is_listed: known.is_listed || facts.is_listed,
                is_submitted: known.is_submitted || facts.is_submitted,
                is_logged: known.is_logged && facts.is_logged,
                clicks: known.clicks.saturating_add(facts.clicks),
            };
        } else if path != ROBOTS_PATH && !self.is_past_limit() {
            self.bytes += path.len();
            self.urls.insert(path.into(), facts);
        }
    }

    fn is_past_limit(&self) -> bool {
        self.urls.len() > MOST_URLS || self.bytes > MOST_BYTES
    }

    pub(super) fn if_complete(self) -> Result<Self, TooManyUrls> {
        if self.is_past_limit() { Err(TooManyUrls) } else { Ok(self) }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = KnownUrl<'_>> {
        self.urls.iter().map(|(path, &facts)| KnownUrl { path, facts })
    }

    pub fn pages(&self) -> impl Iterator<Item = KnownUrl<'_>> {
        self.iter().filter(|url| url.is_page())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn past_the_limit_it_stops_growing_and_is_refused() {
        let filled = |urls: &[&str]| {
            let mut inventory = Inventory { bytes: MOST_BYTES - "/a".len(), ..Inventory::default() };
            urls.iter().for_each(|url| inventory.add(url, UrlFacts::default()));
            (inventory.urls.len(), inventory.if_complete().is_ok())
        };
        assert_eq!([filled(&["/a", "/a"]), filled(&["/a", "/b", "/c"])], [(1, true), (2, false)]);
    }
}
