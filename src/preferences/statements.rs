//! The preferences that one crawler reads, indexed by path.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use super::label::{Label, Value};
use super::line::{SignalLine, Spelling};
use crate::common::file::Place;
use crate::robots::crawlers::Crawler;
use crate::robots::pattern::{self, GlobIndex};
use crate::robots::{self, Policy, Robots};

/// The value that one line gives one label. It is shown as `ai-train=no`.
#[derive(Clone, Debug)]
pub struct Statement {
    pub label: Label,
    pub value: Value,
    /// The directive, without its comment.
    pub place: Place,
    pub text: Arc<str>,
    /// Where the line starts in what crawlers receive, which tells it from the file's other lines.
    pub(super) start: usize,
}

impl Statement {
    /// How much it reserves. Zero reserves nothing.
    pub fn strictness(&self) -> usize {
        self.label.strictness(&self.value)
    }

    /// Of two statements on a label, the greater wins. Only the choice of line depends on their order.
    fn weight(&self) -> impl Ord {
        (self.strictness(), &self.value, Reverse(self.start))
    }
}

impl fmt::Display for Statement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.label, self.value)
    }
}

/// The lines of one spelling that have the same path, combined.
#[derive(Debug, Default)]
pub struct PathPreferences {
    /// In the normal form of a rule's pattern.
    path: String,
    pub(super) statements: BTreeMap<Label, Statement>,
    /// Each directive, without its comment.
    lines: Vec<Place>,
}

impl PathPreferences {
    fn key(&self) -> impl PartialEq {
        (&self.path, Vec::from_iter(self.statements.values().map(|stated| (&stated.label, &stated.value))))
    }
}

/// The paths of one spelling. The first that matches a URL speaks for it.
#[derive(Debug)]
pub(super) struct PathIndex {
    pub paths: Vec<PathPreferences>,
    /// The globs of the paths, in their order.
    pub index: GlobIndex,
    /// The position in `paths` of each glob.
    owners: Vec<usize>,
}

impl PathIndex {
    fn new(by_path: BTreeMap<String, PathPreferences>) -> Self {
        let mut paths: Vec<PathPreferences> =
            by_path.into_iter().map(|(path, combined)| PathPreferences { path, ..combined }).collect();
        // The drafts do not say which of two equally long patterns wins; here the one that reserves more does.
        paths.sort_by_cached_key(|combined| {
            Reverse((
                combined.path.len(),
                combined.statements.values().map(Statement::strictness).sum::<usize>(),
            ))
        });
        let (mut globs, mut owners) = (Vec::new(), Vec::new());
        for (position, combined) in paths.iter().enumerate() {
            let path = if combined.path.is_empty() { "/" } else { &combined.path };
            pattern::rule_globs(path, &mut String::new(), |glob| {
                globs.push(glob.to_owned());
                owners.push(position);
            });
        }
        Self { paths, index: GlobIndex::new(globs.iter().map(String::as_str)), owners }
    }

    /// The lines that speak for all of `text`, which is a URL or a glob.
    fn covering(&self, text: &str) -> Option<&PathPreferences> {
        self.index.first_match(text, self.index.len(), |_| true).map(|rank| self.at_rank(rank))
    }

    pub fn at_rank(&self, rank: usize) -> &PathPreferences {
        &self.paths[self.owners[rank]]
    }
}

/// The lines of each spelling that speak for some URLs.
#[derive(Clone, Copy, Default)]
pub struct Stated<'a>(pub(super) [Option<&'a PathPreferences>; Spelling::ALL.len()]);

impl<'a> Stated<'a> {
    pub fn get(self, label: &Label) -> Option<&'a Statement> {
        let statements = self.0.into_iter().flatten().filter_map(|combined| combined.statements.get(label));
        statements.max_by_key(|statement| statement.weight())
    }

    pub fn strictness(self, label: &Label) -> usize {
        self.get(label).map_or(0, Statement::strictness)
    }

    /// The lines that speak, on whichever labels.
    pub fn lines(self) -> impl Iterator<Item = &'a Place> {
        self.0.into_iter().flatten().flat_map(|combined| &combined.lines)
    }

    pub fn labels(self) -> BTreeSet<&'a Label> {
        self.0.into_iter().flatten().flat_map(|combined| combined.statements.keys()).collect()
    }

    /// The winning statement on each label.
    #[cfg(feature = "cli")]
    pub fn all(self) -> Vec<&'a Statement> {
        self.labels().into_iter().filter_map(|label| self.get(label)).collect()
    }
}

/// What the groups that a crawler reads state. Build it once to ask about many URLs.
#[derive(Debug)]
pub struct Preferences {
    /// One for each spelling.
    pub(super) by_spelling: [PathIndex; Spelling::ALL.len()],
    pub(super) policy: Arc<Policy>,
    lines: Vec<Arc<str>>,
    /// For any one path.
    pub(super) most_labels: usize,
}

impl Preferences {
    pub fn of(robots: &Robots, crawler: &Crawler) -> Self {
        let policy = robots.policy(crawler);
        let mut by_path = Spelling::ALL.map(|_| BTreeMap::<String, PathPreferences>::new());
        let mut lines = Vec::new();
        for line in robots.lines_read(crawler) {
            let Some(signal) = SignalLine::read(robots, line) else { continue };
            let mut path = String::new();
            robots::normalise(signal.path.as_bytes(), policy.dialect(), &mut path);
            // A line whose every pair is void still keeps shorter paths from speaking.
            let combined = by_path[signal.spelling as usize].entry(path).or_default();
            let (place, text) = (robots.place(line.span()), Arc::<str>::from(robots.text(line.span())));
            let start = line.name.start;
            for (label, value) in signal.values {
                let new = Statement { label, value, place: place.clone(), text: text.clone(), start };
                if combined.statements.get(&new.label).is_none_or(|old| old.weight() < new.weight()) {
                    combined.statements.insert(new.label.clone(), new);
                }
            }
            combined.lines.push(place);
            lines.push(text);
        }
        let most_labels = by_path
            .iter()
            .flat_map(BTreeMap::values)
            .map(|combined| combined.statements.len())
            .max()
            .unwrap_or(0);
        Self { by_spelling: by_path.map(PathIndex::new), policy, lines, most_labels }
    }

    /// The text of each preference line, in file order.
    pub fn lines(&self) -> &[Arc<str>] {
        &self.lines
    }

    /// See [`super::at`].
    #[cfg(feature = "cli")]
    pub fn at(&self, url: &str) -> Vec<&Statement> {
        if self.lines.is_empty() || !self.policy.allows(url) {
            return Vec::new();
        }
        self.stated_for(&self.policy.dialect().path(url)).all()
    }

    /// For a path in this dialect's form, or a glob, whether or not it may be fetched.
    pub fn stated_for(&self, text: &str) -> Stated<'_> {
        Stated(self.by_spelling.each_ref().map(|index| index.covering(text)))
    }

    /// Equal for crawlers whose preference lines say the same, wherever they stand.
    pub(super) fn key(&self) -> impl PartialEq {
        self.by_spelling.each_ref().map(|index| Vec::from_iter(index.paths.iter().map(PathPreferences::key)))
    }
}
