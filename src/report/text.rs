//! Findings for people: annotated, or one line each.

use super::options::{self, BOLD, DIM, ERROR, NOTE, TextOptions, WARNING};
use super::story::{self, SiteStories};
use super::{Job, Report, SiteFinding, SiteStatus, changes, safe, snippet, summary};
use crate::common::words::{count, number};
use crate::finding::{self, Diagnostic, Level, Safety};
use crate::gate::{Comparison, Status};

fn is_visible(diagnostic: &Diagnostic, options: TextOptions) -> bool {
    options.is_verbose || diagnostic.level > Level::Note
}

pub fn annotated(report: &Report, options: TextOptions) -> String {
    let sites = story::by_site(report, options);
    let mut text = if sites.len() > 1 { site_rows(&sites, report.job, options) } else { String::new() };
    for told in &sites {
        let mut body = stories(told, options);
        body.extend(told.repeats().map(|repeats| repeats + "\n"));
        body.extend(told.site.comparisons.iter().map(|comparison| outcome(comparison, options)));
        if sites.len() == 1 {
            text += &body;
        } else if !body.is_empty() {
            let heading = format!("== {}: {}", safe::line(&told.name), told.status.name());
            text += &format!("{}\n\n{}\n\n", options.paint(BOLD, heading), body.trim_end());
        }
    }
    for comparison in &report.asides.fixes {
        text +=
            &options.paint(BOLD, format!("What the fixes change in {}:", safe::line(&comparison.new.name)));
        text += &format!("\n{}\n", changes::rows(comparison, &comparison.change_rows(), options));
    }
    text += &proofs(report, options);
    text.extend(story::folded(&sites).map(|folded| format!("{folded} `--verbose` shows all.\n")));
    safe::log(text + &footer(report, &story::told(&sites), options))
}

fn site_rows(sites: &[SiteStories<'_>], job: Job, options: TextOptions) -> String {
    let row = |told: &SiteStories<'_>| {
        vec![safe::line(&told.name).into_owned(), change_count(told, job), summary::site_tally(told)]
    };
    let rows = options::columns(&sites.iter().map(row).collect::<Vec<_>>(), 50);
    let width = sites.iter().map(|told| told.status.name().len()).max().unwrap_or(0);
    let mut text = String::new();
    for (told, row) in sites.iter().zip(rows) {
        let style = match told.status {
            SiteStatus::Failed => ERROR,
            SiteStatus::Unreachable => WARNING,
            SiteStatus::Passed => NOTE,
        };
        text += &format!("{}  {row}\n", options.paint(style, format!("{:width$}", told.status.name())));
    }
    format!("{text}{}\n\n", summary::of_sites(sites))
}

fn change_count(told: &SiteStories<'_>, job: Job) -> String {
    let comparisons = &told.site.comparisons;
    let noun = if job == Job::Verify { "difference" } else { "change" };
    let changes =
        |comparison: &Comparison| comparison.change_rows().len() + comparison.preference_changes().count();
    match comparisons.iter().map(changes).max() {
        None if told.site.matches_snapshot() => "no change".into(),
        None => "not compared".into(),
        Some(0) if comparisons.iter().all(Comparison::is_proved_equal) => format!("no {noun}"),
        Some(0) => "undecided".into(),
        Some(total) => count(total, noun),
    }
}

fn stories(told: &SiteStories<'_>, options: TextOptions) -> String {
    let shown: Vec<&Diagnostic> = told.own().filter(|story| is_visible(story, options)).collect();
    let mut text = String::new();
    for run in shown.chunk_by(|a, b| (a.check, a.level) == (b.check, b.level)) {
        let in_full =
            if options.is_verbose { run.len() } else { finding::shown_in_full(run[0], shown.len()) };
        let in_brief = if run[0].level == Level::Error { 8 } else { 3 };
        let (full, rest) = run.split_at(in_full.min(run.len()));
        text.extend(full.iter().map(|diagnostic| snippet::render(diagnostic, options) + "\n"));
        for diagnostic in rest.iter().take(in_brief) {
            text += &format!(
                "{}\n  {}\n",
                heading(diagnostic, options),
                options.wrap(&diagnostic.message, 2).replace('\n', "\n  ")
            );
        }
        if rest.len() > in_brief {
            let more = format!(
                "... and {} more of `{}`; `--verbose` shows all",
                number(rest.len() - in_brief),
                run[0].check.name()
            );
            text += &(options.paint(DIM, more) + "\n");
        }
        text += if rest.is_empty() { "" } else { "\n" };
    }
    text
}

#[cfg(feature = "cli")]
pub fn concise(report: &Report, findings: &[SiteFinding<'_>], options: TextOptions) -> String {
    let shown = findings
        .iter()
        .map(|finding| finding.diagnostic)
        .filter(|diagnostic| is_visible(diagnostic, options));
    let lines: String = shown
        .map(|diagnostic| format!("{} {}\n", heading(diagnostic, options), safe::line(&diagnostic.message)))
        .collect();
    safe::log(lines + &footer(report, findings, TextOptions { width: Some(usize::MAX), ..options }))
}

/// `robots.txt:2:11: error[overbroad-prefix]:`.
fn heading(Diagnostic { check, level, place, .. }: &Diagnostic, options: TextOptions) -> String {
    let position = place.position().map_or_else(String::new, |at| format!(":{}:{}", at.line, at.column));
    let label = options.paint_level(*level, format!("{}[{}]", level.name(), check.name()));
    format!("{}{position}: {label}:", safe::line(&place.file.name))
}

/// What a comparison shows besides its findings.
fn outcome(comparison: &Comparison, options: TextOptions) -> String {
    let (mut text, mut declared) = (String::new(), comparison.change_rows());
    declared.retain(|row| row.change.status == Status::Declared);
    if !declared.is_empty() {
        let title = format!("Declared changes from {} to {}:", comparison.old.name, comparison.new.name);
        text += &(options.paint(BOLD, options.wrap(&title, 0)) + "\n");
    }
    let rows = changes::rows(comparison, &declared, options);
    text += &if rows.is_empty() { rows } else { rows + "\n" };
    text.extend(changes::impact(comparison).map(|impact| options.wrap(&impact, 0) + "\n"));
    text
}

fn proofs(report: &Report, options: TextOptions) -> String {
    const MOST_PROOFS: usize = 4;
    let equal: Vec<&Comparison> =
        report.comparisons().filter(|comparison| comparison.is_proved_equal()).collect();
    if equal.len() > options.most(MOST_PROOFS) {
        return options.wrap(&changes::proofs(&equal), 0) + "\n";
    }
    equal
        .iter()
        .map(|comparison| options.wrap(&changes::proof(comparison, "every crawler"), 0) + "\n")
        .collect()
}

pub fn remarks(report: &Report, options: TextOptions) -> String {
    let label = options.paint_level(Level::Note, "note:");
    let remark = |remark: &String| format!("{label} {}\n", options.wrap(remark, 6).replace('\n', "\n      "));
    report.asides.remarks.iter().map(remark).collect()
}

pub fn footer(report: &Report, findings: &[SiteFinding<'_>], options: TextOptions) -> String {
    let mut text = remarks(report, options);
    let is_fixable = |finding: &&SiteFinding<'_>| {
        finding.diagnostic.level > Level::Note
            && finding.diagnostic.cure.fix.as_ref().is_some_and(|fix| fix.safety == Some(Safety::Safe))
    };
    if findings.iter().any(|finding| is_fixable(&finding)) {
        text += "`--fix` can mend some of this.\n";
    }
    let worst = findings.first().map_or(Level::Note, |finding| finding.diagnostic.level);
    let hint = if !options.is_verbose && summary::total(findings, Level::Note) > 0 {
        " (`--verbose` shows notes)"
    } else {
        ""
    };
    let scope = options.wrap(&format!("{}:", summary::scope(report)), 0);
    let tally = summary::tally(findings.iter().map(|finding| finding.diagnostic.level));
    let last_line = scope.rsplit('\n').next().unwrap_or_default().chars().count();
    let gap = if last_line + tally.len() + hint.len() + 2 <= options.columns() { ' ' } else { '\n' };
    format!("{text}{scope}{gap}{}{hint}.\n", options.paint_level(worst, &tally))
}
