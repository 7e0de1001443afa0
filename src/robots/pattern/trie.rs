//! A radix tree over the heads of globs.

use std::ops::Range;

const WORD: usize = size_of::<u64>();

/// This many siblings are compared at once.
const SCAN: usize = size_of::<u128>();

/// The head of a glob, ordered by its text and then by the glob's number.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Key<'a> {
    /// The first bytes as a number, which settles most comparisons.
    start: u128,
    text: &'a [u8],
    pub id: u32,
}

impl<'a> Key<'a> {
    #[inline]
    pub fn new(text: &'a [u8], id: u32) -> Self {
        let start = text.first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; _];
            padded[..text.len()].copy_from_slice(text);
            padded
        });
        Self { start: u128::from_be_bytes(start), text, id }
    }

    #[inline]
    pub fn has_same_text(&self, other: &Self) -> bool {
        self.start == other.start && self.text == other.text
    }

    #[inline]
    fn shared_length(&self, other: &Self) -> u32 {
        match self.start ^ other.start {
            0 => shared_length(self.text, other.text) as u32,
            // No text holds a zero, so padding never counts as shared here.
            unlike => unlike.leading_zeros() / u8::BITS,
        }
    }
}

/// Positions count in the sorted list of keys that the tree was built from.
#[derive(Clone, Debug, Default)]
pub struct Node {
    /// The keys that end here.
    pub own: Range<u32>,
    /// `own.end..below_end` are the longer keys that start with this one.
    pub below_end: u32,
    /// The length of this node's key.
    pub depth: u32,
    children: Range<u32>,
    /// The nearest node above that has keys of its own.
    above: Option<u32>,
}

#[derive(Debug, Default)]
pub struct Trie {
    nodes: Vec<Node>,
    /// The byte that leads to each node, apart from the nodes so that siblings are scanned many at a time.
    first_bytes: Vec<u8>,
}

impl Trie {
    /// `keys` must be sorted.
    pub fn new(keys: &[Key<'_>]) -> Self {
        let mut trie = Self {
            nodes: Vec::with_capacity(keys.len() * 2),
            first_bytes: Vec::with_capacity(keys.len() * 2 + SCAN),
        };
        // What each key shares with the next. The last shares nothing, which ends every scan.
        let mut shared: Vec<u32> = Vec::with_capacity(keys.len());
        shared.extend(keys.array_windows().map(|[key, next]| key.shared_length(next)));
        shared.push(0);
        if !keys.is_empty() {
            let depth = shared[..keys.len() - 1].iter().fold(keys[0].text.len() as u32, |a, &b| a.min(b));
            trie.push(keys, 0..keys.len(), depth, 0, None);
        }
        // Breadth first, so that siblings stand together.
        let mut next = 0;
        while let Some(Node { own, below_end, depth, above, .. }) = trie.nodes.get(next).cloned() {
            let above = if own.is_empty() { above } else { Some(next as u32) };
            let (first_child, mut start) = (trie.nodes.len() as u32, own.end as usize);
            while start < below_end as usize {
                let (mut last, mut child_depth) = (start, keys[start].text.len() as u32);
                while shared[last] > depth {
                    child_depth = child_depth.min(shared[last]);
                    last += 1;
                }
                trie.push(keys, start..last + 1, child_depth, keys[start].text[depth as usize], above);
                start = last + 1;
            }
            trie.nodes[next].children = first_child..trie.nodes.len() as u32;
            next += 1;
        }
        trie.first_bytes.extend([0; SCAN]);
        trie
    }

    #[inline]
    fn push(&mut self, keys: &[Key<'_>], range: Range<usize>, depth: u32, byte: u8, above: Option<u32>) {
        let own = keys[range.clone()].iter().take_while(|key| key.text.len() == depth as usize).count();
        self.first_bytes.push(byte);
        self.nodes.push(Node {
            own: range.start as u32..(range.start + own) as u32,
            below_end: range.end as u32,
            depth,
            children: 0..0,
            above,
        });
    }

    /// The nodes that `text` leads through, judged by the branching bytes alone: callers compare the keys.
    /// The last may be deeper than `text` is long.
    pub fn path<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = &'a Node> {
        std::iter::successors(self.nodes.first(), move |node| {
            self.child(node, *text.get(node.depth as usize)?)
        })
    }

    #[inline]
    fn child(&self, node: &Node, byte: u8) -> Option<&Node> {
        const ONES: u128 = u128::MAX / 0xFF;
        let (mut start, end) = (node.children.start as usize, node.children.end as usize);
        while start < end {
            let unlike =
                u128::from_le_bytes(*self.first_bytes[start..].first_chunk()?) ^ (ONES * u128::from(byte));
            // The lowest mark is on the first byte that is zero.
            let marks = unlike.wrapping_sub(ONES) & !unlike & (ONES << 7);
            if marks != 0 {
                return self.nodes[..end].get(start + marks.trailing_zeros() as usize / 8);
            }
            start += SCAN;
        }
        None
    }

    /// The nodes whose keys `text` starts with, the longest first. `key` gives the key at a position.
    #[inline]
    pub fn prefixes<'a>(
        &'a self,
        text: &'a [u8],
        key: impl Fn(u32) -> &'a [u8],
    ) -> impl Iterator<Item = &'a Node> {
        // Every key on the way is a prefix of the last, so one comparison settles them all.
        let last = self.path(text).last();
        let shared = last.map_or(0, |node| shared_length(text, key(node.own.start)));
        std::iter::successors(last, |node| self.nodes.get(node.above? as usize))
            .filter(move |node| node.depth as usize <= shared)
    }
}

/// The length of the longest common prefix.
#[inline]
pub fn shared_length(a: &[u8], b: &[u8]) -> usize {
    let mut shared = 0;
    for (a, b) in a.as_chunks::<WORD>().0.iter().zip(b.as_chunks().0) {
        let unlike = u64::from_le_bytes(*a) ^ u64::from_le_bytes(*b);
        if unlike != 0 {
            return shared + unlike.trailing_zeros() as usize / 8;
        }
        shared += WORD;
    }
    shared + a[shared..].iter().zip(&b[shared..]).take_while(|(a, b)| a == b).count()
}
