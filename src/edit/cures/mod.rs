//! Gives each story one cure, and one way to say that it is meant. Both have passed a [`Trial`].

mod advisor;
mod proposals;

use std::cell::LazyCell;

use foldhash::HashMap;

use super::trial::Trial;
use super::undo::LineDiff;
use crate::finding::{self, Diagnostic, Level};
use advisor::{Advisor, BUDGET, ProvedCures, words_of};

/// Which stories the reader will see.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shown {
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    Nothing,
    /// The first few errors and new warnings of each check.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    Leading,
    #[default]
    All,
}

/// Replaces what the checks propose with what passes. A story that is not tried keeps only advice with no edit.
pub fn prove(trial: &Trial<'_>, shown: Shown, findings: &mut [Diagnostic]) {
    findings.sort_by_key(Diagnostic::order);
    let is_shown = |finding: &Diagnostic| match shown {
        Shown::Nothing => false,
        Shown::Leading => finding.level > Level::Note && !finding.is_old_warning(),
        Shown::All => true,
    };
    let visible: Vec<usize> = (0..findings.len()).filter(|&at| is_shown(&findings[at])).collect();
    let stories = finding::stories(&Vec::from_iter(visible.iter().map(|&at| &findings[at])));

    let (advisor, site) = (Advisor::new(trial), trial.site);
    let mut proved = HashMap::default();
    let (notes, stories): (Vec<Vec<usize>>, Vec<_>) = stories
        .into_iter()
        .map(|story| story.into_iter().map(|member| visible[member]).collect::<Vec<_>>())
        .partition(|members| findings[members[0]].level == Level::Note);

    // The first of each check goes before the second of any.
    let (mut seen, total) = (HashMap::default(), stories.len());
    let mut queue: Vec<(usize, Vec<usize>)> = Vec::new();
    for members in stories {
        let lead = &findings[members[0]];
        let turn = *seen.entry((lead.check, lead.level)).and_modify(|turn| *turn += 1).or_insert(0);
        if shown == Shown::All || turn < finding::shown_in_full(lead, total) {
            queue.push((turn, members));
        }
    }
    queue.sort_by_key(|(turn, _)| *turn);
    let diff = LazyCell::new(|| LineDiff::new(site.predecessors().first()?.file(), site.robots.file()));
    for (turn, members) in queue {
        let story: Vec<&Diagnostic> = members.iter().map(|&at| &findings[at]).collect();
        if turn == 0 || trial.work() < BUDGET || advisor.is_known(&story) {
            proved.extend(members.into_iter().zip(advisor.advise(&story, diff.as_ref())));
        }
    }
    for alike in notes.concat().chunk_by(|&a, &b| findings[a].check == findings[b].check) {
        let passed = advisor.passing_together(&Vec::from_iter(alike.iter().map(|&at| &findings[at])));
        proved.extend(
            alike.iter().copied().zip(passed.into_iter().map(|cure| ProvedCures { cure, if_meant: None })),
        );
    }

    for (at, finding) in findings.iter_mut().enumerate() {
        let ProvedCures { cure, if_meant } = proved.remove(&at).unwrap_or_default();
        finding.cure = cure.unwrap_or_else(|| words_of(finding));
        finding.if_meant = Vec::from_iter(if_meant);
        if finding.advice().is_none() && finding.level > Level::Note {
            finding.cure.help =
                Some(format!("`robotslint explain {}` says what to do", finding.check.name()));
        }
    }
}
