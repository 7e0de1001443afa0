//! Turns the changes that the gate stops into findings, one for each cause.

use foldhash::HashSet;

use super::declare::Declarer;
use super::near_miss::NearMisses;
use super::{Change, Comparison, Pair, Status, Subject};
use crate::check::{Check, Diagnostic, Level};
use crate::config::{Acceptance, Selector};
use crate::crawlers::{self, Crawler, POLICY_TOKEN, STAR};
use crate::file::Place;
use crate::grouping;
use crate::robots::Line;
use crate::words::{code, count, number};

/// Shutting these out costs a site no visitors.
const MINOR_PURPOSES: [&str; 3] = ["ai-training", "seo", "archive"];

pub fn report(
    subject: &Subject<'_>,
    pair: &Pair,
    comparison: &Comparison,
) -> (Vec<Diagnostic>, Vec<Acceptance>) {
    let stopped = comparison.changes.iter().filter(|change| change.status != Status::Declared);
    let causes = grouping::by_key(stopped, |&change| {
        // All the rules that crawlers lose by moving to another group have that one cause.
        let (side, is_added) = change.cause()?;
        let moved = !is_added && change.crawlers.iter().all(|crawler| regrouping(pair, crawler).is_some());
        Some((
            change.status,
            change.allows_now,
            is_added,
            if moved { Err(crawlers::tokens(&change.crawlers)) } else { Ok(&side.text) },
        ))
    });
    let (declarer, near_misses) = (Declarer::new(subject, &pair.new), NearMisses::new(&pair.new));
    let (mut diagnostics, mut all_acceptances) = (comparison.undecided.clone(), Vec::new());
    for changes in causes {
        let (change, acceptances) = (changes[0], acceptances(pair, &changes));
        let crawlers: Vec<&Crawler> = changes.iter().flat_map(|change| &change.crawlers).collect();
        let mut diagnostic = finding(pair, comparison, &changes, &crawlers);
        if change.allows_now && change.new.is_none() {
            diagnostic = near_misses.explain(diagnostic, crawlers[0], &change.example);
        }
        if change.status == Status::Drift {
            diagnostic = diagnostic.help(format!(
                "copy the live rule into the file to keep it; to undo it, say so in {}:",
                subject.config.name()
            ));
        } else {
            if !change.allows_now && crawlers.iter().all(|crawler| is_minor(subject, pair, crawler)) {
                diagnostic.level = Level::Warning;
            }
            diagnostic = diagnostic.help(format!(
                "if this is meant, run `robotslint accept`, or add to {}:",
                subject.config.name()
            ));
        }
        let entry = change
            .new
            .as_ref()
            .filter(|side| side.is_cause && !change.allows_now)
            .and_then(|side| declarer.must_block(&side.text, &crawlers));
        let accept = || {
            acceptances
                .iter()
                .fold("accept:\n".to_owned(), |yaml, acceptance| yaml + &acceptance.item("  ", "Say why."))
        };
        diagnostic.yaml = Some(entry.unwrap_or_else(accept));
        diagnostics.push(diagnostic);
        all_acceptances.extend(acceptances.into_iter().filter(|_| change.status == Status::Undeclared));
    }
    (diagnostics, all_acceptances)
}

fn finding(pair: &Pair, comparison: &Comparison, changes: &[&Change], crawlers: &[&Crawler]) -> Diagnostic {
    let (change, tokens) = (changes[0], crawlers::tokens(crawlers.iter().copied()));
    let (now, before) = if change.allows_now { ("allowed", "blocked") } else { ("blocked", "allowed") };
    let moved = regrouping(pair, crawlers[0])
        .filter(|_| crawlers.iter().all(|crawler| regrouping(pair, crawler).is_some()));
    let through = match (change.cause(), moved) {
        (Some((side, true)), _) => format!("the new {}", code(&side.text)),
        (_, Some(_)) => "a change of group".to_owned(),
        (side, None) => format!("the loss of {}", code(side.map_or("", |(side, _)| &side.text))),
    };
    let effect = format!(
        "{} becomes {now} for {}, through {through}",
        code(&change.example),
        crawlers::describe(&tokens)
    );
    let (check, message) = match change.status {
        Status::Drift => (
            Check::LiveDrift,
            format!("{} differs from the base, so on deploy {effect}", comparison.old.name),
        ),
        _ => (Check::UndeclaredChange, effect),
    };
    let new_group = moved.filter(|(_, is_added)| *is_added).map(|(line, _)| pair.new.place(line.span()));
    let mut diagnostic = match (&change.new, new_group) {
        (Some(side), _) => Diagnostic::new(check, side.place.clone(), message)
            .mark(format!("now {now} by this"))
            .showing(side.agent_line.clone()),
        (None, Some(group)) => Diagnostic::new(check, group, message).mark("this group has no rule for it"),
        (None, None) => Diagnostic::new(check, Place::whole(&comparison.new), message),
    };
    diagnostic = match &change.old {
        Some(side) => diagnostic.label(side.place.clone(), format!("was {before} by this")),
        None => diagnostic.note(format!("no rule in {} matches it", comparison.old.name)),
    };
    if moved.is_some() && changes.len() > 1 && change.cause().is_some_and(|(_, is_added)| !is_added) {
        diagnostic = diagnostic
            .note(format!("the change of group loses {} that had an effect", count(changes.len(), "rule")));
    }
    if let Some(pages) = changes.iter().map(|change| change.pages).max().filter(|&pages| pages > 0) {
        diagnostic = diagnostic.note(format!(
            "{} of {} become {now}",
            number(pages),
            count(comparison.known_pages, "known page")
        ));
    }
    diagnostic.witness(tokens, &change.example)
}

/// The User-agent line whose coming or going moves `crawler` to another group, and whether it came.
fn regrouping<'p>(pair: &'p Pair, crawler: &Crawler) -> Option<(&'p Line, bool)> {
    [(&pair.new, &pair.old, true), (&pair.old, &pair.new, false)].into_iter().find_map(
        |(here, there, is_added)| {
            // Naming `*` would wave through every rule of a first file.
            let (token, _) = here.selected(crawler).filter(|(token, _)| *token != STAR)?;
            here.agent_line(crawler)
                .filter(|_| there.reading(crawler.dialect()).named(token).is_none())
                .map(|line| (line, is_added))
        },
    )
}

fn acceptances(pair: &Pair, changes: &[&Change]) -> Vec<Acceptance> {
    let each = changes.iter().flat_map(|change| change.crawlers.iter().map(move |crawler| (change, crawler)));
    let each = each.filter_map(|(change, crawler)| match regrouping(pair, crawler) {
        Some((line, is_added)) => {
            let robots = if is_added { &pair.new } else { &pair.old };
            Some(Acceptance { is_added, line: format!("User-agent: {}", robots.text(line.value.clone())) })
        }
        None => change.cause().map(|(side, is_added)| Acceptance { is_added, line: side.text.clone() }),
    });
    let mut seen = HashSet::default();
    each.filter(|acceptance| seen.insert(acceptance.clone())).collect()
}

fn is_minor(subject: &Subject<'_>, pair: &Pair, crawler: &Crawler) -> bool {
    let has_group = [&pair.old, &pair.new]
        .iter()
        .any(|robots| robots.selected(crawler).is_some_and(|(token, _)| token != STAR));
    let is_unlisted = crawler.facts().is_none() || crawler.token() == POLICY_TOKEN;
    has_group
        && (is_unlisted || crawler.purpose().is_some_and(|purpose| MINOR_PURPOSES.contains(&purpose)))
        && !subject
            .config
            .sets_by_selector
            .contains_key(&Selector::Token(crawler.token().to_ascii_lowercase()))
}
