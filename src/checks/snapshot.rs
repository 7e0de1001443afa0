//! Whether a file behaves as a copy of it does, such as its snapshot.

use std::sync::Arc;

use super::{changes, phrases};
use crate::common::file::Place;
use crate::common::side::Side;
use crate::common::words::{code, count};
use crate::config::Config;
use crate::finding::{AcceptCommand, Check, Cure, Diagnostic};
use crate::gate::{self, Comparison};
use crate::robots::{CrawlerScope, Robots, TooComplex};
use crate::site::{Evidence, Pair, Site};

/// More differences than this are counted; `diff` lists them.
const MOST_LISTED: usize = 8;

pub(super) fn compare(
    config: &Config,
    old: &Arc<Robots>,
    new: &Arc<Robots>,
) -> Result<Comparison, TooComplex> {
    let scope = CrawlerScope::of(&[old, new], config.token_names())?;
    Ok(gate::compare(&Pair::plain(old.clone(), new.clone()), &scope, &Evidence::default()))
}

/// Each way in which the new file acts otherwise. Comments and order are none.
fn differences(comparison: &Comparison) -> Vec<String> {
    let mut lines = Vec::new();
    for row in comparison.change_rows() {
        let cause = row
            .change
            .causes()
            .next()
            .map_or_default(|rule| format!(" ({} {})", code(&rule.text), rule.side.verb()));
        lines.push(format!(
            "it {} {} for {}{cause}",
            phrases::verb(row.verdict),
            phrases::urls(row.change),
            row.crawlers
        ));
    }
    lines.extend(comparison.preference_changes().map(|(change, shift)| phrases::preference(change, shift)));
    lines.extend(
        comparison.other_edits.iter().map(|edit| format!("{} is {}", code(&edit.text), edit.side.verb())),
    );
    lines
}

/// A finding that lists the differences, if there are any; and what could not be decided.
pub(super) fn listing(comparison: Comparison, finding: impl FnOnce(&str) -> Diagnostic) -> Vec<Diagnostic> {
    let mut lines = differences(&comparison);
    let mut findings = Vec::from_iter(comparison.undecided.iter().map(changes::undecided));
    if lines.is_empty() {
        return findings;
    }
    let mut finding = finding(&lines.remove(0));
    if lines.len() > MOST_LISTED {
        let more = count(lines.len() - MOST_LISTED, "more change");
        lines.splice(MOST_LISTED.., [format!("and {more}, which `robotslint diff` lists")]);
    }
    finding.notes = lines;
    if let Some(change) = comparison.differences.first() {
        for rule in change.causes() {
            finding = finding.label(
                rule.place.clone(),
                if rule.side == Side::New { "only in this file" } else { "not in the other file" },
            );
        }
        finding = finding.witness(change.crawlers.clone(), &change.example);
    }
    findings.push(finding);
    findings
}

/// The generated or hosted file behaves differently from its committed copy.
pub fn snapshot_stale(site: &Site<'_>, accept_flags: &str) -> Vec<Diagnostic> {
    let Some(snapshot) = site.snapshot.as_ref().filter(|snapshot| snapshot.bytes() != site.robots.bytes())
    else {
        return Vec::new();
    };
    let Ok(comparison) = compare(site.config, snapshot, &site.robots) else {
        return vec![Diagnostic::undecided(
            Place::whole(snapshot.file()),
            "the file behaves as its snapshot",
        )];
    };
    listing(comparison, |first| {
        let message = format!("{} no longer behaves as its snapshot: {first}", site.robots.file().name);
        let accept = AcceptCommand { flags: accept_flags.into(), only: Vec::new() };
        Diagnostic::new(Check::SnapshotStale, Place::whole(snapshot.file()), message)
            .if_meant([Cure { accept: Some(accept), ..Cure::default() }])
    })
}
