//! A radix tree over the heads of globs.

use std::ops::Range;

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
}

#[derive(Debug, Default)]
pub struct Trie {
    nodes: Vec<Node>,
    /// The byte that leads to each node, apart from the nodes so that siblings are scanned at once.
    first_bytes: Vec<u8>,
}

impl Trie {
    /// `keys` must be sorted.
    pub fn new(keys: &[&[u8]]) -> Self {
        let mut trie = Self { nodes: Vec::with_capacity(keys.len() * 2), first_bytes: Vec::new() };
        if !keys.is_empty() {
            trie.push(keys, 0..keys.len(), 0);
        }
        let mut next = 0;
        while let Some(Node { own, below_end, depth, .. }) = trie.nodes.get(next).cloned() {
            let (mut start, end, depth) = (own.end as usize, below_end as usize, depth as usize);
            let first_child = trie.nodes.len() as u32;
            while start < end {
                let length = keys[start..end].partition_point(|key| key[depth] == keys[start][depth]);
                trie.push(keys, start..start + length, depth);
                start += length;
            }
            trie.nodes[next].children = first_child..trie.nodes.len() as u32;
            next += 1;
        }
        trie
    }

    fn push(&mut self, keys: &[&[u8]], range: Range<usize>, known: usize) {
        let (first, last) = (keys[range.start], keys[range.end - 1]);
        let depth = match range.len() {
            1 => first.len(),
            _ => known + first[known..].iter().zip(&last[known..]).take_while(|(a, b)| a == b).count(),
        };
        let own = keys[range.clone()].iter().take_while(|key| key.len() == depth).count();
        self.first_bytes.push(first.get(known).copied().unwrap_or_default());
        self.nodes.push(Node {
            own: range.start as u32..(range.start + own) as u32,
            below_end: range.end as u32,
            depth: depth as u32,
            children: 0..0,
        });
    }

    /// The nodes that `text` leads through, judged by the branching bytes alone: callers compare the keys.
    /// The last may be deeper than `text` is long.
    pub fn path<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = &'a Node> {
        std::iter::successors(self.nodes.first(), move |node| {
            let byte = *text.get(node.depth as usize)?;
            let children = node.children.start as usize..node.children.end as usize;
            let child = self.first_bytes[children.clone()].iter().position(|&first| first == byte)?;
            self.nodes.get(children.start + child)
        })
    }
}
