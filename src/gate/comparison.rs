//! The result of a diff: what changes, for whom, and through which lines.

use std::sync::Arc;

use super::cost::{Cost, Impact};
use super::effect::{Effect, PreferenceShift};
use super::other_lines::LineEdit;
use crate::common::file::{File, Place};
use crate::common::grouping;
use crate::common::side::{Side, Sides};
use crate::robots::Verdict;
use crate::robots::crawlers::{CrawlerList, Unions};

/// Whether something declares a change. The worst comes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Status {
    /// Also the status where there is no gate.
    Declared,
    /// The live file and the base already differed so.
    Drift,
    Undeclared,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Declared => "declared",
            Self::Drift => "drift",
            Self::Undeclared => "undeclared",
        }
    }
}

/// What a line has to do with a change that it decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Involvement {
    /// These crawlers have it on both sides.
    Kept,
    /// They gain or lose it.
    Changed,
    /// They gain or lose it, and that is declared.
    Accepted,
}

/// The rule or preference that decides a change's example in one file.
#[derive(Clone, Debug)]
pub struct DecidingLine {
    pub side: Side,
    pub place: Place,
    pub text: String,
    pub involvement: Involvement,
    pub agent_line: Option<Place>,
}

impl DecidingLine {
    pub fn is_cause(&self) -> bool {
        self.involvement != Involvement::Kept
    }
}

/// The URLs that one gained or lost line changes for some crawlers.
#[derive(Clone, Debug)]
pub struct Difference {
    pub effect: Effect,
    pub crawlers: CrawlerList,
    pub example: String,
    /// Whether the site is known to have `example`. If not, the prover made it up.
    pub is_known: bool,
    /// The side whose line it is told by.
    pub side: Side,
    /// Whether every URL that this line matches now has the new verdict.
    pub is_total: bool,
    pub lines: Sides<Option<DecidingLine>>,
    pub cost: Cost,
    pub status: Status,
}

impl Difference {
    /// The gained line, then the lost one.
    pub fn causes(&self) -> impl Iterator<Item = &DecidingLine> {
        self.lines.new.iter().chain(&self.lines.old).filter(|line| line.is_cause())
    }

    /// Equal for changes that differ only in their crawlers, and in where their lines stand.
    fn substance(&self) -> impl std::hash::Hash + Eq + use<'_> {
        let lines =
            Sides::from_fn(|side| self.lines[side].as_ref().map(|line| (&line.text, line.is_cause())));
        (self.status, &self.effect, lines, &self.example)
    }
}

/// The prover ran out of budget.
#[derive(Clone, Debug)]
pub struct OpenQuestion {
    pub place: Place,
    /// The line whose effect is not known. `None` stands for the preferences.
    pub line: Option<String>,
}

/// Changes of a verdict that read alike, as when a rule is added to several groups.
pub struct ChangeRow<'a> {
    pub change: &'a Difference,
    pub verdict: Verdict,
    pub crawlers: CrawlerList,
    /// How many more lost rules the same gained one takes over from.
    pub more_lost: usize,
}

#[derive(Debug)]
pub struct Comparison {
    pub old: Arc<File>,
    pub new: Arc<File>,
    /// The worst first.
    pub differences: Vec<Difference>,
    pub other_edits: Vec<LineEdit>,
    pub undecided: Vec<OpenQuestion>,
    /// All the pages and clicks that are known.
    pub known: Cost,
    pub known_requests: usize,
    /// For the best known crawler that gains or loses any of them.
    pub impact: Option<Impact>,
    /// The logged requests that become blocked, of all crawlers together.
    pub saved_requests: usize,
    /// Whether one side was given the Cloudflare section of the other.
    pub shares_section: bool,
}

/// What makes changes one row.
#[derive(PartialEq, Eq, Hash)]
enum RowKey<'a> {
    /// A new group with `Allow: /` is one, however many rules it leaves behind.
    Gain {
        status: Status,
        rule: &'a str,
        crawlers: CrawlerList,
    },
    Alone(usize),
}

impl Comparison {
    pub fn is_proved_equal(&self) -> bool {
        self.differences.is_empty() && self.undecided.is_empty()
    }

    pub fn verdict_changes(&self) -> impl Iterator<Item = (&Difference, Verdict)> {
        self.differences.iter().filter_map(|change| Some((change, change.effect.verdict()?)))
    }

    pub fn preference_changes(&self) -> impl Iterator<Item = (&Difference, &PreferenceShift)> {
        self.differences.iter().filter_map(|change| match &change.effect {
            Effect::Preference(shift) => Some((change, shift)),
            Effect::Verdict(_) => None,
        })
    }

    /// What search loses.
    #[cfg(feature = "cli")]
    pub fn newly_blocked(&self) -> Cost {
        let for_search = self.impact.as_ref().filter(|impact| impact.crawler.purpose() == Some("search"));
        for_search.map_or_default(|impact| impact.blocked.clone())
    }

    /// The removed lines of a directive, named in lower case, unless as many came in their place.
    pub fn lost_lines(&self, name: &str) -> Vec<&LineEdit> {
        let Sides { old, new } = Sides::from_fn(|side| {
            self.other_edits.iter().filter(|edit| edit.side == side && edit.name == name).collect::<Vec<_>>()
        });
        if old.len() > new.len() { old } else { Vec::new() }
    }

    /// Leaves out the changes that one of `others` has too.
    pub fn drop_shared(&mut self, others: &[Self]) {
        let all = others.iter().flat_map(|other| &other.differences);
        let shown: foldhash::HashSet<_> = all.map(|change| (change.substance(), &change.crawlers)).collect();
        let own =
            self.differences.iter().filter(|change| !shown.contains(&(change.substance(), &change.crawlers)));
        let own: Vec<Difference> = own.cloned().collect();
        drop(shown);
        self.differences = own;
    }

    pub fn change_rows(&self) -> Vec<ChangeRow<'_>> {
        let (mut rows, mut unions) = (Vec::<ChangeRow<'_>>::new(), Unions::default());
        let mut positions = foldhash::HashMap::default();
        for (at, alike) in grouping::by_key(self.verdict_changes(), |&(change, _)| change.substance())
            .into_iter()
            .enumerate()
        {
            let (change, verdict) = alike[0];
            let crawlers = unions.of(alike.iter().map(|(change, _)| &change.crawlers));
            let key = match change.lines.new.as_ref().filter(|rule| rule.is_cause()) {
                Some(gained) => {
                    RowKey::Gain { status: change.status, rule: &gained.text, crawlers: crawlers.clone() }
                }
                None => RowKey::Alone(at),
            };
            let position = *positions.entry(key).or_insert(rows.len());
            match rows.get_mut(position) {
                Some(row) => {
                    row.more_lost +=
                        usize::from(change.lines.old.as_ref().is_some_and(DecidingLine::is_cause))
                }
                None => rows.push(ChangeRow { change, verdict, crawlers, more_lost: 0 }),
            }
        }
        rows
    }
}
