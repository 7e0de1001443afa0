//! One comparison: its consequence, the sections of the site that it hits, and each change.

use super::escape;
use super::page::{CHANGES_END, MarkdownPage, MarkdownTable};
use crate::common::words::{number, percent};
use crate::gate::{ChangeRow, Comparison, Cost, Section, Status};
use crate::report::changes;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum GateColumn {
    Judged,
    None,
}

pub fn add(page: &mut MarkdownPage, comparison: &Comparison, gate: GateColumn, whom: &str) {
    let rows = comparison.change_rows();
    if let Some(impact) = comparison.impact.as_ref().filter(|impact| !impact.sections.is_empty()) {
        let has_clicks = comparison.known.clicks > 0;
        let table = MarkdownTable([
            Some("Section"),
            Some("Newly blocked"),
            Some("Newly allowed"),
            Some("Share of its pages"),
            has_clicks.then_some("Share of all clicks"),
        ]);
        if page.add(CHANGES_END, &table.head()) {
            page.add_rows(
                impact.sections.iter().map(|section| section_row(&table, section, &comparison.known)),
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
    let table = MarkdownTable([
        Some("Change"),
        Some("URLs"),
        Some("Crawlers"),
        Some("Rule"),
        is_counted.then_some("Effect"),
        (gate == GateColumn::Judged).then_some("Declared"),
    ]);
    if !rows.is_empty() && page.add(CHANGES_END, &table.head()) {
        page.add_rows(rows.iter().map(|row| change_row(&table, comparison, row)), "more change");
    }
    let preferences = changes::preferences(comparison);
    if !preferences.is_empty() && page.add(CHANGES_END, "\nPreferences:\n\n") {
        page.add_rows(
            preferences.iter().map(|change| format!("- {}\n", escape::message(change))),
            "more change",
        );
    }
    if !comparison.other_edits.is_empty() && page.add(CHANGES_END, "\nOther lines:\n\n") {
        page.add_rows(
            comparison
                .other_edits
                .iter()
                .map(|edit| format!("- {}\n", changes::other_edit(edit, escape::code))),
            "more line",
        );
    }
}

fn section_row(table: &MarkdownTable<5>, section: &Section, known: &Cost) -> String {
    let Section { path, blocked, allowed, .. } = section;
    let name = if path == "/" { "top level".to_owned() } else { escape::code(path) };
    let pages = |cost: &Cost| {
        if cost.pages == 0 {
            "-".to_owned()
        } else {
            format!("{} of {}", number(cost.pages), number(section.pages))
        }
    };
    let share = bar(blocked.pages + allowed.pages, section.pages);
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

fn change_row(table: &MarkdownTable<6>, comparison: &Comparison, row: &ChangeRow<'_>) -> String {
    let status = match row.change.status {
        Status::Declared => "yes",
        Status::Drift => "no, edited on the server",
        Status::Undeclared => "**no**",
    };
    table.row([
        if row.verdict.allows() { "newly allowed" } else { "**newly blocked**" },
        &escape::message(&changes::urls(row)),
        &escape::message(&row.crawlers.describe(changes::MOST_NAMED)),
        &changes::cause(row, escape::code),
        &changes::cost(comparison, row).map_or("-".into(), |cost| escape::message(&cost)),
        status,
    ])
}
