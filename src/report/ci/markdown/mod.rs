//! What a reviewer reads: the consequence, the changes, the findings and the text diff.

mod escape;
mod page;
mod tables;

use crate::common::grouping;
use crate::common::words::{count, number};
use crate::finding::{Diagnostic, Level};
use crate::gate::{Comparison, Status};
use crate::report::story::{self, SiteStories};
use crate::report::{Job, Report, SiteStatus, TextOptions, changes, headline, snippet, summary, text_diff};
use crate::robots::crawlers::CrawlerList;
use page::{CHANGES_END, FINDINGS_END, MarkdownPage, MarkdownTable, PAGE_END};
use tables::GateColumn;

const MOST_OF_ONE_CHECK: usize = 10;

/// With more sites than this to tell of, each gets a few lines in place of its tables.
const MOST_SITES_IN_FULL: usize = 3;
const MOST_LINES_IN_BRIEF: usize = 4;

pub(super) fn check(report: &Report, options: TextOptions) -> String {
    let sites = story::by_site(report, options);
    let (mut page, gate) = (
        MarkdownPage::default(),
        if report.job == Job::Check { GateColumn::Judged } else { GateColumn::None },
    );
    let headline = match &sites[..] {
        [] => "No site is changed.".into(),
        [told] => headline::of_site(told, report.job, CrawlerList::to_string),
        _ => summary::of_sites(&sites),
    };
    let mark = if report.fails() { "❌" } else { sites.first().map_or("✅", |worst| mark(worst.status)) };
    page.add(CHANGES_END, &format!("### {mark} {}\n", escape::message(&headline)));
    if let [told] = &sites[..] {
        eventful(told).for_each(|comparison| tables::add(&mut page, comparison, gate, "every crawler"));
        totals(&mut page, report, &sites);
        list(&mut page, told, "####");
        told.site.comparisons.iter().for_each(|comparison| folded_diff(&mut page, comparison));
        return page.finish();
    }
    site_table(&mut page, &sites, report.job);
    totals(&mut page, report, &sites);
    let has_news = |told: &&SiteStories<'_>| {
        eventful(told).next().is_some()
            || told.stories.iter().any(|story| story.diagnostic.level > Level::Note)
    };
    let news: Vec<&SiteStories<'_>> = sites.iter().filter(has_news).collect();
    for told in &news {
        if !page.add(FINDINGS_END, &format!("\n#### {}\n", escape::code(&told.name))) {
            break;
        }
        if news.len() > MOST_SITES_IN_FULL && !options.is_verbose {
            brief(&mut page, told);
        } else {
            eventful(told).for_each(|comparison| tables::add(&mut page, comparison, gate, "every crawler"));
            list(&mut page, told, "#####");
            eventful(told).for_each(|comparison| folded_diff(&mut page, comparison));
        }
        if let Some(repeats) = told.repeats() {
            page.add(PAGE_END, &format!("\n{repeats}\n"));
        }
    }
    page.finish()
}

pub fn diff(comparison: &Comparison, whom: &str) -> String {
    let mut page = MarkdownPage::default();
    let headline = headline::of_diff(comparison, CrawlerList::to_string);
    page.add(CHANGES_END, &format!("### {}\n", escape::message(&headline)));
    tables::add(&mut page, comparison, GateColumn::None, whom);
    folded_diff(&mut page, comparison);
    page.finish()
}

fn mark(status: SiteStatus) -> &'static str {
    match status {
        SiteStatus::Failed => "❌",
        SiteStatus::Unreachable => "⚠️",
        SiteStatus::Passed => "✅",
    }
}

fn is_quiet(comparison: &Comparison) -> bool {
    comparison.is_proved_equal() && comparison.other_edits.is_empty()
}

fn eventful<'a>(told: &SiteStories<'a>) -> impl Iterator<Item = &'a Comparison> {
    told.site.comparisons.iter().filter(|comparison| !is_quiet(comparison))
}

fn site_table(page: &mut MarkdownPage, sites: &[SiteStories<'_>], job: Job) {
    let table = MarkdownTable(["Site", "Status", "Findings", "In short"].map(Some));
    for (at, told) in sites.iter().enumerate() {
        let row = table.row([
            &escape::code(&told.name),
            &format!("{} {}", mark(told.status), told.status.name()),
            &summary::site_tally(told),
            &escape::message(&headline::of_site(told, job, CrawlerList::to_string)),
        ]);
        if !page.add(CHANGES_END, &if at == 0 { table.head() + &row } else { row }) {
            break;
        }
    }
}

/// What is proved, what was checked, and how that came out.
fn totals(page: &mut MarkdownPage, report: &Report, sites: &[SiteStories<'_>]) {
    let quiet: Vec<&Comparison> = report.comparisons().filter(|comparison| is_quiet(comparison)).collect();
    let proof = match quiet[..] {
        [] => None,
        [comparison] => Some(changes::proof(comparison, "every crawler")),
        _ => Some(changes::proofs(&quiet)),
    };
    let verdict = match report.job {
        Job::Refused => "could not check",
        _ if report.fails() => "failed",
        _ => "passed",
    };
    let tally = summary::tally(story::told(sites).iter().map(|story| story.diagnostic.level));
    let scope = escape::message(&summary::scope(report));
    let mut paragraphs = Vec::from_iter(proof.as_deref().map(escape::message));
    paragraphs.push(format!("**robotslint {verdict}: {tally}.** {scope}."));
    paragraphs.extend(story::folded(sites));
    paragraphs
        .extend(report.asides.remarks.iter().map(|remark| format!("Note: {}.", escape::message(remark))));
    for paragraph in paragraphs {
        page.add(FINDINGS_END, &format!("\n{paragraph}\n"));
    }
}

/// A line for each error, warning, declared change and other edit.
fn brief(page: &mut MarkdownPage, told: &SiteStories<'_>) {
    let finding = |story: &Diagnostic| {
        let help = story.advice().map_or_default(|help| format!(". Help: {}", escape::message(&help)));
        format!("{} {}{help}", story.level.name(), heading(story))
    };
    let mut lines: Vec<String> = told.own().filter(|story| story.level > Level::Note).map(finding).collect();
    for comparison in eventful(told) {
        let declared = comparison.differences.iter().filter(|change| change.status == Status::Declared);
        let sentences = declared.map(|change| headline::of_change(change, &change.crawlers.to_string()));
        lines.extend(sentences.map(|sentence| format!("declared: {}", escape::message(&sentence))));
        lines.extend(comparison.other_edits.iter().map(|edit| changes::other_edit(edit, escape::code)));
    }
    if lines.len() > MOST_LINES_IN_BRIEF + 1 {
        let more =
            format!("… and {} more, which `--verbose` shows", number(lines.len() - MOST_LINES_IN_BRIEF));
        lines.splice(MOST_LINES_IN_BRIEF.., [more]);
    }
    page.add(PAGE_END, &lines.iter().map(|line| format!("- {line}\n")).collect::<String>());
}

/// `rank` is the markup of its headings.
fn list(page: &mut MarkdownPage, told: &SiteStories<'_>, rank: &str) {
    let all: Vec<&Diagnostic> = told.own().collect();
    for of_level in all.chunk_by(|a, b| a.level == b.level) {
        let (open, close) = match of_level[0].level {
            Level::Error => (format!("\n{rank} Errors\n"), ""),
            Level::Warning => (format!("\n{rank} Warnings\n"), ""),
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
}

fn heading(Diagnostic { check, place, message, .. }: &Diagnostic) -> String {
    let line = place.line().map_or_default(|line| format!(":{line}"));
    let place = escape::code(&format!("{}{line}", place.file.name));
    format!("**{}** at {place}: {}", check.name(), escape::message(message))
}

fn item(diagnostic: &Diagnostic) -> String {
    let mut text = format!("\n- {}\n", heading(diagnostic));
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

fn folded_diff(page: &mut MarkdownPage, comparison: &Comparison) {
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
