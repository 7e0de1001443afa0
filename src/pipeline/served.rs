//! The jobs on what a host serves, or fails to.

use std::sync::Arc;

#[cfg(feature = "cli")]
use crate::checks::verify::{self, Served};
use crate::checks::{self, Options, causes, expectations};
use crate::config::Config;
use crate::edit::cures::{self, Shown};
use crate::edit::trial::Trial;
use crate::finding::Diagnostic;
use crate::report::Checked;
use crate::robots::{Robots, TooComplex};
use crate::site::{Baselines, Site};

/// Compares what each host serves with what the repository says. `findings` are those from fetching.
#[cfg(feature = "cli")]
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

/// A site whose file could not be fetched has only that to report.
#[cfg(feature = "cli")]
pub fn unread(site: &Site<'_>, options: &Options, findings: Vec<Diagnostic>) -> Checked {
    let diagnostics = checks::finish(site, findings, options);
    Checked { diagnostics, is_unread: true, ..Checked::of(site.config, &site.robots) }
}
