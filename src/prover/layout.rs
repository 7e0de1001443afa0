//! Searches the ways to lay the literals of several plain globs side by side or overlapping.
//!
//! The search writes a candidate from left to right. Three things hold in every state:
//!
//! - Each wanted glob, up to its position, covers the text so far.
//! - Each excluded glob has its [`Progress`] through that text, and none is sure to match.
//! - Each byte of the text is one that a wanted literal needed, or a gap (`*`).
//!
//! The last loses no URL. In a URL that answers the question, put a gap for each run of bytes that only
//! stars took. The wanted globs still match. An excluded glob that matched now would have taken each gap
//! with a star, and so would have matched the URL.

use foldhash::HashMap;

use super::{Budget, Proof};
use crate::robots::pattern::Progress;

/// Copying and filing a state, in steps.
const STATE: usize = 16;

/// Keeps a state small. The automaton takes any number.
pub const MOST_WANTED: usize = 8;

/// The position in each wanted glob.
type Positions = [u32; MOST_WANTED];

#[derive(Clone)]
struct LayoutState {
    positions: Positions,
    /// The progress of each excluded glob.
    progress: Vec<Progress>,
    /// The length of the text so far.
    length: usize,
}

/// A glob that all of `wanted` cover and none of `excluded` does. Side-by-side layouts come first.
pub fn search(wanted: &[&str], excluded: &[&str], budget: &Budget) -> Proof<Option<String>> {
    let start = LayoutState {
        positions: Positions::default(),
        progress: vec![Progress::START; excluded.len()],
        length: 0,
    };
    let mut layouts = Layouts {
        wanted,
        excluded,
        budget,
        text: String::with_capacity(wanted.iter().map(|glob| glob.len()).sum()),
        branches: vec![start],
        visited: HashMap::default(),
    };
    while let Some(state) = layouts.branches.pop() {
        // Depth first, so the text of a waiting branch is a prefix of the present one.
        layouts.text.truncate(state.length);
        if layouts.follow(state)? {
            return Ok(Some(layouts.text));
        }
    }
    Ok(None)
}

struct Layouts<'a> {
    wanted: &'a [&'a str],
    excluded: &'a [&'a str],
    budget: &'a Budget,
    text: String,
    branches: Vec<LayoutState>,
    /// The progress with which each branching point has been reached.
    visited: HashMap<Positions, Vec<Vec<Progress>>>,
}

impl Layouts<'_> {
    /// Goes on with no star ending, and leaves a branch wherever one could. True if that gives a candidate.
    fn follow(&mut self, mut state: LayoutState) -> Proof<bool> {
        loop {
            // A gap is never worse than none: it can only break a literal of an excluded glob.
            let only_stars = (0..self.wanted.len()).all(|glob| self.rest(&state, glob).starts_with(b"*"));
            if only_stars && !self.text.ends_with('*') && !self.push(&mut state, b'*')? {
                return Ok(false);
            }
            if self.is_complete(&state) {
                return Ok(true);
            }
            if !self.branch(&state)? || only_stars || !self.take_literal(&mut state)? {
                return Ok(false);
            }
        }
    }

    fn rest(&self, state: &LayoutState, glob: usize) -> &[u8] {
        &self.wanted[glob].as_bytes()[state.positions[glob] as usize..]
    }

    fn is_complete(&self, state: &LayoutState) -> bool {
        let mut excluded = self.excluded.iter().zip(&state.progress);
        (0..self.wanted.len()).all(|glob| matches!(self.rest(state, glob), b"" | b"*"))
            && !excluded.any(|(glob, progress)| progress.matches_now(glob.as_bytes()))
    }

    /// A final star need not end, as it also matches nothing.
    fn star_can_end(&self, state: &LayoutState, glob: usize) -> bool {
        matches!(self.rest(state, glob), [b'*', _, ..])
    }

    /// Leaves a branch for each star that can end here. False if an earlier state was no worse.
    ///
    /// Equal positions allow the same endings. If no excluded glob had got further then, each ending that
    /// works from here works from there, and that state's branches are searched in full.
    fn branch(&mut self, state: &LayoutState) -> Proof<bool> {
        let endings = (0..self.wanted.len()).filter(|&glob| self.star_can_end(state, glob)).count();
        if endings == 0 {
            return Ok(true);
        }
        let earlier = self.visited.entry(state.positions).or_default();
        let excluded = self.excluded.len();
        self.budget.spend((STATE + excluded) * (1 + endings) + earlier.len() * excluded)?;
        let is_no_worse = |old: &Vec<Progress>| {
            old.iter().zip(&state.progress).all(|(old, new)| old.is_no_further_than(*new))
        };
        if earlier.iter().any(is_no_worse) {
            return Ok(false);
        }
        earlier.push(state.progress.clone());
        for glob in (0..self.wanted.len()).rev() {
            if self.star_can_end(state, glob) {
                let mut branch = state.clone();
                branch.positions[glob] += 1;
                self.branches.push(branch);
            }
        }
        Ok(true)
    }

    /// Adds the byte that the globs in a literal need next. False if they differ, or one has ended.
    fn take_literal(&mut self, state: &mut LayoutState) -> Proof<bool> {
        let mut needed = None;
        for glob in 0..self.wanted.len() {
            match *self.rest(state, glob) {
                [b'*', ..] => {}
                [byte, ..] if *needed.get_or_insert(byte) == byte => state.positions[glob] += 1,
                _ => return Ok(false),
            }
        }
        match needed {
            Some(byte) => self.push(state, byte),
            None => Ok(false),
        }
    }

    /// False if an excluded glob now matches whatever follows, so that no ending can help.
    fn push(&mut self, state: &mut LayoutState, byte: u8) -> Proof<bool> {
        self.budget.spend(1 + self.excluded.len())?;
        self.text.push(char::from(byte));
        state.length = self.text.len();
        for (glob, progress) in self.excluded.iter().zip(&mut state.progress) {
            *progress = progress.step(glob.as_bytes(), byte, |steps| self.budget.spend(steps))?;
            if progress.matches_always(glob.as_bytes()) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
