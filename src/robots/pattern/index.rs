//! Many globs, searched together: by their heads, and where many share a head, by their grams.

use std::ops::Range;

use super::grams::Grams;
use super::prefixes::{PrefixMap, abbreviated_key};
use super::{has_placeholder, head, matches_after_head, places};

/// Up to this many globs with one head are all tried in turn.
const FEW: usize = 3;

/// Where a glob lies in the text of them all.
#[derive(Clone, Copy, Debug, Default)]
struct Offsets {
    start: usize,
    head_end: usize,
    end: usize,
}

/// The globs with one head, as its parts of the index's two lists. Each is ascending.
#[derive(Debug)]
struct Bucket {
    all: Range<usize>,
    tried_in_turn: Range<usize>,
}

/// Numbered globs. Where several match, the lowest number counts.
#[derive(Debug)]
pub struct GlobIndex {
    text: String,
    /// By number.
    offsets: Vec<Offsets>,
    by_head: PrefixMap<Bucket>,
    /// The numbers of the globs, sorted by head.
    all: Vec<usize>,
    /// Those that are not filed in `grams`.
    tried_in_turn: Vec<usize>,
    grams: Grams,
    has_placeholder: bool,
}

impl Default for GlobIndex {
    fn default() -> Self {
        Self::new([])
    }
}

impl GlobIndex {
    /// Numbers the globs in the order given.
    pub fn new<'a>(globs: impl IntoIterator<Item = &'a str>) -> Self {
        Self::numbered(&Vec::from_iter(globs.into_iter().enumerate()))
    }

    /// The numbers count from zero, in any order. A file's order is best, as it often holds sorted runs.
    pub fn numbered(globs: &[(usize, &str)]) -> Self {
        let text: String = globs.iter().map(|&(_, glob)| glob).collect();
        let mut index = Self {
            offsets: vec![Offsets::default(); globs.len()],
            by_head: PrefixMap::with_capacity(globs.len(), text.len()),
            all: Vec::with_capacity(globs.len()),
            tried_in_turn: Vec::with_capacity(globs.len()),
            grams: Grams::default(),
            has_placeholder: has_placeholder(&text),
            text,
        };
        let (mut heads, mut start) = (Vec::with_capacity(globs.len()), 0);
        for &(id, glob) in globs {
            let head = head(glob).as_bytes();
            index.offsets[id] = Offsets { start, head_end: start + head.len(), end: start + glob.len() };
            heads.push(((abbreviated_key(head), head), id));
            start += glob.len();
        }
        heads.sort();
        for same_head in heads.chunk_by(|(a, _), (b, _)| a == b) {
            let ((_, head), _) = same_head[0];
            let bucket = index.new_bucket(same_head.iter().map(|&(_, id)| id));
            index.by_head.push(head, bucket);
        }
        index
    }

    fn new_bucket(&mut self, ids: impl ExactSizeIterator<Item = usize>) -> Bucket {
        let (all, tried_in_turn, are_few) = (self.all.len(), self.tried_in_turn.len(), ids.len() <= FEW);
        for id in ids {
            let Offsets { head_end, end, .. } = self.offsets[id];
            self.all.push(id);
            if are_few || !self.grams.insert(id, &self.text.as_bytes()[head_end..end]) {
                self.tried_in_turn.push(id);
            }
        }
        Bucket { all: all..self.all.len(), tried_in_turn: tried_in_turn..self.tried_in_turn.len() }
    }

    pub fn len(&self) -> usize {
        self.offsets.len()
    }

    pub fn has_placeholder(&self) -> bool {
        self.has_placeholder
    }

    pub fn glob(&self, id: usize) -> &str {
        &self.text[self.offsets[id].start..self.offsets[id].end]
    }

    /// The lowest number under `limit` that `keep` takes and whose glob matches `url`.
    pub fn first_match(&self, url: &str, limit: usize, keep: impl Fn(usize) -> bool) -> Option<usize> {
        let (url, mut best) = (url.as_bytes(), limit);
        for bucket in self.by_head.prefixes_of(url) {
            let mut lower = self.tried_in_turn(bucket).take_while(|&id| id < best);
            best = lower.find(|&id| self.matches_after_head(id, url) && keep(id)).unwrap_or(best);
        }
        self.grams.for_each_candidate(url, |id| {
            if id < best && self.matches(id, url) && keep(id) {
                best = id;
            }
        });
        (best < limit).then_some(best)
    }

    /// Every glob that matches `url`, in order.
    pub fn all_matches(&self, url: &str) -> Vec<usize> {
        let url = url.as_bytes();
        let mut ids: Vec<usize> =
            self.by_head.prefixes_of(url).flat_map(|bucket| self.tried_in_turn(bucket)).collect();
        self.grams.for_each_candidate(url, |id| ids.push(id));
        ids.sort_unstable();
        ids.dedup();
        ids.retain(|&id| self.matches(id, url));
        ids
    }

    /// Of the numbers `wanted`, the globs whose heads agree with that of `glob`: all that can share a URL with it.
    /// Longer heads come first, since they leave less to clash with.
    pub fn near<'a>(&'a self, glob: &'a str, wanted: Range<usize>) -> impl Iterator<Item = usize> {
        let (head, Range { start, end }) = (head(glob).as_bytes(), wanted);
        // A glob with no wildcard is one URL, which no longer head can start.
        let extensions =
            if head.len() < glob.len() && start < end { self.by_head.extensions_of(head) } else { None };
        let longer = extensions.map_or_default(|[first, last]| &self.all[first.all.start..last.all.end]);
        let shorter = self.by_head.prefixes_of(head).flat_map(move |bucket| {
            let ids = &self.all[bucket.all.clone()];
            ids[ids.partition_point(|&id| id < start)..].iter().take_while(move |&&id| id < end)
        });
        longer.iter().filter(move |id| (start..end).contains(id)).chain(shorter).copied()
    }

    fn tried_in_turn(&self, bucket: &Bucket) -> impl Iterator<Item = usize> {
        self.tried_in_turn[bucket.tried_in_turn.clone()].iter().copied()
    }

    fn matches(&self, id: usize, url: &[u8]) -> bool {
        let Offsets { start, head_end, .. } = self.offsets[id];
        url.starts_with(&self.text.as_bytes()[start..head_end]) && self.matches_after_head(id, url)
    }

    /// For a URL that starts with the glob's head.
    #[inline]
    fn matches_after_head(&self, id: usize, url: &[u8]) -> bool {
        let Offsets { start, head_end, end } = self.offsets[id];
        let (rest, url) = (&self.text.as_bytes()[head_end..end], &url[head_end - start..]);
        if self.has_placeholder && has_placeholder(self.glob(id)) {
            places::matches(rest, url)
        } else {
            matches_after_head(rest, url)
        }
    }
}
