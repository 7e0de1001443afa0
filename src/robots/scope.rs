//! The crawlers that a run speaks about.

use std::fmt;
use std::hash::Hash;

use foldhash::HashSet;

use super::{Key, PolicyKey, Robots, agent_tokens};
use crate::common::{grouping, words};
use crate::robots::crawlers::{Crawler, STAR};
use crate::robots::pattern::Dialect;

/// Groups can be combined so that a small file gives each crawler its own huge policy.
const MOST_LINES_IN_POLICIES: usize = 2_000_000;

/// Each finding on a line lists the crawlers that read it.
const MOST_LINES_FOR_CRAWLERS: usize = 20_000_000;

#[derive(Debug)]
pub struct TooComplex {
    file: String,
    limit: usize,
}

impl fmt::Display for TooComplex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let limit = words::number(self.limit);
        write!(
            f,
            "the groups of {} combine into more than {limit} lines over all crawlers, which is the limit",
            self.file
        )
    }
}

impl std::error::Error for TooComplex {}

#[derive(Debug)]
pub struct CrawlerScope {
    pub crawlers: Vec<Crawler>,
}

impl CrawlerScope {
    /// The catalogue, `*`, every token in `files`, and `extra` tokens.
    pub fn of<'a>(files: &[&Robots], extra: impl IntoIterator<Item = &'a str>) -> Result<Self, TooComplex> {
        let mut crawlers: Vec<Crawler> = Crawler::catalogue().collect();
        let mut seen: HashSet<String> =
            crawlers.iter().map(|crawler| crawler.token().to_ascii_lowercase()).collect();
        let mut add = |token: &str| {
            if seen.insert(token.to_ascii_lowercase()) {
                crawlers.push(Crawler::named(token));
            }
        };
        add(STAR);
        extra.into_iter().for_each(&mut add);
        for robots in files {
            for dialect in [Dialect::Google, Dialect::Rfc9309] {
                for line in robots.reading(dialect).lines.iter().filter(|line| line.key == Key::UserAgent) {
                    names(&robots.bytes()[line.value.clone()]).for_each(&mut add);
                }
            }
        }
        let scope = Self { crawlers };
        files.iter().try_for_each(|robots| scope.bound(robots))?;
        Ok(scope)
    }

    fn bound(&self, robots: &Robots) -> Result<(), TooComplex> {
        let (mut in_policies, mut for_crawlers) = (0, 0);
        for class in self.classes(|crawler| robots.policy_key(crawler)) {
            let PolicyKey { dialect, groups } = robots.policy_key(class[0]);
            let reading = robots.reading(dialect);
            let lines: usize = groups.iter().map(|&group| reading.groups[group].rule_lines().len()).sum();
            in_policies += lines;
            for_crawlers += lines * class.len();
        }
        let limits = [(in_policies, MOST_LINES_IN_POLICIES), (for_crawlers, MOST_LINES_FOR_CRAWLERS)];
        match limits.into_iter().find(|(lines, limit)| lines > limit) {
            Some((_, limit)) => Err(TooComplex { file: robots.file().name.clone(), limit }),
            None => Ok(()),
        }
    }

    /// The crawlers in classes of equal `key`, in the order of their first members.
    pub fn classes<'a, K: Hash + Eq>(&'a self, key: impl Fn(&'a Crawler) -> K) -> Vec<Vec<&'a Crawler>> {
        grouping::by_key(&self.crawlers, |crawler| key(crawler))
    }
}

/// The crawlers that a User-agent value can reach: `Foo Bar` reaches `Foo` too, but `Foo/2.0` is just `Foo`.
/// A name in the catalogue, such as `Linguee Bot`, stands for that crawler alone.
fn names(value: &[u8]) -> impl Iterator<Item = &str> {
    let is_known = value.contains(&b' ')
        && str::from_utf8(value).is_ok_and(|name| Crawler::named(name).purpose().is_some());
    let tokens = agent_tokens(value, Dialect::Rfc9309).filter_map(|token| str::from_utf8(token).ok());
    tokens.filter(move |token| !is_known && !token.contains('/') && !token.starts_with("* "))
}
