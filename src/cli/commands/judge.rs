//! The one way from a site that was found to its findings.

use std::sync::Arc;

use anyhow::Result;

use super::evidence::Sources;
use crate::analysis::{Baselines, Site};
use crate::cli::sites::{Presence, Target};
use crate::config::Config;
use crate::finding::{Diagnostic, Level};
use crate::review::{self, Checked, Gathered};

/// What a run asks of each site's review.
#[derive(Default)]
pub struct Terms {
    pub allow_changes: bool,
    pub accept_flags: String,
    /// Findings that belong to no site, to be reported with this one.
    pub strays: Vec<Diagnostic>,
}

/// Reads the site's pages, reviews it, and lets the pages go. `config` and `baselines` are the target's own,
/// except where `accept` tries new entries.
pub fn judge(
    target: &Target,
    config: &Config,
    baselines: Baselines,
    sources: &mut Sources<'_>,
    terms: Terms,
) -> Result<Checked> {
    let Terms { allow_changes, accept_flags, strays } = terms;
    if target.presence == Presence::Unread {
        let mut checked = unread(target, allow_changes);
        checked.diagnostics.extend(strays);
        return Ok(checked);
    }
    let site = Site::new(config, Arc::clone(&target.robots), baselines)?;
    let known = sources.read(target, &site)?;
    let findings = [target.findings.clone(), known.findings, strays].concat();
    let gathered =
        Gathered { findings, has_every_baseline: target.has_every_baseline(), allow_changes, accept_flags };
    let checked = review::check(&site, &known.evidence, gathered);
    Ok(Checked { skipped: target.skipped.clone(), snapshot: target.snapshot.clone(), ..checked })
}

/// A site whose file could not be fetched has only that to report.
pub fn unread(target: &Target, allow_changes: bool) -> Checked {
    let level = if allow_changes { Level::Warning } else { Level::Error };
    Checked {
        file: target.robots.file().clone(),
        config: target.config().file.clone(),
        diagnostics: target.findings.iter().map(|finding| finding.clone().level(level)).collect(),
        ..Checked::default()
    }
}
