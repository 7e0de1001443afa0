//! The result of a diff: what changes, for whom, and through which lines.

use std::sync::Arc;

use super::other_lines::LineEdit;
use super::{Cost, Impact};
use crate::common::file::{File, Place};
use crate::common::grouping;
use crate::common::side::{Side, Sides};
use crate::common::words::code;
use crate::finding::Diagnostic;
use crate::preferences::{SignalChange, Statement};
use crate::robots::Verdict;
use crate::robots::crawlers::{CrawlerList, Unions};

/// How the gate judges a change. The worst comes last.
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

/// What a rule has to do with a change that it decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// These crawlers have it on both sides.
    Kept,
    /// They gain or lose it.
    Changed,
    /// They gain or lose it, as an `accept` entry says.
    Accepted,
}

/// The rule that decides a change's example in one file.
#[derive(Clone, Debug)]
pub struct DecidingRule {
    pub side: Side,
    pub place: Place,
    pub text: String,
    pub role: Role,
    pub agent_line: Option<Place>,
}

impl DecidingRule {
    pub fn is_cause(&self) -> bool {
        self.role != Role::Kept
    }
}

#[derive(Clone, Debug)]
pub struct Change {
    pub crawlers: CrawlerList,
    /// The new verdict.
    pub verdict: Verdict,
    pub example: String,
    pub old: Option<DecidingRule>,
    pub new: Option<DecidingRule>,
    /// What its cause flips, if that was counted.
    pub cost: Option<Cost>,
    pub status: Status,
}

/// A change of a Content-Signal or Content-Usage value.
#[derive(Clone, Debug)]
pub struct PreferenceChange {
    pub change: SignalChange,
    pub status: Status,
}

impl std::fmt::Display for PreferenceChange {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let SignalChange { crawlers, label, old, new, example, .. } = &self.change;
        let value = |stated: &Option<Statement>| {
            stated.as_ref().map_or("nothing".to_owned(), |stated| code(stated.value.name()))
        };
        write!(
            f,
            "{} goes from {} to {} on {} for {crawlers}",
            code(label.name()),
            value(old),
            value(new),
            code(example)
        )
    }
}

/// Changes that read alike, as when a rule is added to several groups.
pub struct ChangeRow<'a> {
    pub change: &'a Change,
    pub crawlers: CrawlerList,
    /// How many more lost rules the same gained one takes over from.
    pub more_lost: usize,
}

#[derive(Debug)]
pub struct Comparison {
    pub old: Arc<File>,
    pub new: Arc<File>,
    /// The worst first.
    pub changes: Vec<Change>,
    pub preferences: Vec<PreferenceChange>,
    pub other_edits: Vec<LineEdit>,
    pub undecided: Vec<Diagnostic>,
    /// All the pages, clicks and requests that are known.
    pub known: Cost,
    /// For the best known crawler that gains or loses any of them.
    pub impact: Option<Impact>,
    /// The logged requests that become blocked, of all crawlers together.
    pub saved_requests: usize,
    /// Whether one side was given the Cloudflare section of the other.
    pub shares_section: bool,
}

impl Change {
    /// The gained rule, then the lost one.
    pub fn causes(&self) -> impl Iterator<Item = &DecidingRule> {
        self.new.iter().chain(&self.old).filter(|rule| rule.is_cause())
    }

    pub fn direction(&self) -> &'static str {
        match self.verdict {
            Verdict::Allowed => "newly-allowed",
            Verdict::Blocked => "newly-blocked",
        }
    }

    /// Equal for changes that read the same, on whichever lines.
    pub(super) fn wording(&self) -> impl std::hash::Hash + Eq + use<'_> {
        let rules =
            [&self.old, &self.new].map(|rule| rule.as_ref().map(|rule| (&rule.text, rule.is_cause())));
        (self.status, rules, &self.example)
    }
}

/// What makes rows one piece of news.
#[derive(PartialEq, Eq, Hash)]
enum News<'a> {
    /// A new group with `Allow: /` is one, however many rules it leaves behind.
    Gain {
        status: Status,
        rule: &'a str,
        crawlers: CrawlerList,
    },
    Row(usize),
}

impl Comparison {
    pub fn is_proved_equal(&self) -> bool {
        !self.has_changes() && self.undecided.is_empty()
    }

    /// The pages and clicks that search loses, and the requests that are saved.
    pub fn newly_blocked(&self) -> Cost {
        let for_search = self.impact.as_ref().filter(|impact| impact.crawler[0].purpose() == Some("search"));
        Cost { requests: self.saved_requests, ..for_search.map(|impact| impact.blocked).unwrap_or_default() }
    }

    pub fn has_changes(&self) -> bool {
        !self.changes.is_empty() || !self.preferences.is_empty()
    }

    /// The removed lines of a directive, named in lower case, unless as many came in their place.
    pub fn lost_lines(&self, name: &str) -> Vec<&LineEdit> {
        let Sides { old, new } = Sides::from_fn(|side| {
            self.other_edits.iter().filter(|edit| edit.side == side && edit.name == name).collect::<Vec<_>>()
        });
        if old.len() > new.len() { old } else { Vec::new() }
    }

    pub fn change_rows(&self) -> Vec<ChangeRow<'_>> {
        let (mut rows, mut unions) = (Vec::<ChangeRow<'_>>::new(), Unions::default());
        let mut positions = foldhash::HashMap::default();
        for (at, alike) in grouping::by_key(&self.changes, |&change| change.wording()).into_iter().enumerate()
        {
            let change = alike[0];
            let crawlers = unions.of(alike.iter().map(|change| &change.crawlers));
            let news = match change.new.as_ref().filter(|rule| rule.is_cause()) {
                Some(gained) => {
                    News::Gain { status: change.status, rule: &gained.text, crawlers: crawlers.clone() }
                }
                None => News::Row(at),
            };
            let position = *positions.entry(news).or_insert(rows.len());
            match rows.get_mut(position) {
                Some(row) => {
                    row.more_lost += usize::from(change.old.as_ref().is_some_and(DecidingRule::is_cause))
                }
                None => rows.push(ChangeRow { change, crawlers, more_lost: 0 }),
            }
        }
        rows
    }
}
