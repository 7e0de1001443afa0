//! Tells the hazards that a change brings from those that were there.

use foldhash::HashMap;

use super::lints;
use crate::finding::{Age, Check, Diagnostic, Level};
use crate::robots::pattern::Dialect;
use crate::robots::{Directive, Robots};
use crate::site::{Evidence, Site};

/// Marks as old each warning that needs only the file, and that the lints find in every predecessor too.
pub fn mark_old(site: &Site<'_>, findings: &mut [Diagnostic]) {
    let may_be_old = |finding: &Diagnostic| {
        finding.age == Age::New && finding.level == Level::Warning && finding.hits.is_none()
    };
    let mut open: Vec<&mut Diagnostic> = findings.iter_mut().filter(|finding| may_be_old(finding)).collect();
    for baseline in site.predecessors().iter().filter(|baseline| baseline.bytes() != site.robots.bytes()) {
        let checks: Vec<Check> = Check::ALL
            .iter()
            .copied()
            .filter(|&check| open.iter().any(|finding| finding.check == check))
            .collect();
        let Some(then) =
            (!checks.is_empty()).then(|| Site::alone(site.config, baseline.clone()).ok()).flatten()
        else {
            return;
        };
        let mut earlier: HashMap<_, usize> = HashMap::default();
        for finding in lints::run_for(&checks, &then, &Evidence::default(), &[])
            .iter()
            .filter(|finding| finding.level > Level::Note)
        {
            *earlier.entry(key(baseline, finding)).or_default() += 1;
        }
        // Each earlier finding stands for one of today's.
        open.retain(|finding| {
            earlier
                .get_mut(&key(&site.robots, finding))
                .filter(|left| **left > 0)
                .map(|left| *left -= 1)
                .is_some()
        });
    }
    open.into_iter().for_each(|finding| finding.age = Age::Old);
}

/// The same line in another group is another finding.
fn key(robots: &Robots, finding: &Diagnostic) -> impl std::hash::Hash + Eq + use<> {
    let reading = robots.reading(Dialect::Google);
    let group = finding.place.span.as_ref().and_then(|span| reading.group_at(span.start));
    let first_agent = group.map(|group| robots.text(reading.lines[reading.groups[group].lines.start].span()));
    let causes = Vec::from_iter(finding.cause_places().iter().map(|cause| finding.identity_at(cause)));
    let mut extent = finding.extent.clone();
    extent.sort();
    (causes, extent, first_agent.as_deref().map(Directive::of))
}
