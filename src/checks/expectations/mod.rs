//! Findings about the expectations: those that fail, those that prove nothing, and those that a change weakens.

mod entries;
mod failure;
mod loose_star;
mod near_miss;
mod same_as;
mod signals;
mod weakening;

use std::borrow::Cow;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

pub use entries::findings as faulty_entries;
pub use near_miss::NearMisses;
pub use weakening::expectation_removed;
#[cfg(feature = "cli")]
pub use weakening::file_removed;

use crate::common::file::Place;
use crate::common::words::{code, number};
use crate::config::{Breach, Breaches, Config, Entry, Expectations};
use crate::finding::{Check, Diagnostic};
use crate::robots::crawlers::{CrawlerList, Unions};
use crate::robots::{Policy, Robots};
use crate::site::{Evidence, KnownUrl, Site};
use failure::{FailedEntry, Failures};

/// More rules than this against one entry tell the reader nothing new.
const MOST_CAUSES: usize = 100;

/// Once this many failures are found, each further entry gets only [`FEW_CAUSES`], which keeps the work linear.
const MANY_FAILURES: usize = 500;
const FEW_CAUSES: usize = 2;

/// Entries times the kinds of crawler that each is checked for. This many take some seconds.
const MOST_QUESTIONS: usize = 20_000_000;

/// An entry, and the text of the rule that breaks it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct FailureKey {
    entry: usize,
    rule: Option<String>,
}

/// Checks every entry for every crawler that it names.
pub fn failures(site: &Site<'_>, robots: &Robots, evidence: &Evidence) -> Vec<Diagnostic> {
    let Site { config, prover, .. } = site;
    let mut findings = signals::check(site, robots);
    findings.extend(same_as::check(site, robots));
    if config.entries.is_empty() {
        return findings;
    }
    let classes = site
        .scope
        .classes(|crawler| (robots.rule_set(crawler), Expectations::membership(config, crawler, robots)));
    let expected: Vec<Expectations<'_>> =
        classes.iter().map(|class| Expectations::of(config, class[0], robots)).collect();
    if expected.iter().map(Expectations::count).sum::<usize>() > MOST_QUESTIONS {
        return vec![too_many_questions(robots, classes.len())];
    }

    let mut failures: BTreeMap<FailureKey, FailedEntry<'_>> = BTreeMap::new();
    let (mut overridden, mut checked) = (BTreeMap::new(), HashSet::default());

    for (class, expectations) in classes.iter().zip(&expected) {
        let (policy, crawlers) = (robots.policy(class[0]), CrawlerList::of(class.iter().copied()));
        let known_pages = std::cell::LazyCell::new(|| pages_by_winner(evidence, &policy));
        for entry in expectations.entries() {
            if let Some(block) = expectations.overrider(entry) {
                overridden.entry(entry).or_insert(block);
            } else {
                checked.insert(entry);
            }
            // Ignored findings must not use up the allowance and so hide a real one.
            let most_causes =
                config.ignores.len() + if failures.len() < MANY_FAILURES { MOST_CAUSES } else { FEW_CAUSES };
            let Breaches { found, outcome } = expectations.breaches(entry, &policy, prover, most_causes);
            if outcome.is_err() {
                let Entry { text, span, .. } = &config.entries[entry];
                findings.push(Diagnostic::undecided(config.place(span), &format!("{} holds", code(text))));
            }
            for Breach { rule, example, pattern } in found {
                let key = FailureKey { entry, rule: rule.map(|rule| robots.spell(rule)) };
                let failure = failures.entry(key).or_insert_with(|| {
                    let known = expectations.with_regions(pattern, |regions| {
                        let mut urls = known_pages.get(&rule.map(|rule| rule.id)).into_iter().flatten();
                        urls.find(|url| regions.iter().any(|region| region.contains(url)))
                            .map(ToString::to_string)
                    });
                    let is_known = known.is_some();
                    FailedEntry {
                        entry,
                        first: class[0],
                        classes: Vec::new(),
                        rule: rule.cloned(),
                        example: known.unwrap_or(example),
                        is_known,
                        pattern,
                    }
                });
                failure.classes.push(crawlers.clone());
            }
        }
    }
    let (failures, writer) = (Vec::from_iter(failures.into_values()), Failures::new(site, robots));
    let mut unions = Unions::default();
    for of_entry in failures.chunk_by(|a, b| a.entry == b.entry) {
        let start = findings.len();
        findings.extend(
            of_entry.iter().map(|failure| writer.expectation_failed(failure, unions.of(&failure.classes))),
        );
        loose_star::advise(site, robots, of_entry, &mut findings[start..]);
    }
    for (entry, block) in overridden.into_iter().filter(|(entry, _)| !checked.contains(entry)) {
        findings.push(expectation_overridden(config, &config.entries[entry], &config.entries[block]));
    }
    findings
}

/// Some of the known pages that each rule decides, those with most clicks first.
fn pages_by_winner<'e>(evidence: &'e Evidence, policy: &Policy) -> HashMap<Option<usize>, Vec<Cow<'e, str>>> {
    const MOST: usize = 256;
    let mut pages: Vec<KnownUrl<'e>> = evidence.urls.pages().collect();
    pages.sort_by_key(|page| std::cmp::Reverse(page.facts.clicks));
    let mut by_winner = HashMap::<_, Vec<_>>::default();
    for page in pages {
        let path = policy.dialect().path(page.path);
        let sample = by_winner.entry(policy.decide(&path).map(|rule| rule.id)).or_default();
        if sample.len() < MOST && page.public().is_some() {
            sample.push(path);
        }
    }
    by_winner
}

fn too_many_questions(robots: &Robots, classes: usize) -> Diagnostic {
    let (classes, limit) = (number(classes), number(MOST_QUESTIONS));
    let whether = format!(
        "the entries hold: with {classes} kinds of crawler, they pass the limit of {limit} questions"
    );
    Diagnostic::undecided(Place::whole(robots.file()), &whether)
        .help("name crawlers in place of `all`, or use fewer entries")
}

/// A must-allow entry that lies inside a must-block entry and is no exception to it.
fn expectation_overridden(config: &Config, allow: &Entry, block: &Entry) -> Diagnostic {
    let message = format!(
        "must-allow {} checks nothing, since must-block {} overrides it",
        code(&allow.text),
        code(&block.text)
    );
    Diagnostic::new(Check::ExpectationOverridden, config.place(&allow.span), message)
        .label(config.place(&block.span), "this wins")
        .help("to make it an exception, name its crawlers at least as specifically as the must-block entry does")
}
