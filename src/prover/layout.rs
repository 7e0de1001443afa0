//! Searches the ways to lay the literals of several globs side by side or overlapping.

use foldhash::HashMap;

use super::progress::Progress;
use super::{Budget, Proof};
use crate::pattern;

/// Copying and filing a state, in steps.
const STATE: usize = 16;

/// An entry or a rule, and a winner in each of up to three files.
const MOST_WANTED: usize = 4;

type Positions = [usize; MOST_WANTED];

#[derive(Clone)]
struct State {
    /// The position in each wanted glob.
    positions: Positions,
    /// The progress of each excluded glob.
    progress: Vec<Progress>,
    /// The length of the text so far.
    length: usize,
}

/// Whether the globs can start alike and end alike, and each takes any of them that is a single URL.
pub fn ends_agree(globs: &[&str]) -> bool {
    let tail = |glob: &'_ str| glob.rfind('*').map_or(0, |star| star + 1);
    globs.iter().enumerate().all(|(at, a)| {
        globs[..at].iter().all(|b| {
            let (head_a, head_b, tail_a, tail_b) =
                (pattern::head(a), pattern::head(b), &a[tail(a)..], &b[tail(b)..]);
            (head_a.starts_with(head_b) || head_b.starts_with(head_a))
                && (tail_a.ends_with(tail_b) || tail_b.ends_with(tail_a))
                && (head_a != *a || pattern::matches(b, a))
                && (head_b != *b || pattern::matches(a, b))
        })
    })
}

/// A glob that all of `wanted` cover and none of `excluded` does. Side-by-side layouts come first.
pub fn search(wanted: &[&str], excluded: &[&str], budget: &Budget) -> Proof<Option<String>> {
    let mut search = Search {
        wanted,
        excluded,
        budget,
        text: String::with_capacity(wanted.iter().map(|glob| glob.len()).sum()),
    };
    let mut visited: HashMap<Positions, Vec<Vec<Progress>>> = HashMap::default();
    let mut stack = vec![State {
        positions: Positions::default(),
        progress: vec![Progress::START; excluded.len()],
        length: 0,
    }];
    'branches: while let Some(mut state) = stack.pop() {
        search.text.truncate(state.length);
        loop {
            let positions = state.positions;
            let stars = || {
                (0..wanted.len())
                    .rev()
                    .filter(|&glob| wanted[glob].as_bytes().get(positions[glob]) == Some(&b'*'))
            };
            let star_count = stars().count();
            let only_stars = star_count == wanted.len();
            if only_stars && !search.text.ends_with('*') && !search.push(&mut state, b'*')? {
                continue 'branches;
            }
            if search.is_complete(&state) {
                return Ok(Some(search.text));
            }
            // A final star need not end, as it also matches nothing.
            let ending = || stars().filter(|&glob| positions[glob] + 1 < wanted[glob].len());
            if ending().next().is_some() {
                let earlier = visited.entry(positions).or_default();
                budget.spend((STATE + excluded.len()) * (1 + star_count) + earlier.len() * excluded.len())?;
                let is_no_worse = |old: &Vec<Progress>| {
                    old.iter().zip(&state.progress).all(|(old, new)| old.is_no_further_than(*new))
                };
                if earlier.iter().any(is_no_worse) {
                    continue 'branches;
                }
                earlier.push(state.progress.clone());
                for glob in ending() {
                    let mut branch = state.clone();
                    branch.positions[glob] += 1;
                    stack.push(branch);
                }
            }
            if only_stars || !search.take_literal(&mut state)? {
                continue 'branches;
            }
        }
    }
    Ok(None)
}

struct Search<'a> {
    wanted: &'a [&'a str],
    excluded: &'a [&'a str],
    budget: &'a Budget,
    text: String,
}

impl Search<'_> {
    fn next(&self, state: &State, glob: usize) -> Option<u8> {
        self.wanted[glob].as_bytes().get(state.positions[glob]).copied()
    }

    fn is_complete(&self, state: &State) -> bool {
        self.wanted.iter().zip(&state.positions).all(|(glob, &at)| matches!(&glob[at..], "" | "*"))
            && !self
                .excluded
                .iter()
                .zip(&state.progress)
                .any(|(glob, progress)| progress.matches_now(glob.as_bytes()))
    }

    /// Adds the byte that the globs in a literal need next. False if they differ, or one has ended.
    fn take_literal(&mut self, state: &mut State) -> Proof<bool> {
        let mut needed = None;
        for glob in 0..self.wanted.len() {
            match self.next(state, glob) {
                Some(b'*') => {}
                Some(byte) if *needed.get_or_insert(byte) == byte => state.positions[glob] += 1,
                _ => return Ok(false),
            }
        }
        needed.map_or(Ok(false), |byte| self.push(state, byte))
    }

    /// False if an excluded glob now matches whatever follows.
    fn push(&mut self, state: &mut State, byte: u8) -> Proof<bool> {
        self.budget.spend(1 + self.excluded.len())?;
        self.text.push(char::from(byte));
        state.length = self.text.len();
        for (glob, progress) in self.excluded.iter().zip(&mut state.progress) {
            *progress = progress.step(glob.as_bytes(), byte, self.budget)?;
            if progress.matches_always(glob.as_bytes()) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
