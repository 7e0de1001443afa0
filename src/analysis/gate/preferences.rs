//! Judges changes of Content-Signal and Content-Usage.

use foldhash::HashSet;

use super::accepts::Accepts;
use super::needs::{Namer, Need, accept_items};
use crate::analysis::{Comparison, Expectations, Pair, PairKind, PreferenceChange, Site, Status};
use crate::common::file::Place;
use crate::common::grouping;
use crate::common::side::{Side, Sides};
use crate::common::words::code;
use crate::config::{AcceptId, AcceptLine, Directive, SignalEntry};
use crate::finding::{ACCEPT, Check, Diagnostic, Level};
use crate::preferences::{self, ChangeKind, SignalChange, Statement};
use crate::robots::Robots;
use crate::robots::crawlers::{Crawler, CrawlerList};

/// Gives each change its status, and splits one that is declared for only some of its crawlers.
pub fn judge(
    site: &Site<'_>,
    pair: &Pair,
    accepts: &Accepts<'_>,
    comparison: &mut Comparison,
    used: &mut HashSet<AcceptId>,
) {
    for PreferenceChange { change, .. } in std::mem::take(&mut comparison.preferences) {
        let judged = change
            .crawlers
            .iter()
            .map(|crawler| (crawler, status(site, pair, accepts, &change, crawler, used)));
        for alike in grouping::by_key(judged.collect::<Vec<_>>(), |&(_, status)| status) {
            let crawlers = CrawlerList::of(alike.iter().map(|&(crawler, _)| crawler));
            comparison.preferences.push(PreferenceChange {
                change: SignalChange { crawlers, ..change.clone() },
                status: alike[0].1,
            });
        }
    }
}

fn statements(change: &SignalChange) -> Sides<Option<&Statement>> {
    Sides { old: change.old.as_ref(), new: change.new.as_ref() }
}

fn status(
    site: &Site<'_>,
    pair: &Pair,
    accepts: &Accepts<'_>,
    change: &SignalChange,
    crawler: &Crawler,
    used: &mut HashSet<AcceptId>,
) -> Status {
    let of_crawler = accepts.naming_crawler(crawler);
    let is_accepted = Sides::from_fn(|side| {
        let ids = statements(change)[side]
            .map(|line| accepts.naming_line(side, Directive::of(&line.text), &of_crawler));
        used.extend(ids.iter().flatten());
        ids.is_some_and(|ids| !ids.is_empty())
    });
    // Accepting the loss of a line covers what it reserved, not whatever stands in its place.
    if change.kind == ChangeKind::Other
        || is_accepted.new
        || is_accepted.old && change.kind == ChangeKind::LoosensReservation
        || !accepts.of_move(crawler).is_empty()
        || comes_true(site, pair, change, crawler)
    {
        return Status::Declared;
    }
    let has_it = |robots: &std::sync::Arc<Robots>| {
        !robots.bytes().is_empty() && states_the_same(robots, change, crawler)
    };
    let (deployed, parents) = (&site.baselines.deployed, &site.baselines.other_parents);
    match pair.kind {
        PairKind::Deploy if pair.base.as_ref().is_some_and(has_it) => Status::Drift,
        PairKind::SinceBase
            if parents.iter().filter_map(|parent| parent.robots.as_ref()).any(has_it)
                || !deployed.is_empty() && deployed.iter().all(has_it) =>
        {
            Status::Declared
        }
        _ => Status::Undeclared,
    }
}

/// Whether `robots` lets the crawler fetch the example, and gives it the new file's line.
fn states_the_same(robots: &Robots, change: &SignalChange, crawler: &Crawler) -> bool {
    let stated = preferences::at(robots, crawler, &change.example)
        .into_iter()
        .find(|stated| stated.label == change.label);
    let line = |stated: Option<&Statement>| stated.map(|stated| Directive::of(&stated.text));
    robots.policy(crawler).allows(&change.example) && line(stated.as_ref()) == line(change.new.as_ref())
}

/// Whether a `signals` entry for the whole site asks for the new value, and the new file meets it.
fn comes_true(site: &Site<'_>, pair: &Pair, change: &SignalChange, crawler: &Crawler) -> bool {
    let Some(new) = change.new.as_ref().filter(|_| !site.config.signals.is_empty()) else { return false };
    let Sides { old: then, new: now } =
        Sides::from_fn(|side| Expectations::of(site.config, crawler, pair.side(side)));
    let applied_then = |entry: &SignalEntry| then.signals().iter().any(|other| other.span == entry.span);
    now.signals().into_iter().any(|entry| {
        (&entry.label, &entry.value, entry.except) == (&new.label, &new.value, None)
            && applied_then(entry)
            && now
                .signal_breaches(entry, &pair.new, crawler, &site.prover)
                .is_ok_and(|breaches| breaches.is_empty())
    })
}

fn needs_of(namer: &mut Namer<'_>, change: &SignalChange) -> Vec<Need> {
    let line = |side| Some(AcceptLine { side, text: statements(change)[side]?.text.to_string() });
    [Side::New, Side::Old]
        .into_iter()
        .filter_map(line)
        .map(|line| namer.need(line, change.crawlers.clone()))
        .collect()
}

pub fn needs(pair: &Pair, comparison: &Comparison) -> Vec<Need> {
    let mut namer = Namer::new(pair);
    let undeclared = comparison.preferences.iter().filter(|judged| judged.status == Status::Undeclared);
    undeclared.flat_map(|judged| needs_of(&mut namer, &judged.change)).collect()
}

pub fn findings(site: &Site<'_>, pair: &Pair, comparison: &Comparison) -> Vec<Diagnostic> {
    let (mut findings, mut namer) = (Vec::new(), Namer::new(pair));
    let help = format!("if this is meant, run `{ACCEPT}`, or add to {}:", site.config.name());
    for judged @ PreferenceChange { change, status } in &comparison.preferences {
        let (check, message) = match status {
            Status::Declared => continue,
            Status::Drift => (
                Check::LiveDrift,
                format!("{} differs from the base, so on deploy {judged}", comparison.old.name),
            ),
            Status::Undeclared => (Check::UndeclaredChange, judged.to_string()),
        };
        let place =
            change.new.as_ref().map_or_else(|| Place::whole(&comparison.new), |new| new.place.clone());
        let mut finding = Diagnostic::new(check, place, message).help(&help);
        if let Some(old) = &change.old {
            finding = finding.label(old.place.clone(), "was stated here");
        }
        if change.kind == ChangeKind::NewReservation {
            finding.level = Level::Warning;
        }
        let items = accept_items(needs_of(&mut namer, change));
        finding.yaml = Some(format!(
            "accept:\n{}",
            items.iter().map(|item| item.yaml("  ", "Say why.")).collect::<String>()
        ));
        let cause = change.new.as_ref().or(change.old.as_ref()).map(|line| line.place.clone());
        findings.push(finding.caused_by(cause).witness(change.crawlers.clone(), &change.example));
    }
    for lost in comparison.lost_lines("license") {
        let message =
            format!("{} is gone, and with it the terms on which the site may be used", code(&lost.text));
        let finding = Diagnostic::new(Check::UndeclaredChange, Place::whole(&comparison.new), message)
            .level(Level::Warning);
        findings.push(
            finding
                .label(lost.place.clone(), "was here")
                .caused_by([lost.place.clone()])
                .help("put it back, unless the licence has ended"),
        );
    }
    findings
}
