//! Each job on one site, from files in memory to its part of a report. No I/O.
//!
//! The commands and the library both come through here, so they judge alike.

#[cfg(feature = "cli")]
mod served;

#[cfg(feature = "cli")]
pub use served::{unread, verify};

use crate::checks::{self, Options, causes};
use crate::edit::cures::{self, Shown};
use crate::edit::trial::Trial;
use crate::finding::Diagnostic;
use crate::gate::{self, Comparison};
use crate::report::Checked;
use crate::site::{Evidence, PairKind, Site};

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
