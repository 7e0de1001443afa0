//! The output of `accept`: what was accepted, for whom, and what that hits.

use super::Checked;
use crate::checks::phrases;
use crate::common::grouping;
use crate::common::words::{code, list};
use crate::config::AcceptLine;
use crate::edit::accept::Accepted;
use crate::finding::{AcceptCommand, Age, Level};
use crate::gate::Difference;
use crate::robots::crawlers::{Crawler, CrawlerList};

const MOST_LINES: usize = 50;
const MOST_FINDINGS: usize = 10;

/// `outcome` is a check with the new entries in place, and `flags` repeat the run.
pub fn account(accepted: &Accepted, outcome: &Checked, config: &str, flags: &str) -> Vec<String> {
    let baselines: Vec<&str> =
        outcome.comparisons.iter().map(|comparison| comparison.old.name.as_str()).collect();
    let against = if baselines.is_empty() { "no baseline".into() } else { list(&baselines, 4) };
    let name = &outcome.file.name;
    let mut lines = match accepted.config {
        Some(_) => vec![format!("Updated {config} for {name}, against {against}:")],
        None if !accepted.drift.is_empty() => {
            vec![format!("Nothing to accept: your own edits of {name} need no entry.")]
        }
        None => vec![format!("Nothing to accept: {name} has no undeclared change against {against}.")],
    };
    let spell = |line: &AcceptLine| format!("{} {}", line.side.verb(), code(&line.text));
    for alike in grouping::by_key(&accepted.added, |signature| &signature.names) {
        let crawlers: Vec<Crawler> = alike[0].names.iter().map(|name| Crawler::named(name)).collect();
        let whom = CrawlerList::of(&crawlers);
        for line in alike.iter().take(MOST_LINES).map(|signature| &signature.line) {
            lines.push(format!("  accepted: {} for {whom}{}", spell(line), hits(line, outcome)));
        }
        lines.extend(
            (alike.len() > MOST_LINES)
                .then(|| format!("  accepted: {} more lines for {whom}", alike.len() - MOST_LINES)),
        );
    }
    lines.extend(accepted.reversed.iter().map(|line| format!("  dropped as undone: {}", spell(line))));
    lines.extend(accepted.pruned.iter().map(|line| format!("  dropped as stale: {}", spell(line))));

    if !accepted.drift.is_empty() {
        lines.push(
            "Not accepted, since these come from an edit on the server, or from an earlier commit. A deploy would apply them:".into(),
        );
    }
    for line in accepted.drift.iter().take(MOST_LINES).map(|signature| &signature.line) {
        let command = AcceptCommand { flags: flags.into(), only: vec![line.text.clone()] };
        lines.push(format!("  {}; to sign that, run `{command}`", spell(line)));
    }
    // Accepting an edit excuses no hazard, and whoever accepts should see those that it brings.
    let mut open: Vec<_> = outcome
        .diagnostics
        .iter()
        .filter(|finding| {
            finding.level == Level::Error || finding.level == Level::Warning && finding.age == Age::New
        })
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
        |change: &Difference| change.causes().any(|cause| cause.side == line.side && cause.text == line.text);
    for comparison in &outcome.comparisons {
        if let Some((change, now)) = comparison.verdict_changes().find(|(change, _)| is_its(change)) {
            let reach = || format!("{} {}", phrases::verb(now), phrases::urls(change));
            return format!(": {}", phrases::cost_of(change, &comparison.known).unwrap_or_else(reach));
        }
    }
    String::new()
}
