//! Tells the hazards that a change brings from those that were there.

use foldhash::HashSet;

use crate::analysis::{Evidence, Site};
use crate::checks;
use crate::finding::{Age, Check, Diagnostic, Level};

/// Lints the baselines too. With a base, only that counts: the change answers for what it adds to it.
pub fn mark(site: &Site<'_>, hazards: &mut [Diagnostic]) {
    let is_open = |hazard: &Diagnostic| hazard.age == Age::Unknown && hazard.level == Level::Warning;
    let baselines = match &site.baselines.base.robots {
        Some(base) => std::slice::from_ref(base),
        None => &site.baselines.deployed,
    };
    let has_open = |check: &Check| hazards.iter().any(|hazard| hazard.check == *check && is_open(hazard));
    let open: Vec<Check> = Check::ALL.iter().copied().filter(has_open).collect();
    if baselines.is_empty() || open.is_empty() {
        return;
    }
    let mut earlier = Vec::new();
    for baseline in baselines.iter().filter(|baseline| baseline.bytes() != site.robots.bytes()) {
        let Ok(then) = Site::alone(site.config, baseline.clone()) else { return };
        let findings = checks::run_for(&open, &then, &Evidence::default(), &[]).into_iter();
        earlier.push(findings.map(|finding| (finding.check, finding.message)).collect::<HashSet<_>>());
    }
    for hazard in hazards.iter_mut().filter(|hazard| is_open(hazard)) {
        let identity = (hazard.check, hazard.message.clone());
        hazard.age =
            if earlier.iter().all(|findings| findings.contains(&identity)) { Age::Old } else { Age::New };
    }
}
