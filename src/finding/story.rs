//! One cause, one story: the findings that share a line are told together, and have one cure.

use super::{Check, CheckFlag, Diagnostic, Level};
use crate::common::grouping;

#[derive(PartialEq, Eq, Hash)]
enum Root {
    Line {
        file: String,
        line: Option<usize>,
    },
    /// One line of YAML can hold several entries.
    Entry {
        file: String,
        start: usize,
    },
    /// The finding at this position.
    Alone(usize),
}

fn root_of(position: usize, finding: &Diagnostic) -> Root {
    let flags = [CheckFlag::Cause, CheckFlag::Effect, CheckFlag::HarmsPages];
    let has_story = finding.root.is_some() || flags.into_iter().any(|flag| finding.check.has(flag));
    let place = finding.root_place();
    let file = place.file.name.clone();
    match &place.span {
        None => Root::Alone(position),
        Some(_) if !has_story || finding.level == Level::Note => Root::Alone(position),
        Some(span) if finding.entry.as_ref() == Some(span) => Root::Entry { file, start: span.start },
        Some(_) => Root::Line { file, line: place.line() },
    }
}

/// The positions in `findings` of each story's members, in their order.
pub fn stories(findings: &[&Diagnostic]) -> Vec<Vec<usize>> {
    let mut stories = Vec::new();
    for members in grouping::by_key(0..findings.len(), |&at| root_of(at, findings[at])) {
        // Two hazards on a line that break nothing have nothing to do with each other.
        if members.iter().any(|&at| findings[at].check.has(CheckFlag::Effect)) {
            stories.push(members);
        } else {
            stories.extend(members.into_iter().map(|at| vec![at]));
        }
    }
    stories
}

/// How many stories like that of `lead` text shows in full, if it has `total` to tell.
pub fn shown_in_full(lead: &Diagnostic, total: usize) -> usize {
    const FEW: usize = 5;
    match lead.level {
        _ if total <= FEW => FEW,
        // Each of these has help of its own.
        Level::Error if matches!(lead.check, Check::ExpectationFailed | Check::UndeclaredChange) => FEW,
        Level::Error => 2,
        _ => 1,
    }
}
