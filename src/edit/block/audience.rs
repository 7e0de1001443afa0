//! The crawlers that an edit is for, and the groups that it may therefore touch.

use std::cell::LazyCell;
use std::sync::Arc;

use foldhash::HashSet;

use crate::common::grouping;
use crate::edit::rewriting::directives::groups_read;
use crate::edit::rewriting::working_copy::Patch;
use crate::robots::crawlers::{Crawler, STAR};
use crate::robots::pattern::Dialect;
use crate::robots::{CrawlerScope, Key, Line, Policy, Robots, TooComplex, Verdict, agent_tokens};

/// A rule that says nothing. A group needs one, or it runs on into the next.
pub fn empty_rule(robots: &Robots) -> &'static str {
    // For Yandex an empty Disallow is `Allow: /`, which beats a Disallow that is as short.
    let has_short_rule = |policy: &Policy| {
        let is_short = |rule| policy.pattern(rule).trim_matches(['*', '$']).len() <= 1;
        policy.rules().iter().any(|rule| rule.verdict.blocks() && is_short(rule))
    };
    if yandex_policies(robots).any(|policy| has_short_rule(&policy)) { "Allow:" } else { "Disallow:" }
}

/// Whether an empty rule is one that does say something.
fn allows_all(robots: &Robots, line: &Line) -> bool {
    let has_it = |policy: &Policy| {
        policy.rules().binary_search_by_key(&line.name.start, |rule| rule.span.start).is_ok()
    };
    yandex_policies(robots).any(|policy| has_it(&policy))
}

fn yandex_policies(robots: &Robots) -> impl Iterator<Item = Arc<Policy>> {
    Crawler::catalogue()
        .filter(|crawler| crawler.dialect() == Dialect::Yandex)
        .map(|crawler| robots.policy(&crawler))
}

pub struct Audience {
    /// The named crawlers, in lower case.
    tokens: HashSet<String>,
    /// The named crawlers and their followers.
    pub members: Vec<Crawler>,
    pub outsiders: Vec<Crawler>,
}

impl Audience {
    /// `lacking` are those of `named` that need an edit. Whoever will read the groups of one of them follows it.
    pub fn new(robots: &Robots, named: &[Crawler], lacking: &[&Crawler]) -> Result<Self, TooComplex> {
        let tokens = named.iter().map(|crawler| crawler.token().to_ascii_lowercase()).collect();
        let mut audience = Self { tokens, members: Vec::new(), outsiders: Vec::new() };
        // `User-agent: Foo Bar` speaks to Foo too.
        let addressed: Vec<&str> = lacking
            .iter()
            .flat_map(|crawler| agent_tokens(audience.home(robots, crawler).as_bytes(), Dialect::Rfc9309))
            .filter_map(|token| str::from_utf8(token).ok())
            .collect();
        let leaders: HashSet<String> = addressed.iter().map(|token| token.to_ascii_lowercase()).collect();
        for crawler in
            CrawlerScope::of(&[robots], named.iter().map(Crawler::token).chain(addressed))?.crawlers
        {
            let follows =
                tried_tokens(robots, &crawler).any(|token| leaders.contains(&token.to_ascii_lowercase()));
            let side = if follows || audience.names(crawler.token()) {
                &mut audience.members
            } else {
                &mut audience.outsiders
            };
            side.push(crawler);
        }
        Ok(audience)
    }

    pub fn names(&self, token: &str) -> bool {
        self.tokens.contains(&token.to_ascii_lowercase())
    }

    /// The token under which to speak to a member: the most general that is named, of those that it tries.
    pub fn home<'c>(&self, robots: &Robots, crawler: &'c Crawler) -> &'c str {
        tried_tokens(robots, crawler).filter(|token| self.names(token)).last().unwrap_or(crawler.token())
    }
}

/// The tokens that `crawler` looks for, down to the first that the file has.
fn tried_tokens<'c>(robots: &Robots, crawler: &'c Crawler) -> impl Iterator<Item = &'c str> + use<'c> {
    let found = crawler.chain().position(|token| robots.reading(crawler.dialect()).named(token).is_some());
    crawler.chain().take(found.map_or(usize::MAX, |at| at + 1))
}

/// Which parts of one text are the audience's alone.
pub struct Territory<'a> {
    pub robots: &'a Robots,
    /// For each dialect, the groups that an outsider reads in it.
    shared: [HashSet<usize>; Dialect::ALL.len()],
    has_section: bool,
}

impl<'a> Territory<'a> {
    pub fn new(robots: &'a Robots, audience: &Audience) -> Self {
        let mut shared: [HashSet<usize>; _] = Default::default();
        for class in classes(robots, &audience.outsiders) {
            shared[class[0].dialect() as usize].extend(robots.policy_key(class[0]).groups);
        }
        Self { robots, shared, has_section: robots.has_section() }
    }

    /// Whether no outsider reads the line at `offset`, and no CDN wrote it.
    pub fn owns(&self, offset: usize) -> bool {
        let is_shared = |dialect: Dialect| {
            let group = self.robots.reading(dialect).group_at(offset);
            group.is_some_and(|group| self.shared[dialect as usize].contains(&group))
        };
        let is_cdns = self.has_section && self.robots.is_in_section(&(offset..offset));
        !is_cdns && !Dialect::ALL.into_iter().any(is_shared)
    }

    /// The rule below which to put new ones with this verdict for `crawler`: the last of its kind in the first
    /// group that is ours. A group that has only an empty rule comes before the others.
    pub fn anchor(&self, crawler: &Crawler, verdict: Verdict) -> Option<Anchor> {
        let anchors = groups_read(self.robots, crawler).filter_map(|group| {
            let rules = || group.iter().filter(|line| line.key.is_rule());
            let line = rules().rfind(|line| line.key == key_of(verdict)).or_else(|| rules().next_back())?;
            let is_placeholder =
                line.value.is_empty() && rules().count() == 1 && !allows_all(self.robots, line);
            Some(Anchor { offset: line.name.start, is_placeholder })
        });
        anchors.filter(|anchor| self.owns(anchor.offset)).min_by_key(|anchor| !anchor.is_placeholder)
    }

    /// Takes out those of these rules that are ours, and leaves each group a rule to end it.
    pub fn remove_rules(&self, mut offsets: HashSet<usize>) -> Patch {
        let mut patch = Patch::new(self.robots);
        let empty_rule = LazyCell::new(|| empty_rule(self.robots));
        offsets.retain(|&offset| self.owns(offset));
        for dialect in [Dialect::Google, Dialect::Rfc9309] {
            let reading = self.robots.reading(dialect);
            for group in &reading.groups {
                let mut rules = reading.lines[group.rule_lines()].iter().filter(|line| line.key.is_rule());
                if rules.clone().all(|line| offsets.contains(&line.name.start))
                    && let Some(first) = rules.next()
                {
                    patch.replace(first.span(), &empty_rule);
                }
            }
        }
        offsets.into_iter().for_each(|offset| patch.remove_directive(offset));
        patch
    }
}

/// A rule beside which new ones go.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Anchor {
    pub offset: usize,
    /// It is empty and its group's only rule, so they take its place.
    is_placeholder: bool,
}

impl Anchor {
    pub fn add(self, patch: &mut Patch, verdict: Verdict, value: &str) {
        if self.is_placeholder {
            patch.remove_directive(self.offset);
        }
        patch.add_below(self.offset, format!("{}: {value}", key_of(verdict).name()));
    }
}

fn key_of(verdict: Verdict) -> Key {
    if verdict.allows() { Key::Allow } else { Key::Disallow }
}

/// The crawlers that read the same groups in the same dialect.
pub fn classes<'c>(
    robots: &Robots,
    crawlers: impl IntoIterator<Item = &'c Crawler>,
) -> Vec<Vec<&'c Crawler>> {
    grouping::by_key(crawlers, |crawler| (crawler.dialect(), robots.policy_key(crawler).groups))
}

/// Whether the line is `User-agent: TOKEN`, with at most a version after it.
pub fn names_only(robots: &Robots, line: &Line, token: &str) -> bool {
    let value = robots.text(line.value.clone());
    let name = if token == STAR { &value } else { value.split('/').next().unwrap_or_default() };
    line.key == Key::UserAgent && name.eq_ignore_ascii_case(token)
}
