//! Compares what a host serves with what the repository says.

use std::sync::Arc;

use super::visit::Visit;
use super::{changes, expectations, lints, phrases};
use crate::common::file::Place;
use crate::common::side::Side;
use crate::finding::{Check, Diagnostic};
use crate::gate::{self, ChangeRow, Comparison, Difference, PreferenceShift, Status};
use crate::robots::Robots;
use crate::robots::pattern::Dialect;
use crate::site::{Evidence, Pair, Site};

const DEPLOY_HELP: &str = "see that the deploy ships this file, and that no route, plugin or cache answers in its place; `--wait 5m` outlasts a cache";

/// One host's answer, as crawlers would read it.
pub struct Served {
    pub robots: Arc<Robots>,
    /// What came in place of the file, as in `status 404`.
    pub instead: Option<String>,
    /// The rest of what the host serves, if that was asked for.
    pub visit: Option<Visit>,
}

/// The repository's file is the reference here, so it is the old side. `site` has it, with the served one as its baseline.
pub fn comparison(site: &Site<'_>) -> Comparison {
    let Pair { old: served, new: own, .. } = &site.pairs[0];
    let mut comparison =
        gate::compare(&Pair::plain(own.clone(), served.clone()), &site.scope, &Evidence::default());
    comparison.differences.iter_mut().for_each(|change| change.status = Status::Undeclared);
    comparison
}

/// How the served file differs from that of `site`. `instead` is as in [`Served`].
pub fn live_mismatch(site: &Site<'_>, comparison: &Comparison, instead: Option<&str>) -> Vec<Diagnostic> {
    let own = &site.robots;
    let mut findings = Vec::new();
    if let Some(instead) = instead.filter(|_| !own.reading(Dialect::Google).lines.is_empty()) {
        let message =
            format!("{} answers with {instead} in place of {}", comparison.new.name, comparison.old.name);
        findings.push(Diagnostic::new(Check::LiveMismatch, Place::whole(own.file()), message));
    } else {
        findings.extend(comparison.change_rows().into_iter().map(|row| other_verdict(comparison, row)));
        findings.extend(
            comparison
                .preference_changes()
                .map(|(change, shift)| other_preference(comparison, change, shift)),
        );
        let lost =
            comparison.other_edits.iter().filter(|edit| edit.name == "sitemap" && edit.side == Side::Old);
        findings.extend(lost.map(|edit| changes::sitemap_removed(comparison, edit)));
    }
    let findings = findings.into_iter().map(|finding| finding.help(DEPLOY_HELP));
    findings.chain(comparison.undecided.iter().map(changes::undecided)).collect()
}

/// What is wrong with the served file itself, which `served` has.
pub fn served_faults(served: &Site<'_>, evidence: &Evidence) -> Vec<Diagnostic> {
    let mut findings = expectations::failures(served, &served.robots, evidence);
    findings.extend(lints::of_served(served, evidence));
    findings
}

fn other_verdict(
    comparison: &Comparison,
    ChangeRow { change, verdict, crawlers, .. }: ChangeRow<'_>,
) -> Diagnostic {
    let (served, meant) = (verdict.verb(), (!verdict).verb());
    let (live, own) = (&comparison.new.name, &comparison.old.name);
    let message = format!("{live} {served} {} for {crawlers}, which {own} does not", phrases::urls(change));
    let mut finding = Diagnostic::new(Check::LiveMismatch, own_line(comparison, change), message)
        .mark(format!("{meant} it"))
        .showing(change.lines.old.as_ref().and_then(|rule| rule.agent_line.clone()))
        .caused_by(change.causes().map(|rule| rule.place.clone()));
    if let Some(rule) = &change.lines.new {
        finding = finding.label(rule.place.clone(), format!("{served} it"));
    }
    finding.witness(crawlers, &change.example)
}

fn other_preference(comparison: &Comparison, change: &Difference, shift: &PreferenceShift) -> Diagnostic {
    let (live, own) = (&comparison.new.name, &comparison.old.name);
    let message =
        format!("{live} states other preferences than {own}: {}", phrases::preference(change, shift));
    Diagnostic::new(Check::LiveMismatch, own_line(comparison, change), message)
        .witness(change.crawlers.clone(), &change.example)
}

fn own_line(comparison: &Comparison, change: &Difference) -> Place {
    change.lines.old.as_ref().map_or_else(|| Place::whole(&comparison.old), |line| line.place.clone())
}
