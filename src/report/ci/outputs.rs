//! The lines that the Action appends to `GITHUB_OUTPUT`. They hold only numbers and booleans.

use crate::analysis::Cost;
use crate::finding::Level;
use crate::report::{Report, SiteFinding, summary};

pub fn render(report: &Report, findings: &[SiteFinding<'_>]) -> String {
    let mut lines: Vec<String> = Level::ALL
        .iter()
        .map(|&level| format!("{}s={}", level.name(), summary::total(findings, level)))
        .collect();
    lines.push(format!("changed={}", report.comparisons().any(|comparison| !comparison.is_proved_equal())));
    lines.push(format!("blocked-pages={}", total(report, |cost| cost.pages)));
    lines.push(format!("blocked-clicks={}", total(report, |cost| cost.clicks)));
    lines.push(format!("saved-requests={}", total(report, |cost| cost.requests)));
    lines.join("\n") + "\n"
}

/// What is newly blocked, summed over the sites. Empty where no site knows any.
fn total(report: &Report, measure: fn(Cost) -> usize) -> String {
    let mut total = None;
    for site in &report.sites {
        // A site's baselines show one change, so the worst counts, not their sum.
        let counted = site.comparisons.iter().filter(|comparison| measure(comparison.known) > 0);
        if let Some(worst) = counted.map(|comparison| measure(comparison.newly_blocked())).max() {
            total = Some(total.unwrap_or(0) + worst);
        }
    }
    total.map_or_else(String::new, |total: usize| total.to_string())
}
