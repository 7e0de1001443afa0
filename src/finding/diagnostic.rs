//! One finding, in a form that every format can print.

use std::cmp::Reverse;
use std::sync::Arc;

use super::cure::{Cure, Fix, Safety};
use super::{Check, Level};
use crate::common::file::{Edit, Place, Span};
use crate::common::words::list;
use crate::robots::Directive;
use crate::robots::crawlers::CrawlerList;

/// What a change hits. The order of the fields is that in which findings are ranked.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CostNote {
    pub clicks: usize,
    pub requests: usize,
    pub sentence: String,
}

/// A further place that bears on a finding. With no text, its line is shown unmarked.
#[derive(Clone, Debug)]
pub struct Annotation {
    pub place: Place,
    pub text: String,
}

/// Whether the baseline's file has a finding too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Age {
    Old,
    /// There is no baseline, or the finding rests on more than the file.
    Unknown,
    New,
}

/// What a finding is, whatever its words and whichever line it moves to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Identity {
    pub check: Check,
    pub cause: Option<Directive>,
    pub subject: String,
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub check: Check,
    pub level: Level,
    /// Stands alone, since annotations lose the snippet.
    pub message: String,
    pub place: Place,
    /// Written under `place`.
    pub mark: String,
    pub labels: Vec<Annotation>,
    /// The lines that bring it about, which are the ones that `ignore` matches. Empty stands for `place`.
    pub causes: Vec<Place>,
    /// Tells apart the findings of one check that have one cause, or none.
    pub subject: String,
    /// Further lines that it is about. With others among them, an old finding is new.
    pub extent: Vec<String>,
    /// The causes of the findings that read the same, and are told with this one.
    pub repeats: Vec<Place>,
    /// The line whose story it belongs to, where that is not its cause.
    pub root: Option<Place>,
    /// The check of a hazard at `root` that brings it about.
    pub hazard: Option<Check>,
    /// The entry that it is about, in the expectations file.
    pub entry: Option<Span>,
    /// What that entry gives as its reason.
    pub reason: Option<Arc<str>>,
    pub age: Age,
    /// For a finding that rests on pages, how many URLs it hits.
    pub hits: Option<usize>,
    pub cost: Option<CostNote>,
    pub notes: Vec<String>,
    pub crawlers: CrawlerList,
    pub example: Option<String>,
    pub cure: Cure,
    /// Ways to say that the owner means it, the best first. One at most is left after the trial.
    pub if_meant: Vec<Cure>,
}

impl Diagnostic {
    pub fn new(check: Check, place: Place, message: impl Into<String>) -> Self {
        Self {
            check,
            level: check.level(),
            message: message.into(),
            place,
            mark: String::new(),
            labels: Vec::new(),
            causes: Vec::new(),
            subject: String::new(),
            extent: Vec::new(),
            repeats: Vec::new(),
            root: None,
            hazard: None,
            entry: None,
            reason: None,
            age: Age::Unknown,
            hits: None,
            cost: None,
            notes: Vec::new(),
            crawlers: CrawlerList::default(),
            example: None,
            cure: Cure::default(),
            if_meant: Vec::new(),
        }
    }

    /// The prover could not tell `whether`.
    pub fn undecided(place: Place, whether: &str) -> Self {
        Self::new(Check::Undecided, place, format!("could not decide whether {whether}"))
            .help("use fewer `*` in the rules and entries that overlap here")
    }

    pub fn level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    pub fn mark(self, text: impl Into<String>) -> Self {
        Self { mark: text.into(), ..self }
    }

    pub fn subject(self, subject: impl Into<String>) -> Self {
        Self { subject: subject.into(), ..self }
    }

    pub fn label(mut self, place: Place, text: impl Into<String>) -> Self {
        self.labels.push(Annotation { place, text: text.into() });
        self
    }

    /// Shows the line of `place`, if there is one.
    pub fn showing(mut self, place: Option<Place>) -> Self {
        self.labels.extend(place.map(|place| Annotation { place, text: String::new() }));
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.cure.help = Some(help.into());
        self
    }

    /// An edit of the file that it points into, which `--fix` or `--unsafe-fixes` may apply.
    pub fn fix(self, edit: Edit, safety: Safety) -> Self {
        self.edits(vec![edit], Some(safety))
    }

    pub fn edits(mut self, edits: Vec<Edit>, safety: Option<Safety>) -> Self {
        self.cure.fix = Some(Fix { file: self.place.file.clone(), edits, safety });
        self
    }

    pub fn if_meant(mut self, cures: impl IntoIterator<Item = Cure>) -> Self {
        self.if_meant.extend(cures);
        self
    }

    pub fn caused_by(self, causes: impl IntoIterator<Item = Place>) -> Self {
        Self { causes: causes.into_iter().collect(), ..self }
    }

    pub fn witness(self, crawlers: CrawlerList, example: impl Into<String>) -> Self {
        Self { crawlers, example: Some(example.into()), ..self }
    }

    /// The lines that bring it about.
    pub fn cause_places(&self) -> &[Place] {
        if self.causes.is_empty() { std::slice::from_ref(&self.place) } else { &self.causes }
    }

    pub fn root_place(&self) -> &Place {
        self.root.as_ref().unwrap_or(&self.cause_places()[0])
    }

    /// The main place, then those of the labels.
    pub fn places(&self) -> impl Iterator<Item = &Place> {
        std::iter::once(&self.place).chain(self.labels.iter().map(|label| &label.place))
    }

    pub fn identity(&self) -> Identity {
        self.identity_at(&self.cause_places()[0])
    }

    /// Its own, then those of its repeats.
    pub fn identities(&self) -> impl Iterator<Item = Identity> {
        self.cause_places()[..1].iter().chain(&self.repeats).map(|cause| self.identity_at(cause))
    }

    /// `cause` is its own, or one of `repeats`.
    pub fn identity_at(&self, cause: &Place) -> Identity {
        let is_entry = self.entry.is_some() && self.entry == cause.span;
        let line = cause.line_text().filter(|_| !is_entry);
        Identity {
            check: self.check,
            cause: line.as_deref().map(Directive::of),
            subject: self.subject.clone(),
        }
    }

    /// Reports lead with the least.
    pub fn order(&self) -> impl Ord + use<> {
        (Reverse(self.level), self.check)
    }

    /// Whether it is a warning that the baseline has too.
    pub fn is_old_warning(&self) -> bool {
        self.age == Age::Old && self.level == Level::Warning
    }

    /// Its notes, with those that its fields stand for.
    pub fn all_notes(&self) -> Vec<String> {
        let line = self.root_place().line().unwrap_or(1);
        let hazard = self.hazard.map(|check| format!("the cause is `{}` on line {line}", check.name()));
        let reason = self.reason.as_ref().map(|reason| format!("reason: {reason}"));
        let cost = self.cost.as_ref().map(|cost| cost.sentence.clone());
        let in_file = self.repeats.iter().filter(|place| place.file.name == self.place.file.name);
        let mut lines: Vec<usize> =
            in_file.filter_map(Place::line).filter(|&line| Some(line) != self.place.line()).collect();
        lines.sort_unstable();
        lines.dedup();
        let plural = if lines.len() > 1 { "s" } else { "" };
        let repeats = (!lines.is_empty()).then(|| format!("also on line{plural} {}", list(&lines, 8)));
        [hazard, reason, cost]
            .into_iter()
            .flatten()
            .chain(self.notes.iter().cloned())
            .chain(repeats)
            .collect()
    }

    /// The way to say that it is meant, as a sentence.
    pub fn if_meant_advice(&self) -> Option<String> {
        Some(format!("if this is meant, {}", self.if_meant.first()?.advice()?))
    }

    /// All its advice, for a format that has one place for it.
    pub fn advice(&self) -> Option<String> {
        self.cure
            .advice()
            .into_iter()
            .chain(self.if_meant_advice())
            .reduce(|cure, meant| format!("{cure}; or, {meant}"))
    }

    /// What its advice says to paste into the expectations file.
    pub fn yaml(&self) -> Option<&str> {
        [&self.cure]
            .into_iter()
            .chain(self.if_meant.first())
            .find_map(|cure| cure.yaml.as_ref()?.text.as_deref())
    }
}
