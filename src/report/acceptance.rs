//! The output of `accept`: what was accepted, for whom, and what that hits.

use crate::analysis::Change;
use crate::common::words::{code, list};
use crate::config::AcceptLine;
use crate::finding::{Age, Level};
use crate::review::Checked;
use crate::review::accept::Accepted;
use crate::robots::crawlers::{Crawler, CrawlerList};

const MOST_LINES: usize = 50;
const MOST_FINDINGS: usize = 10;

/// `outcome` is a check with the new entries in place.
pub fn account(accepted: &Accepted, outcome: &Checked, config: &str) -> Vec<String> {
    let baselines: Vec<&str> =
        outcome.comparisons.iter().map(|comparison| comparison.old.name.as_str()).collect();
    let against = if baselines.is_empty() { "no baseline".into() } else { list(&baselines, 4) };
    let name = &outcome.file.name;
    let mut lines = match accepted.file {
        Some(_) => vec![format!("Updated {config} for {name}, against {against}:")],
        None => vec![format!("Nothing to accept: {name} has no undeclared change against {against}.")],
    };
    let spell = |line: &AcceptLine| format!("{} {}", line.side.verb(), code(&line.text));
    for item in &accepted.added {
        let crawlers: Vec<Crawler> = item.crawlers.iter().map(|name| Crawler::named(name)).collect();
        let whom = CrawlerList::of(&crawlers);
        for line in item.lines.iter().take(MOST_LINES) {
            lines.push(format!("  accepted: {} for {whom}{}", spell(line), hits(line, outcome)));
        }
        lines.extend(
            (item.lines.len() > MOST_LINES)
                .then(|| format!("  accepted: {} more lines for {whom}", item.lines.len() - MOST_LINES)),
        );
    }
    lines.extend(accepted.reversed.iter().map(|line| format!("  dropped as undone: {}", spell(line))));
    lines.extend(accepted.pruned.iter().map(|line| format!("  dropped as stale: {}", spell(line))));

    // Accepting an edit excuses no hazard, and whoever accepts should see those that it brings.
    let mut open: Vec<_> = outcome
        .diagnostics
        .iter()
        .filter(|finding| finding.level == Level::Error || finding.age == Age::New)
        .collect();
    open.sort_by_key(|finding| (std::cmp::Reverse(finding.level), finding.check));
    if !open.is_empty() {
        lines.push("Still open for this change:".into());
    }
    let findings = open.iter().take(MOST_FINDINGS);
    lines.extend(
        findings.map(|finding| {
            format!("  {}[{}]: {}", finding.level.name(), finding.check.name(), finding.message)
        }),
    );
    lines
}

fn hits(line: &AcceptLine, outcome: &Checked) -> String {
    let is_its =
        |change: &&Change| change.causes().any(|rule| rule.side == line.side && rule.text == line.text);
    for comparison in &outcome.comparisons {
        if let Some(change) = comparison.changes.iter().find(is_its) {
            let cost = change
                .cost
                .and_then(|cost| cost.describe(change.verdict, comparison.known, &change.crawlers[0]));
            let effect = cost.unwrap_or_else(|| {
                format!("{} URLs", if change.verdict.blocks() { "blocks" } else { "opens" })
            });
            return format!(": {effect}, such as {}", code(&change.example));
        }
    }
    String::new()
}
