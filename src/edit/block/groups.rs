//! Gives crawlers a group that no other reads, with all that they read before.

use foldhash::HashSet;

use super::audience::{Audience, Territory, empty_rule, names_only};
use crate::common::{file, grouping};
use crate::edit::rewriting::directives::{LineRole, groups_read};
use crate::edit::rewriting::working_copy::{Patch, is_blank};
use crate::robots::crawlers::Crawler;
use crate::robots::pattern::Dialect;
use crate::robots::{Key, Line, Robots, Verdict};

/// What a new group starts with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    Copy,
    /// It is to shut its crawlers out, so nothing that they read before will matter.
    Ban,
}

/// A token that gets a group.
struct Newcomer<'a> {
    token: &'a str,
    /// The lines that it no longer reads where they stand.
    body: Vec<&'a [u8]>,
}

/// `crawlers` are members that cannot be served in the groups that they have.
pub fn separate(
    territory: &Territory<'_>,
    audience: &Audience,
    crawlers: &[&Crawler],
    start: Start,
) -> Patch {
    let robots = territory.robots;
    let mut patch = Patch::new(robots);
    let homes = grouping::by_key(crawlers, |crawler| audience.home(robots, crawler).to_ascii_lowercase());
    let leaving = leaving_lines(territory, audience, homes.iter().map(|alike| *alike[0]));
    leaving.iter().for_each(|&offset| patch.remove_directive(offset));

    let mut newcomers = Vec::new();
    for alike in &homes {
        let crawler = *alike[0];
        let token = audience.home(robots, crawler);
        let is_named = robots.group_token(crawler) == Some(token);
        let is_left = |group: &&[Line]| {
            !is_named
                || group
                    .iter()
                    .any(|line| leaving.contains(&line.name.start) && names_only(robots, line, token))
        };
        let left: Vec<&[Line]> = groups_read(robots, crawler).filter(is_left).collect();
        // The file's last group may lack only a rule, which it gets below.
        if is_named && left.is_empty() && alike.iter().all(|crawler| has_unfinished_group(territory, crawler))
        {
            continue;
        }
        let lines = left.into_iter().flatten().filter(|_| start == Start::Copy);
        let lines =
            lines.filter(|line| matches!(LineRole::of(robots, line), LineRole::Rule | LineRole::Setting));
        let body = lines.map(|line| &robots.bytes()[line.span()]).collect();
        newcomers.push(Newcomer { token, body });
    }
    let agent_line = |newcomer: &Newcomer<'_>| format!("{}: {}", Key::UserAgent.name(), newcomer.token);
    if start == Start::Ban
        && let Some(offset) = end_of_banned_agents(territory, audience)
    {
        newcomers.drain(..).for_each(|newcomer| patch.add_below(offset, agent_line(&newcomer)));
    }

    let mut lines: Vec<Vec<u8>> = Vec::new();
    for alike in grouping::by_key(&newcomers, |newcomer| &newcomer.body) {
        lines.push(Vec::new());
        lines.extend(alike.iter().map(|newcomer| agent_line(newcomer).into()));
        lines.extend(alike[0].body.iter().map(|line| line.to_vec()));
        if !alike[0].body.iter().any(|line| is_rule(line)) {
            lines.push(empty_rule(robots).into());
        }
    }
    if !lines.is_empty() || crawlers.iter().any(|crawler| has_unfinished_group(territory, crawler)) {
        append(&mut patch, robots, lines);
    }
    patch
}

fn is_rule(line: &[u8]) -> bool {
    Line::read(line, 0..line.len(), Dialect::Rfc9309).is_some_and(|line| line.key.is_rule())
}

fn has_unfinished_group(territory: &Territory<'_>, crawler: &Crawler) -> bool {
    let (robots, reading) = (territory.robots, territory.robots.reading(crawler.dialect()));
    reading.groups.last().filter(|group| group.first_rule.is_none()).is_some_and(|group| {
        let offset = reading.lines[group.lines.start].name.start;
        robots.reads(crawler, offset) && territory.owns(offset)
    })
}

/// The User-agent lines to take out of shared groups. One goes only from beside another that stays, and only
/// where every dialect gives it the rules below, so that all can be given one copy.
fn leaving_lines<'c>(
    territory: &Territory<'_>,
    audience: &Audience,
    crawlers: impl Iterator<Item = &'c Crawler>,
) -> HashSet<usize> {
    let robots = territory.robots;
    let mut leaving = HashSet::default();
    for crawler in crawlers {
        let home = audience.home(robots, crawler);
        let own = groups_read(robots, crawler).flatten().filter(|line| names_only(robots, line, home));
        let movable =
            own.filter(|line| !territory.owns(line.name.start) && !robots.is_in_section(&line.span()));
        leaving.extend(movable.map(|line| line.name.start));
    }
    let finest = robots.reading(Dialect::Yandex);
    for group in &finest.groups {
        let agents = finest.lines[group.lines.clone()].iter().filter(|line| line.key == Key::UserAgent);
        if group.first_rule.is_none() || agents.clone().all(|line| leaving.contains(&line.name.start)) {
            agents.for_each(|line| _ = leaving.remove(&line.name.start));
        }
    }
    leaving
}

/// The last User-agent line of a group that shuts out members alone, and says nothing else.
fn end_of_banned_agents(territory: &Territory<'_>, audience: &Audience) -> Option<usize> {
    let (robots, reading) = (territory.robots, territory.robots.reading(Dialect::Yandex));
    let is_named = |line: &Line| audience.names(&robots.text(line.value.clone()));
    reading.groups.iter().rev().find_map(|group| {
        let (agents, body) =
            reading.lines[group.lines.clone()].split_at(group.first_rule? - group.lines.start);
        let mut body = body.iter().filter(|line| LineRole::of(robots, line) != LineRole::FileWide);
        let is_ban = body.all(|line| line.key == Key::Disallow && robots.text(line.value.clone()) == "/");
        let is_plain = agents.iter().all(|line| {
            line.key == Key::UserAgent && is_named(line) && robots.text(line.value.clone()) != "*"
        });
        let last = agents.last()?.name.start;
        (is_ban && is_plain && territory.owns(last)).then_some(last)
    })
}

/// Puts `lines`, which start with a blank one, below the paragraph in which the last group ends.
fn append(patch: &mut Patch, robots: &Robots, lines: Vec<Vec<u8>>) {
    let (file, reading) = (robots.file(), robots.reading(Dialect::Rfc9309));
    let last = reading.lines.iter().rfind(|line| LineRole::of(robots, line) != LineRole::FileWide);
    if let Some(last) = last
        && reading.groups.last().is_some_and(|group| group.first_rule.is_none())
    {
        patch.add_below(last.name.start, empty_rule(robots));
    }
    let has_text = |line: &file::Span| !is_blank(&file.bytes[line.clone()]);
    let end = match last {
        Some(last) => file::lines(&file.bytes, last.name.start).take_while(has_text).last(),
        None => file::lines(&file.bytes, file.start()).filter(has_text).last(),
    };
    match end {
        Some(end) => lines.into_iter().for_each(|line| patch.add_below(end.start, line)),
        None => lines.into_iter().skip(1).for_each(|line| patch.add_above(file.start(), line)),
    }
}

/// Whether new rules for `crawler` have somewhere to go.
pub fn has_own_group(territory: &Territory<'_>, audience: &Audience, crawler: &Crawler) -> bool {
    let robots = territory.robots;
    robots.group_token(crawler) == Some(audience.home(robots, crawler))
        && territory.anchor(crawler, Verdict::Blocked).is_some()
}
