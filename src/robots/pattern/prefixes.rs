//! Finds the texts in a sorted list that a URL starts with.
//!
//! Whatever sorts between a URL and one of its prefixes starts with that prefix too. So a binary search finds
//! the last text that does not sort after the URL, and every prefix of the URL is a prefix of that one.

use std::iter::successors;
use std::ops::Range;

const KEY_BYTES: usize = size_of::<u64>();

/// The first bytes of a text as a number, which settles most comparisons. No glob holds the zeros that pad it.
pub fn abbreviated_key(text: &[u8]) -> u64 {
    let padded = || std::array::from_fn(|at| text.get(at).copied().unwrap_or(0));
    u64::from_be_bytes(text.first_chunk().copied().unwrap_or_else(padded))
}

#[derive(Debug)]
struct PrefixEntry<T> {
    span: Range<usize>,
    /// The position of its longest prefix in the list.
    parent: Option<usize>,
    value: T,
}

/// Distinct texts in sorted order, each with a value.
#[derive(Debug)]
pub struct PrefixMap<T> {
    text: Vec<u8>,
    entries: Vec<PrefixEntry<T>>,
    /// The abbreviated key of each entry.
    keys: Vec<u64>,
}

impl<T> PrefixMap<T> {
    pub fn with_capacity(entries: usize, bytes: usize) -> Self {
        Self {
            text: Vec::with_capacity(bytes),
            entries: Vec::with_capacity(entries),
            keys: Vec::with_capacity(entries),
        }
    }

    /// `text` must sort after all that are there.
    pub fn push(&mut self, text: &[u8], value: T) {
        let parent = self.longest_prefix(text, self.entries.len());
        let span = self.text.len()..self.text.len() + text.len();
        self.text.extend_from_slice(text);
        self.entries.push(PrefixEntry { span, parent, value });
        self.keys.push(abbreviated_key(text));
    }

    /// The values of the texts that `text` starts with, the longest first.
    #[inline]
    pub fn prefixes_of(&self, text: &[u8]) -> impl Iterator<Item = &T> + use<'_, T> {
        let key = abbreviated_key(text);
        let end = match self.keys.partition_point(|&other| other <= key) {
            // The keys cannot tell which of several texts is the nearest.
            end @ 2.. if self.keys[end - 2] == key => self.count_up_to(text),
            end => end,
        };
        self.with_prefixes(self.longest_prefix(text, end)).map(|at| &self.entries[at].value)
    }

    /// The values of the first and the last of the texts that start with `text` and go on.
    pub fn extensions_of(&self, text: &[u8]) -> Option<[&T; 2]> {
        let after = &self.entries[self.count_up_to(text)..];
        let extensions = &after[..after.partition_point(|entry| self.text(entry).starts_with(text))];
        Some([&extensions.first()?.value, &extensions.last()?.value])
    }

    fn text(&self, entry: &PrefixEntry<T>) -> &[u8] {
        &self.text[entry.span.clone()]
    }

    /// How many texts do not sort after `text`.
    fn count_up_to(&self, text: &[u8]) -> usize {
        let key = abbreviated_key(text);
        let start = self.keys.partition_point(|&other| other < key);
        let end = self.keys.partition_point(|&other| other <= key);
        start + self.entries[start..end].partition_point(|entry| self.text(entry) <= text)
    }

    fn with_prefixes(&self, position: Option<usize>) -> impl Iterator<Item = usize> {
        successors(position, |&at| self.entries[at].parent)
    }

    /// The longest prefix of `text` among the entry before `end` and its prefixes.
    #[inline]
    fn longest_prefix(&self, text: &[u8], end: usize) -> Option<usize> {
        let nearest = end.checked_sub(1)?;
        let shared = (self.keys[nearest] ^ abbreviated_key(text)).leading_zeros() as usize / 8;
        self.with_prefixes(Some(nearest)).find(|&at| {
            let entry = &self.entries[at];
            entry.span.len() <= shared || shared == KEY_BYTES && text.starts_with(self.text(entry))
        })
    }
}
