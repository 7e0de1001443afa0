//! What a reviewer reads: the consequence, the changes, the findings and the text diff.

mod escape;
mod page;
mod tables;

use crate::common::grouping;
use crate::common::words::{count, number};
use crate::finding::{CheckFlag, Diagnostic, Level};
use crate::gate::Comparison;
use crate::report::story::{self, Stories};
use crate::report::{Job, Report, SiteFinding, TextOptions, changes, snippet, summary, text_diff};
use page::{CHANGES_END, FINDINGS_END, PAGE_END, Page};
use tables::Gate;

const MOST_OF_ONE_CHECK: usize = 10;

pub(super) fn check(report: &Report, findings: &[SiteFinding<'_>], options: TextOptions) -> String {
    let (mark, verdict) = match report.job {
        Job::Refused => ("❌", "could not check"),
        _ if report.fails() => ("❌", "failed"),
        _ => ("✅", "passed"),
    };
    let mut page = Page::default();
    page.add(CHANGES_END, &format!("### {mark} {}\n", escape::message(&headline(report, findings))));
    let is_quiet =
        |comparison: &&Comparison| comparison.is_proved_equal() && comparison.other_edits.is_empty();
    let (quiet, eventful): (Vec<&Comparison>, Vec<_>) = report.comparisons().partition(is_quiet);
    let gate = if report.job == Job::Check { Gate::Judged } else { Gate::None };
    for comparison in eventful {
        tables::add(&mut page, comparison, gate, "every crawler");
    }
    let proof = match quiet[..] {
        [] => String::new(),
        [comparison] => changes::proof(comparison, "every crawler"),
        _ => changes::proofs(&quiet),
    };
    if !proof.is_empty() {
        page.add(CHANGES_END, &format!("\n{}\n", escape::message(&proof)));
    }
    let stories = story::tell(report, findings, options);
    let scope = escape::message(&summary::scope(report));
    page.add(
        FINDINGS_END,
        &format!("\n**robotslint {verdict}: {}.** {scope}.\n", summary::tally(&stories.findings())),
    );
    for remark in &report.asides.remarks {
        page.add(FINDINGS_END, &format!("\nNote: {}.\n", escape::message(remark)));
    }
    list(&mut page, &stories);
    report.comparisons().for_each(|comparison| folded_diff(&mut page, comparison));
    page.finish()
}

pub fn diff(comparison: &Comparison, whom: &str) -> String {
    let mut page = Page::default();
    let headline = tables::consequence(comparison).unwrap_or_else(|| "robots.txt changes".into());
    page.add(CHANGES_END, &format!("### {}\n", escape::message(&headline)));
    tables::add(&mut page, comparison, Gate::None, whom);
    folded_diff(&mut page, comparison);
    page.finish()
}

/// One line of consequence: what the costliest change does, or else what is worst.
fn headline(report: &Report, findings: &[SiteFinding<'_>]) -> String {
    // No count of pages shows this harm.
    let mut errors =
        findings.iter().map(|found| found.diagnostic).filter(|found| found.level == Level::Error);
    if let Some(harm) = errors.next().filter(|worst| worst.check.has(CheckFlag::HarmsPages)) {
        return format!("{}.", harm.message);
    }
    let mut changed: Vec<&Comparison> = report
        .comparisons()
        .filter(|comparison| report.job == Job::Check && !comparison.differences.is_empty())
        .collect();
    changed.sort_by_key(|comparison| {
        std::cmp::Reverse((
            comparison.differences.first().map(|change| change.status),
            comparison.newly_blocked().rank(),
        ))
    });
    if let Some(consequence) = changed.first().and_then(|comparison| tables::consequence(comparison)) {
        return if report.sites.len() > 1 {
            format!("{}: {consequence}", changed[0].new.name)
        } else {
            consequence
        };
    }
    match findings.first().filter(|_| report.fails()) {
        Some(worst) => format!("{}: {}.", worst.diagnostic.check.summary(), worst.diagnostic.message),
        None if report.comparisons().next().is_none() => {
            "Nothing is broken, and there is no baseline to compare with.".into()
        }
        None => "No crawler gains or loses a URL.".into(),
    }
}

fn list(page: &mut Page, stories: &Stories<'_>) {
    let all: Vec<&Diagnostic> = stories.all.iter().map(|story| &*story.diagnostic).collect();
    for of_level in all.chunk_by(|a, b| a.level == b.level) {
        let (open, close) = match of_level[0].level {
            Level::Error => ("\n#### Errors\n".to_owned(), ""),
            Level::Warning => ("\n#### Warnings\n".to_owned(), ""),
            Level::Note => (
                format!("\n<details><summary>{}</summary>\n", count(of_level.len(), "note")),
                "\n</details>\n",
            ),
        };
        if !page.add(FINDINGS_END, &open) {
            continue;
        }
        for run in grouping::by_key(of_level, |story| story.check) {
            let shown = run
                .iter()
                .take(MOST_OF_ONE_CHECK)
                .take_while(|story| page.add(FINDINGS_END, &item(story)))
                .count();
            if shown < run.len() {
                page.add(
                    PAGE_END,
                    &format!("\n- … and {} more of `{}`\n", number(run.len() - shown), run[0].check.name()),
                );
            }
        }
        page.add(usize::MAX, close);
    }
    if let Some(folded) = stories.folded() {
        page.add(PAGE_END, &format!("\n{folded}\n"));
    }
}

fn item(diagnostic: &Diagnostic) -> String {
    let line = diagnostic.place.line().map_or_else(String::new, |line| format!(":{line}"));
    let place = escape::code(&format!("{}{line}", diagnostic.place.file.name));
    let mut text =
        format!("\n- **{}** at {place}: {}\n", diagnostic.check.name(), escape::message(&diagnostic.message));
    if diagnostic.level > Level::Note {
        text.extend(
            diagnostic.all_notes().iter().map(|note| format!("  - Note: {}\n", escape::message(note))),
        );
        text.extend(diagnostic.advice().iter().map(|help| format!("  - Help: {}\n", escape::message(help))));
        let lines = snippet::replacement(diagnostic).map(|lines| escape::block("text", &lines));
        for block in lines.into_iter().chain(diagnostic.yaml().map(|yaml| escape::block("yaml", yaml))) {
            text.extend(block.lines().map(|line| format!("    {line}\n")));
        }
    }
    text
}

fn folded_diff(page: &mut Page, comparison: &Comparison) {
    let body = match text_diff::unified(&comparison.old, &comparison.new, false) {
        Some(lines) if lines.is_empty() => return,
        Some(lines) => escape::block("diff", &lines.join("\n")),
        None => "It is too long to show here.\n".into(),
    };
    let name = escape::code(&comparison.new.name);
    page.add(
        PAGE_END,
        &format!("\n<details><summary>\n\nText diff of {name}\n\n</summary>\n\n{body}\n</details>\n"),
    );
}
