//! Each job on one site, from files in memory to its part of a report. No I/O.
//!
//! The commands and the library both come through here, so they judge alike.

use std::sync::Arc;

use crate::checks::verify::{self, Served};
use crate::checks::{self, Options, causes, expectations};
use crate::config::Config;
use crate::edit::cures::{self, Shown};
use crate::edit::trial::Trial;
use crate::finding::Diagnostic;
use crate::gate::{self, Comparison};
use crate::report::Checked;
use crate::robots::{Robots, TooComplex};
use crate::site::{Baselines, Evidence, PairKind, Site};

/// Changes, expectations and hazards. `findings` are those that the caller met on its way to the files.
pub fn check(
    site: &Site<'_>,
    evidence: &Evidence,
    options: &Options,
    shown: Shown,
    findings: Vec<Diagnostic>,
) -> Checked {
    let judgement = gate::judge(site, evidence);
    let mut findings = checks::run(site, evidence, &judgement, options, findings);
    checks::mark_old(site, &mut findings);
    let mut diagnostics = causes::merge_repeats(findings);
    let trial = Trial::new(site, evidence, options).knowing(&diagnostics);
    cures::prove(&trial, shown, &mut diagnostics);
    Checked {
        pages: evidence.urls.pages().count(),
        comparisons: worth_showing(site, judgement.comparisons),

        diagnostics,
        ..Checked::of(site.config, &site.robots)
    }
}

/// A site whose file could not be fetched has only that to report.
pub fn unread(site: &Site<'_>, options: &Options, findings: Vec<Diagnostic>) -> Checked {
    let diagnostics = checks::finish(site, findings, options);
    Checked { diagnostics, is_unread: true, ..Checked::of(site.config, &site.robots) }
}

/// Beside a live file, the base is shown for what it adds.
fn worth_showing(site: &Site<'_>, comparisons: Vec<Comparison>) -> Vec<Comparison> {
    let mut shown = Vec::new();
    for (pair, mut comparison) in site.pairs.iter().zip(comparisons) {
        if pair.kind == PairKind::SinceBase && !shown.is_empty() {
            comparison.drop_shared(&shown);
            if comparison.is_proved_equal() {
                continue;
            }
        }
        shown.push(comparison);
    }
    shown
}

/// Compares what each host serves with what the repository says. `findings` are those from fetching.
pub fn verify(
    config: &Config,
    own: &Arc<Robots>,
    hosts: Vec<Served>,
    mut findings: Vec<Diagnostic>,
) -> Result<Checked, TooComplex> {
    let options = Options::default();
    findings.extend(expectations::faulty_entries(config));
    let (mut comparisons, mut proved) = (Vec::new(), Vec::new());
    for Served { robots, instead, visit } in hosts {
        let site = Site::new(config, own.clone(), Baselines::against(robots.clone()))?;
        let comparison = verify::comparison(&site);
        findings.extend(verify::live_mismatch(&site, &comparison, instead.as_deref()));
        comparisons.push(comparison);

        let (served, visit) = (Site::alone(config, robots)?, visit.unwrap_or_default());
        findings.extend(visit.findings(&served));
        let mut faults = checks::finish(&served, verify::served_faults(&served, &visit.evidence), &options);
        cures::prove(&Trial::new(&served, &visit.evidence, &options), Shown::All, &mut faults);
        proved.extend(faults);
    }
    proved.extend(checks::finish(&Site::alone(config, own.clone())?, findings, &options));
    Ok(Checked { comparisons, diagnostics: causes::merge_repeats(proved), ..Checked::of(config, own) })
}
