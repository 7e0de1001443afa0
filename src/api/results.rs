//! What the library returns. These types are its promise, so they hold none of the core's.

use std::fmt;

use crate::common::file::Edit;
use crate::finding::{Diagnostic, Fix, Level};
use crate::gate::{Comparison, DecidingLine};
use crate::report::{self, Checked, Job, Report, TextOptions};

use crate::robots::TooComplex;
use crate::robots::Verdict;

/// Nothing could be checked. On the command line, this is exit code 2.
#[derive(Clone, Debug)]
pub struct Error(String);

impl Error {
    pub(super) fn invalid_expectations(mistakes: Vec<Diagnostic>) -> Self {
        let annotated = mistakes.iter().map(|mistake| report::annotated(mistake, TextOptions::default()));
        Self(annotated.collect::<Vec<_>>().join("\n"))
    }

    pub(super) fn refused(why: impl fmt::Display) -> Self {
        Self(why.to_string())
    }
}

impl From<TooComplex> for Error {
    fn from(error: TooComplex) -> Self {
        Self::refused(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// The result of [`check`](super::check). It displays as the command's text output.
#[derive(Debug)]
pub struct Outcome(Report);

/// One thing that is wrong, or worth a look.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// The check's name, such as `overbroad-prefix`.
    pub check: &'static str,
    /// Only an error fails a run.
    pub level: Level,
    /// What is wrong, in one sentence.
    pub message: String,
    /// The name of the input that it points into.
    pub file: String,
    /// From 1.
    pub line: Option<usize>,
    /// The product tokens that it holds for. `*` stands for crawlers that nobody names.
    pub crawlers: Vec<String>,
    /// A URL that shows it.
    pub example: Option<String>,
    /// What to do.
    pub help: Option<String>,
    /// Edits to robots.txt that mend it, if there are any.
    pub fix: Vec<Edit>,
}

impl Outcome {
    pub(super) fn of(site: Checked) -> Self {
        Self(Report { job: Job::Check, sites: vec![site], asides: Default::default(), fail_on: Level::Error })
    }

    /// Whether no finding is an error.
    pub fn passed(&self) -> bool {
        !self.0.fails()
    }

    /// The worst first.
    pub fn findings(&self) -> Vec<Finding> {
        let finding = |diagnostic: &Diagnostic| Finding {
            check: diagnostic.check.name(),
            level: diagnostic.level,
            message: diagnostic.message.clone(),
            file: diagnostic.place.file.name.clone(),
            line: diagnostic.place.line(),
            crawlers: diagnostic.crawlers.tokens(),
            example: diagnostic.example.clone(),
            help: diagnostic.advice(),
            fix: diagnostic.cure.fix.as_ref().map_or_default(Fix::native_edits),
        };
        self.0.diagnostics().into_iter().map(finding).collect()
    }

    /// The document that `--format json` prints.
    pub fn to_json(&self) -> String {
        self.0.json()
    }

    /// The report in any format of the command line.
    #[cfg(feature = "cli")]
    pub fn render(&self, format: report::Format) -> String {
        self.0.render(format, TextOptions::default())
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.text(TextOptions::default()))
    }
}

/// The result of [`diff`](super::diff). It displays as the command's text output.
#[derive(Debug)]
pub struct Diff(Comparison);

/// URLs whose verdict changes through one rule.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Change {
    /// The product tokens that it holds for. `*` stands for crawlers that nobody names.
    pub crawlers: Vec<String>,
    /// The new verdict.
    pub verdict: Verdict,
    /// One of the URLs.
    pub example: String,
    /// The line that decided it in the old file, if any did.
    pub old_line: Option<usize>,
    /// The line that decides it in the new file.
    pub new_line: Option<usize>,
}

impl Diff {
    pub(super) fn of(comparison: Comparison) -> Self {
        Self(comparison)
    }

    /// Whether no verdict and no preference changes.
    pub fn is_empty(&self) -> bool {
        self.0.is_proved_equal()
    }

    /// The changes of verdicts, the worst first.
    pub fn changes(&self) -> Vec<Change> {
        let line = |rule: &Option<DecidingLine>| rule.as_ref().and_then(|rule| rule.place.line());
        let changes = self.0.verdict_changes().map(|(change, verdict)| Change {
            crawlers: change.crawlers.tokens(),
            verdict,
            example: change.example.clone(),
            old_line: line(&change.lines.old),
            new_line: line(&change.lines.new),
        });
        changes.collect()
    }

    /// The document that `diff --format json` prints. It also lists changes of preferences and other lines.
    pub fn to_json(&self) -> String {
        report::json::diff(&self.0)
    }
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&report::changes::text(&self.0, "every crawler", TextOptions::default()))
    }
}

/// The result of [`verdict`](super::verdict).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Decision {
    /// Whether the URL may be fetched.
    pub verdict: Verdict,
    /// The token whose groups the crawler reads, if there are any.
    pub group: Option<String>,
    /// The winning rule, as in `Disallow: /admin`.
    pub rule: Option<String>,
    /// Its line, from 1.
    pub line: Option<usize>,
}

/// The result of [`fix`](super::fix) or [`tidy`](super::tidy).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fixed {
    /// The whole file.
    pub text: Vec<u8>,
    /// How many edits were made.
    pub edits: usize,
}

/// The result of [`block`](super::block): both files, whole.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Edited {
    /// robots.txt.
    pub robots: Vec<u8>,
    /// The expectations, which declare the change.
    pub expectations: Vec<u8>,
}
