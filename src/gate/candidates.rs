//! The neutral diff for one class of crawlers: each line that only one side has, and the URLs that it may change.

use super::effect::{Effect, PreferenceShift};
use super::flips::{Flips, UnsharedRule};
use super::view::{Regions, View};
use crate::common::file::Place;
use crate::common::side::{Side, Sides};

use crate::preferences::{self, Disagreement};
use crate::prover::{Proof, Prover, Region};
use crate::robots::Directive;
use crate::robots::{Rule, Verdict};

/// A change, if its regions turn out to hold a URL.
pub struct Candidate<'a> {
    pub effect: Effect,
    /// The side that alone has the line which brings it about.
    pub side: Side,
    pub line: String,
    /// Whether a gained line decides these URLs, so that its own candidate has them too.
    pub is_overlap: bool,
    pub urls: Urls<'a>,
}

pub enum Urls<'a> {
    /// Those that the rule wins on its side, and that have the other verdict on the other.
    WonBy(&'a Flips<'a>, UnsharedRule<'a>),
    /// Those of one cell that may be fetched.
    Cell { region: Region<'a>, views: &'a Sides<View>, lines: Sides<Option<SpeakingLine<'a>>> },
}

/// The preference line that answers for a cell on one side.
#[derive(Clone, Copy)]
pub struct SpeakingLine<'a> {
    pub place: &'a Place,
    pub is_unshared: bool,
}

impl Candidate<'_> {
    /// Regions that together hold its URLs. `narrow` gives the parts of a region to look in.
    pub fn regions<'r>(&'r self, narrow: impl Fn(Region<'r>) -> Vec<Region<'r>> + 'r) -> Regions<'r> {
        match &self.urls {
            &Urls::WonBy(flips, cause) => {
                let against = move |winner: Option<&Rule>| {
                    cause.side == Side::New
                        || winner.is_some_and(|rule| flips.is_cause(rule, Side::New)) == self.is_overlap
                };
                Box::new(flips.regions(cause, narrow, against))
            }
            Urls::Cell { region, views, .. } => {
                let open = narrow(region.clone())
                    .into_iter()
                    .flat_map(|part| views.new.with_verdict(part, Verdict::Allowed));
                match &self.effect {
                    // A reservation is lost on a URL that is opened in the same change, too.
                    Effect::Preference(shift) if shift.loosens() => Box::new(open),
                    _ => Box::new(open.flat_map(|part| views.old.with_verdict(part, Verdict::Allowed))),
                }
            }
        }
    }

    pub fn all_regions(&self) -> Regions<'_> {
        self.regions(|region| vec![region])
    }

    /// A glob that takes in its URLs.
    pub fn globs(&self) -> Vec<&str> {
        match &self.urls {
            Urls::WonBy(flips, cause) => {
                let policy = flips.policies[cause.side];
                policy.ranks_of(cause.rule).map(|rank| policy.index().glob(rank)).collect()
            }
            Urls::Cell { region, .. } => Vec::from_iter(region.globs().last().copied()),
        }
    }
}

/// Those of the gained rules, then of the lost ones.
pub fn of_rules<'a>(flips: &'a Flips<'a>, views: &'a Sides<View>) -> impl Iterator<Item = Candidate<'a>> {
    flips.causes().flat_map(move |cause| {
        let overlaps: &[bool] = if cause.side == Side::Old { &[false, true] } else { &[false] };
        overlaps.iter().map(move |&is_overlap| Candidate {
            effect: Effect::Verdict(cause.verdict_now()),
            side: cause.side,
            line: views[cause.side].robots.spell(cause.rule),
            is_overlap,
            urls: Urls::WonBy(flips, cause),
        })
    })
}

pub fn of_preferences<'a>(views: &'a Sides<View>, prover: &Prover) -> Proof<Vec<Candidate<'a>>> {
    let mut candidates = Vec::new();
    for disagreement in preferences::disagreements(Sides::from_fn(|side| views[side].preferences()), prover)?
    {
        let lines = speaking_lines(&disagreement, views);
        let Disagreement { label, stated, region } = disagreement;
        let values = Sides::from_fn(|side| stated[side].get(label).map(|statement| statement.value.clone()));
        let is_unshared = |side| lines[side].is_some_and(|line: SpeakingLine<'_>| line.is_unshared);
        for side in [Side::New, Side::Old] {
            let Some(line) = lines[side].filter(|line| line.is_unshared) else { continue };
            candidates.push(Candidate {
                effect: Effect::Preference(PreferenceShift { label: label.clone(), values: values.clone() }),
                side,
                line: line.place.line_text().unwrap_or_default(),
                is_overlap: side == Side::Old && is_unshared(Side::New),
                urls: Urls::Cell { region: region.clone(), views, lines },
            });
        }
    }
    Ok(candidates)
}

/// The lines that state the two values. At least one of the result is unshared.
fn speaking_lines<'a>(
    disagreement: &Disagreement<'a>,
    views: &Sides<View>,
) -> Sides<Option<SpeakingLine<'a>>> {
    let Disagreement { label, stated, .. } = disagreement;
    let read = |side: Side, place: &'a Place| {
        let line = Directive::of(&place.line_text().unwrap_or_default());
        SpeakingLine { place, is_unshared: !views[side.other()].has_line(&line) }
    };
    let has_cause = |lines: &Sides<Option<SpeakingLine<'_>>>| {
        lines.old.iter().chain(&lines.new).any(|line| line.is_unshared)
    };
    let stating =
        Sides::from_fn(|side| stated[side].get(label).map(|statement| read(side, &statement.place)));
    if has_cause(&stating) {
        return stating;
    }
    // A line for a longer path speaks alone, even on a label that it does not name.
    let shadowing = Sides::from_fn(|side| {
        stated[side].lines().map(|place| read(side, place)).find(|line| line.is_unshared).or(stating[side])
    });
    if has_cause(&shadowing) {
        return shadowing;
    }
    Sides::from_fn(|side| stating[side].map(|line| SpeakingLine { is_unshared: true, ..line }))
}
