//! User-agent values that reach no crawler, or one that will not listen.

use super::{LintContext, delay};
use crate::common::file::Edit;
use crate::common::words::{self, code};
use crate::finding::{Check, Diagnostic, Level, Safety};
use crate::robots::crawlers::{self, Crawler, CrawlerList, NearMiss, STAR};
use crate::robots::{Key, Line};

/// A User-agent value that is not one product token.
pub fn invalid_user_agent(cx: &LintContext<'_>, line: &Line) -> Option<Diagnostic> {
    let value = cx.value_of(Key::UserAgent, line)?;
    let finding = |why: &str| {
        cx.finding(Check::InvalidUserAgent, &line.span(), format!("{} {why}", code(cx.text(&line.span()))))
    };
    let rewritten = |finding: Diagnostic, names: &[&str]| {
        let lines: Vec<String> = names.iter().map(|name| code(format!("User-agent: {name}"))).collect();
        let finding = finding.help(format!("write {}", words::list(&lines, 4)));
        cx.rewrite(finding, &line.value, names.join("\nUser-agent: "), Safety::Unsafe)
    };
    if value.is_empty() {
        let help = "name a crawler, or write `*` for all of them";
        return Some(finding("names no crawler, so the rules below it reach none").help(help));
    }
    if let Some(name) = value.strip_circumfix(QUOTES, QUOTES).filter(|name| !name.is_empty()) {
        return Some(rewritten(finding("is in quotes, so no crawler finds its name there"), &[name]));
    }
    if let Some(names) = listed_names(&value) {
        return Some(rewritten(finding("is a list, of which crawlers read the first name at most"), &names));
    }
    let is_header = value.starts_with("Mozilla/") || value.contains(['(', ',', ';']);
    let finding = if is_header {
        finding("holds more than a name, and a crawler looks only for its name")
    } else if value != STAR && value.contains('*') {
        finding("holds a wildcard, but in a User-agent line `*` works only alone")
    } else {
        return None;
    };
    // Old lists of unwanted bots are full of such lines. Only a crawler that we know to miss one is worth a warning.
    let meant = if is_header { named_in_header(&value) } else { matched_by_wildcard(&value) };
    let is_missed = |crawler: &&Crawler| !has_own_group(cx, crawler);
    let missed: Vec<&str> = meant.iter().filter(is_missed).map(Crawler::token).collect();
    Some(match missed[..] {
        [] => finding.level(Level::Note).help("write the crawler's name alone, or remove the line"),
        // Other tools pose as search crawlers, and a ban on one of those must not reach the real one.
        [name] if value.starts_with("Mozilla/") => {
            renaming(finding, line, &format!("if you mean {name} itself"), name)
        }
        [_] => rewritten(finding, &missed),
        _ => finding
            .help("give each crawler a User-agent line of its own; `robotslint crawlers` lists the names"),
    })
}

/// Shows the edit, which no flag applies, since it rests on `condition`.
fn renaming(finding: Diagnostic, agent: &Line, condition: &str, token: &str) -> Diagnostic {
    let edit = Edit::new(agent.value.clone(), token);
    finding.help(format!("{condition}, write `User-agent: {token}`")).edits(vec![edit], None)
}

/// Shows the removal of a User-agent line. Rules that it alone heads go too, or they would join the group above.
fn removing(cx: &LintContext<'_>, finding: Diagnostic, agent: &Line, why: &str) -> Diagnostic {
    let lines = &cx.reading.lines;
    let at = lines.partition_point(|other| other.name.start < agent.name.start);
    let is_agent = |line: &Line| line.key == Key::UserAgent;
    let mut below = Vec::from_iter(lines[at + 1..].iter().take_while(|line| !is_agent(line)));
    below.retain(|line| line.key.is_rule() || delay::is_delay(cx.robots, line));
    if lines[..at].last().is_some_and(is_agent) {
        below.clear();
    }
    let what = if below.is_empty() { "the line" } else { "the line and its rules" };
    let edits = [agent].into_iter().chain(below).map(|line| cx.robots.file().removal(line.span()));
    finding.help(format!("remove {what}, {why}")).edits(edits.collect(), None)
}

const QUOTES: [char; 2] = ['"', '\''];

fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || "-_.".contains(c)
}

fn is_known(name: &str) -> bool {
    Crawler::named(name).facts().is_some()
}

pub fn has_own_group(cx: &LintContext<'_>, crawler: &Crawler) -> bool {
    cx.robots.group_token(crawler) == Some(crawler.token())
}

/// The names in `a, b`. Spaces alone make a list only of known names, since `Yahoo! Slurp` is one crawler.
fn listed_names(value: &str) -> Option<Vec<&str>> {
    let names: Vec<&str> = value.split([',', ';', ' ', '\t']).filter(|name| !name.is_empty()).collect();
    let is_list = names.iter().all(|&name| name == STAR || name.chars().all(is_name_character))
        && (value.split([',', ';']).all(|piece| !piece.trim().contains([' ', '\t']))
            || names.iter().filter(|name| is_known(name)).count() > 1);
    (is_list && names.len() > 1).then_some(names)
}

/// The known crawler that sends this header. One that does not pose as a browser puts its name first.
fn named_in_header(value: &str) -> Vec<Crawler> {
    let searched = if value.starts_with("Mozilla/") { usize::MAX } else { 1 };
    let mut names = value.split(|c| !is_name_character(c)).take(searched);
    Vec::from_iter(names.find(|name| is_known(name)).map(Crawler::named))
}

/// The known crawlers that `Google*` or `*bot` was meant for.
fn matched_by_wildcard(value: &str) -> Vec<Crawler> {
    let part = value.trim_matches(['*', '.']).to_ascii_lowercase();
    if is_known(&part) {
        return vec![Crawler::named(&part)];
    }
    Crawler::catalogue().filter(|crawler| crawler.token().to_ascii_lowercase().contains(&part)).collect()
}

/// A slip for a crawler's name, or a name that is retired.
pub fn unknown_crawler(cx: &LintContext<'_>, line: &Line) -> Option<Diagnostic> {
    let value = cx.value_of(Key::UserAgent, line)?;
    let name = value.split('/').next().filter(|name| !name.contains(['*', ',']))?;
    let finding = |message| cx.finding(Check::UnknownCrawler, &line.value, message);
    match crawlers::near_miss(name)? {
        NearMiss::Misspelt(token) => {
            let finding =
                finding(format!("no crawler that we know is named {}; did you mean `{token}`?", code(name)));
            // Lists name every spelling; with the real one there too, nothing is lost.
            if has_own_group(cx, &Crawler::named(token)) {
                let why = format!("since `{token}` has one of its own");
                return Some(removing(cx, finding.level(Level::Note), line, &why));
            }
            if Crawler::named(token).is_main_search() && cx.is_closed_to(&Crawler::named(name)) {
                return Some(removing(
                    cx,
                    finding,
                    line,
                    &format!("unless {token} should lose the whole site"),
                ));
            }
            let finding = finding.help(format!("write `User-agent: {token}`"));
            Some(cx.rewrite(finding, &line.value, token.into(), Safety::Unsafe))
        }
        NearMiss::Retired(successor) => {
            let message = format!("{} is a name that its operator no longer documents", code(name));
            let finding = finding(message).level(Level::Note);
            Some(match successor.filter(|token| !has_own_group(cx, &Crawler::named(token))) {
                Some(token) => renaming(finding, line, "if these rules are meant for its successor", token),
                None => removing(cx, finding, line, "unless you still see that name in your logs"),
            })
        }
    }
}

/// Rules for a fetcher whose operator says that it may not obey them.
pub fn crawler_ignores_robots(cx: &LintContext<'_>) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for crawler in &cx.site.scope.crawlers {
        let may_ignore = crawler.facts().and_then(|facts| facts.obeys).is_some_and(|obeys| obeys != "yes");
        if !may_ignore || !has_own_group(cx, crawler) {
            continue;
        }
        let Some(agent) = cx.robots.agent_line(crawler) else { continue };
        if cx.robots.policy(crawler).rules().iter().any(|rule| rule.verdict.blocks()) {
            let message = format!("the operator of {crawler} says that it may ignore robots.txt");
            let finding = cx
                .finding(Check::CrawlerIgnoresRobots, &agent.value, message)
                .help("to keep it out for certain, refuse it at the server or CDN");
            findings.push(Diagnostic { crawlers: CrawlerList::of([crawler]), ..finding });
        }
    }
    findings
}
