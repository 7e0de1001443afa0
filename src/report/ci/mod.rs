//! The formats that CI systems read.

mod github;
mod gitlab;
mod junit;
pub mod markdown;
mod outputs;
mod sarif;

use foldhash::HashMap;

use super::{Report, SiteFinding, TextOptions, html, safe, snippet, text};
use crate::common::file::{Place, Position};
use crate::finding::{Diagnostic, Identity};

/// A way to print a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
#[allow(missing_docs, reason = "clap would print a comment on each as long help")]
pub enum Format {
    Text,
    Concise,
    Json,
    Github,
    GithubOutput,
    Sarif,
    Gitlab,
    Junit,
    Markdown,
    Html,
}

impl Report {
    pub fn render(&self, format: Format, options: TextOptions) -> String {
        match format {
            Format::Text => self.text(options),
            Format::Concise => text::concise(self, &self.findings(), options),
            Format::Json => self.json(),
            Format::Github => github::render(self, options),
            Format::GithubOutput => outputs::render(self, &self.findings()),
            Format::Sarif => sarif::render(self, &self.findings()),
            Format::Gitlab => gitlab::render(&self.findings()),
            Format::Junit => junit::render(self),
            Format::Markdown => markdown::check(self, options),
            Format::Html => html::check(self),
        }
    }
}

impl<'a> SiteFinding<'a> {
    /// Where CI shows it: its first place in the repository, or else the top of the site's file.
    /// Build output is not in the repository, so its findings go to the snapshot.
    fn anchor(self) -> (&'a str, Position) {
        let site = self.site;
        let in_repository = |place: &'a Place| {
            let is_output = site
                .snapshot
                .as_ref()
                .is_some_and(|snapshot| snapshot.name != site.file.name && place.file.name == site.file.name);
            Some((
                place.file.repository_path.as_deref().filter(|_| !is_output)?,
                place.position().unwrap_or(Position::TOP),
            ))
        };
        self.diagnostic.places().find_map(in_repository).unwrap_or_else(|| {
            let mut files = site.snapshot.iter().chain([&site.file]).chain(&site.config);
            (files.find_map(|file| file.repository_path.as_deref()).unwrap_or(&site.file.name), Position::TOP)
        })
    }
}

/// The message, then its notes, help and YAML, for a format with no snippet.
fn full_text(diagnostic: &Diagnostic) -> String {
    let mut lines = vec![safe::line(&diagnostic.message).into_owned()];
    lines.extend(diagnostic.all_notes().iter().map(|note| format!("note: {}", safe::line(note))));
    lines.extend(diagnostic.advice().iter().map(|help| format!("help: {}", safe::line(help))));
    for block in snippet::replacement(diagnostic).as_deref().into_iter().chain(diagnostic.yaml()) {
        lines.extend(block.lines().map(|line| safe::line(line).into_owned()));
    }
    lines.join("\n")
}

/// Identifies each finding from run to run, whichever line it moves to.
fn fingerprints(findings: &[SiteFinding<'_>]) -> Vec<String> {
    let mut occurrences: HashMap<String, usize> = HashMap::default();
    let fingerprint = |finding: &SiteFinding<'_>| {
        let Identity { check, cause, subject } = finding.diagnostic.identity();
        let line = cause.map_or_default(|line| format!("{}:{}", line.key.name(), line.value));
        let identity = [check.name(), finding.anchor().0, &line, &subject].join("\0");
        let occurrence = *occurrences.entry(identity.clone()).and_modify(|seen| *seen += 1).or_default();
        let digest =
            ring::digest::digest(&ring::digest::SHA256, format!("{identity}\0{occurrence}").as_bytes());
        format!("{:032x}", digest.as_ref().first_chunk().copied().map_or(0, u128::from_be_bytes))
    };
    findings.iter().map(fingerprint).collect()
}
