//! The one way from a site that was found to its findings.

use anyhow::Result;

use super::evidence::Sources;
use crate::checks::Options;
use crate::cli::sites::{Presence, Target};
use crate::config::Config;
use crate::edit::cures::Shown;
use crate::finding::Diagnostic;
use crate::pipeline;
use crate::report::Checked;
use crate::site::Site;

/// What a run asks of each site's review.
#[derive(Default)]
pub struct Terms {
    pub options: Options,
    pub shown: Shown,
    /// Findings that belong to no site, to be reported with this one.
    pub strays: Vec<Diagnostic>,
}

/// `config` is the target's own, unless the run has just added to it.
pub fn site<'a>(target: &Target, config: &'a Config) -> Result<Site<'a>> {
    Ok(Site {
        snapshot: target.snapshot.clone(),
        ..Site::new(config, target.robots.clone(), target.baselines.clone())?
    })
}

/// Reads the site's pages, reviews it, and lets the pages go.
pub fn judge(target: &Target, config: &Config, sources: &mut Sources<'_>, terms: Terms) -> Result<Checked> {
    let (site, mut findings) = (site(target, config)?, [target.findings.clone(), terms.strays].concat());
    if target.presence == Presence::Unread {
        return Ok(pipeline::unread(&site, &terms.options, findings));
    }
    let known = sources.read(target, &site)?;
    findings.extend(known.findings);
    Ok(Checked {
        skipped: target.skipped.clone(),
        is_gone: matches!(target.presence, Presence::Deleted | Presence::NotFound(_)),
        snapshot: target.snapshot.as_ref().map(|snapshot| snapshot.file().clone()),
        generated: target.generated.clone(),
        ..pipeline::check(&site, &known.evidence, &terms.options, terms.shown, findings)
    })
}
