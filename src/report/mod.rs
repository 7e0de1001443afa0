//! From findings to text, one file for each format. No I/O.

pub mod acceptance;
pub mod activity;
pub mod catalogue;
pub mod changes;
#[cfg(feature = "cli")]
mod ci;
pub mod json;
pub mod manual;
mod options;
pub mod safe;
mod snippet;
mod story;
pub mod suggestions;
mod summary;
mod text;
mod text_diff;
pub mod verdicts;
mod wrap;

use std::sync::Arc;

use foldhash::HashSet;

#[cfg(feature = "cli")]
pub use ci::{Format, markdown};
pub use options::{ERROR, TextOptions, WARNING};
pub use snippet::render as annotated;

use crate::common::file::File;
use crate::config::Config;
use crate::finding::{Diagnostic, Level};
use crate::gate::Comparison;
use crate::robots::Robots;

/// What a run found out about one site.
#[derive(Debug, Default)]
pub struct Checked {
    pub file: Arc<File>,
    pub config: Option<Arc<File>>,
    /// The committed copy of a generated file, which CI can annotate.
    pub snapshot: Option<Arc<File>>,
    /// The name of the generated file, where `file` is its snapshot.
    pub generated: Option<String>,
    pub entries: usize,
    pub pages: usize,
    pub comparisons: Vec<Comparison>,
    /// The URLs that `--offline` left out.
    pub skipped: Vec<String>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Checked {
    pub fn of(config: &Config, robots: &Robots) -> Self {
        let entries = config.entries.len() + config.signals.len();
        Self { file: robots.file().clone(), config: config.file.clone(), entries, ..Self::default() }
    }
}

/// What a run did besides checking, or left undone.
#[derive(Debug, Default)]
pub struct Asides {
    pub remarks: Vec<String>,
    /// Each file before and after `--unsafe-fixes`.
    pub fixes: Vec<Comparison>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Job {
    Check,
    /// In each comparison, the repository's file is the old side and the served one the new.
    Verify,
    /// An expectations file has mistakes, so nothing was checked.
    Refused,
}

#[derive(Debug)]
pub struct Report {
    pub job: Job,
    pub sites: Vec<Checked>,
    pub asides: Asides,
    pub fail_on: Level,
}

#[derive(Clone, Copy)]
struct SiteFinding<'a> {
    diagnostic: &'a Diagnostic,
    site: &'a Checked,
}

impl Report {
    pub fn fails(&self) -> bool {
        self.sites
            .iter()
            .flat_map(|site| &site.diagnostics)
            .any(|diagnostic| diagnostic.level >= self.fail_on)
    }

    pub fn text(&self, options: TextOptions) -> String {
        text::annotated(self, &self.findings(), options)
    }

    pub fn json(&self) -> String {
        json::check(self, &self.findings())
    }

    pub fn remarks(&self, options: TextOptions) -> String {
        safe::log(text::remarks(self, options))
    }

    /// The remarks and the last line, for a format that has no place for them.
    pub fn footer(&self, options: TextOptions) -> String {
        safe::log(text::footer(self, &story::tell(self, &self.findings(), options).findings(), options))
    }

    pub fn diagnostics(&self) -> Vec<&Diagnostic> {
        self.findings().into_iter().map(|finding| finding.diagnostic).collect()
    }

    fn comparisons(&self) -> impl Iterator<Item = &Comparison> {
        self.sites.iter().flat_map(|site| &site.comparisons)
    }

    /// The worst first. Environments that share a file share its findings.
    fn findings(&self) -> Vec<SiteFinding<'_>> {
        let (mut findings, mut seen) = (Vec::new(), HashSet::default());
        for site in &self.sites {
            for diagnostic in &site.diagnostics {
                let places =
                    || diagnostic.places().map(|place| (&place.file.name, &place.span)).collect::<Vec<_>>();
                if self.sites.len() == 1
                    || seen.insert((diagnostic.check, diagnostic.level, &diagnostic.message, places()))
                {
                    findings.push(SiteFinding { diagnostic, site });
                }
            }
        }
        findings.sort_by_key(|finding| finding.diagnostic.order());
        findings
    }
}
