//! Whom a line speaks to.

use crate::robots::crawlers::Crawler;
use crate::robots::pattern::Dialect;
use crate::robots::{FILE_WIDE, Group, Key, Line, Robots};

/// What a line is to the most lenient reader.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LineRole {
    Agent,
    Rule,
    /// Speaks to the crawlers of its group, as Crawl-delay and Content-Signal do.
    Setting,
    FileWide,
    Noise,
}

impl LineRole {
    pub fn of(robots: &Robots, line: &Line) -> Self {
        let bytes = robots.bytes();
        let key = match line.key {
            Key::Other | Key::Invalid => {
                Line::read(bytes, line.span(), Dialect::Google).map_or(line.key, |lenient| lenient.key)
            }
            key => key,
        };
        let is_named = |name: &&str| bytes[line.name.clone()].eq_ignore_ascii_case(name.as_bytes());
        match key {
            Key::UserAgent => Self::Agent,
            Key::Allow | Key::Disallow => Self::Rule,
            Key::Sitemap => Self::FileWide,
            Key::Other if FILE_WIDE.iter().any(is_named) => Self::FileWide,
            Key::Other if line.has_colon => Self::Setting,
            Key::Other | Key::Invalid => Self::Noise,
        }
    }
}

/// The lines of each group that `crawler` reads.
pub fn groups_read<'a>(robots: &'a Robots, crawler: &Crawler) -> impl Iterator<Item = &'a [Line]> + use<'a> {
    let reading = robots.reading(crawler.dialect());
    let lines = |group: &Group| &reading.lines[group.lines.clone()];
    robots.policy_key(crawler).groups.iter().map(move |&group| lines(&reading.groups[group]))
}
