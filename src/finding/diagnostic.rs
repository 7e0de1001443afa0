//! One finding, in a form that every format can print.

use std::sync::Arc;

use super::{Check, Level};
use crate::common::file::{Edit, File, Place};
use crate::robots::crawlers::CrawlerList;

/// What a change hits. The order of the fields is that in which findings are ranked.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Toll {
    pub clicks: usize,
    pub requests: usize,
    pub sentence: String,
}

/// A further place that bears on a finding. With no text, its line is shown unmarked.
#[derive(Clone, Debug)]
pub struct Label {
    pub place: Place,
    pub text: String,
}

/// Edits to robots.txt that mend a finding.
#[derive(Clone, Debug)]
pub struct Fix {
    pub edits: Vec<Edit>,
    pub safety: Safety,
}

/// Which fixes may be applied unasked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Safety {
    /// Meant to change no verdict for Google. The prover confirms that before it is applied.
    Safe,
    /// It changes verdicts, as its finding advises.
    Unsafe,
}

/// Whether the baseline's file has a finding too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Age {
    Old,
    /// There is no baseline, or the finding is not about the file.
    Unknown,
    New,
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub check: Check,
    pub level: Level,
    /// Stands alone, since annotations lose the snippet, and holds no line number, since fingerprints hash it.
    pub message: String,
    pub place: Place,
    /// Written under `place`.
    pub mark: String,
    pub labels: Vec<Label>,
    /// The lines that bring it about, which are the ones that `ignore` matches. Empty stands for `place`.
    pub causes: Vec<Place>,
    /// The line whose story it belongs to, where that is not its cause.
    pub root: Option<Place>,
    pub age: Age,
    /// For an undeclared change: whether known pages show it to be harmless.
    pub is_settled: bool,
    pub notes: Vec<String>,
    pub help: Option<String>,
    pub fix: Option<Fix>,
    /// The file that the fix edits, where that is not the one of `place`.
    pub fixed_file: Option<Arc<File>>,
    /// What to paste into the expectations file.
    pub yaml: Option<String>,
    /// What to paste into robots.txt, where no fix can say where.
    pub new_lines: Option<String>,
    pub crawlers: CrawlerList,
    pub example: Option<String>,
    /// For an undeclared change: what it does to the site's traffic, if that is known. Its sentence is among the notes too.
    pub toll: Option<Toll>,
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
            root: None,
            age: Age::Unknown,
            is_settled: false,
            notes: Vec::new(),
            help: None,
            fix: None,
            fixed_file: None,
            yaml: None,
            new_lines: None,
            crawlers: CrawlerList::default(),
            example: None,
            toll: None,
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

    pub fn label(mut self, place: Place, text: impl Into<String>) -> Self {
        self.labels.push(Label { place, text: text.into() });
        self
    }

    /// Shows the line of `place`, if there is one.
    pub fn showing(mut self, place: Option<Place>) -> Self {
        self.labels.extend(place.map(|place| Label { place, text: String::new() }));
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub fn fix(self, edit: Edit, safety: Safety) -> Self {
        Self { fix: Some(Fix { edits: vec![edit], safety }), ..self }
    }

    pub fn caused_by(self, causes: impl IntoIterator<Item = Place>) -> Self {
        Self { causes: causes.into_iter().collect(), ..self }
    }

    /// Its fix, with the file's own line ends.
    pub fn fix_edits(&self) -> Vec<Edit> {
        let edits = self.fix.iter().flat_map(|fix| &fix.edits);
        edits
            .map(|edit| Edit::new(edit.span.clone(), edit.text.replace('\n', self.file_of_fix().line_end())))
            .collect()
    }

    pub fn file_of_fix(&self) -> &Arc<File> {
        self.fixed_file.as_ref().unwrap_or(&self.place.file)
    }

    /// The lines that bring it about.
    pub fn cause_places(&self) -> &[Place] {
        if self.causes.is_empty() { std::slice::from_ref(&self.place) } else { &self.causes }
    }

    pub fn witness(self, crawlers: CrawlerList, example: impl Into<String>) -> Self {
        Self { crawlers, example: Some(example.into()), ..self }
    }

    /// The main place, then those of the labels.
    pub fn places(&self) -> impl Iterator<Item = &Place> {
        std::iter::once(&self.place).chain(self.labels.iter().map(|label| &label.place))
    }
}
