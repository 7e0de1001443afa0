//! Answers one question: is there a URL that matches these globs and none of those?
//!
//! A candidate is a glob that all the wanted globs cover. Its stars stand for text that no literal holds,
//! so an excluded glob that matches the candidate matches every URL it stands for, and one that does not
//! leaves some. The search starts with no exclusions and takes in each one that spoils a candidate, so it
//! tracks the few that matter and finds those through an index.
//!
//! That argument holds for plain globs. A placeholder can refuse the text that a star stands for, so a
//! question with one goes to an automaton, which takes in exclusions in the same way.

pub mod access;
mod automaton;
mod example;
mod layout;
mod region;

use std::cell::Cell;

pub use region::{Region, every};

use crate::robots::pattern::{self, Dialect, Placeholder, RAW_STAR, ROBOTS_PATH};

/// Steps for one question. Real files need a few thousand.
const QUESTION_BUDGET: usize = 30_000_000;

/// Steps for all questions to one prover, so that many hard ones also end.
const TOTAL_BUDGET: usize = 600_000_000;

/// The cost of a look-up in an index, in steps, besides the length of the text.
const LOOKUP: usize = 16;

/// The prover ran out of budget. Never a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Undecided;

pub type Proof<T> = Result<T, Undecided>;

#[derive(Debug)]
struct Budget(Cell<usize>);

impl Budget {
    fn spend(&self, steps: usize) -> Proof<()> {
        let left = self.0.get();
        self.0.set(left.saturating_sub(steps));
        if steps <= left { Ok(()) } else { Err(Undecided) }
    }
}

#[derive(Debug)]
pub struct Prover {
    total: Budget,
}

impl Default for Prover {
    fn default() -> Self {
        Self::with_budget(TOTAL_BUDGET)
    }
}

impl Prover {
    /// A prover that gives up after `steps` in all.
    pub fn with_budget(steps: usize) -> Self {
        Self { total: Budget(Cell::new(steps)) }
    }

    /// A URL in `region`, or `None` if there is none.
    pub fn example(&self, region: &Region<'_>, dialect: Dialect) -> Proof<Option<String>> {
        let confirms = |url: &str| dialect.path(url) == url && region.contains(url);
        self.ask(|budget| {
            match outline(region, budget)? {
                Outline::Empty => return Ok(None),
                Outline::Candidate(candidate) if let Some(url) = example::fill(&candidate, confirms) => {
                    return Ok(Some(url));
                }
                Outline::Candidate(_) | Outline::Unknown => {}
            }
            let is_placeholder = |last| Placeholder::of(last as u8).is_some();
            let is_open = region.globs().iter().any(|glob| glob.ends_with(is_placeholder));
            Ok(member(region, dialect, budget)?.map(|url| example::polish(&url, is_open, confirms)))
        })
    }

    pub fn is_empty(&self, region: &Region<'_>) -> Proof<bool> {
        self.ask(|budget| match outline(region, budget)? {
            Outline::Empty => Ok(true),
            Outline::Candidate(_) if !region.excludes_placeholder() => Ok(false),
            // A path in any dialect's form is also in Google's.
            _ => Ok(member(region, Dialect::Google, budget)?.is_none()),
        })
    }

    /// Whether `outer` matches every URL that `inner` does.
    pub fn covers(&self, outer: &str, inner: &str) -> Proof<bool> {
        if pattern::matches(outer, inner) {
            return Ok(true);
        }
        // No region holds this URL, so it is tried apart.
        if pattern::matches(inner, ROBOTS_PATH) && !pattern::matches(outer, ROBOTS_PATH) {
            return Ok(false);
        }
        self.is_empty(&Region::matching(inner).without(outer))
    }

    /// Answers one question within its budget, and charges the total.
    fn ask<T>(&self, question: impl FnOnce(&Budget) -> Proof<T>) -> Proof<T> {
        let granted = QUESTION_BUDGET.min(self.total.0.get());
        let budget = Budget(Cell::new(granted));
        let answer = question(&budget);
        self.total.spend(granted - budget.0.get())?;
        answer
    }

    /// A URL in the first of `regions` that has one. An undecided region counts only if none has.
    pub fn first_example<'a>(
        &self,
        regions: impl IntoIterator<Item = Region<'a>>,
        dialect: Dialect,
    ) -> Proof<Option<String>> {
        let mut outcome = Ok(None);
        for region in regions {
            match self.example(&region, dialect) {
                Ok(None) => {}
                Ok(found) => return Ok(found),
                Err(Undecided) if self.is_spent() => return Err(Undecided),
                Err(Undecided) => outcome = Err(Undecided),
            }
        }
        outcome
    }

    pub fn is_spent(&self) -> bool {
        self.total.0.get() == 0
    }
}

/// What the literals and stars of a region say about it.
enum Outline {
    Empty,
    /// A plain glob that the wanted globs cover, and that no exclusion covers alone.
    Candidate(String),
    /// Only the automaton can tell.
    Unknown,
}

fn outline(region: &Region<'_>, budget: &Budget) -> Proof<Outline> {
    let globs = region.globs();
    budget.spend(LOOKUP + globs.iter().map(|glob| glob.len()).sum::<usize>())?;
    if !pattern::may_overlap(globs) {
        return Ok(Outline::Empty);
    }
    // Where one wanted glob lies inside all the others, it is their intersection and the only candidate.
    if let Some(inner) = globs.iter().find(|inner| globs.iter().all(|outer| pattern::matches(outer, inner))) {
        return Ok(match region.excluder(inner) {
            Some(_) => Outline::Empty,
            None if pattern::has_placeholder(inner) => Outline::Unknown,
            None => Outline::Candidate((*inner).to_owned()),
        });
    }
    // The last glob is the one that a split added, after it had looked at the others.
    if globs.last().is_some_and(|glob| region.excluder(glob).is_some()) {
        return Ok(Outline::Empty);
    }
    if globs.len() > layout::MOST_WANTED || globs.iter().any(|glob| pattern::has_placeholder(glob)) {
        return Ok(Outline::Unknown);
    }
    // Leaving an exclusion out only widens the region, so "none" is final. A candidate is final once it has
    // passed them all. No glob spoils twice, since the search avoids it from then on, so the loop ends.
    let mut excluded = Vec::new();
    while let Some(candidate) = layout::search(globs, &excluded, budget)? {
        budget.spend(LOOKUP + candidate.len())?;
        match region.excluder(&candidate) {
            Some(glob) if pattern::has_placeholder(glob) => return Ok(Outline::Unknown),
            Some(glob) => excluded.push(glob),
            None => return Ok(Outline::Candidate(candidate)),
        }
    }
    Ok(Outline::Empty)
}

/// A URL of `region` in the form of `dialect`. Exact for any globs, but slower than an outline.
fn member(region: &Region<'_>, dialect: Dialect, budget: &Budget) -> Proof<Option<String>> {
    let mut excluded: Vec<String> = Vec::new();
    loop {
        let avoided: Vec<&str> = excluded.iter().map(String::as_str).collect();
        let Some(text) = automaton::search(region.globs(), &avoided, budget)? else { return Ok(None) };
        budget.spend(LOOKUP + text.len())?;
        let url = text.replace(RAW_STAR, "*");
        if let Some(glob) = region.excluder(&text) {
            excluded.push(glob.to_owned());
        } else if let Some(part) = dialect.abnormal_part(&url) {
            excluded.push(format!("/*{}*", pattern::literal(part)));
        } else {
            return Ok(Some(url));
        }
    }
}
