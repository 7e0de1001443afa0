//! The entries as globs in one dialect.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use super::Config;
use crate::prover::Prover;
use crate::robots::pattern::{self, Dialect, GlobIndex};

/// One alternative of an entry.
#[derive(Debug)]
pub struct EntryPattern {
    pub entry: usize,
    /// A must-allow pattern speaks of query strings only if it spells one.
    pub skips_queries: bool,
    /// For must-allow: the must-block entries that it lies inside, in order.
    pub inside: Arc<[Enclosure]>,
}

/// A must-block entry that takes in every URL of a must-allow pattern.
#[derive(Clone, Copy, Debug)]
pub struct Enclosure {
    pub entry: usize,
    /// Whether it takes in other URLs too.
    pub is_wider: bool,
}

/// Each pattern `p` is in the index twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    Own,
    /// `p?*`, which an exception or a declaration takes in too.
    WithQuery,
}

#[derive(Clone, Copy, Debug)]
pub struct GlobId {
    pub pattern: usize,
    pub variant: Variant,
}

impl GlobId {
    /// The glob with this number in [`EntryPatterns::index`].
    pub fn of(number: usize) -> Self {
        let variant = if number.is_multiple_of(2) { Variant::Own } else { Variant::WithQuery };
        Self { pattern: number / 2, variant }
    }
}

#[derive(Debug)]
pub struct EntryPatterns {
    pub index: GlobIndex,
    pub all: Vec<EntryPattern>,
    /// The globs of each of `Config::except_lists`.
    pub except_lists: Vec<GlobIndex>,
    /// Matching a glob as text can miss that one of these covers it.
    blocks_with_placeholders: Vec<usize>,
    /// Where the patterns of each entry start, and where the last end.
    starts: Vec<usize>,
}

impl EntryPatterns {
    pub fn new(config: &Config, dialect: Dialect) -> Self {
        let (mut globs, mut all, mut starts) = (Vec::new(), Vec::new(), vec![0]);
        let mut blocks_with_placeholders = Vec::new();
        for (id, entry) in config.entries.iter().enumerate() {
            for glob in globs_of(&entry.alternatives, dialect) {
                let skips_queries = entry.verdict.allows() && !glob.contains(['?', '&', '=']);
                if entry.verdict.blocks() && pattern::has_placeholder(&glob) {
                    blocks_with_placeholders.push(all.len());
                }
                all.push(EntryPattern { entry: id, skips_queries, inside: Arc::default() });
                let with_query = format!("{glob}?*");
                globs.extend([glob, with_query]);
            }
            starts.push(all.len());
        }
        let index_of = |globs: &[String]| GlobIndex::new(globs.iter().map(String::as_str));
        let except_lists =
            config.except_lists.iter().map(|list| index_of(&globs_of(list, dialect))).collect();
        let mut patterns =
            Self { index: index_of(&globs), all, except_lists, blocks_with_placeholders, starts };
        // Shared, since thousands of entries can hold one glob, such as `/`.
        let mut by_glob: HashMap<&str, Arc<[Enclosure]>> = HashMap::default();
        for (id, glob) in globs.iter().step_by(2).enumerate() {
            if config.entries[patterns.all[id].entry].verdict.allows() {
                let inside = by_glob.entry(glob).or_insert_with(|| patterns.blocks_around(glob, config));
                patterns.all[id].inside = inside.clone();
            }
        }
        patterns
    }

    fn blocks_around(&self, glob: &str, config: &Config) -> Arc<[Enclosure]> {
        let mut inside = Vec::new();
        let prover = Prover::default();
        // What cannot be decided is no exception, so the must-block entry is checked in full.
        let covers = |outer, inner| {
            pattern::matches(outer, inner)
                || pattern::has_placeholder(outer) && prover.covers(outer, inner) == Ok(true)
        };
        for outer in self.matching(glob).chain(self.blocks_with_placeholders.iter().copied()) {
            let entry = self.all[outer].entry;
            if config.entries[entry].verdict.blocks() && covers(self.glob(outer), glob) {
                inside.push(Enclosure { entry, is_wider: !covers(glob, self.glob(outer)) });
            }
        }
        inside.sort_unstable_by_key(|outer| (outer.entry, !outer.is_wider));
        inside.dedup_by_key(|outer| outer.entry);
        if inside.is_empty() { Arc::default() } else { inside.into() }
    }

    pub fn of_entry(&self, entry: usize) -> Range<usize> {
        self.starts[entry]..self.starts[entry + 1]
    }

    pub fn glob(&self, pattern: usize) -> &str {
        self.index.glob(2 * pattern)
    }

    /// The patterns that match `text`, which is a URL or a glob.
    pub fn matching(&self, text: &str) -> impl Iterator<Item = usize> + use<> {
        let globs = self.index.all_matches(text).into_iter().map(GlobId::of);
        globs.filter(|glob| glob.variant == Variant::Own).map(|glob| glob.pattern)
    }
}

pub fn globs_of(alternatives: &[String], dialect: Dialect) -> Vec<String> {
    let mut globs = Vec::new();
    for alternative in alternatives {
        pattern::entry_globs(alternative, dialect, |glob| globs.push(glob.to_owned()));
    }
    globs
}
