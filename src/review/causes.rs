//! Links an effect to the hazard that brings it about.

use foldhash::HashMap;

use crate::config::Directive;
use crate::finding::{Check, Diagnostic, Level, Trait};

pub fn link_causes(diagnostics: &mut [Diagnostic]) {
    if !diagnostics.iter().any(|diagnostic| diagnostic.check.has(Trait::Effect)) {
        return;
    }
    let mut causes: HashMap<_, usize> = HashMap::default();
    for (at, hazard) in diagnostics
        .iter()
        .enumerate()
        .filter(|(_, hazard)| hazard.check.has(Trait::Cause) && hazard.level > Level::Note)
    {
        // The winner of a tie is the line that an effect points at.
        let is_tie = matches!(hazard.check, Check::ConflictingRules | Check::OverriddenRule);
        for place in hazard.places().take(if is_tie { 2 } else { 1 }) {
            causes.entry(place.line_key()).or_insert(at);
        }
    }
    for at in 0..diagnostics.len() {
        let effect = &diagnostics[at];
        if !effect.check.has(Trait::Effect) {
            continue;
        }
        let hazard = effect
            .places()
            .filter_map(|place| causes.get(&place.line_key()))
            .map(|&cause| &diagnostics[cause])
            .find(|hazard| explains(hazard, effect));
        let Some(hazard) = hazard.cloned() else { continue };
        let effect = &mut diagnostics[at];
        effect.notes.insert(
            0,
            format!("the cause is `{}` on line {}", hazard.check.name(), hazard.place.line().unwrap_or(1)),
        );
        effect.root = Some(hazard.place.clone());
        if hazard.place.line_key() == effect.place.line_key() && !hazard.mark.is_empty() {
            effect.mark = hazard.mark;
        }
        if effect.check == Check::ExpectationFailed {
            let fix = hazard.fix.filter(|_| hazard.place.file.name == effect.place.file.name);
            (effect.help, effect.fix, effect.yaml, effect.new_lines) = (hazard.help, fix, None, None);
        }
    }
}

/// A hazard on one of the effect's lines need not be what brought it about.
fn explains(hazard: &Diagnostic, effect: &Diagnostic) -> bool {
    let example = effect.example.as_deref().unwrap_or_default();
    let rule = || effect.place.span.clone().map(|span| effect.place.file.text(span)).unwrap_or_default();
    let is_blocked =
        effect.place.line_text().is_some_and(|line| Directive::of(&line).key == crate::robots::Key::Disallow);
    match hazard.check {
        Check::OverbroadPrefix | Check::OverbroadWildcard => {
            hazard.place.line_key() == effect.place.line_key()
                && crate::analysis::cuts_segment(&rule(), example)
        }
        Check::GroupDropsRules => !is_blocked,
        Check::MergedGroups => hazard
            .crawlers
            .iter()
            .any(|victim| effect.crawlers.iter().any(|crawler| crawler.token() == victim.token())),
        _ => true,
    }
}
