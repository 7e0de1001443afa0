//! Runs the analysis and the lints on one site, and settles what is reported. No I/O.

pub mod fix;
mod settle;
pub mod starter;
pub mod verify;

use foldhash::HashSet;

pub use settle::{Leniency, settle};

use crate::analysis::{Comparison, Evidence, Subject, expect, gate};
use crate::check::Diagnostic;
use crate::config::Acceptance;
use crate::lints;

#[derive(Default)]
pub struct Review {
    pub diagnostics: Vec<Diagnostic>,
    pub comparisons: Vec<Comparison>,
    /// What would declare the undeclared changes.
    pub acceptances: Vec<Acceptance>,
    pub used_accepts: HashSet<usize>,
}

impl Review {
    /// The changes against each baseline, and no more.
    pub fn of_changes(subject: &Subject<'_>, evidence: &Evidence) -> Self {
        let mut review = Self::default();
        for pair in &subject.pairs {
            let judgement = gate::judge(subject, pair, evidence);
            review.diagnostics.extend(judgement.diagnostics);
            review.diagnostics.extend(lints::removed_sitemaps(&judgement.comparison));
            review.comparisons.push(judgement.comparison);
            review.acceptances.extend(judgement.acceptances);
            review.used_accepts.extend(judgement.used_accepts);
        }
        review
    }

    /// Changes, expectations and hazards.
    pub fn of(subject: &Subject<'_>, evidence: &Evidence) -> Self {
        let mut review = Self::of_changes(subject, evidence);
        for robots in subject.served() {
            review.diagnostics.extend(expect::check(subject, robots, evidence));
            if robots.is_behind_section() {
                review.diagnostics.extend(lints::of_section(subject, robots));
            }
        }
        review.diagnostics.extend(lints::run(subject, evidence, &review.diagnostics));
        review
    }
}
