//! A radix tree over the heads of globs.

use std::ops::Range;

const WORD: usize = size_of::<u64>();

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
    /// The byte that leads to each node, apart from the nodes so that siblings are scanned a word at a time.
    first_bytes: Vec<u8>,
}

impl Trie {
    /// `keys` must be sorted.
    pub fn new(keys: &[&[u8]]) -> Self {
        let mut trie = Self {
            nodes: Vec::with_capacity(keys.len() * 2),
            first_bytes: Vec::with_capacity(keys.len() * 2 + WORD),
        };
        if !keys.is_empty() {
            trie.push(keys, 0..keys.len(), 0, None);
        }
        let mut next = 0;
        while let Some(Node { own, below_end, depth, above, .. }) = trie.nodes.get(next).cloned() {
            let (mut start, end, depth) = (own.end as usize, below_end as usize, depth as usize);
            let above = if own.is_empty() { above } else { Some(next as u32) };
            let first_child = trie.nodes.len() as u32;
            while start < end {
                let length = keys[start..end].partition_point(|key| key[depth] == keys[start][depth]);
                trie.push(keys, start..start + length, depth, above);
                start += length;
            }
            trie.nodes[next].children = first_child..trie.nodes.len() as u32;
            next += 1;
        }
        trie.first_bytes.extend([0; WORD]);
        trie
    }

    fn push(&mut self, keys: &[&[u8]], range: Range<usize>, known: usize, above: Option<u32>) {
        let (first, last) = (keys[range.start], keys[range.end - 1]);
        let depth = match range.len() {
            1 => first.len(),
            _ => known + shared_length(&first[known..], &last[known..]),
        };
        let own = keys[range.clone()].iter().take_while(|key| key.len() == depth).count();
        self.first_bytes.push(first.get(known).copied().unwrap_or_default());
        self.nodes.push(Node {
            own: range.start as u32..(range.start + own) as u32,
            below_end: range.end as u32,
            depth: depth as u32,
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

    fn child(&self, node: &Node, byte: u8) -> Option<&Node> {
        const ONES: u64 = u64::MAX / 0xFF;
        let children = node.children.start as usize..node.children.end as usize;
        let found = children.clone().step_by(WORD).find_map(|start| {
            let unlike =
                u64::from_le_bytes(*self.first_bytes[start..].first_chunk()?) ^ (ONES * u64::from(byte));
            // The lowest mark is on the first byte that is zero.
            let marks = unlike.wrapping_sub(ONES) & !unlike & (ONES << 7);
            (marks != 0).then(|| start + marks.trailing_zeros() as usize / 8)
        });
        found.filter(|at| children.contains(at)).map(|at| &self.nodes[at])
    }

    /// The nodes whose keys `text` starts with, the longest first. `key` gives the key at a position.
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
