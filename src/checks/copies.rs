//! Copies of a file that should behave as it does: its snapshot, and the one that a build ships.

use std::sync::Arc;

use super::{changes, phrases};
use crate::common::file::{File, Place};
use crate::common::side::Side;
use crate::common::words::{code, count};
use crate::config::Config;
use crate::finding::{AcceptCommand, Check, Cure, Diagnostic, Level};
use crate::gate::{self, Comparison};
use crate::robots::pattern::Dialect;
use crate::robots::{CrawlerScope, READ_LIMIT, Robots, TooComplex};
use crate::site::{Evidence, Pair, Site};

/// More differences than this are counted; `diff` lists them.
const MOST_LISTED: usize = 8;

fn compare(config: &Config, old: &Arc<Robots>, new: &Arc<Robots>) -> Result<Comparison, TooComplex> {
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
fn listing(comparison: Comparison, finding: impl FnOnce(&str) -> Diagnostic) -> Vec<Diagnostic> {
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

/// Whether the checks would say the same of both.
pub fn are_interchangeable(config: &Config, one: &Arc<Robots>, other: &Arc<Robots>) -> bool {
    let behave_alike = || {
        compare(config, one, other).is_ok_and(|found| found.is_proved_equal() && found.other_edits.is_empty())
    };
    one.bytes() == other.bytes() || have_same_lines(one, other) && behave_alike()
}

/// Whether the lints would say the same of both: their lines differ at most in order and comments.
fn have_same_lines(one: &Robots, other: &Robots) -> bool {
    fn lines(robots: &Robots) -> Vec<&[u8]> {
        let mut lines: Vec<&[u8]> =
            robots.reading(Dialect::Google).lines.iter().map(|line| &robots.bytes()[line.span()]).collect();
        lines.sort_unstable();
        lines
    }
    one.bytes() == other.bytes()
        || one.bytes().len().max(other.bytes().len()) <= READ_LIMIT && lines(one) == lines(other)
}

/// `snapshot` names a file that is not there.
pub fn snapshot_missing(place: Place, path: &str) -> Diagnostic {
    Diagnostic::new(Check::SnapshotStale, place, format!("the snapshot {path} does not exist"))
        .help("run `robotslint snapshot` on a production build, and commit the file")
}

/// A build folder holds another robots.txt than the one that is checked.
pub fn build_mismatch(
    config: &Config,
    own: &Arc<Robots>,
    built: &Arc<Robots>,
) -> Result<Vec<Diagnostic>, TooComplex> {
    if own.bytes() == built.bytes() {
        return Ok(Vec::new());
    }
    let mut comparison = compare(config, own, built)?;
    // Builds often add the Sitemap line.
    comparison.other_edits.retain(|edit| edit.name != "sitemap" || edit.side == Side::Old);
    Ok(listing(comparison, |first| {
        let message = format!(
            "the build ships {}, which does not behave as {}: {first}",
            built.file().name,
            own.file().name
        );
        Diagnostic::new(Check::BuildMismatch, Place::whole(own.file()), message)
            .help("build for production; if the build is meant to write the file, point `robots` at its output and set `snapshot`")
    }))
}

/// A build folder holds no robots.txt.
pub fn build_lacks_file(own: &Arc<File>, folder: &str) -> Diagnostic {
    Diagnostic::new(
        Check::BuildMismatch,
        Place::whole(own),
        format!("the build in {folder} has no robots.txt, so {} may not be deployed", own.name),
    )
    .level(Level::Warning)
    .help("have the build copy the file to its root")
}
