//! Says what was checked and against what, so that a pass is never vague.

use super::story::SiteStories;
use super::{Checked, Job, Report, SiteFinding, SiteStatus};
use crate::common::words::{count, list, number};
use crate::finding::Level;

/// With more sites than this, the last line gives totals.
const MOST_NAMED: usize = 3;

pub fn total(findings: &[SiteFinding<'_>], level: Level) -> usize {
    findings.iter().filter(|finding| finding.diagnostic.level == level).count()
}

/// `2 errors and 1 note`.
pub fn tally(levels: impl Iterator<Item = Level> + Clone) -> String {
    let totals = Level::ALL.map(|level| (levels.clone().filter(|&other| other == level).count(), level));
    let parts: Vec<String> = totals
        .iter()
        .filter(|(total, _)| *total > 0)
        .map(|&(total, level)| count(total, level.name()))
        .collect();
    if parts.is_empty() { "no findings".into() } else { list(&parts, parts.len()) }
}

/// The tally of a site's row, which has the findings that it shares too.
pub fn site_tally(told: &SiteStories<'_>) -> String {
    let shown = tally(told.stories.iter().map(|story| story.diagnostic.level));
    match told.old_warnings {
        0 => shown,
        old if told.stories.is_empty() => count(old, "old warning"),
        old => format!("{shown}; {}", count(old, "old warning")),
    }
}

/// `Of 30 sites, 2 failed, 1 could not be checked and 27 passed.`
pub fn of_sites(sites: &[SiteStories<'_>]) -> String {
    let verbs = [
        (SiteStatus::Failed, "failed"),
        (SiteStatus::Unreachable, "could not be checked"),
        (SiteStatus::Passed, "passed"),
    ];
    let mut parts = Vec::new();
    for (status, verb) in verbs {
        match sites.iter().filter(|told| told.status == status).count() {
            0 => {}
            2 if sites.len() == 2 => return format!("Both sites {verb}."),
            total if total == sites.len() => return format!("All {} sites {verb}.", number(total)),
            total => parts.push(format!("{} {verb}", number(total))),
        }
    }
    format!("Of {}, {}.", count(sites.len(), "site"), list(&parts, parts.len()))
}

/// `Checked robots.txt with 3 expectations from robotslint.yaml, against old.txt`.
pub fn scope(report: &Report) -> String {
    let verb = match report.job {
        Job::Check => "Checked",
        Job::Verify => "Verified",
        Job::Refused => return "Checked nothing, since the expectations could not be read".into(),
    };
    if report.sites.is_empty() {
        return "Checked nothing, since no site is changed".into();
    }
    if report.sites.len() <= MOST_NAMED {
        return format!(
            "{verb} {}",
            report.sites.iter().map(|site| site_scope(site, report.job)).collect::<Vec<_>>().join("; ")
        );
    }
    let sum = |measure: fn(&Checked) -> usize| report.sites.iter().map(measure).sum();
    let noun = if report.job == Job::Verify { "served file" } else { "baseline" };
    let against = match sum(|site| site.comparisons.len().max(site.matches_snapshot().into())) {
        0 => format!("no {noun}"),
        total => count(total, noun),
    };
    let skipped = Some(sum(|site| site.skipped.len())).filter(|&skipped| skipped > 0);
    let offline = skipped
        .map_or_else(String::new, |skipped| format!(" (offline, so {} skipped)", count(skipped, "URL")));
    format!(
        "{verb} {} with {}, against {against}{offline}",
        count(report.sites.len(), "site"),
        count(sum(|site| site.entries), "expectation")
    )
}

fn site_scope(site: &Checked, job: Job) -> String {
    if site.is_unread {
        return format!("nothing at {}, which could not be read", site.file.name);
    }
    let mut with = vec![match &site.config {
        Some(config) => format!("{} from {}", count(site.entries, "expectation"), config.name),
        None => "no expectations file".into(),
    }];
    with.extend((site.pages > 0).then(|| count(site.pages, "known page")));
    let others = site
        .comparisons
        .iter()
        .map(|comparison| if job == Job::Verify { &comparison.new.name } else { &comparison.old.name });
    let against = match others.collect::<Vec<_>>() {
        names if !names.is_empty() => list(&names, 4),
        _ if job == Job::Verify => "no served file".into(),
        _ if site.matches_snapshot() => "its snapshot alone".into(),
        _ => "no baseline".into(),
    };
    let offline = if site.skipped.is_empty() {
        String::new()
    } else {
        format!(" (offline, so {} skipped)", list(&site.skipped, 3))
    };
    format!("{} with {}, against {against}{offline}", site.file_name(), list(&with, 2))
}
