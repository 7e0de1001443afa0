//! Findings for people: annotated, or one line each.

use super::options::{BOLD, DIM, TextOptions};
use super::{Report, SiteFinding, changes, safe, snippet, story, summary};
use crate::gate::{Comparison, Status};

use crate::common::words::number;
use crate::finding::{Check, Diagnostic, Level, Safety};

/// Up to this many stories are all shown in full.
const FEW: usize = 5;

/// How many of one check's stories are shown.
struct Allowance {
    in_full: usize,
    in_brief: usize,
}

impl Allowance {
    fn of(diagnostic: &Diagnostic) -> Self {
        match diagnostic.level {
            // Each of these has help of its own.
            Level::Error
                if matches!(diagnostic.check, Check::ExpectationFailed | Check::UndeclaredChange) =>
            {
                Self { in_full: 5, in_brief: 10 }
            }
            Level::Error => Self { in_full: 2, in_brief: 8 },
            _ => Self { in_full: 1, in_brief: 3 },
        }
    }
}

fn is_visible(diagnostic: &Diagnostic, options: TextOptions) -> bool {
    options.is_verbose || diagnostic.level > Level::Note
}

pub fn annotated(report: &Report, findings: &[SiteFinding<'_>], options: TextOptions) -> String {
    let stories = story::tell(report, findings, options);
    let shown: Vec<&Diagnostic> = stories
        .all
        .iter()
        .map(|story| &*story.diagnostic)
        .filter(|story| is_visible(story, options))
        .collect();
    let mut text = String::new();
    for run in shown.chunk_by(|a, b| (a.check, a.level) == (b.check, b.level)) {
        let shows_all = options.is_verbose || shown.len() <= FEW;
        let Allowance { in_full, in_brief } =
            if shows_all { Allowance { in_full: run.len(), in_brief: 0 } } else { Allowance::of(run[0]) };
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
    for comparison in &report.asides.fixes {
        text +=
            &options.paint(BOLD, format!("What the fixes change in {}:", safe::line(&comparison.new.name)));
        text += &format!("\n{}\n", changes::rows(comparison, &comparison.change_rows(), options));
    }
    text += &outcomes(report, options);
    text.extend(stories.folded().map(|folded| format!("{folded} `--verbose` shows all.\n")));
    safe::log(text + &footer(report, &stories.findings(), options))
}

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

/// What each comparison shows besides its findings.
fn outcomes(report: &Report, options: TextOptions) -> String {
    const MOST_PROOFS: usize = 4;
    let mut text = String::new();
    for comparison in report.comparisons() {
        let mut declared = comparison.change_rows();
        declared.retain(|row| row.change.status == Status::Declared);
        if !declared.is_empty() {
            let title = format!("Declared changes from {} to {}:", comparison.old.name, comparison.new.name);
            text += &(options.paint(BOLD, options.wrap(&title, 0)) + "\n");
        }
        let rows = changes::rows(comparison, &declared, options);
        text += &if rows.is_empty() { rows } else { rows + "\n" };
        text.extend(changes::impact(comparison).map(|impact| options.wrap(&impact, 0) + "\n"));
    }
    let equal: Vec<&Comparison> =
        report.comparisons().filter(|comparison| comparison.is_proved_equal()).collect();
    if equal.len() > options.most(MOST_PROOFS) {
        return text + &options.wrap(&changes::proofs(&equal), 0) + "\n";
    }
    text.extend(
        equal.iter().map(|comparison| options.wrap(&changes::proof(comparison, "every crawler"), 0) + "\n"),
    );
    text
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
    let (scope, tally) = (options.wrap(&format!("{}:", summary::scope(report)), 0), summary::tally(findings));
    let last_line = scope.rsplit('\n').next().unwrap_or_default().chars().count();
    let gap = if last_line + tally.len() + hint.len() + 2 <= options.columns() { ' ' } else { '\n' };
    format!("{text}{scope}{gap}{}{hint}.\n", options.paint_level(worst, &tally))
}
