//! The lines that the Action appends to `GITHUB_OUTPUT`. They hold only numbers and booleans.

use crate::finding::Level;
use crate::gate::Comparison;
use crate::report::{Report, SiteFinding, summary};

pub fn render(report: &Report, findings: &[SiteFinding<'_>]) -> String {
    let mut lines: Vec<String> = Level::ALL
        .iter()
        .map(|&level| format!("{}s={}", level.name(), summary::total(findings, level)))
        .collect();
    lines.push(format!("changed={}", report.comparisons().any(|comparison| !comparison.is_proved_equal())));
    lines.push(format!(
        "blocked-pages={}",
        total(report, |of| (of.known.pages > 0).then(|| of.newly_blocked().pages))
    ));
    lines.push(format!(
        "blocked-clicks={}",
        total(report, |of| (of.known.clicks > 0).then(|| of.newly_blocked().clicks))
    ));
    lines.push(format!(
        "saved-requests={}",
        total(report, |of| (of.known_requests > 0).then_some(of.saved_requests))
    ));
    lines.join("\n") + "\n"
}

/// What is newly blocked, summed over the sites. Empty where no site knows any.
fn total(report: &Report, measure: fn(&Comparison) -> Option<usize>) -> String {
    // A site's baselines show one change, so the worst counts, not their sum.
    let worst = report.sites.iter().filter_map(|site| site.comparisons.iter().filter_map(measure).max());
    worst.reduce(usize::saturating_add).map_or_default(|total| total.to_string())
}
