//! The core's entry: each job on one site, from files in memory to findings. No I/O.
//!
//! The commands and the library both come through here.

pub mod accept;
mod age;
mod causes;
pub mod copies;
mod entries;
mod finalize;
pub mod fix;
pub mod starter;
mod verify;
mod visit;

use std::sync::Arc;

pub use verify::{Served, verify};
pub use visit::{Refusal, UnservedSitemap, Visit, welcome_crawlers};

use crate::analysis::{Comparison, Evidence, LineEdit, Pair, Site, expect, gate, weakening};
use crate::checks;
use crate::common::file::{File, Place};
use crate::common::side::Side;
use crate::common::words::code;
use crate::config::{Config, Directive};
use crate::finding::{ACCEPT, Check, Diagnostic, Level, Trait};
use crate::prover::Prover;
use crate::robots::CrawlerScope;
use finalize::{Coverage, finalize};

/// What the caller met on its way to the files, and how it asks.
#[derive(Default)]
pub struct Gathered {
    /// From fetching and discovery. `rules` and `ignore` reach them like any other.
    pub findings: Vec<Diagnostic>,
    /// Whether there is a baseline and none was left out, so that an `accept` entry that serves none is stale.
    pub has_every_baseline: bool,
    pub allow_changes: bool,
    /// What `accept` must be given to see the same sites and baselines, each word after a space.
    pub accept_flags: String,
}

/// What a run found out about one site.
#[derive(Debug, Default)]
pub struct Checked {
    pub file: Arc<File>,
    pub config: Option<Arc<File>>,
    /// The committed copy of a generated file, which CI can annotate.
    pub snapshot: Option<Arc<File>>,
    pub entries: usize,
    pub pages: usize,
    pub comparisons: Vec<Comparison>,
    /// The URLs that `--offline` left out.
    pub skipped: Vec<String>,
    pub diagnostics: Vec<Diagnostic>,
    /// The indent of each list that the expectations file has, so that YAML to paste can fit it.
    pub list_indents: Vec<(&'static str, usize)>,
    /// The command that declares its changes.
    pub accept_command: String,
}

impl Checked {
    fn of(config: &Config, file: &Arc<File>) -> Self {
        let list_indents = ["expect", "accept"]
            .into_iter()
            .filter_map(|key| Some((key, config.list_indent(key)?)))
            .collect();
        let entries = config.entries.len() + config.signals.len();
        Self { file: file.clone(), config: config.file.clone(), entries, list_indents, ..Self::default() }
    }
}

/// Changes, expectations and hazards.
pub fn check(site: &Site<'_>, evidence: &Evidence, gathered: Gathered) -> Checked {
    let gate::Judgement { comparisons, diagnostics, used_accepts, .. } = gate::judge(site, evidence);
    let (mut settled, mut findings): (Vec<_>, Vec<_>) =
        diagnostics.into_iter().partition(|finding| finding.is_settled);
    findings.extend(comparisons.iter().flat_map(sitemap_removed));
    for robots in site.served() {
        findings.extend(expect::check(site, robots, evidence));
        if robots.is_behind_section() {
            findings.extend(checks::of_section(site, robots));
        }
    }
    // The lints see no settled change, so its hazards stay warnings.
    let mut hazards = checks::run(site, evidence, &findings);
    age::mark(site, &mut hazards);
    unsettle_where_pages_suffer(&mut settled, &hazards);

    let mut all = gathered.findings;
    all.extend(entries::findings(site.config));
    all.extend(weakening::expectation_removed(site));
    all.extend(checks::of_pages(site, evidence));
    all.extend(findings.into_iter().chain(settled).chain(hazards));
    let coverage = Coverage::Full { used_accepts: gathered.has_every_baseline.then_some(&used_accepts) };
    let mut diagnostics = finalize(site.config, all, coverage, gathered.allow_changes);
    let accept_command = format!("{ACCEPT}{}", gathered.accept_flags);
    for help in diagnostics.iter_mut().filter_map(|finding| finding.help.as_mut()) {
        if help.contains(ACCEPT) {
            *help = help.replacen(ACCEPT, &accept_command, 1);
        }
    }
    Checked {
        accept_command,
        pages: evidence.known.pages,
        comparisons,
        diagnostics,
        ..Checked::of(site.config, site.robots.file())
    }
}

/// What changes for whom, with no gate.
pub fn diff(pair: &Pair, scope: &CrawlerScope, evidence: &Evidence) -> Comparison {
    Comparison::of(pair, scope, evidence, &Prover::default())
}

/// A list of pages says nothing for a rule that blocks what they need.
fn unsettle_where_pages_suffer(settled: &mut [Diagnostic], hazards: &[Diagnostic]) {
    let harms = hazards.iter().filter(|hazard| hazard.check.has(Trait::HarmsPages));
    let lines: foldhash::HashSet<_> =
        harms.filter_map(|hazard| hazard.place.line_text()).map(|line| Directive::of(&line)).collect();
    for finding in settled {
        if finding.place.line_text().is_some_and(|line| lines.contains(&Directive::of(&line))) {
            finding.level = Level::Error;
        }
    }
}

/// A Sitemap line that the old file has, with none in its place.
fn sitemap_removed(comparison: &Comparison) -> impl Iterator<Item = Diagnostic> {
    let lost =
        comparison.lost_lines("sitemap").into_iter().filter_map(|edit| sitemap_missing(comparison, edit));
    lost.map(|finding| finding.help("put it back, unless the sitemap is no more"))
}

/// If `edit` is the removal of a Sitemap line.
fn sitemap_missing(comparison: &Comparison, edit: &LineEdit) -> Option<Diagnostic> {
    (edit.name == "sitemap" && edit.side == Side::Old).then(|| {
        let message = format!("{} lacks {}", comparison.new.name, code(&edit.text));
        // In `verify` the line is in the repository, and it is the host that lacks it.
        if comparison.new.repository_path.is_none() && edit.place.file.repository_path.is_some() {
            return Diagnostic::new(Check::SitemapRemoved, edit.place.clone(), message);
        }
        Diagnostic::new(Check::SitemapRemoved, Place::whole(&comparison.new), message)
            .label(edit.place.clone(), "was here")
            .caused_by([edit.place.clone()])
    })
}
