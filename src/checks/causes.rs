//! Relates findings to each other: an effect to the hazard that brings it about, and a repeat to its first.

use foldhash::HashMap;

use crate::common::grouping;
use crate::finding::{Check, CheckFlag, Diagnostic, Level};
use crate::robots::crawlers::Unions;
use crate::robots::{Directive, Key, cuts_segment};

pub fn link(findings: &mut [Diagnostic]) {
    let mut hazards: HashMap<_, usize> = HashMap::default();
    for (at, hazard) in findings.iter().enumerate() {
        if hazard.check.has(CheckFlag::Cause) && hazard.level > Level::Note {
            // The winner of a tie is the line that an effect points at.
            let is_tie = matches!(hazard.check, Check::ConflictingRules | Check::OverriddenRule);
            for place in hazard.places().take(if is_tie { 2 } else { 1 }) {
                hazards.entry(place.line_key()).or_insert(at);
            }
        }
    }
    for at in 0..findings.len() {
        let effect = &findings[at];
        if !effect.check.has(CheckFlag::Effect) {
            continue;
        }
        let near = || {
            effect
                .places()
                .filter(|place| place.span != effect.entry)
                .filter_map(|place| hazards.get(&place.line_key()))
                .map(|&hazard| &findings[hazard])
        };
        let Some(hazard) = near().find(|hazard| explains(hazard, effect)) else { continue };
        let (check, place, mark) = (hazard.check, hazard.place.clone(), hazard.mark.clone());
        let effect = &mut findings[at];
        if place.line_key() == effect.place.line_key() && !mark.is_empty() {
            effect.mark = mark;
        }
        (effect.hazard, effect.root) = (Some(check), Some(place));
    }
    link_snapshot(findings);
}

/// An edit of a generated file also leaves its snapshot behind, which is no story of its own.
fn link_snapshot(findings: &mut [Diagnostic]) {
    let is_edit =
        |finding: &&Diagnostic| finding.check == Check::UndeclaredChange && finding.level == Level::Error;
    let root = findings.iter().find(is_edit).map(|edit| edit.root_place().clone());
    for stale in findings.iter_mut().filter(|finding| finding.check == Check::SnapshotStale) {
        stale.root.clone_from(&root);
    }
}

/// Tells once what would read the same on several lines.
pub fn merge_repeats(findings: Vec<Diagnostic>) -> Vec<Diagnostic> {
    const MOST_NOTES: usize = 4;
    let (mut merged, mut unions) = (Vec::new(), Unions::default());
    for alike in grouping::by_key(findings, |finding| (finding.check, finding.age, finding.message.clone())) {
        let crawlers = unions.of(alike.iter().map(|finding| &finding.crawlers));
        let mut others = alike.into_iter();
        let Some(mut first) = others.next() else { continue };
        for other in others {
            first.level = first.level.max(other.level);
            first.repeats.push(other.cause_places()[0].clone());
            for note in other.notes {
                if first.notes.len() < MOST_NOTES && !first.notes.contains(&note) {
                    first.notes.push(note);
                }
            }
            if let (Some(fix), Some(more)) = (&mut first.cure.fix, other.cure.fix) {
                fix.edits.extend(more.edits);
            }
        }
        merged.push(Diagnostic { crawlers, ..first });
    }
    merged
}

/// A hazard on one of the effect's lines need not be what brought it about.
fn explains(hazard: &Diagnostic, effect: &Diagnostic) -> bool {
    let example = effect.example.as_deref().unwrap_or_default();
    let rule = || effect.place.span.clone().map(|span| effect.place.file.text(span)).unwrap_or_default();
    let is_blocked = effect.place.line_text().is_some_and(|line| Directive::of(&line).key == Key::Disallow);
    match hazard.check {
        Check::OverbroadPrefix | Check::OverbroadWildcard => {
            hazard.place.line_key() == effect.place.line_key() && cuts_segment(&rule(), example)
        }
        Check::GroupDropsRules => !is_blocked,
        Check::MergedGroups => hazard
            .crawlers
            .iter()
            .any(|victim| effect.crawlers.iter().any(|crawler| crawler.token() == victim.token())),
        _ => true,
    }
}
