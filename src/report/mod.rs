//! From findings to text, one file for each format. No I/O.

#[cfg(feature = "cli")]
pub mod acceptance;
#[cfg(feature = "cli")]
pub mod activity;
#[cfg(feature = "cli")]
pub mod catalogue;
pub mod changes;
#[cfg(feature = "cli")]
mod ci;
#[cfg(feature = "cli")]
mod headline;
#[cfg(feature = "cli")]
pub mod html;
pub mod json;
#[cfg(feature = "cli")]
pub mod manual;
mod options;
pub mod safe;
mod snippet;
mod story;
#[cfg(feature = "cli")]
pub mod suggestions;
mod summary;
#[cfg(feature = "cli")]
mod table;
mod text;
mod text_diff;
#[cfg(feature = "cli")]
pub mod verdicts;
mod wrap;

use std::sync::Arc;

use foldhash::HashSet;
use url::Url;

#[cfg(feature = "cli")]
pub use ci::{Format, markdown};
pub use options::TextOptions;
#[cfg(feature = "cli")]
pub use options::{ERROR, WARNING};
pub use snippet::render as annotated;

use crate::common::file::File;
use crate::config::Config;
use crate::finding::{Check, Diagnostic, Level};
use crate::gate::Comparison;
use crate::robots::Robots;

/// What a run found out about one site.
#[derive(Debug, Default)]
pub struct Checked {
    pub file: Arc<File>,
    pub config: Option<Arc<File>>,
    /// The committed copy of a generated file, which CI can annotate.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub snapshot: Option<Arc<File>>,
    /// The name of the generated file, where `file` is its snapshot.
    pub generated: Option<String>,
    /// Where the site is served.
    pub live: Option<Url>,
    /// Whether `file` only stands in for one that could not be fetched.
    pub is_unread: bool,
    /// Whether the file is deleted or not found, and so counts as empty.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub is_gone: bool,
    pub entries: usize,
    pub pages: usize,
    pub comparisons: Vec<Comparison>,
    /// The URLs that `--offline` left out.
    pub skipped: Vec<String>,
    pub diagnostics: Vec<Diagnostic>,
}

/// How one site came out. The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum SiteStatus {
    Failed,
    /// Something could not be fetched, and the rest shows no fault. This is no pass, even where the run is let through.
    Unreachable,
    Passed,
}

impl SiteStatus {
    fn name(self) -> &'static str {
        match self {
            Self::Failed => "failed",
            Self::Unreachable => "unreachable",
            Self::Passed => "passed",
        }
    }
}

impl Checked {
    pub fn of(config: &Config, robots: &Robots) -> Self {
        Self {
            file: robots.file().clone(),
            config: config.file.clone(),
            live: config.live.first().cloned(),
            entries: config.entries.len() + config.signals.len() + config.same_as.len(),
            ..Self::default()
        }
    }

    /// The name of the file that was checked, though its snapshot may stand in for it.
    fn file_name(&self) -> &str {
        self.generated.as_ref().unwrap_or(&self.file.name)
    }

    /// Whether the file was proved to say what its snapshot says.
    fn matches_snapshot(&self) -> bool {
        self.generated.is_some()
    }

    /// Its address if it has one, and else its file.
    fn name(&self) -> String {
        let hosted = Url::parse(self.file_name()).ok().filter(Url::has_host);
        hosted.as_ref().or(self.live.as_ref()).map_or_else(
            || self.file_name().to_owned(),
            |url| url.origin().ascii_serialization().trim_prefix("https://").to_owned(),
        )
    }

    fn has(&self, check: Check) -> bool {
        self.diagnostics.iter().any(|found| found.check == check)
    }

    fn status(&self, fail_on: Level) -> SiteStatus {
        if self
            .diagnostics
            .iter()
            .any(|found| found.level >= fail_on && found.check != Check::LiveUnreachable)
        {
            SiteStatus::Failed
        } else if self.is_unread || self.has(Check::LiveUnreachable) {
            SiteStatus::Unreachable
        } else {
            SiteStatus::Passed
        }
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
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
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
        text::annotated(self, options)
    }

    pub fn json(&self) -> String {
        json::check(self, &self.findings())
    }

    #[cfg(feature = "cli")]
    pub fn remarks(&self, options: TextOptions) -> String {
        safe::log(text::remarks(self, options))
    }

    /// The remarks and the last line, for a format that has no place for them.
    #[cfg(feature = "cli")]
    pub fn footer(&self, options: TextOptions) -> String {
        safe::log(text::footer(self, &story::told(&story::by_site(self, options)), options))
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
                if self.sites.len() == 1 || seen.insert(wording(diagnostic)) {
                    findings.push(SiteFinding { diagnostic, site });
                }
            }
        }
        findings.sort_by_key(|finding| finding.diagnostic.order());
        findings
    }
}

/// Equal for a finding that two sites share.
fn wording(diagnostic: &Diagnostic) -> impl std::hash::Hash + Eq + use<'_> {
    let places: Vec<_> = diagnostic.places().map(|place| (&place.file.name, &place.span)).collect();
    (diagnostic.check, diagnostic.level, &diagnostic.message, places)
}
