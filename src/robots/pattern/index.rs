//! Many globs, searched together.

use std::ops::Range;

use super::grams::Grams;
use super::trie::{Key, Trie};
use super::{ascii, has_placeholder, head, is_wildcard, matches_after_head, starts_with};

/// Up to this many wildcard globs with one head are tried in turn; more go to the gram table.
const TRIED_IN_TURN: usize = 3;

/// From this many wildcard globs on, it pays to look at which bytes a URL holds before any is tried.
const MANY_WILD: usize = 64;

/// Bytes that are 64 apart share a bit, so a set may seem to hold more than it does.
#[derive(Clone, Copy, Debug)]
struct ByteSet(u64);

impl ByteSet {
    fn of(bytes: impl Iterator<Item = u8>) -> Self {
        Self(bytes.fold(0, |set, byte| set | 1 << (byte % 64)))
    }

    fn is_within(self, other: Self) -> bool {
        self.0 & !other.0 == 0
    }
}

/// Where a glob lies in the text of them all.
#[derive(Clone, Copy, Debug, Default)]
struct Slot {
    start: u32,
    head_end: u32,
    end: u32,
}

/// Globs on their way into an index.
#[derive(Default)]
pub struct GlobList {
    text: Vec<u8>,
    slots: Vec<Slot>,
}

impl GlobList {
    pub fn with_capacity(globs: usize, bytes: usize) -> Self {
        Self { text: Vec::with_capacity(bytes), slots: Vec::with_capacity(globs) }
    }

    pub fn push(&mut self, glob: &str) {
        let (head, rest) = glob.as_bytes().split_at(head(glob).len());
        self.push_parts(head, rest);
    }

    /// Adds the glob for all URLs that start with `prefix`, which has no wildcard.
    #[inline]
    pub fn push_prefix(&mut self, prefix: &[u8]) {
        self.push_parts(prefix, b"*");
    }

    #[inline]
    fn push_parts(&mut self, head: &[u8], rest: &[u8]) {
        let start = self.text.len() as u32;
        self.text.extend_from_slice(head);
        self.text.extend_from_slice(rest);
        self.slots.push(Slot { start, head_end: start + head.len() as u32, end: self.text.len() as u32 });
    }
}

/// Globs numbered in the order given. Where several match, the lowest number counts.
#[derive(Debug, Default)]
pub struct GlobIndex {
    text: String,
    slots: Vec<Slot>,
    /// Numbers sorted by head. Among equal heads, those that `grams` does not hold come first.
    by_head: Vec<u32>,
    in_grams: Vec<bool>,
    trie: Trie,
    grams: Grams,
    /// By number, the bytes that each glob's literals hold. Empty unless many globs have wildcards.
    needs: Vec<ByteSet>,
    has_placeholder: bool,
}

impl GlobIndex {
    pub fn new<'a>(globs: impl IntoIterator<Item = &'a str>) -> Self {
        let mut list = GlobList::default();
        globs.into_iter().for_each(|glob| list.push(glob));
        Self::numbered(list, 0..)
    }

    /// `ids` gives the number of each glob, in the order of `list`.
    pub fn numbered(list: GlobList, ids: impl IntoIterator<Item = u32>) -> Self {
        let (text, count) = (ascii(list.text), list.slots.len());
        let (mut slots, mut heads) = (vec![Slot::default(); count], Vec::with_capacity(count));
        for (slot, id) in list.slots.into_iter().zip(ids) {
            slots[id as usize] = slot;
            heads.push(Key::new(&text.as_bytes()[slot.start as usize..slot.head_end as usize], id));
        }
        // Files tend to hold sorted runs, which this sort makes use of.
        heads.sort();

        let is_wild = |key: &&Key<'_>| slots[key.id as usize].end - slots[key.id as usize].head_end > 1;
        let crowded = |run: &[Key<'_>]| {
            let wild = if run.len() > TRIED_IN_TURN { run.iter().filter(is_wild).count() } else { 0 };
            if wild > TRIED_IN_TURN { wild } else { 0 }
        };
        let (mut grams, mut in_grams) = (Grams::default(), vec![false; count]);
        let filed = heads.chunk_by(Key::has_same_text).map(crowded).sum();
        if filed > 0 {
            grams = Grams::with_capacity(filed);
            for run in heads.chunk_by_mut(Key::has_same_text).filter(|run| crowded(run) > 0) {
                for key in &*run {
                    let Slot { start, end, .. } = slots[key.id as usize];
                    in_grams[key.id as usize] =
                        grams.insert(key.id, &text.as_bytes()[start as usize..end as usize]);
                }
                run.sort_by_key(|key| in_grams[key.id as usize]);
            }
        }
        let (trie, by_head) = (Trie::new(&heads), heads.iter().map(|key| key.id).collect());
        let literals = |slot: &Slot| {
            ByteSet::of(
                text[slot.start as usize..slot.end as usize].bytes().filter(|&byte| !is_wildcard(byte)),
            )
        };
        let needs = if filed >= MANY_WILD { slots.iter().map(literals).collect() } else { Vec::new() };
        Self { has_placeholder: has_placeholder(&text), text, slots, by_head, in_grams, trie, grams, needs }
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn has_placeholder(&self) -> bool {
        self.has_placeholder
    }

    pub fn glob(&self, id: usize) -> &str {
        &self.text[self.slots[id].start as usize..self.slots[id].end as usize]
    }

    #[inline]
    fn head_and_rest(&self, id: usize) -> (&[u8], &[u8]) {
        let Slot { start, head_end, end } = self.slots[id];
        self.text.as_bytes()[start as usize..end as usize].split_at((head_end - start) as usize)
    }

    fn is_match(&self, id: usize, url: &[u8]) -> bool {
        starts_with(url, self.head_and_rest(id).0) && self.rest_matches(id, url)
    }

    /// The globs outside the gram table whose heads `url` starts with, in one run for each head.
    #[inline]
    fn by_prefix<'a>(&'a self, url: &'a [u8]) -> impl Iterator<Item = impl Iterator<Item = usize>> {
        let nodes = self.trie.prefixes(url, |position| self.key(position));
        nodes.map(|node| self.ids(node.own.clone()).take_while(|&id| !self.in_grams[id]))
    }

    /// For a URL that is known to start with the glob's head.
    #[inline]
    fn rest_matches(&self, id: usize, url: &[u8]) -> bool {
        let (head, rest) = self.head_and_rest(id);
        if self.has_placeholder && has_placeholder(self.glob(id)) {
            return super::places::matches(rest, &url[head.len()..]);
        }
        rest.len() == 1 || matches_after_head(rest, &url[head.len()..])
    }

    fn ids(&self, positions: Range<u32>) -> impl Iterator<Item = usize> {
        self.by_head[positions.start as usize..positions.end as usize].iter().map(|&id| id as usize)
    }

    /// The lowest number under `limit` that `keep` takes and whose glob matches `url`.
    pub fn first_match(&self, url: &str, limit: usize, keep: impl Fn(usize) -> bool) -> Option<usize> {
        let (url, mut best) = (url.as_bytes(), limit);
        let held = (!self.needs.is_empty()).then(|| ByteSet::of(url.iter().copied()));
        let may_match = |id: usize| held.is_none_or(|held| self.needs[id].is_within(held));
        for run in self.by_prefix(url) {
            for id in run {
                if id >= best {
                    break;
                }
                if may_match(id) && self.rest_matches(id, url) && keep(id) {
                    best = id;
                    break;
                }
            }
        }
        self.grams.candidates(url, |id| {
            if id < best && may_match(id) && self.is_match(id, url) && keep(id) {
                best = id;
            }
        });
        (best < limit).then_some(best)
    }

    /// Every glob that matches `url`, in order.
    pub fn all_matches(&self, url: &str) -> Vec<usize> {
        let url = url.as_bytes();
        let mut ids: Vec<usize> = self.by_prefix(url).flatten().collect();
        self.grams.candidates(url, |id| ids.push(id));
        ids.sort_unstable();
        ids.dedup();
        ids.retain(|&id| self.is_match(id, url));
        ids
    }

    /// Of the numbers `wanted`, the globs whose heads agree with that of `glob`: all that can share a URL with it.
    /// Longer heads come first, since they leave less to clash with.
    pub fn near<'a>(&'a self, glob: &'a str, wanted: Range<usize>) -> impl Iterator<Item = usize> {
        let head = head(glob).as_bytes();
        let Range { start, end } = wanted;
        // A glob with no wildcard is one URL, which no longer head can start.
        let longer = if head.len() < glob.len() && start < end { self.with_longer_head(head) } else { 0..0 };
        let shorter = self.trie.prefixes(head, |position| self.key(position)).flat_map(move |node| {
            // Each of the two runs is sorted by number.
            let own = &self.by_head[node.own.start as usize..node.own.end as usize];
            let (tried_in_turn, filed) = own.split_at(own.partition_point(|&id| !self.in_grams[id as usize]));
            between(tried_in_turn, start..end).chain(between(filed, start..end))
        });
        self.ids(longer).filter(move |id| wanted.contains(id)).chain(shorter)
    }

    /// The positions in `by_head` of the heads that start with `head` and go on.
    fn with_longer_head(&self, head: &[u8]) -> Range<u32> {
        match self.trie.path(head).last() {
            Some(node) if node.depth as usize >= head.len() && self.key(node.own.start).starts_with(head) => {
                let start = if node.depth as usize == head.len() { node.own.end } else { node.own.start };
                start..node.below_end
            }
            _ => 0..0,
        }
    }

    /// The head at a position in `by_head`.
    #[inline]
    fn key(&self, position: u32) -> &[u8] {
        self.head_and_rest(self.by_head[position as usize] as usize).0
    }
}

/// Those of the sorted `ids` that lie in `range`.
fn between(ids: &[u32], range: Range<usize>) -> impl Iterator<Item = usize> {
    let from = &ids[ids.partition_point(|&id| (id as usize) < range.start)..];
    from.iter().map(|&id| id as usize).take_while(move |&id| id < range.end)
}
