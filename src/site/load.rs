//! The folders and query parameters that take much of crawlers' time, and what blocking each is known to cost.

use std::fmt;

use foldhash::HashMap;

use super::inventory::{Inventory, KnownUrl};
use super::pages::UrlKind;
use super::traffic::{Busiest, LoggedUrl, Request, Sender, is_parameter_name};
use crate::robots::crawlers::Crawler;
use crate::robots::pattern::Dialect;
use crate::robots::{Robots, allows};

/// The least share of all requests that is worth a suggestion.
pub const LEAST_PERCENT: usize = 2;

const DEEPEST_FOLDER: usize = 3;
const LONGEST_KEY: usize = 100;

/// Files that pages show or need, or that lead crawlers to pages. A log tells them only by their names.
#[rustfmt::skip]
const FILE_ENDINGS: &[&str] = &[
    "js", "mjs", "css", "json", "wasm", "woff", "woff2", "ttf", "otf", "png", "jpg", "jpeg", "gif", "webp", "avif",
    "svg", "ico", "mp4", "webm", "xml",
];

/// Frameworks and platforms serve such files here, under any name.
const FILE_FOLDERS: [&str; 2] = ["/.well-known/", "/_next/"];

#[derive(Debug)]
pub struct Suggestion {
    pub group: UrlGroup,
    /// Those that robots.txt allows today.
    pub requests: usize,
    pub cost: KnownCost,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum UrlGroup {
    /// As in `/blog/tags/`.
    Folder(String),
    /// Every URL with a query parameter of this name.
    Parameter(String),
}

impl UrlGroup {
    /// From one of the keys that [`keys`] gives.
    fn of(key: &str) -> Self {
        match key.strip_suffix('=') {
            Some(name) => Self::Parameter(name.to_owned()),
            None => Self::Folder(key.to_owned()),
        }
    }

    /// Its must-block entries.
    pub fn entries(&self) -> Vec<String> {
        match self {
            Self::Folder(folder) => vec![folder.clone()],
            Self::Parameter(name) => vec![format!("/*?{name}=*"), format!("/*&{name}=*")],
        }
    }
}

impl fmt::Display for UrlGroup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Folder(folder) => f.write_str(folder),
            Self::Parameter(name) => write!(f, "?{name}="),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct KnownCost {
    pub pages: usize,
    pub clicks: usize,
    /// Pages whose noindex would no longer be read.
    pub noindex_pages: usize,
    /// Whether it holds scripts, stylesheets, images, sitemaps or the like.
    pub has_files: bool,
}

impl KnownCost {
    pub fn is_none(self) -> bool {
        self == Self::default()
    }

    fn add(&mut self, url: KnownUrl<'_>) {
        let kind = url.facts.kind;
        self.pages += usize::from(url.is_page());
        self.clicks = self.clicks.saturating_add(url.facts.clicks);
        self.noindex_pages += usize::from(kind == UrlKind::Noindex && !url.is_page());
        self.has_files |=
            matches!(kind, UrlKind::Image | UrlKind::Script | UrlKind::Stylesheet) || is_file(url.path);
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct GroupCounts {
    requests: usize,
    has_files: bool,
}

/// Crawlers' requests by folder and by parameter, in bounded memory.
#[derive(Debug, Default)]
pub struct CrawlerLoad {
    pub requests: usize,
    groups: Busiest<GroupCounts>,
    /// The requests of each bot that neither the file nor the catalogue names.
    pub other_bots: Busiest<usize>,
}

impl CrawlerLoad {
    /// For a site with no log: each URL that its pages lead to stands for one request of Googlebot.
    pub fn of_crawl(robots: &Robots, known: &Inventory) -> Self {
        let (mut load, googlebot) = (Self::default(), Crawler::named("Googlebot"));
        known.iter().for_each(|url| load.count(robots, &googlebot, LoggedUrl::new(url.path)));
        load
    }

    pub fn add(&mut self, robots: &Robots, request: &Request<'_>) {
        match request.sender {
            Sender::Crawler(crawler) => self.count(robots, crawler, request.url),
            Sender::OtherBot(name) => *self.other_bots.of(name) += 1,
            Sender::NoBot => {}
        }
    }

    fn count(&mut self, robots: &Robots, crawler: &Crawler, url: LoggedUrl<'_>) {
        self.requests += 1;
        // One more rule saves nothing where a rule is already there, or is not read.
        let is_deaf = crawler.facts().is_some_and(|facts| facts.obeys == Some("no"))
            || !crawler.falls_back_to_star() && robots.group_token(crawler).is_none();
        if is_deaf || !allows(url.winner(&robots.policy(crawler))) {
            return;
        }
        let path = Dialect::Rfc9309.path(url.unredacted());
        let is_file = is_file(&path);
        // What has no value may be one: a bare token, or Base64 with its padding.
        for key in keys(&path, |value| !value.is_empty() && !value.starts_with('=')) {
            let counts = self.groups.of(key);
            counts.requests += 1;
            counts.has_files |= is_file;
        }
    }

    /// Those with no known cost come first, and then the busiest.
    pub fn suggestions(&self, known: &Inventory) -> Vec<Suggestion> {
        let is_busy = |counts: &GroupCounts| counts.requests * 100 >= self.requests * LEAST_PERCENT;
        let busy = self.groups.ranked().take_while(|(_, counts)| is_busy(counts));
        let busy: Vec<_> = busy.filter(|(key, _)| can_be_shown(key)).collect();
        let mut costs: HashMap<&str, KnownCost> =
            busy.iter().map(|(key, _)| (*key, KnownCost::default())).collect();
        for url in known.iter() {
            for key in keys(&Dialect::Rfc9309.path(url.path), |_| true) {
                if let Some(cost) = costs.get_mut(key) {
                    cost.add(url);
                }
            }
        }
        let mut suggestions = Vec::new();
        for &(key, counts) in &busy {
            let is_narrower = |other: &str| key.ends_with('/') && other != key && other.starts_with(key);
            // A folder inside it saves as much, and blocks less.
            if busy.iter().any(|(other, of_other)| is_narrower(other) && of_other.requests == counts.requests)
            {
                continue;
            }
            let mut cost = costs[key];
            cost.has_files |= counts.has_files;
            suggestions.push(Suggestion { group: UrlGroup::of(key), requests: counts.requests, cost });
        }
        suggestions.sort_by_key(|suggestion| !suggestion.cost.is_none());
        suggestions
    }
}

/// Each folder that a URL lies in, as `/blog/`, and each parameter whose value passes `counts`, as `sort=`.
fn keys(url: &str, counts: fn(&str) -> bool) -> Vec<&str> {
    let path = url.split('?').next().unwrap_or_default();
    let ends = path.match_indices('/').skip(1).take(DEEPEST_FOLDER).take_while(|&(end, _)| end < LONGEST_KEY);
    let names = url.split(['?', '&']).skip(1).filter_map(|parameter| {
        let (name, value) = parameter.split_at(parameter.find('=')? + 1);
        (name.len() < LONGEST_KEY && counts(value)).then_some(name)
    });
    let mut keys: Vec<&str> = ends.map(|(end, _)| &path[..=end]).chain(names).collect();
    keys.sort_unstable();
    keys.dedup();
    keys
}

/// Whether a key holds nothing personal, and nothing that an entry or a shell would read as syntax.
fn can_be_shown(key: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/-_.~%@+".contains(&byte);
    match key.strip_suffix('=') {
        Some(name) => !name.is_empty() && is_parameter_name(name),
        None => key.bytes().all(is_plain) && !key.contains("//") && LoggedUrl::new(key).public().is_some(),
    }
}

fn is_file(url: &str) -> bool {
    let path = url.split('?').next().unwrap_or_default();
    let ending = path.trim_suffix(".gz").rsplit('.').next().unwrap_or_default();
    FILE_ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known))
        || FILE_FOLDERS.iter().any(|folder| path.starts_with(folder))
}
