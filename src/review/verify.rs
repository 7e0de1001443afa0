//! Compares what a host serves with what the repository says.

use std::sync::Arc;

use super::finalize::{Coverage, finalize};
use super::{Checked, Visit, entries};
use crate::analysis::{
    Baselines, ChangeRow, Comparison, Evidence, Pair, PreferenceChange, Site, Status, expect,
};
use crate::checks;
use crate::common::file::Place;
use crate::common::words::code;
use crate::config::Config;
use crate::finding::{Check, Diagnostic};
use crate::robots::pattern::Dialect;
use crate::robots::{Robots, TooComplex};

const DEPLOY_HELP: &str = "see that the deploy ships this file, and that no route, plugin or cache answers in its place; `--wait 5m` outlasts a cache";

/// One host's answer, as crawlers would read it.
pub struct Served {
    pub robots: Arc<Robots>,
    /// What came in place of the file, as in `status 404`.
    pub instead: Option<String>,
    /// The rest of what the host serves, if that was asked for.
    pub visit: Option<Visit>,
}

/// `findings` are those from fetching.
pub fn verify(
    config: &Config,
    own: &Arc<Robots>,
    served: Vec<Served>,
    mut findings: Vec<Diagnostic>,
) -> Result<Checked, TooComplex> {
    findings.extend(entries::findings(config));
    let (mut comparisons, evidence) = (Vec::new(), Evidence::default());
    for Served { robots, instead, visit } in served {
        let site = Site::new(config, own.clone(), Baselines::against(robots.clone()))?;
        // The repository's file is the reference here, so it is the old side.
        let pair = Pair::plain(site.pairs[0].new.clone(), robots.clone());
        let mut comparison = super::diff(&pair, &site.scope, &evidence);
        comparison.changes.iter_mut().for_each(|change| change.status = Status::Undeclared);
        comparison.preferences.iter_mut().for_each(|change| change.status = Status::Undeclared);

        match instead.as_ref().filter(|_| !own.reading(Dialect::Google).lines.is_empty()) {
            Some(instead) => {
                let message = format!(
                    "{} answers with {instead} in place of {}",
                    comparison.new.name, comparison.old.name
                );
                findings.push(
                    Diagnostic::new(Check::LiveMismatch, Place::whole(own.file()), message).help(DEPLOY_HELP),
                );
            }
            None => {
                findings
                    .extend(comparison.change_rows().into_iter().map(|row| live_mismatch(&comparison, row)));
                findings.extend(
                    comparison.preferences.iter().map(|change| other_preference(&comparison, change)),
                );
                findings.extend(
                    comparison
                        .other_edits
                        .iter()
                        .filter_map(|edit| super::sitemap_missing(&comparison, edit))
                        .map(|finding| finding.help(DEPLOY_HELP)),
                );
            }
        }
        findings.extend(comparison.undecided.iter().cloned());
        findings.extend(checks::of_section(&site, &pair.old));
        findings.extend(expect::check(&Site { pairs: Vec::new(), ..site }, &robots, &evidence));
        if let Some(visit) = visit {
            findings.extend(visit.findings(&Site::alone(config, robots)?));
        }
        comparisons.push(comparison);
    }
    let diagnostics = finalize(config, findings, Coverage::Partial, false);
    Ok(Checked { comparisons, diagnostics, ..Checked::of(config, own.file()) })
}

/// A URL that the served file decides otherwise.
fn live_mismatch(comparison: &Comparison, ChangeRow { change, crawlers, .. }: ChangeRow<'_>) -> Diagnostic {
    let (served, meant) = (change.verdict.verb(), (!change.verdict).verb());
    let message = format!(
        "{} {served} {} for {crawlers}, but {} {meant} it",
        comparison.new.name,
        code(&change.example),
        comparison.old.name
    );
    let own = change.old.as_ref().map_or_else(|| Place::whole(&comparison.old), |rule| rule.place.clone());
    let mut finding = Diagnostic::new(Check::LiveMismatch, own, message)
        .mark(format!("{meant} it"))
        .showing(change.old.as_ref().and_then(|rule| rule.agent_line.clone()))
        .caused_by(change.causes().map(|rule| rule.place.clone()))
        .help(DEPLOY_HELP);
    if let Some(rule) = &change.new {
        finding = finding.label(rule.place.clone(), format!("{served} it"));
    }
    finding.witness(crawlers, &change.example)
}

fn other_preference(
    comparison: &Comparison,
    judged @ PreferenceChange { change, .. }: &PreferenceChange,
) -> Diagnostic {
    let own = change.old.as_ref().map_or_else(|| Place::whole(&comparison.old), |line| line.place.clone());
    let message =
        format!("{} states other preferences than {}: {judged}", comparison.new.name, comparison.old.name);
    Diagnostic::new(Check::LiveMismatch, own, message)
        .help(DEPLOY_HELP)
        .witness(change.crawlers.clone(), &change.example)
}
