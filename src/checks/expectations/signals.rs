//! Checks each `signals` entry for every crawler that it names.

use crate::common::grouping;
use crate::common::words::code;
use crate::config::{Expectations, SignalEntry};
use crate::finding::{Check, Diagnostic};
use crate::preferences::{SignalBreach, Statement};
use crate::robots::Robots;
use crate::robots::crawlers::{Crawler, CrawlerList};
use crate::site::Site;

struct UnmetSignal<'a> {
    entry: &'a SignalEntry,
    breach: SignalBreach,
    crawlers: Vec<&'a Crawler>,
}

pub fn check(site: &Site<'_>, robots: &Robots) -> Vec<Diagnostic> {
    let config = site.config;
    if config.signals.is_empty() {
        return Vec::new();
    }
    let (mut failures, mut findings) = (Vec::new(), Vec::new());
    for class in site
        .scope
        .classes(|crawler| (robots.policy_key(crawler), Expectations::membership(config, crawler, robots)))
    {
        let expectations = Expectations::of(config, class[0], robots);
        for entry in expectations.signals() {
            match expectations.signal_breaches(entry, robots, class[0], &site.prover) {
                Ok(breaches) => failures.extend(breaches.into_iter().map(|breach| UnmetSignal {
                    entry,
                    breach,
                    crawlers: class.clone(),
                })),
                Err(_) => findings
                    .push(Diagnostic::undecided(config.place(&entry.span), &format!("`{entry}` holds"))),
            }
        }
    }
    let line = |failure: &UnmetSignal<'_>| failure.breach.found.as_ref().map(|found| found.place.line_key());
    for alike in grouping::by_key(failures, |failure| (failure.entry.span.start, line(failure))) {
        let crawlers = CrawlerList::of(alike.iter().flat_map(|failure| failure.crawlers.iter().copied()));
        findings.push(expectation_failed(site, robots, &alike[0], crawlers));
    }
    findings
}

fn expectation_failed(
    site: &Site<'_>,
    robots: &Robots,
    failure: &UnmetSignal<'_>,
    crawlers: CrawlerList,
) -> Diagnostic {
    let UnmetSignal { entry, breach, .. } = failure;
    let (expected, url) = (site.config.place(&entry.span), code(&breach.example));
    let mut finding = match &breach.found {
        Some(found @ Statement { place, .. }) => {
            let message =
                format!("{crawlers} must be told `{entry}`, but {url} has {}", code(found.to_string()));
            Diagnostic::new(Check::ExpectationFailed, place.clone(), message)
                .label(expected, "expected here")
                .help("change the line, or list its URLs under `except`")
        }
        None => {
            let first = failure.crawlers[0];
            let group = code(format!("User-agent: {}", robots.group_token(first).unwrap_or(first.token())));
            let message = format!("{crawlers} must be told `{entry}`, but no line states it for {url}");
            Diagnostic::new(Check::ExpectationFailed, expected, message)
                .showing(robots.agent_line(first).map(|line| robots.place(line.span())))
                .help(format!("add `Content-Signal: {entry}` under {group}, and to each other group that these crawlers read"))
        }
    };
    (finding.entry, finding.reason, finding.subject) =
        (Some(entry.span.clone()), entry.reason.clone(), site.config.sets[entry.set].qualify(entry));
    finding.witness(crawlers, &breach.example)
}
