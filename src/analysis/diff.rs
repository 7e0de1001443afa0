//! What changes between two files, for whom, and through which lines.

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::flips::{Cause, Flips};
use super::other_lines::{self, LineEdit};
use super::{Evidence, Pair};
use crate::check::Diagnostic;
use crate::crawlers::{Crawler, Crowd, Unions};
use crate::file::{File, Place};
use crate::prover::{Proof, Prover, Region, Undecided};
use crate::robots::{Audience, Robots, Rule, allows};
use crate::words::code;

/// How the gate judges a change.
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

/// The rule that decides a change's example in one file.
#[derive(Clone, Debug)]
pub struct Side {
    pub place: Place,
    pub text: String,
    /// Whether these crawlers have it on this side only.
    pub is_cause: bool,
    pub agent_line: Option<Place>,
}

#[derive(Clone, Debug)]
pub struct Change {
    pub crawlers: Crowd,
    pub allows_now: bool,
    pub example: String,
    pub old: Option<Side>,
    pub new: Option<Side>,
    /// How many known pages its cause flips, if they were counted.
    pub pages: Option<usize>,
    pub status: Status,
}

/// Changes that read alike, as when a rule is added to several groups.
pub struct Story<'a> {
    pub change: &'a Change,
    pub crawlers: Crowd,
    /// How many more lost rules the same gained one takes over from.
    pub more_lost: usize,
}

#[derive(Debug)]
pub struct Comparison {
    pub old: Arc<File>,
    pub new: Arc<File>,
    /// The worst first.
    pub changes: Vec<Change>,
    pub other_edits: Vec<LineEdit>,
    pub undecided: Vec<Diagnostic>,
    pub known_pages: usize,
    /// For the best known crawler with any, how many known pages become blocked and how many allowed.
    pub impact: Option<(Crawler, [usize; 2])>,
    /// Whether one side was given the Cloudflare section of the other.
    pub shares_section: bool,
}

/// Where to look for the worst flip of a cause.
pub(super) struct Search<'s> {
    pub flips: &'s Flips<'s>,
    pub cause: &'s Cause<'s>,
    /// Takes the winners on the other side that count.
    pub against: &'s dyn Fn(Option<&Rule>) -> bool,
    known: &'s [String],
    prover: &'s Prover,
}

impl Search<'_> {
    /// A URL in `regions`: a known one, if there is any.
    pub fn example<'r, I: Iterator<Item = Region<'r>>>(
        &self,
        regions: impl Fn() -> I,
    ) -> Proof<Option<String>> {
        let in_region = |region: Region<'_>| self.known.iter().find(|url| region.contains(url)).cloned();
        match (!self.known.is_empty()).then(|| regions().find_map(in_region)).flatten() {
            Some(url) => Ok(Some(url)),
            None => self.prover.first_example(regions(), self.flips.new.dialect()),
        }
    }
}

/// A flip that is worse than a declared one, if the search holds any.
pub(super) type Judge<'j> = &'j dyn Fn(&Search<'_>) -> Proof<Option<(Status, String)>>;

pub(super) struct Builder<'a> {
    pair: &'a Pair,
    evidence: &'a Evidence,
    prover: &'a Prover,
    comparison: Comparison,
    rows: HashMap<(Status, Option<usize>, Option<usize>, String), usize>,
    /// For each change, the classes of crawlers that it has been found for.
    classes: Vec<Vec<Crowd>>,
}

impl<'a> Builder<'a> {
    pub fn new(pair: &'a Pair, evidence: &'a Evidence, prover: &'a Prover) -> Self {
        let comparison = Comparison {
            old: pair.old.file().clone(),
            new: pair.new.file().clone(),
            changes: Vec::new(),
            other_edits: other_lines::edits(&pair.old, &pair.new),
            undecided: Vec::new(),
            known_pages: evidence.pages,
            impact: None,
            shares_section: pair.old.is_behind_section() || pair.new.is_behind_section(),
        };
        Self { pair, evidence, prover, comparison, rows: HashMap::default(), classes: Vec::new() }
    }

    /// Adds a change for each cause that flips a URL for `class`, whose policies `flips` compares.
    pub fn add(&mut self, class: &[&Crawler], flips: &Flips<'_>, judge: Judge<'_>) {
        let (mut shown, class) = (HashSet::default(), Crowd::of(class.iter().copied()));
        let watch = self.evidence.watch(self.pair, &class[0]);
        if self.comparison.impact.is_none() {
            self.comparison.impact =
                watch.and_then(|watch| Some((class[0].clone(), self.evidence.impact(watch)?)));
        }
        for cause in flips.causes() {
            let (pages, known) = watch.map(|watch| self.evidence.flipped_by(watch, &cause)).unzip();
            let known = known.unwrap_or_default();
            let worst = |against: &dyn Fn(Option<&Rule>) -> bool| {
                let search = Search { flips, cause: &cause, against, known, prover: self.prover };
                let Some(example) = search.example(|| flips.regions(&cause, |region| region, against))?
                else {
                    return Ok(None);
                };
                Ok(Some(judge(&search)?.unwrap_or((Status::Declared, example))))
            };
            let found = if cause.is_gained {
                worst(&|_| true)
            } else {
                // A gained winner has a change of its own, so a lost rule is shown with one only if nothing else shows it.
                let is_gained = |winner: Option<&Rule>| winner.is_some_and(|rule| flips.is_cause(rule, true));
                worst(&|winner| !is_gained(winner)).and_then(|alone| match alone {
                    None if !shown.contains(&cause.rule.id) => worst(&is_gained),
                    alone => Ok(alone),
                })
            };
            match found {
                Ok(Some((status, example))) => {
                    shown.extend(flips.old.decide(&example).map(|rule| rule.id));
                    self.push(&class, flips, status, example, pages);
                }
                Ok(None) => {}
                Err(Undecided) => {
                    let robots = if cause.is_gained { &self.pair.new } else { &self.pair.old };
                    let whether = format!("{} changes a verdict", code(robots.spell(cause.rule)));
                    self.comparison
                        .undecided
                        .push(Diagnostic::undecided(robots.place(cause.rule.value.clone()), &whether));
                    if self.prover.is_spent() {
                        return;
                    }
                }
            }
        }
    }

    fn push(
        &mut self,
        class: &Crowd,
        flips: &Flips<'_>,
        status: Status,
        example: String,
        pages: Option<usize>,
    ) {
        let (old, new) = (flips.old.decide(&example), flips.new.decide(&example));
        let (changes, start) = (&mut self.comparison.changes, |rule: &Rule| rule.span.start);
        let row = *self
            .rows
            .entry((status, old.map(start), new.map(start), example.clone()))
            .or_insert(changes.len());
        let side = |robots: &Robots, rule: &Rule, is_new| Side {
            place: robots.place(rule.value.clone()),
            text: robots.spell(rule),
            is_cause: flips.is_cause(rule, is_new),
            agent_line: robots.agent_line_above(&class[0], rule).map(|line| robots.place(line.span())),
        };
        // Crawlers that meet the same two lines, but gain or lose different ones, need different declarations.
        let causes = (
            old.is_some_and(|rule| flips.is_cause(rule, false)),
            new.is_some_and(|rule| flips.is_cause(rule, true)),
        );
        let row = if changes.get(row).is_some_and(|change| change.causes() == causes) {
            row
        } else {
            changes.len()
        };
        if row == changes.len() {
            let (allows_now, old) = (allows(new), old.map(|rule| side(&self.pair.old, rule, false)));
            let new = new.map(|rule| side(&self.pair.new, rule, true));
            changes.push(Change { crawlers: class.clone(), allows_now, example, old, new, pages, status });
            self.classes.push(Vec::new());
        }
        changes[row].pages = changes[row].pages.max(pages);
        self.classes[row].push(class.clone());
    }

    pub fn finish(mut self) -> Comparison {
        let mut unions = Unions::default();
        for (change, classes) in self.comparison.changes.iter_mut().zip(&self.classes) {
            change.crawlers = unions.of(classes);
        }
        self.comparison.changes.sort_by_cached_key(|change| {
            let prominence = change.crawlers[0].prominence();
            let is_minor = !change.crawlers[0].is_main_search();
            (
                Reverse(change.status),
                is_minor,
                change.allows_now,
                prominence,
                Reverse(change.pages),
                change.example != "/",
            )
        });
        self.comparison
    }
}

impl Change {
    /// Whether the old rule is lost, and whether the new one is gained.
    fn causes(&self) -> (bool, bool) {
        let is_cause = |side: &Option<Side>| side.as_ref().is_some_and(|side| side.is_cause);
        (is_cause(&self.old), is_cause(&self.new))
    }

    /// The rule that the change is named after, and whether it was added.
    pub fn cause(&self) -> Option<(&Side, bool)> {
        let gained = self.new.as_ref().filter(|side| side.is_cause).map(|side| (side, true));
        gained.or(self.old.as_ref().map(|side| (side, false)))
    }

    pub fn direction(&self) -> &'static str {
        if self.allows_now { "newly-allowed" } else { "newly-blocked" }
    }
}

impl Comparison {
    /// The changes, with no gate.
    pub fn of(pair: &Pair, audience: &Audience, evidence: &Evidence, prover: &Prover) -> Self {
        let mut builder = Builder::new(pair, evidence, prover);
        for class in audience.classes(|crawler| (pair.old.policy_key(crawler), pair.new.policy_key(crawler)))
        {
            let (old, new) = (pair.old.policy(class[0]), pair.new.policy(class[0]));
            builder.add(&class, &Flips::new(&old, &new), &|_| Ok(None));
        }
        builder.finish()
    }

    pub fn is_proved_equal(&self) -> bool {
        self.changes.is_empty() && self.undecided.is_empty()
    }

    pub fn stories<'s>(&'s self) -> Vec<Story<'s>> {
        fn text(side: &Option<Side>) -> Option<(&str, bool)> {
            side.as_ref().map(|side| (side.text.as_str(), side.is_cause))
        }
        let alike = crate::grouping::by_key(&self.changes, |change| {
            (change.status, text(&change.old), text(&change.new), &change.example)
        });
        let mut unions = Unions::default();
        let story = |changes: Vec<_>| Story {
            change: changes[0],
            crawlers: unions.of(changes.iter().map(|change: &&Change| &change.crawlers)),
            more_lost: 0,
        };
        let stories: Vec<Story<'_>> = alike.into_iter().map(story).collect();
        // A new group with `Allow: /` is one piece of news, however many rules it leaves behind.
        let by_gain = crate::grouping::by_key(
            stories.into_iter().enumerate(),
            |(at, Story { change, crawlers, .. })| {
                text(&change.new)
                    .filter(|(_, is_cause)| *is_cause)
                    .map(|gained| (change.status, gained, crawlers.clone()))
                    .ok_or(*at)
            },
        );
        let fold = |mut run: Vec<(usize, Story<'s>)>| {
            run[0].1.more_lost = run[1..].iter().filter(|(_, story)| story.change.causes().0).count();
            run.swap_remove(0).1
        };
        by_gain.into_iter().map(fold).collect()
    }
}
