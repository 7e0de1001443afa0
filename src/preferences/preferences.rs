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
use crate::robots::{self, Policy, PolicyKey, Robots};

/// The value that one line gives one label. It is shown as `ai-train=no`.
#[derive(Clone, Debug)]
pub struct Statement {
    pub label: Label,
    pub value: Value,
    /// The directive, without its comment.
    pub place: Place,
    pub text: Arc<str>,
    /// Where the line starts in what crawlers receive.
    start: usize,
}

impl Statement {
    /// Whether it withholds some use, as `ai-train=no` does.
    pub fn is_reservation(&self) -> bool {
        self.strictness() > 0
    }

    /// How much it reserves. Zero reserves nothing.
    pub fn strictness(&self) -> usize {
        self.label.strictness(&self.value)
    }

    /// Equal for the statements of one line, among those of one file.
    pub(super) fn line_id(&self) -> usize {
        self.start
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
pub struct Scope {
    /// In the normal form of a rule's pattern.
    path: String,
    pub(super) statements: BTreeMap<Label, Statement>,
    /// Each directive, without its comment.
    lines: Vec<Place>,
}

/// The scopes of one spelling. The first that matches a URL speaks for it.
#[derive(Debug)]
pub(super) struct Layer {
    pub scopes: Vec<Scope>,
    /// The globs of the scopes, in their order.
    pub index: GlobIndex,
    /// The position in `scopes` of each glob.
    owners: Vec<usize>,
}

impl Layer {
    fn new(by_path: BTreeMap<String, Scope>) -> Self {
        let mut scopes: Vec<Scope> =
            by_path.into_iter().map(|(path, scope)| Scope { path, ..scope }).collect();
        // The drafts do not say which of two equally long patterns wins; here the one that reserves more does.
        scopes.sort_by_cached_key(|scope| {
            Reverse((scope.path.len(), scope.statements.values().map(Statement::strictness).sum::<usize>()))
        });
        let (mut globs, mut owners) = (Vec::new(), Vec::new());
        for (position, scope) in scopes.iter().enumerate() {
            let path = if scope.path.is_empty() { "/" } else { &scope.path };
            pattern::rule_globs(path, &mut String::new(), |glob| {
                globs.push(glob.to_owned());
                owners.push(position);
            });
        }
        Self { scopes, index: GlobIndex::new(globs.iter().map(String::as_str)), owners }
    }

    /// The rank of the first glob that covers `text`, which is a URL or a glob.
    pub fn first_covering(&self, text: &str) -> Option<usize> {
        self.index.first_match(text, self.index.len(), |_| true)
    }

    pub fn scope_at(&self, rank: usize) -> &Scope {
        &self.scopes[self.owners[rank]]
    }
}

/// The scope of each spelling that speaks for some URLs.
#[derive(Clone, Copy, Default)]
pub struct Stated<'a>(pub(super) [Option<&'a Scope>; Spelling::ALL.len()]);

impl<'a> Stated<'a> {
    pub fn get(self, label: &Label) -> Option<&'a Statement> {
        let statements = self.0.into_iter().flatten().filter_map(|scope| scope.statements.get(label));
        statements.max_by_key(|statement| statement.weight())
    }

    pub fn strictness(self, label: &Label) -> usize {
        self.get(label).map_or(0, Statement::strictness)
    }

    /// The lines that speak, on whichever labels.
    pub fn lines(self) -> impl Iterator<Item = &'a Place> {
        self.0.into_iter().flatten().flat_map(|scope| &scope.lines)
    }

    pub fn labels(self) -> BTreeSet<&'a Label> {
        self.0.into_iter().flatten().flat_map(|scope| scope.statements.keys()).collect()
    }

    /// The winning statement on each label.
    pub fn all(self) -> Vec<&'a Statement> {
        self.labels().into_iter().filter_map(|label| self.get(label)).collect()
    }
}

/// Equal for crawlers whose preference lines say the same, wherever they stand.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SignalKey(Vec<ScopeKey>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct ScopeKey {
    spelling: Spelling,
    path: String,
    values: Vec<(Label, Value)>,
}

/// What the groups that a crawler reads state. Build it once to ask about many URLs.
#[derive(Debug)]
pub struct Preferences {
    /// One for each spelling.
    pub(super) layers: [Layer; Spelling::ALL.len()],
    pub(super) policy: Arc<Policy>,
    lines: Vec<Arc<str>>,
    /// In any one scope.
    pub(super) most_labels: usize,
}

impl Preferences {
    pub fn of(robots: &Robots, crawler: &Crawler) -> Self {
        let PolicyKey { dialect, groups } = robots.policy_key(crawler);
        let reading = robots.reading(dialect);
        let mut by_path = Spelling::ALL.map(|_| BTreeMap::<String, Scope>::new());
        let mut lines = Vec::new();
        for line in groups.iter().flat_map(|&group| &reading.lines[reading.groups[group].lines.clone()]) {
            let Some(signal) = SignalLine::read(robots, line) else { continue };
            let mut path = String::new();
            robots::normalise(signal.path.as_bytes(), dialect, &mut path);
            // A line whose every pair is void still keeps shorter paths from speaking.
            let scope = by_path[signal.spelling as usize].entry(path).or_default();
            let (place, text) = (robots.place(line.span()), Arc::<str>::from(robots.text(line.span())));
            for (label, value) in signal.values {
                let new = Statement {
                    label,
                    value,
                    place: place.clone(),
                    text: text.clone(),
                    start: line.name.start,
                };
                if scope.statements.get(&new.label).is_none_or(|old| old.weight() < new.weight()) {
                    scope.statements.insert(new.label.clone(), new);
                }
            }
            scope.lines.push(place);
            lines.push(text);
        }
        let most_labels =
            by_path.iter().flat_map(BTreeMap::values).map(|scope| scope.statements.len()).max().unwrap_or(0);
        Self { layers: by_path.map(Layer::new), policy: robots.policy(crawler), lines, most_labels }
    }

    /// The text of each preference line, in file order.
    pub fn lines(&self) -> &[Arc<str>] {
        &self.lines
    }

    /// See [`super::at`].
    pub fn at(&self, url: &str) -> Vec<&Statement> {
        if self.lines.is_empty() || !self.policy.allows(url) {
            return Vec::new();
        }
        self.stated_for(&self.policy.dialect().path(url)).all()
    }

    /// For a path in this dialect's form, or a glob, whether or not it may be fetched.
    pub fn stated_for(&self, text: &str) -> Stated<'_> {
        Stated(
            self.layers.each_ref().map(|layer| layer.first_covering(text).map(|rank| layer.scope_at(rank))),
        )
    }

    pub fn key(&self) -> SignalKey {
        let mut scopes = Vec::new();
        for (spelling, layer) in Spelling::ALL.into_iter().zip(&self.layers) {
            for Scope { path, statements, .. } in &layer.scopes {
                let values = statements.values().map(|stated| (stated.label.clone(), stated.value.clone()));
                scopes.push(ScopeKey { spelling, path: path.clone(), values: values.collect() });
            }
        }
        SignalKey(scopes)
    }
}
