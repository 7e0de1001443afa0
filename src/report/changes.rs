//! What changes for whom, as text.

use super::options::{self, BOLD, DIM, ERROR, GREEN, NOTE, RED, TextOptions};
use super::{safe, text_diff};
use crate::checks::phrases;
use crate::common::grouping;
use crate::common::words::{code, count, number, shortened};
use crate::gate::{ChangeRow, Comparison, DecidingLine, Impact, LineEdit};
use crate::robots::Verdict;

/// A table has room for more names than a message.
pub const MOST_NAMED: usize = 10;

const MOST_HEADINGS: usize = 12;
const MOST_ROWS: usize = 15;
const LONGEST_CELL: usize = 200;

/// The whole output of `diff`.
pub fn text(comparison: &Comparison, whom: &str, options: TextOptions) -> String {
    let change_rows = comparison.change_rows();
    let mut parts = vec![rows(comparison, &change_rows, options)];
    parts.push(match text_diff::unified(&comparison.old, &comparison.new, options.is_verbose) {
        Some(lines) => lines.iter().map(|line| diff_line(line, options)).collect(),
        None if options.is_verbose => options.paint(DIM, "The files are too large for a text diff.") + "\n",
        None => options.paint(DIM, "The text diff is long; `--verbose` shows it.") + "\n",
    });
    parts.push(options.wrap(&verdict(comparison, &change_rows, whom), 0) + "\n");
    parts.retain(|part| !part.is_empty());
    safe::log(parts.join("\n"))
}

/// One line for each change.
#[cfg(feature = "cli")]
pub fn concise(comparison: &Comparison, whom: &str) -> String {
    let (change_rows, mut lines) = (comparison.change_rows(), Vec::new());
    for row @ ChangeRow { change, verdict, crawlers, .. } in &change_rows {
        let cost = cost(comparison, row).map_or_else(String::new, |cost| format!("; {cost}"));
        lines.push(format!(
            "{} {} for {}: {}{cost}",
            direction(*verdict),
            change.example,
            crawlers.describe(MOST_NAMED),
            cause(row, str::to_owned)
        ));
    }
    lines.extend(preferences(comparison));
    lines.extend(comparison.other_edits.iter().map(|edit| other_edit(edit, str::to_owned)));
    lines.push(verdict(comparison, &change_rows, whom));
    safe::lines(lines)
}

/// The rows under a heading for each direction and set of crawlers, then the edits to other lines.
pub fn rows(comparison: &Comparison, change_rows: &[ChangeRow<'_>], options: TextOptions) -> String {
    let more = |hidden: usize, noun| {
        options.paint(DIM, format!("... and {}; `--verbose` shows all", count(hidden, noun))) + "\n"
    };
    let block = |heading: String, lines: Vec<String>, total: usize| {
        let mut text = heading + "\n";
        text.extend(lines.iter().map(|line| format!("  {}\n", line.replace('\n', "\n    "))));
        text.extend((total > lines.len()).then(|| format!("  {}", more(total - lines.len(), "more line"))));
        text
    };
    let sections = grouping::by_key(change_rows, |&row| (row.verdict, &row.crawlers));
    let (shown, hidden) = sections.split_at(sections.len().min(options.most(MOST_HEADINGS)));
    let mut blocks = Vec::new();
    for section in shown {
        let direction = match section[0].verdict {
            Verdict::Allowed => options.paint(NOTE, "Newly allowed"),
            Verdict::Blocked => options.paint(ERROR, "Newly blocked"),
        };
        let whom = options
            .wrap(&format!("for {}", section[0].crawlers.describe(MOST_NAMED)), 14)
            .replace('\n', "\n    ");
        let lines = row_lines(comparison, &section[..section.len().min(options.most(MOST_ROWS))], options);
        blocks.push(block(format!("{direction} {}", options.paint(BOLD, whom)), lines, section.len()));
    }
    if !hidden.is_empty() {
        blocks.push(more(hidden.iter().map(Vec::len).sum(), "more change"));
    }

    let edits: Vec<String> =
        comparison.other_edits.iter().map(|edit| other_edit(edit, str::to_owned)).collect();
    for (heading, all) in [("Preferences", preferences(comparison)), ("Other lines", edits)] {
        if !all.is_empty() {
            let lines = all
                .iter()
                .take(options.most(MOST_ROWS))
                .map(|line| options.wrap(&shortened(line, LONGEST_CELL), 4));
            blocks.push(block(options.paint(BOLD, heading), lines.collect(), all.len()));
        }
    }
    blocks.join("\n")
}

/// In columns where they fit, and else each part on a line of its own.
fn row_lines(comparison: &Comparison, rows: &[&ChangeRow<'_>], options: TextOptions) -> Vec<String> {
    let cell = |text: &str| safe::line(&shortened(text, LONGEST_CELL)).into_owned();
    let cells: Vec<Vec<String>> = rows
        .iter()
        .map(|row| vec![cell(&urls(row)), cause(row, cell), cost(comparison, row).unwrap_or_default()])
        .collect();
    let mut lines = options::columns(&cells, 40);
    for (line, cells) in
        lines.iter_mut().zip(cells).filter(|(line, _)| line.chars().count() + 2 > options.columns())
    {
        *line = cells.join("\n").trim_end().to_owned();
    }
    lines
}

fn diff_line(line: &str, options: TextOptions) -> String {
    let style = match line.as_bytes() {
        [b'-', ..] => RED,
        [b'+', ..] => GREEN,
        [b'@', ..] => DIM,
        _ => anstyle::Style::new(),
    };
    options.paint(style, line) + "\n"
}

/// The deciding rules, each in the form that `quote` gives it.
pub fn cause(&ChangeRow { change, more_lost, .. }: &ChangeRow<'_>, quote: impl Fn(&str) -> String) -> String {
    let rule = |rule: &DecidingLine, age: &str| {
        format!("{} ({age}line {})", quote(&rule.text), rule.place.line().unwrap_or(1))
    };
    let rules = match (&change.lines.old, &change.lines.new) {
        (Some(old), Some(new)) if old.is_cause() && new.is_cause() => {
            format!("gains {}, loses {}", rule(new, ""), rule(old, "old "))
        }
        (Some(old), Some(new)) if old.is_cause() => {
            format!("loses {}, so {} decides", rule(old, "old "), rule(new, ""))
        }
        (_, Some(new)) => format!("gains {}", rule(new, "")),
        (Some(old), None) => format!("loses {}", rule(old, "old ")),
        (None, None) => String::new(),
    };
    if more_lost == 0 { rules } else { format!("{rules}, and loses {}", count(more_lost, "other rule")) }
}

pub fn other_edit(edit: &LineEdit, quote: impl Fn(&str) -> String) -> String {
    let group = edit.group.as_deref().map_or_else(String::new, |group| format!(" (for {})", quote(group)));
    format!("{} {}{group}", edit.side.verb(), quote(&edit.text))
}

pub fn cost(comparison: &Comparison, row: &ChangeRow<'_>) -> Option<String> {
    phrases::cost_of(row.change, &comparison.known)
}

/// The URLs of a row, with a made-up one where their description leaves the reader guessing.
pub fn urls(row: &ChangeRow<'_>) -> String {
    let example = phrases::needs_example(row.change)
        .then(|| format!(" (such as {}, if the site has it)", code(&row.change.example)));
    phrases::urls(row.change) + &example.unwrap_or_default()
}

pub fn preferences(comparison: &Comparison) -> Vec<String> {
    comparison.preference_changes().map(|(change, shift)| phrases::preference(change, shift)).collect()
}

pub fn direction(now: Verdict) -> &'static str {
    if now.allows() { "newly-allowed" } else { "newly-blocked" }
}

fn proviso(shares_section: bool) -> &'static str {
    if shares_section { ", once both have the live Cloudflare section in front" } else { "" }
}

pub fn proof(comparison: &Comparison, whom: &str) -> String {
    let Comparison { old, new, shares_section, .. } = comparison;
    format!(
        "Proved: {} gives every URL the same verdict as {}, for {whom}{}.",
        new.name,
        old.name,
        proviso(*shares_section)
    )
}

/// In place of one [`proof`] for each.
pub fn proofs(comparisons: &[&Comparison]) -> String {
    let proviso = proviso(comparisons.iter().any(|comparison| comparison.shares_section));
    format!(
        "Proved: in {}, no URL changes its verdict for any crawler{proviso}.",
        count(comparisons.len(), "comparison")
    )
}

/// The total, in which each page counts once.
pub fn impact(comparison: &Comparison) -> Option<String> {
    let Impact { crawler, blocked, allowed, example, .. } = comparison.impact.as_ref()?;
    let mut example = example.as_deref();
    let hit = [(Verdict::Blocked, blocked), (Verdict::Allowed, allowed)]
        .into_iter()
        .filter(|(_, cost)| !cost.is_nothing());
    let parts: Vec<String> =
        hit.filter_map(|(now, cost)| phrases::cost(cost, now, &comparison.known, example.take())).collect();
    Some(format!("For {crawler}, this {}.", parts.join(", and ")))
}

fn verdict(comparison: &Comparison, change_rows: &[ChangeRow<'_>], whom: &str) -> String {
    counts(comparison, change_rows, whom)
        + &impact(comparison).map_or_else(String::new, |impact| format!(" {impact}"))
}

/// How many changes there are of each kind, or the proof that there is none.
pub fn counts(comparison: &Comparison, change_rows: &[ChangeRow<'_>], whom: &str) -> String {
    if comparison.is_proved_equal() {
        return format!("No change. {}", proof(comparison, whom));
    }
    let allowed = change_rows.iter().filter(|row| row.verdict.allows()).count();
    let kinds = [
        (change_rows.len() - allowed, "newly blocked"),
        (allowed, "newly allowed"),
        (comparison.preference_changes().count(), "in preferences"),
        (comparison.undecided.len(), "undecided"),
    ];
    let kinds: Vec<String> = kinds
        .iter()
        .filter(|(total, _)| *total > 0)
        .map(|(total, kind)| format!("{} {kind}", number(*total)))
        .collect();
    let changes = count(change_rows.len() + comparison.preference_changes().count(), "change");
    format!("{changes} from {} to {}: {}.", comparison.old.name, comparison.new.name, kinds.join(", "))
}
