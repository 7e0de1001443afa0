//! Judges each change: declared by an expectation or an `accept` entry, or not.

mod accepts;
mod declarations;
mod harmless;
mod needs;
mod preferences;
mod regrouping;
mod reopening;
mod suggest;
mod undeclared;

use foldhash::HashSet;

pub use needs::{Need, accept_items};

use super::diff::Builder;
use super::flips::Flips;
use super::{Comparison, Evidence, Expectations, Pair, PairKind, Site};
use crate::common::side::Sides;
use crate::config::AcceptId;
use crate::finding::{Check, Diagnostic, Level};
use crate::robots::crawlers::Crawler;
use accepts::Accepts;
use declarations::{Blanket, Declarations};

/// The changes against every baseline.
#[derive(Default)]
pub struct Judgement {
    pub comparisons: Vec<Comparison>,
    pub diagnostics: Vec<Diagnostic>,
    /// What would declare the undeclared changes.
    pub needs: Vec<Need>,
    /// The `accept` entries that name a line that some crawler gains or loses.
    pub used_accepts: HashSet<AcceptId>,
}

pub fn judge(site: &Site<'_>, evidence: &Evidence) -> Judgement {
    let mut judgement = Judgement::default();
    for pair in &site.pairs {
        let mut comparison = compare(site, pair, evidence, &mut judgement.used_accepts);
        judgement.needs.extend(needs::of(pair, &comparison));
        judgement.needs.extend(preferences::needs(pair, &comparison));
        // Beside a live file, the base is shown for what it adds.
        let is_second_look = pair.kind == PairKind::SinceBase && !judgement.comparisons.is_empty();
        if is_second_look {
            let stricter = stricter_findings(site, pair, &comparison, evidence, &judgement.diagnostics);
            judgement.diagnostics.extend(stricter);
            drop_repeats(&mut comparison, &judgement.comparisons);
            if comparison.is_proved_equal() {
                continue;
            }
        }
        judgement.diagnostics.extend(undeclared::findings(site, pair, &comparison, evidence));
        judgement.diagnostics.extend(preferences::findings(site, pair, &comparison));
        judgement.comparisons.push(comparison);
    }
    judgement
}

fn compare(site: &Site<'_>, pair: &Pair, evidence: &Evidence, used: &mut HashSet<AcceptId>) -> Comparison {
    let accepts = Accepts::new(site, pair);
    let site_reopens = reopening::site_reopens(pair, &site.prover);
    let may_reopen = |crawler: &Crawler| site_reopens && reopening::follows_search(pair, crawler);
    // The first of a class is judged for all, so the key holds everything that a declaration looks at.
    let classes = site.scope.classes(|crawler| {
        let others = site.baselines.other_parents.iter().filter_map(|parent| parent.robots.as_ref());
        let others = others.chain(&site.baselines.deployed).filter(|_| pair.kind == PairKind::SinceBase);
        (
            pair.rule_sets(crawler),
            others.chain(&pair.base).map(|robots| robots.rule_set(crawler)).collect::<Vec<_>>(),
            Sides::from_fn(|side| Expectations::membership(site.config, crawler, pair.side(side))),
            may_reopen(crawler),
            accepts.naming_crawler(crawler),
            accepts.of_move(crawler),
        )
    });
    let mut builder = Builder::new(pair, &site.scope, evidence, &site.prover);
    for class in classes {
        let crawler = class[0];
        let Sides { old, new } = pair.rule_sets(crawler);
        let (flips, accepted_move) = (Flips::new(&old, &new), accepts.of_move(crawler));
        used.extend(&accepted_move);
        if !flips.is_possible() {
            continue;
        }
        let blanket = if !accepted_move.is_empty() {
            Blanket::MoveAccepted
        } else if may_reopen(crawler) && reopening::had_no_page(pair, crawler, &site.prover) {
            Blanket::Reopened
        } else {
            Blanket::None
        };
        let accepted = accepts.of_rules(crawler, &flips);
        used.extend(accepted.values().flatten());
        builder.add(&class, &flips, &Declarations::new(site, pair, crawler, &flips, blanket, accepted));
    }
    let mut comparison = builder.finish();
    preferences::judge(site, pair, &accepts, &mut comparison, used);
    comparison
}

/// A change can read the same against both baselines, and be only a warning against the first: known pages
/// settle a new line, say, that against the base comes with a new group. These are the errors that would be lost.
fn stricter_findings(
    site: &Site<'_>,
    pair: &Pair,
    comparison: &Comparison,
    evidence: &Evidence,
    earlier: &[Diagnostic],
) -> Vec<Diagnostic> {
    let is_softened =
        |finding: &Diagnostic| finding.check == Check::UndeclaredChange && finding.level < Level::Error;
    if !earlier.iter().any(is_softened) {
        return Vec::new();
    }
    let mut findings = undeclared::findings(site, pair, comparison, evidence);
    // Those that are reported anyway merge with these, since they have the same words.
    findings.retain(|finding| finding.check == Check::UndeclaredChange && finding.level == Level::Error);
    findings
}

/// Leaves out the changes that an earlier comparison shows in the same words.
fn drop_repeats(comparison: &mut Comparison, earlier: &[Comparison]) {
    let changes = earlier.iter().flat_map(|comparison| &comparison.changes);
    let shown: HashSet<_> = changes.map(|change| (change.wording(), &change.crawlers)).collect();
    let is_repeat: Vec<bool> = comparison
        .changes
        .iter()
        .map(|change| shown.contains(&(change.wording(), &change.crawlers)))
        .collect();
    drop(shown);
    let mut is_repeat = is_repeat.into_iter();
    comparison.changes.retain(|_| is_repeat.next() == Some(false));
    let preferences = earlier.iter().flat_map(|comparison| &comparison.preferences);
    let shown: HashSet<_> = preferences.map(|judged| (judged.status, judged.to_string())).collect();
    comparison.preferences.retain(|judged| !shown.contains(&(judged.status, judged.to_string())));
}
