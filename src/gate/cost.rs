//! What a change hits, in pages, files, clicks and requests.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::common::side::Sides;
use crate::robots::crawlers::Crawler;
use crate::robots::{RuleSet, Verdict};
use crate::site::pages::UrlKind;
use crate::site::traffic::LoggedUrl;
use crate::site::{FlipTally, Inventory, KnownUrl};

/// Past this many, further folders count with the top of the site.
const MOST_SECTIONS: usize = 10_000;

#[derive(Clone, Debug, Default)]
pub struct Cost {
    pub clicks: usize,
    pub pages: usize,
    /// The known URLs that are no pages.
    pub others: BTreeMap<UrlKind, usize>,
    pub requests: Option<RequestShare>,
}

/// Some of the logged requests of one crawler.
#[derive(Clone, Debug)]
pub struct RequestShare {
    pub crawler: Crawler,
    pub count: usize,
    pub total: usize,
}

impl Cost {
    pub fn of_pages(urls: &Inventory) -> Self {
        let mut cost = Self::default();
        urls.pages().for_each(|page| cost.add(page));
        cost
    }

    fn add(&mut self, url: KnownUrl<'_>) {
        self.clicks = self.clicks.saturating_add(url.facts.clicks);
        if url.is_page() {
            self.pages += 1;
        } else {
            *self.others.entry(url.facts.kind).or_default() += 1;
        }
    }

    pub fn request_count(&self) -> usize {
        self.requests.as_ref().map_or(0, |share| share.count)
    }

    pub fn is_nothing(&self) -> bool {
        self.rank() == Self::default().rank()
    }

    /// Greater for what weighs more.
    pub fn rank(&self) -> impl Ord + Copy + use<> {
        (self.clicks, self.pages, self.request_count(), self.others.values().sum::<usize>())
    }
}

/// What changes in one top-level folder of the site.
#[derive(Clone, Debug, Default)]
pub struct Section {
    /// `/products/`, or `/` for the pages at the top.
    pub path: String,
    pub pages: usize,
    pub blocked: Cost,
    pub allowed: Cost,
}

/// All that one crawler gains and loses, with each URL counted once.
#[derive(Clone, Debug)]
pub struct Impact {
    pub crawler: Crawler,
    pub blocked: Cost,
    pub allowed: Cost,
    /// A known URL that is blocked, or else one that is opened.
    pub example: Option<String>,
    /// Those in which a page changes, the costliest first.
    pub sections: Vec<Section>,
}

/// Some known URLs: how many, and a few to show.
#[derive(Default)]
pub struct Hits<'a> {
    pub cost: Cost,
    /// The best first.
    sample: Vec<KnownUrl<'a>>,
}

impl<'a> Hits<'a> {
    fn add(&mut self, url: KnownUrl<'a>) {
        const MOST: usize = 16;
        self.cost.add(url);
        let rank = |url: &KnownUrl<'_>| (!url.is_page(), Reverse(url.facts.clicks), url.facts.kind);
        let position = self.sample.partition_point(|other| rank(other) <= rank(&url));
        if position < MOST && url.public().is_some() {
            self.sample.insert(position, url);
            self.sample.truncate(MOST);
        }
    }

    pub fn examples(&self) -> impl Iterator<Item = &'a str> {
        self.sample.iter().map(|url| url.path)
    }
}

/// The known URLs that flip between two sets of rules.
pub struct UrlFlips<'a> {
    pub tally: FlipTally<Hits<'a>>,
    pub sections: Vec<Section>,
}

impl<'a> UrlFlips<'a> {
    pub fn count(urls: &'a Inventory, rules: Sides<RuleSet>) -> Self {
        let (mut tally, mut sections) =
            (FlipTally::<Hits<'a>>::new(rules), HashMap::<&str, Section>::default());
        for url in urls.iter() {
            let now = tally.add(url.path, |hits| hits.add(url));
            if !url.is_page() {
                continue;
            }
            let folder = Some(section_of(url))
                .filter(|folder| sections.len() < MOST_SECTIONS || sections.contains_key(folder));
            let section = sections.entry(folder.unwrap_or("/")).or_default();
            section.pages += 1;
            match now {
                Some(Verdict::Blocked) => section.blocked.add(url),
                Some(Verdict::Allowed) => section.allowed.add(url),
                None => {}
            }
        }
        let hit =
            sections.into_iter().filter(|(_, section)| section.blocked.pages + section.allowed.pages > 0);
        let mut sections: Vec<Section> =
            hit.map(|(path, section)| Section { path: path.into(), ..section }).collect();
        sections.sort_by_cached_key(|section| {
            (Reverse((section.blocked.rank(), section.allowed.rank())), section.path.clone())
        });
        Self { tally, sections }
    }
}

/// `/products/` for `/products/mug?size=2`, and `/` for `/about`.
fn section_of(url: KnownUrl<'_>) -> &str {
    let folder = match memchr::memchr2(b'/', b'?', &url.path.as_bytes()[1..]) {
        Some(at) if url.path[1 + at..].starts_with('/') => &url.path[..at + 2],
        _ => "/",
    };
    if url.facts.is_logged { LoggedUrl::new(folder).public().unwrap_or("/") } else { folder }
}
