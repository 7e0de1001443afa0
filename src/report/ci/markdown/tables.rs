//! One comparison: its consequence, the sections of the site that it hits, and each change.

use super::escape;
use super::page::{CHANGES_END, Page, Table};
use crate::analysis::{ChangeRow, Comparison, Cost, Section, Status};
use crate::common::words::{code, count, number, percent};
use crate::report::changes;
use crate::robots::Verdict;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gate {
    Judged,
    None,
}

/// What the change does, in one line, if it does anything.
pub fn consequence(comparison: &Comparison) -> Option<String> {
    let rows = comparison.change_rows();
    // Pages counted for a minor crawler must not hide that a search engine loses URLs.
    let leads = |impact: &&crate::analysis::Impact| {
        rows.first().is_none_or(|row| row.crawlers[0].prominence() >= impact.crawler[0].prominence())
    };
    if comparison.impact.as_ref().filter(leads).is_some() {
        return changes::impact(comparison);
    }
    let mut parts = Vec::new();
    for (now, verb) in [(Verdict::Blocked, "blocks"), (Verdict::Allowed, "opens")] {
        let alike: Vec<&ChangeRow<'_>> = rows.iter().filter(|row| row.change.verdict == now).collect();
        let Some(first) = alike.iter().min_by_key(|row| row.crawlers[0].prominence()) else { continue };
        let is_everything =
            first.change.example == "/" && first.change.causes().any(|rule| rule.text == "Disallow: /");
        // The example of a wildcard rule is made up, so its pattern says more.
        let pattern =
            first.change.causes().find_map(|rule| rule.text.split_once(": ")).map(|(_, value)| value);
        let what = match pattern.filter(|pattern| pattern.trim_end_matches('*').contains('*')) {
            _ if is_everything => "the site".to_owned(),
            Some(pattern) => format!("URLs that match {}", code(pattern)),
            None => code(&first.change.example),
        };
        let more = if alike.len() > 1 {
            format!(" (and {})", count(alike.len() - 1, "more change"))
        } else {
            String::new()
        };
        parts.push(format!("{verb} {what} for {}{more}", first.crawlers));
    }
    if parts.is_empty() {
        return comparison.preferences.first().map(|change| format!("{change}."));
    }
    let pages = comparison.known.pages;
    let spared = if pages > 0 && comparison.impact.is_none() {
        format!(", which hits none of {}", count(pages, "known page"))
    } else {
        String::new()
    };
    Some(format!("This {}{spared}.", parts.join(", and ")))
}

pub fn add(page: &mut Page, comparison: &Comparison, gate: Gate, whom: &str) {
    let rows = comparison.change_rows();
    if let Some(impact) = comparison.impact.as_ref().filter(|impact| !impact.sections.is_empty()) {
        let has_clicks = comparison.known.clicks > 0;
        let table = Table([
            Some("Section"),
            Some("Newly blocked"),
            Some("Newly allowed"),
            Some("Share of its pages"),
            has_clicks.then_some("Share of all clicks"),
        ]);
        if page.add(CHANGES_END, &table.head()) {
            page.add_rows(
                impact.sections.iter().map(|section| section_row(&table, section, comparison.known)),
                "more section",
            );
        }
    }
    if !page
        .add(CHANGES_END, &format!("\n**{}**\n", escape::message(&changes::counts(comparison, &rows, whom))))
    {
        return;
    }
    let is_counted = rows.iter().any(|row| changes::cost(comparison, row).is_some());
    let table = Table([
        Some("Change"),
        Some("Example URL"),
        Some("Crawlers"),
        Some("Rule"),
        is_counted.then_some("Effect"),
        (gate == Gate::Judged).then_some("Declared"),
    ]);
    if !rows.is_empty() && page.add(CHANGES_END, &table.head()) {
        page.add_rows(rows.iter().map(|row| change_row(&table, comparison, row)), "more change");
    }
    if !comparison.preferences.is_empty() && page.add(CHANGES_END, "\nPreferences:\n\n") {
        page.add_rows(
            comparison
                .preferences
                .iter()
                .map(|change| format!("- {}\n", escape::message(&change.to_string()))),
            "more change",
        );
    }
    if !comparison.other_edits.is_empty() && page.add(CHANGES_END, "\nLines that change no verdict:\n\n") {
        page.add_rows(
            comparison
                .other_edits
                .iter()
                .map(|edit| format!("- {}\n", changes::other_edit(edit, escape::code))),
            "more line",
        );
    }
}

fn section_row(table: &Table<5>, section: &Section, known: Cost) -> String {
    let Section { path, blocked, allowed, .. } = section;
    let name = if path == "/" { "top level".to_owned() } else { escape::code(path) };
    let pages = |cost: &Cost| {
        if cost.pages == 0 {
            "-".to_owned()
        } else {
            format!("{} of {}", number(cost.pages), number(section.known.pages))
        }
    };
    let share = bar(blocked.pages + allowed.pages, section.known.pages);
    table.row([
        &name,
        &pages(blocked),
        &pages(allowed),
        &share,
        &percent(blocked.clicks.saturating_add(allowed.clicks), known.clicks),
    ])
}

/// `████░░░░░░ 40%`. Any hit shows.
fn bar(part: usize, whole: usize) -> String {
    const CELLS: usize = 10;
    let filled = (part * CELLS / whole.max(1)).clamp(1, CELLS);
    format!("{}{} {}", "█".repeat(filled), "░".repeat(CELLS - filled), percent(part, whole))
}

fn change_row(table: &Table<6>, comparison: &Comparison, row: &ChangeRow<'_>) -> String {
    let status = match row.change.status {
        Status::Declared => "yes",
        Status::Drift => "no, live drift",
        Status::Undeclared => "**no**",
    };
    table.row([
        if row.change.verdict.allows() { "newly allowed" } else { "**newly blocked**" },
        &escape::code(&row.change.example),
        &escape::message(&row.crawlers.describe(changes::MOST_NAMED)),
        &changes::cause(row, escape::code),
        &changes::cost(comparison, row).map_or("-".into(), |cost| escape::plain(&cost)),
        status,
    ])
}
