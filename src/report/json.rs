//! The JSON documents of `check`, `verify` and `diff`. Programs rely on these fields.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Checked, Job, Report, SiteFinding, safe, snippet, summary};
use crate::checks;
use crate::common::side::Side;
use crate::finding::{Diagnostic, Level};
use crate::gate::{Comparison, DecidingLine, Status};
use crate::preferences::Value;
use crate::robots::crawlers::CrawlerList;

pub const VERSION: u32 = 1;

pub fn document(value: &impl Serialize) -> String {
    safe::json(serde_json::to_string_pretty(value).unwrap_or_default()) + "\n"
}

#[derive(Serialize)]
struct CheckDocument<'a> {
    version: u32,
    summary: Summary,
    checked: Vec<JsonSite<'a>>,
    remarks: &'a [String],
    findings: Vec<JsonFinding<'a>>,
}

#[derive(Serialize)]
struct Summary {
    passed: bool,
    errors: usize,
    warnings: usize,
    notes: usize,
    changed: bool,
}

#[derive(Serialize)]
struct JsonSite<'a> {
    file: &'a str,
    config: Option<&'a str>,
    status: &'a str,
    expectations: usize,
    known_pages: usize,
    skipped: &'a [String],
    comparisons: Vec<JsonComparison<'a>>,
}

#[derive(Serialize)]
struct JsonFinding<'a> {
    rule: &'a str,
    level: &'a str,
    message: &'a str,
    file: &'a str,
    line: Option<usize>,
    column: Option<usize>,
    end_column: Option<usize>,
    crawlers: &'a CrawlerList,
    example: Option<&'a str>,
    notes: Vec<String>,
    help: Option<String>,
    replacement: Option<String>,
    yaml: Option<&'a str>,
    fix: Option<JsonFix<'a>>,
}

#[derive(Serialize)]
struct JsonFix<'a> {
    file: &'a str,
    safe: bool,
    edits: Vec<JsonEdit>,
}

/// Offsets count bytes, from 0.
#[derive(Serialize)]
struct JsonEdit {
    start: usize,
    end: usize,
    text: String,
}

#[derive(Serialize)]
struct JsonSignal<'a> {
    crawlers: &'a CrawlerList,
    label: &'a str,
    old: Option<&'a str>,
    new: Option<&'a str>,
    example: &'a str,
    old_line: Option<usize>,
    new_line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<&'a str>,
}

#[derive(Serialize)]
struct DiffDocument<'a> {
    version: u32,
    #[serde(flatten)]
    comparison: JsonComparison<'a>,
    undecided: Vec<JsonFinding<'a>>,
}

#[derive(Serialize)]
struct JsonComparison<'a> {
    old: &'a str,
    new: &'a str,
    changes: Vec<JsonChange<'a>>,
    signals: Vec<JsonSignal<'a>>,
    other_lines: Vec<OtherLine<'a>>,
}

#[derive(Serialize)]
struct JsonChange<'a> {
    crawlers: &'a CrawlerList,
    direction: &'a str,
    example: &'a str,
    old_line: Option<usize>,
    new_line: Option<usize>,
    old_rule: Option<&'a str>,
    new_rule: Option<&'a str>,
    known_pages: Option<usize>,
    /// The other known URLs, by kind.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    known_others: BTreeMap<&'static str, usize>,
    clicks: Option<usize>,
    requests: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<&'a str>,
}

#[derive(Serialize)]
struct OtherLine<'a> {
    added: bool,
    text: &'a str,
    group: Option<&'a str>,
    line: Option<usize>,
}

pub(super) fn check(report: &Report, findings: &[SiteFinding<'_>]) -> String {
    let [errors, warnings, notes] = Level::ALL.map(|level| summary::total(findings, level));
    let changed = report.comparisons().any(|comparison| !comparison.is_proved_equal());
    let sites = report.sites.iter().filter(|_| report.job != Job::Refused);
    document(&CheckDocument {
        version: VERSION,
        summary: Summary { passed: !report.fails(), errors, warnings, notes, changed },
        checked: sites.map(|checked| site(checked, report.fail_on)).collect(),
        remarks: &report.asides.remarks,
        findings: findings.iter().map(|found| finding(found.diagnostic)).collect(),
    })
}

pub fn diff(compared: &Comparison) -> String {
    let undecided: Vec<Diagnostic> = compared.undecided.iter().map(checks::changes::undecided).collect();
    document(&DiffDocument {
        version: VERSION,
        comparison: comparison(compared, None),
        undecided: undecided.iter().map(finding).collect(),
    })
}

fn site(site: &Checked, fail_on: Level) -> JsonSite<'_> {
    JsonSite {
        file: &site.file.name,
        config: site.config.as_ref().map(|config| config.name.as_str()),
        status: site.status(fail_on).name(),
        expectations: site.entries,
        known_pages: site.pages,
        skipped: &site.skipped,
        comparisons: site
            .comparisons
            .iter()
            .map(|compared| comparison(compared, Some(Status::name)))
            .collect(),
    }
}

fn finding(diagnostic: &Diagnostic) -> JsonFinding<'_> {
    let position = diagnostic.place.position();
    JsonFinding {
        rule: diagnostic.check.name(),
        level: diagnostic.level.name(),
        message: &diagnostic.message,
        file: &diagnostic.place.file.name,
        line: position.map(|at| at.line),
        column: position.map(|at| at.column),
        end_column: position.map(|at| at.end_column),
        crawlers: &diagnostic.crawlers,
        example: diagnostic.example.as_deref(),
        notes: diagnostic.all_notes(),
        help: diagnostic.advice(),
        replacement: snippet::replacement(diagnostic),
        yaml: diagnostic.yaml(),
        fix: diagnostic.cure.fix.as_ref().map(|fix| JsonFix {
            file: &fix.file.name,
            safe: fix.safety == Some(crate::finding::Safety::Safe),
            edits: fix
                .native_edits()
                .into_iter()
                .map(|edit| JsonEdit { start: edit.span.start, end: edit.span.end, text: edit.text })
                .collect(),
        }),
    }
}

fn comparison(comparison: &Comparison, status: Option<fn(Status) -> &'static str>) -> JsonComparison<'_> {
    let line = |side: &Option<DecidingLine>| side.as_ref().and_then(|side| side.place.line());
    let changes = comparison.verdict_changes().map(|(change, now)| JsonChange {
        crawlers: &change.crawlers,
        direction: super::changes::direction(now),
        example: &change.example,
        old_line: line(&change.lines.old),
        new_line: line(&change.lines.new),
        old_rule: change.lines.old.as_ref().map(|side| side.text.as_str()),
        new_rule: change.lines.new.as_ref().map(|side| side.text.as_str()),
        known_pages: (comparison.known.pages > 0).then_some(change.cost.pages),
        known_others: change.cost.others.iter().map(|(kind, &total)| (kind.noun(), total)).collect(),
        clicks: (comparison.known.clicks > 0).then_some(change.cost.clicks),
        requests: (comparison.known_requests > 0).then_some(change.cost.request_count()),
        status: status.map(|name| name(change.status)),
    });
    let other_lines = comparison.other_edits.iter().map(|edit| OtherLine {
        added: edit.side == Side::New,
        text: &edit.text,
        group: edit.group.as_deref(),
        line: edit.place.line(),
    });
    let signals = comparison.preference_changes().map(|(change, shift)| JsonSignal {
        crawlers: &change.crawlers,
        label: shift.label.name(),
        old: shift.values.old.as_ref().map(Value::name),
        new: shift.values.new.as_ref().map(Value::name),
        example: &change.example,
        old_line: line(&change.lines.old),
        new_line: line(&change.lines.new),
        status: status.map(|name| name(change.status)),
    });
    JsonComparison {
        signals: signals.collect(),
        old: &comparison.old.name,
        new: &comparison.new.name,
        changes: changes.collect(),
        other_lines: other_lines.collect(),
    }
}
