//! Tells each story as one finding: the line, what it breaks, and its cure.
//!
//! JSON and SARIF keep each finding. People get them joined here.

use std::borrow::Cow;
use std::cmp::Reverse;

use super::{Checked, Report, SiteFinding, TextOptions};
use crate::common::file::Place;
use crate::common::words::{code, count, list};
use crate::finding::{self, Check, CheckFlag, Diagnostic, Level};

/// The rest of a story's findings are counted.
const MOST_TOLD: usize = 4;

pub struct Story<'a> {
    /// Its worst finding, with the others as notes.
    pub diagnostic: Cow<'a, Diagnostic>,
    pub site: &'a Checked,
}

impl Story<'_> {
    pub fn finding(&self) -> SiteFinding<'_> {
        SiteFinding { diagnostic: &self.diagnostic, site: self.site }
    }
}

pub struct Stories<'a> {
    /// The worst first.
    pub all: Vec<Story<'a>>,
    /// The warnings that the baseline has too, which are only counted.
    pub old_warnings: usize,
}

impl Stories<'_> {
    pub fn folded(&self) -> Option<String> {
        (self.old_warnings > 0)
            .then(|| format!("Not shown: {} that the file had before.", count(self.old_warnings, "warning")))
    }

    pub fn findings(&self) -> Vec<SiteFinding<'_>> {
        self.all.iter().map(Story::finding).collect()
    }
}

pub fn tell<'a>(report: &Report, findings: &[SiteFinding<'a>], options: TextOptions) -> Stories<'a> {
    let folds = !options.is_verbose && report.fail_on == Level::Error;
    let (old, current): (Vec<SiteFinding<'a>>, Vec<_>) =
        findings.iter().partition(|finding| folds && finding.diagnostic.is_old_warning());
    let diagnostics: Vec<&Diagnostic> = current.iter().map(|finding| finding.diagnostic).collect();
    let tell = |members: Vec<usize>| {
        let SiteFinding { diagnostic, site } = current[members[0]];
        let others: Vec<&Diagnostic> = members[1..].iter().map(|&at| diagnostics[at]).collect();
        Story {
            diagnostic: if others.is_empty() {
                Cow::Borrowed(diagnostic)
            } else {
                Cow::Owned(joined(diagnostic, others, options))
            },
            site,
        }
    };
    let mut all: Vec<Story<'a>> = finding::stories(&diagnostics).into_iter().map(tell).collect();
    all.sort_by_cached_key(|Story { diagnostic, .. }| {
        (diagnostic.order(), Reverse(diagnostic.cost.as_ref().map(|cost| (cost.clicks, cost.requests))))
    });
    Stories { all, old_warnings: old.len() }
}

/// `others` come worst first.
fn joined(lead: &Diagnostic, others: Vec<&Diagnostic>, options: TextOptions) -> Diagnostic {
    let mut story = lead.clone();
    story.cost = others.iter().map(|other| other.cost.clone()).fold(story.cost, Option::max);
    // One entry can meet several rules, and then only a URL tells its failures apart.
    let (same_entry, mut others): (Vec<&Diagnostic>, Vec<_>) =
        others.into_iter().partition(|other| other.entry.is_some() && other.entry == lead.entry);
    let examples: Vec<String> =
        same_entry.iter().filter_map(|other| other.example.as_ref()).map(code).collect();
    if !examples.is_empty() {
        story.notes.push(format!("it also fails at {}", list(&examples, options.most(MOST_TOLD))));
    }
    // One of each check comes first, so that a count never hides a kind of harm.
    let mut seen = vec![story.check];
    others.sort_by_cached_key(|other| {
        seen.push(other.check);
        seen[..seen.len() - 1].contains(&other.check)
    });
    let (told, untold) = others.split_at(others.len().min(options.most(MOST_TOLD)));
    for other in told {
        // The hazard's own message says it better.
        story.hazard.take_if(|hazard| *hazard == other.check);
        story.notes.push(format!("also {}: {}", other.check.name(), other.message));
        story.reason = story.reason.or_else(|| other.reason.clone());
        let is_shown = |place: &Place, story: &Diagnostic| {
            story.places().any(|shown| shown.line_key() == place.line_key())
        };
        if other.check.has(CheckFlag::Cause) && !is_shown(&other.place, &story) {
            story = story.label(other.place.clone(), &other.mark);
        } else if other.check != story.check
            && matches!(other.check, Check::ExpectationFailed | Check::UndeclaredChange)
        {
            let unseen =
                other.labels.iter().find(|label| !label.text.is_empty() && !is_shown(&label.place, &story));
            story.labels.extend(unseen.cloned());
        }
    }
    if !untold.is_empty() {
        story.notes.push(format!(
            "and {} with this cause, which `--verbose` shows",
            count(untold.len(), "more finding")
        ));
    }
    story
}
