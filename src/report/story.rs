//! Tells each story as one finding: the line, what it breaks, and its cure.
//!
//! JSON and SARIF keep each finding. People get them joined here.

use std::borrow::Cow;
use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::{Checked, Report, SiteFinding, SiteStatus, TextOptions, wording};
use crate::common::file::Place;
use crate::common::words::{code, count, list};
use crate::finding::{self, Check, CheckFlag, Diagnostic, Level};

/// The rest of a story's findings are counted.
const MOST_TOLD: usize = 4;

pub struct Story<'a> {
    /// Its worst finding, with the others as notes.
    pub diagnostic: Cow<'a, Diagnostic>,
    /// The worst first.
    pub findings: Vec<&'a Diagnostic>,
    /// Whether a site further up shares all of it, as environments with one file do.
    pub is_repeat: bool,
}

/// All that there is to tell of one site.
pub struct SiteStories<'a> {
    pub site: &'a Checked,
    /// No other site of the report has it.
    pub name: String,
    pub status: SiteStatus,
    /// The worst first.
    pub stories: Vec<Story<'a>>,
    /// The warnings that the baseline has too, which are only counted.
    pub old_warnings: usize,
}

impl SiteStories<'_> {
    /// The stories that are told under this site.
    pub fn own(&self) -> impl Iterator<Item = &Diagnostic> {
        self.stories.iter().filter(|story| !story.is_repeat).map(|story| &*story.diagnostic)
    }

    /// Points to the errors and warnings that are told under another site.
    pub fn repeats(&self) -> Option<String> {
        let shared =
            self.stories.iter().filter(|story| story.is_repeat && story.diagnostic.level > Level::Note);
        let total = shared.count();
        (total > 0).then(|| format!("It shares {} with a site above.", count(total, "finding")))
    }
}

/// The worst site first, and sites that are alike by name.
pub fn by_site(report: &Report, options: TextOptions) -> Vec<SiteStories<'_>> {
    let mut sites: Vec<SiteStories<'_>> =
        report.sites.iter().map(|site| tell(site, report.fail_on, options)).collect();
    if sites.len() == 1 {
        return sites;
    }
    let mut namesakes = HashMap::<String, usize>::default();
    sites.iter().for_each(|told| *namesakes.entry(told.name.clone()).or_default() += 1);
    for told in sites.iter_mut().filter(|told| namesakes[&told.name] > 1) {
        let file = told.site.config.as_ref().unwrap_or(&told.site.file);
        told.name += &format!(" ({})", file.name);
    }
    sites.sort_by_cached_key(|told| {
        let worst =
            told.stories.first().map(|story| &story.diagnostic).filter(|worst| worst.level > Level::Note);
        let is_unchanged = told.site.comparisons.iter().all(|comparison| comparison.is_proved_equal());
        (told.status, worst.is_none(), worst.map(|worst| worst.order()), is_unchanged, told.name.clone())
    });
    let mut seen = HashSet::default();
    for story in sites.iter_mut().flat_map(|told| &mut told.stories) {
        story.is_repeat = story.findings.iter().filter(|&&found| seen.insert(wording(found))).count() == 0;
    }
    sites
}

/// The stories of all sites, each once, the worst first.
pub fn told<'a>(sites: &'a [SiteStories<'_>]) -> Vec<SiteFinding<'a>> {
    let of_site =
        |told: &'a SiteStories<'_>| told.own().map(|diagnostic| SiteFinding { diagnostic, site: told.site });
    let mut all: Vec<SiteFinding<'a>> = sites.iter().flat_map(of_site).collect();
    all.sort_by_key(|found| found.diagnostic.order());
    all
}

/// Counts the old warnings, if there are any.
pub fn folded(sites: &[SiteStories<'_>]) -> Option<String> {
    let total = sites.iter().map(|told| told.old_warnings).sum();
    let files = if sites.len() == 1 { "file" } else { "files" };
    (total > 0).then(|| format!("Not shown: {} that the {files} had before.", count(total, "warning")))
}

fn tell(site: &Checked, fail_on: Level, options: TextOptions) -> SiteStories<'_> {
    let folds = !options.is_verbose && fail_on == Level::Error;
    let (old, mut current): (Vec<&Diagnostic>, Vec<_>) =
        site.diagnostics.iter().partition(|found| folds && found.is_old_warning());
    current.sort_by_key(|found| found.order());
    let story = |members: Vec<usize>| {
        let findings: Vec<&Diagnostic> = members.into_iter().map(|at| current[at]).collect();
        let diagnostic = match &findings[1..] {
            [] => Cow::Borrowed(findings[0]),
            others => Cow::Owned(joined(findings[0], others, options)),
        };
        Story { diagnostic, findings, is_repeat: false }
    };
    let mut stories: Vec<Story<'_>> = finding::stories(&current).into_iter().map(story).collect();
    stories.sort_by_cached_key(|Story { diagnostic, .. }| {
        (diagnostic.order(), Reverse(diagnostic.cost.as_ref().map(|cost| (cost.clicks, cost.requests))))
    });
    SiteStories { site, name: site.name(), status: site.status(fail_on), stories, old_warnings: old.len() }
}

/// `others` come worst first.
fn joined(lead: &Diagnostic, others: &[&Diagnostic], options: TextOptions) -> Diagnostic {
    let mut story = lead.clone();
    story.cost = others.iter().map(|other| other.cost.clone()).fold(story.cost, Option::max);
    // Its message counts the pages already.
    story.cost.take_if(|cost| lead.check == Check::KnownUrlBlocked && cost.clicks == 0 && cost.requests == 0);
    // One entry can meet several rules, and then only a URL tells its failures apart.
    let (same_entry, mut others): (Vec<&Diagnostic>, Vec<&Diagnostic>) =
        others.iter().partition(|other| other.entry.is_some() && other.entry == lead.entry);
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
