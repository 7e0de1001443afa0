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

/// In the order in which they were met.
#[derive(Debug, Default)]
pub struct Inventory(IndexMap<Box<str>, UrlFacts, foldhash::fast::RandomState>);

impl Inventory {
    /// `url` is a path or a full URL.
    pub fn add(&mut self, url: &str, facts: UrlFacts) {
        let path = Dialect::Google.path(url);
        if let Some(known) = self.0.get_mut(&*path) {
            *known = UrlFacts {
                kind: known.kind.merge(facts.kind),
                is_listed: known.is_listed || facts.is_listed,
                is_submitted: known.is_submitted || facts.is_submitted,
                is_logged: known.is_logged && facts.is_logged,
                clicks: known.clicks.saturating_add(facts.clicks),
            };
        } else if path != ROBOTS_PATH {
            self.0.insert(path.into(), facts);
        }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = KnownUrl<'_>> {
        self.0.iter().map(|(path, &facts)| KnownUrl { path, facts })
    }

    pub fn pages(&self) -> impl Iterator<Item = KnownUrl<'_>> {
        self.iter().filter(|url| url.is_page())
    }
}
