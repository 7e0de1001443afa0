//! The fix for `expectation-failed`.

use foldhash::HashSet;

use super::rewrite::{Goal, rewrite, selected};
use crate::common::file::{Edit, File};
use crate::common::words::{code, list};
use crate::config::{Config, Entry, Expectations};
use crate::edit::rewriting::urls::Demand;
use crate::finding::{Check, Cure, Diagnostic, Fix, Safety};
use crate::prover::Prover;
use crate::robots::crawlers::{Crawler, CrawlerList};
use crate::robots::pattern::EVERYTHING;
use crate::robots::{Directive, Key};
use crate::site::Site;

/// In the prover's steps. A check must not wait long for advice, and an edit that takes more is too long to read.
const BUDGET: usize = 5_000_000;

/// An edit that meets the entry of `finding`, and those of `others` that ask the same of the same crawlers.
pub fn propose(site: &Site<'_>, finding: &Diagnostic, others: &[Diagnostic]) -> Option<Cure> {
    let span = finding.entry.as_ref().filter(|_| finding.check == Check::ExpectationFailed)?;
    let (config, robots, first) = (site.config, &site.robots, finding.crawlers.first()?);
    let named = |set: usize| selected(&config.sets[set].selectors, &site.scope, robots);
    let (crawlers, goal) = if let Some(entry) = config.same_as.iter().find(|entry| entry.span == *span) {
        entry.except.is_none().then(|| (named(entry.set), Goal::SameAs(entry.model.clone())))?
    } else if let Some(entry) = config.signals.iter().find(|entry| entry.span == *span) {
        let mut crawlers = named(entry.set);
        crawlers.retain(|crawler| {
            Expectations::of(config, crawler, robots).signals().iter().any(|own| own.span == *span)
        });
        entry.except.is_none().then(|| (crawlers, Goal::Signal(entry.label.clone(), entry.value.clone())))?
    } else {
        let entry = config.entries.iter().find(|entry| entry.span == *span)?;
        let failed: HashSet<_> =
            others.iter().filter_map(|other| other.entry.as_ref()).chain([span]).collect();
        let is_alike = |other: &Entry| {
            (other.verdict, other.except) == (entry.verdict, entry.except) && failed.contains(&other.span)
        };
        let ids: Vec<usize> = config.sets[entry.set]
            .entries
            .iter()
            .copied()
            .filter(|&id| is_alike(&config.entries[id]))
            .collect();
        let exceptions = |crawler: &Crawler| Expectations::of(config, crawler, robots).exceptions(&ids);
        let (except, mut crawlers) = (exceptions(first), named(entry.set));
        crawlers.retain(|crawler| exceptions(crawler) == except);
        // A site that is closed by mistake needs its rule gone, not a hole in it for each entry.
        let policy = robots.policy(first);
        let is_closed = policy
            .decide(finding.example.as_ref()?)
            .is_some_and(|rule| rule.verdict.blocks() && policy.is_blanket(rule));
        if is_closed && !Expectations::of(config, first, robots).must_block(EVERYTHING) {
            return None;
        }
        let paths: Vec<String> = ids.iter().flat_map(|&id| config.entries[id].alternatives.clone()).collect();
        (crawlers, Goal::Verdict(Demand::new(entry.verdict, &paths, &except).ok()?.into()))
    };
    let (file, edits) = (
        robots.file().clone(),
        rewrite(robots.file(), &crawlers, &goal, &Prover::with_budget(BUDGET)).ok()?.edits,
    );
    let help = Some(in_words(&file, &edits, &finding.crawlers)?);
    Some(Cure { help, fix: Some(Fix { file, edits, safety: Some(Safety::Unsafe) }), ..Cure::default() })
}

/// Whether `raised` only asks for a preference on the URLs that the edit for `failure` opens. A second edit states it.
pub fn only_lacks_signal(config: &Config, failure: &Diagnostic, raised: &Diagnostic) -> bool {
    let is_signal =
        |finding: &Diagnostic| config.signals.iter().any(|entry| Some(&entry.span) == finding.entry.as_ref());
    is_signal(raised) && !is_signal(failure)
}

fn in_words(file: &File, edits: &[Edit], crawlers: &CrawlerList) -> Option<String> {
    const MOST_LINES: usize = 4;
    let removed: String = edits.iter().map(|edit| file.text(edit.span.clone())).collect();
    let added: String = edits.iter().map(|edit| edit.text.as_str()).collect();
    let is_agent = |line: &str| Directive::of(line).key == Key::UserAgent;
    let step = |verb: &str, text: &str| {
        let mut seen = HashSet::default();
        let lines =
            text.split(['\r', '\n']).map(str::trim).filter(|line| !line.is_empty() && !is_agent(line));
        let lines: Vec<String> = lines.filter(|line| seen.insert(*line)).map(code).collect();
        (!lines.is_empty()).then(|| format!("{verb} {}", list(&lines, MOST_LINES)))
    };
    let addition = match step("with", &added) {
        _ if !added.lines().any(is_agent) => step("add", &added),
        Some(lines) => Some(format!("add a group for {crawlers} {lines}")),
        None => Some(format!("add {crawlers} to the group that is shut out")),
    };
    step("remove", &removed).into_iter().chain(addition).reduce(|first, next| format!("{first}, and {next}"))
}
