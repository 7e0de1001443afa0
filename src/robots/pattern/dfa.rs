//! A lazy automaton over a policy's globs, which answers with one table look-up a byte.
//!
//! It is a cache in front of the index. It learns only the transitions that real URLs take, only once a
//! policy has been asked very often, and never for much more time than the index is taking meanwhile.
//! Whatever it does not know, the index answers.

use std::convert::Infallible;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};
use std::sync::{Arc, Mutex, OnceLock};

use foldhash::HashMap;

use super::{GlobIndex, Progress};

/// Fewer URLs than this would not earn back the learning.
const URLS_BEFORE_LEARNING: usize = 200_000;

/// Moving one glob on by a byte is a step. The index takes about this many for a URL.
const STEPS_PER_URL: usize = 16;

/// Looking a state up, in steps.
const FILING: usize = 32;

const MOST_STATES: usize = 1 << 14;

/// In cells of the table.
const CACHE_LINE: usize = 16;

/// Over all states. This many take 4 MB.
const MOST_THREADS: usize = 1 << 18;

/// The state after a transition that has not been learnt. All of its transitions lead back to it.
const UNKNOWN: u32 = 0;
const START: u32 = 1;

/// In [`Table::winners`].
const NOT_LEARNT: u32 = u32::MAX;

#[derive(Debug)]
pub struct Dfa {
    /// The steps that the index has to take before the next URL is learnt. Threads may lose a count.
    debt: AtomicUsize,
    /// Set when the table is full, as it would then miss too often to be worth a pass.
    is_off: AtomicBool,
    table: OnceLock<Box<Table>>,
}

/// Each cell is written once, and reads as unknown until then. So readers need no lock and no ordering.
#[derive(Debug)]
struct Table {
    /// By byte, then by state. Bytes that no glob holds share a column.
    next: [Arc<[AtomicU32]>; 256],
    /// By state: the answer if the URL ends there.
    winners: Box<[AtomicU32]>,
    states: Mutex<States>,
}

/// A glob that can still decide, and how far it has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Thread {
    glob: u32,
    progress: Progress,
}

#[derive(Debug, Default)]
struct States {
    threads: Vec<Arc<[Thread]>>,
    ids: HashMap<Arc<[Thread]>, u32>,
    size: usize,
}

impl Default for Dfa {
    fn default() -> Self {
        Self::after(URLS_BEFORE_LEARNING)
    }
}

impl Dfa {
    /// One that starts to learn once it has been asked about this many URLs.
    pub fn after(urls: usize) -> Self {
        Self { debt: (urls * STEPS_PER_URL).into(), is_off: false.into(), table: OnceLock::new() }
    }

    pub fn off() -> Self {
        Self { is_off: true.into(), ..Self::default() }
    }

    /// The lowest number whose glob matches `url`, or else the number of globs.
    /// `index` is plain, and the same in every call.
    #[inline]
    pub fn first_match(&self, index: &GlobIndex, url: &str) -> usize {
        if !self.is_off.load(Relaxed) {
            match self.table.get().map_or(NOT_LEARNT, |table| table.winner(url)) {
                NOT_LEARNT => self.missed(index, url),
                winner => return winner as usize,
            }
        }
        index.first_match(url, index.len(), |_| true).unwrap_or(index.len())
    }

    fn missed(&self, index: &GlobIndex, url: &str) {
        if let Some(debt) = self.debt.load(Relaxed).checked_sub(STEPS_PER_URL) {
            return self.debt.store(debt, Relaxed);
        }
        match self.table.get_or_init(|| Box::new(Table::new(index))).learn(index, url) {
            Some(steps) => self.debt.store(steps, Relaxed),
            None => self.is_off.store(true, Relaxed),
        }
    }
}

impl Table {
    fn new(index: &GlobIndex) -> Self {
        let bytes = || (0..index.len()).flat_map(|id| index.glob(id).bytes());
        // An odd number of cache lines, or all columns would compete for the same few sets of the cache.
        let capacity = (((8 * bytes().count()).min(MOST_STATES) / CACHE_LINE) | 1) * CACHE_LINE;
        let column = || (0..capacity).map(|_| AtomicU32::new(UNKNOWN)).collect();
        let (shared, mut is_held): (Arc<[AtomicU32]>, _) = (column(), [false; 256]);
        bytes().for_each(|byte| is_held[usize::from(byte)] = true);
        let start = (0..index.len() as u32).map(|glob| Thread { glob, progress: Progress::START }).collect();
        let states = States { threads: vec![Arc::default(), start], ..States::default() };
        Self {
            next: is_held.map(|is_held| if is_held { column() } else { shared.clone() }),
            winners: (0..capacity).map(|_| NOT_LEARNT.into()).collect(),
            states: Mutex::new(states),
        }
    }

    #[inline]
    fn cell(&self, state: u32, byte: u8) -> &AtomicU32 {
        &self.next[usize::from(byte)][state as usize]
    }

    #[inline]
    fn winner(&self, url: &str) -> u32 {
        let state = url.bytes().fold(START, |state, byte| self.cell(state, byte).load(Relaxed));
        self.winners[state as usize].load(Relaxed)
    }

    /// Fills in the transitions that `url` takes, and gives the steps that took. `None` if there is no room.
    #[cold]
    fn learn(&self, index: &GlobIndex, url: &str) -> Option<usize> {
        let Ok(mut states) = self.states.try_lock() else { return Some(0) };
        let (mut state, mut steps, mut threads) = (START, url.len(), Vec::new());
        for byte in url.bytes() {
            let cell = self.cell(state, byte);
            if cell.load(Relaxed) == UNKNOWN {
                steps += FILING + advance(index, &states.threads[state as usize], byte, &mut threads);
                cell.store(self.file(index, &mut states, &threads)?, Relaxed);
            }
            state = cell.load(Relaxed);
        }
        Some(steps)
    }

    /// The state with these threads, which is added if it is new.
    fn file(&self, index: &GlobIndex, states: &mut States, threads: &[Thread]) -> Option<u32> {
        if let Some(&id) = states.ids.get(threads) {
            return Some(id);
        }
        let id = states.threads.len();
        states.size += threads.len();
        let cell = self.winners.get(id).filter(|_| states.size <= MOST_THREADS)?;
        let matches =
            |thread: &&Thread| thread.progress.matches_now(index.glob(thread.glob as usize).as_bytes());
        cell.store(threads.iter().find(matches).map_or(index.len() as u32, |thread| thread.glob), Relaxed);
        let threads: Arc<[Thread]> = threads.into();
        states.threads.push(threads.clone());
        states.ids.insert(threads, id as u32);
        Some(id as u32)
    }
}

/// Writes the threads after `byte` to `next`, and gives the steps that took.
fn advance(index: &GlobIndex, threads: &[Thread], byte: u8, next: &mut Vec<Thread>) -> usize {
    let mut steps = threads.len();
    next.clear();
    for thread in threads {
        let glob = index.glob(thread.glob as usize).as_bytes();
        let Ok(progress) = thread.progress.step::<Infallible>(glob, byte, |more| {
            steps += more;
            Ok(())
        });
        if progress != Progress::Lost {
            next.push(Thread { progress, ..*thread });
        }
        // No later glob can come first any more.
        if progress.matches_always(glob) {
            break;
        }
    }
    steps
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_learns_only_once_it_has_been_asked_often() {
        let (index, dfa) = (GlobIndex::new(["/a*b", "/*"]), Dfa::after(2));
        for _ in 0..3 {
            assert!(dfa.table.get().is_none());
            assert_eq!(dfa.first_match(&index, "/axb"), 0);
        }
        let table = dfa.table.get().unwrap();
        assert_eq!(["/ayb", "/ay", "/b"].map(|url| table.winner(url)), [0, 1, NOT_LEARNT]);
    }

    #[test]
    fn a_full_table_leaves_the_answers_to_the_index() {
        // Each set of letters seen so far is a state of its own.
        let globs: Vec<String> = ('a'..='l').map(|letter| format!("/*{letter}*z")).collect();
        let (index, dfa) = (GlobIndex::new(globs.iter().map(String::as_str)), Dfa::after(0));
        for set in 1..1_usize << globs.len() {
            let letters = ('a'..='l').enumerate().filter(|(at, _)| set >> at & 1 == 1);
            let url = format!("/{}z", letters.map(|(_, letter)| letter).collect::<String>());
            assert_eq!(dfa.first_match(&index, &url), set.trailing_zeros() as usize);
            dfa.debt.store(0, Relaxed);
        }
        assert!(dfa.is_off.load(Relaxed));
    }
}
