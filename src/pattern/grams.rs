//! Picks the wildcard globs worth trying, in one pass over a URL.
//!
//! Each glob is filed under four bytes that all of its matches hold. Unlike an automaton, the table costs
//! next to nothing to build, which counts when a run reads a file once and asks few questions.

const GRAM: usize = 4;
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Filed {
    gram: u32,
    id: u32,
    next: u32,
    /// The length of the chain from here.
    load: u32,
}

#[derive(Debug, Default)]
pub struct Grams {
    /// The first of each hash's chain in `filed`.
    buckets: Vec<u32>,
    filed: Vec<Filed>,
}

fn grams(text: &[u8]) -> impl Iterator<Item = u32> {
    text.array_windows::<GRAM>().map(|window| u32::from_le_bytes(*window))
}

impl Grams {
    pub fn with_capacity(globs: usize) -> Self {
        // A sparse table keeps the branch in the pass over a URL predictable.
        let buckets = if globs == 0 { 0 } else { (globs * 32).next_power_of_two().min(1 << 16) };
        Self { buckets: vec![NONE; buckets], filed: Vec::with_capacity(globs) }
    }

    fn bucket(&self, gram: u32) -> usize {
        (gram.wrapping_mul(0x9E37_79B1) >> 16) as usize & (self.buckets.len() - 1)
    }

    fn load(&self, gram: u32) -> u32 {
        self.filed.get(self.buckets[self.bucket(gram)] as usize).map_or(0, |first| first.load)
    }

    /// Files glob `id` under its least used gram. False if its literals are all too short.
    pub fn insert(&mut self, id: u32, glob: &[u8]) -> bool {
        let mut best: Option<(u32, u32)> = None;
        for gram in glob.split(|&byte| byte == b'*').skip(1).flat_map(grams) {
            let load = self.load(gram);
            if best.is_none_or(|(least, _)| load < least) {
                best = Some((load, gram));
            }
            if load == 0 {
                break;
            }
        }
        let Some((load, gram)) = best else { return false };
        let bucket = self.bucket(gram);
        let next = std::mem::replace(&mut self.buckets[bucket], self.filed.len() as u32);
        self.filed.push(Filed { gram, id, next, load: load + 1 });
        true
    }

    /// Calls `each` with the globs whose gram is in `url`.
    pub fn candidates(&self, url: &[u8], mut each: impl FnMut(usize)) {
        // A long URL can repeat a gram thousands of times, and each glob tried reads the URL again.
        const LONG: usize = 256;
        let visit = |gram: u32| {
            let mut next = self.buckets[self.bucket(gram)];
            while let Some(filed) = self.filed.get(next as usize) {
                if filed.gram == gram {
                    each(filed.id as usize);
                }
                next = filed.next;
            }
        };
        if self.filed.is_empty() {
            return;
        }
        let hits = grams(url).filter(|&gram| self.buckets[self.bucket(gram)] != NONE);
        if url.len() <= LONG {
            hits.for_each(visit);
        } else {
            let mut distinct: Vec<u32> = hits.collect();
            distinct.sort_unstable();
            distinct.dedup();
            distinct.into_iter().for_each(visit);
        }
    }
}
