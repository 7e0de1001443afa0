//! Follows a glob through a text, a byte at a time.
//!
//! A placeholder that takes its first chance can spoil a later literal, so one position does not say all,
//! as it does in a plain glob. Every place that the glob can be at is kept.

use super::placeholder::{Phase, Placeholder};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct GlobPlace {
    /// The byte of the glob that reads next.
    at: u32,
    phase: Phase,
}

/// Sorted, and with none before the last star reached: that star takes whatever they could.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Places(Vec<GlobPlace>);

impl Places {
    pub fn start(glob: &[u8]) -> Self {
        let mut places = Self::default();
        places.enter(glob, 0);
        places
    }

    /// Writes the places after `byte` to `next`, whose memory is reused.
    pub fn step(&self, glob: &[u8], byte: u8, next: &mut Self) {
        next.0.clear();
        for &GlobPlace { at, phase } in &self.0 {
            let Some(&token) = glob.get(at as usize) else { continue };
            if token == b'*' {
                next.enter(glob, at);
            } else if let Some(placeholder) = Placeholder::of(token) {
                let Some(phase) = placeholder.step(phase, byte) else { continue };
                next.0.push(GlobPlace { at, phase });
                if phase.may_end() {
                    next.enter(glob, at + 1);
                }
            } else if token == byte {
                next.enter(glob, at + 1);
            }
        }
        next.0.sort_unstable();
        next.0.dedup();
        if let Some(star) = next.0.iter().rposition(|place| glob.get(place.at as usize) == Some(&b'*')) {
            next.0.drain(..star);
        }
    }

    fn enter(&mut self, glob: &[u8], at: u32) {
        self.0.push(GlobPlace { at, phase: Phase::Start });
        if glob.get(at as usize) == Some(&b'*') {
            self.enter(glob, at + 1);
        }
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Whether the glob can no longer match.
    pub fn is_lost(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether the glob matches if the text ends here.
    pub fn matches_now(&self, glob: &[u8]) -> bool {
        self.0.last().is_some_and(|place| place.at as usize == glob.len())
    }

    /// Whether the glob matches however the text goes on.
    pub fn matches_always(&self, glob: &[u8]) -> bool {
        self.star(glob).is_some_and(|at| at as usize + 1 == glob.len())
    }

    fn star(&self, glob: &[u8]) -> Option<u32> {
        self.0.first().map(|place| place.at).filter(|&at| glob.get(at as usize) == Some(&b'*'))
    }

    /// The bytes of the glob that can read next: literals and wildcards.
    pub fn tokens<'a>(&'a self, glob: &'a [u8]) -> impl Iterator<Item = u8> + 'a {
        self.0.iter().filter_map(|place| glob.get(place.at as usize).copied())
    }

    /// Whether every ending that escapes the glob from `other` escapes it from here too.
    pub fn is_no_further_than(&self, other: &Self, glob: &[u8]) -> bool {
        let star = other.star(glob).unwrap_or(0);
        self.0.iter().all(|place| place.at < star || other.0.binary_search(place).is_ok())
    }
}

/// Whether all of `text` matches `glob`.
pub fn matches(glob: &[u8], text: &[u8]) -> bool {
    let (mut places, mut next) = (Places::start(glob), Places::default());
    for &byte in text {
        if places.is_lost() || places.matches_always(glob) {
            break;
        }
        places.step(glob, byte, &mut next);
        std::mem::swap(&mut places, &mut next);
    }
    places.matches_now(glob)
}
