//! User-agent values that reach no crawler, or one that will not listen.

use super::Context;
use crate::common::words::code;
use crate::finding::{Check, Diagnostic, Level};
use crate::robots::crawlers::{self, Crawler, CrawlerList, NearMiss, STAR};
use crate::robots::{Key, Line};

/// A User-agent value that is not one product token.
pub fn invalid_user_agent(cx: &Context<'_>, line: &Line) -> Option<Diagnostic> {
    let value = cx.value_of(Key::UserAgent, line)?;
    let (why, help) = if value.is_empty() {
        ("is empty, so it names no crawler", "write `*` for every crawler")
    } else if value.starts_with("Mozilla/") || value.contains('(') {
        (
            "is a whole User-Agent header, but crawlers look only for their own name",
            "write the name alone, such as `Googlebot`",
        )
    } else if value.contains([',', ';'])
        || value.split(' ').skip(1).any(|word| Crawler::named(word).facts().is_some())
    {
        (
            "is a list, of which crawlers read the first name at most",
            "give each crawler a User-agent line of its own",
        )
    } else if value != STAR && value.contains('*') {
        ("holds a wildcard, but `*` works only alone", "name each crawler in full")
    } else if value.starts_with(['"', '\'']) {
        ("is in quotes, so it names no crawler", "remove the quotes")
    } else {
        return None;
    };
    Some(
        cx.finding(Check::InvalidUserAgent, &line.span(), format!("{} {why}", code(cx.text(&line.span()))))
            .help(help),
    )
}

/// A slip for a crawler's name, or a name that is retired.
pub fn unknown_crawler(cx: &Context<'_>, line: &Line) -> Option<Diagnostic> {
    let value = cx.value_of(Key::UserAgent, line)?;
    let name = value.split('/').next().filter(|name| !name.contains(['*', ',']))?;
    let finding = |message| cx.finding(Check::UnknownCrawler, &line.value, message);
    match crawlers::near_miss(name)? {
        NearMiss::Misspelt(token) => {
            // Lists name every spelling; with the real one there too, nothing is lost.
            let is_covered = cx.robots.group_token(&Crawler::named(token)) == Some(token);
            let level = if is_covered { Level::Note } else { Level::Warning };
            let message = format!("no crawler is named {}", code(name));
            Some(finding(message).level(level).help(format!("did you mean `{token}`?")))
        }
        NearMiss::Retired(successor) => {
            let help =
                successor.map_or("it can be removed".into(), |token| format!("today's name is `{token}`"));
            let message = format!("{} is no longer documented", code(name));
            Some(finding(message).level(Level::Note).help(help))
        }
    }
}

/// Rules for a fetcher whose operator says that it may not obey them.
pub fn crawler_ignores_robots(cx: &Context<'_>) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for crawler in &cx.site.scope.crawlers {
        let may_ignore = crawler.facts().and_then(|facts| facts.obeys).is_some_and(|obeys| obeys != "yes");
        if !may_ignore || cx.robots.group_token(crawler) != Some(crawler.token()) {
            continue;
        }
        let Some(agent) = cx.robots.agent_line(crawler) else { continue };
        if cx.robots.policy(crawler).rules().iter().any(|rule| rule.verdict.blocks()) {
            let message = format!("{crawler} may not obey robots.txt, by its operator's own account");
            let finding = cx
                .finding(Check::CrawlerIgnoresRobots, &agent.value, message)
                .help("to keep it out for certain, refuse it at the server or CDN");
            findings.push(Diagnostic { crawlers: CrawlerList::of([crawler]), ..finding });
        }
    }
    findings
}
