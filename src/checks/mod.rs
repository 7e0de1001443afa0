//! All code that makes a finding. No I/O.

mod age;
pub mod causes;
pub mod changes;

pub mod expectations;
pub mod lints;
pub mod phrases;
#[cfg(feature = "cli")]
pub mod repository;
mod snapshot;
#[cfg(feature = "cli")]
pub mod verify;
#[cfg(feature = "cli")]
pub mod visit;
mod waivers;

pub use age::mark_old;

use crate::finding::{Age, Diagnostic};
use crate::gate::Judgement;
use crate::site::{Evidence, Site};

/// How a run asks.
#[derive(Clone, Default)]
pub struct Options {
    /// Whether there is a baseline and none was left out, so that an `accept` entry that serves none is stale.
    pub has_every_baseline: bool,
    pub allow_changes: bool,
    /// As in `AcceptCommand::flags`.
    pub accept_flags: String,
}

/// Every finding on a site, at its final level, with the cures that its check proposes.
///
/// `findings` are those that the caller met on its way to the files.
pub fn run(
    site: &Site<'_>,
    evidence: &Evidence,
    judgement: &Judgement,
    options: &Options,
    mut findings: Vec<Diagnostic>,
) -> Vec<Diagnostic> {
    findings.extend(expectations::faulty_entries(site.config));
    findings.extend(expectations::expectation_removed(site));
    findings.extend(snapshot::snapshot_stale(site, &options.accept_flags));
    findings.extend(changes::findings(site, &judgement.comparisons, &options.accept_flags));
    for robots in site.served() {
        findings.extend(expectations::failures(site, robots, evidence));
        if robots.is_behind_section() {
            findings.extend(lints::of_section(site, robots));
        }
    }
    let mut hazards = lints::run(site, evidence, &findings);
    if !site.predecessors().is_empty() {
        // Until `mark_old` finds them in the predecessors too.
        hazards.iter_mut().filter(|hazard| hazard.hits.is_none()).for_each(|hazard| hazard.age = Age::New);
    }
    findings.extend(hazards);
    findings.extend(lints::of_pages(site, evidence));
    findings.extend(waivers::unused_ignore(site.config, &findings, &judgement.used_accepts, options));
    finish(site, findings, options)
}

/// Gives findings their final level, and relates them to each other.
pub fn finish(site: &Site<'_>, findings: Vec<Diagnostic>, options: &Options) -> Vec<Diagnostic> {
    let mut findings = waivers::apply(site, findings, options);
    causes::link(&mut findings);
    findings
}
