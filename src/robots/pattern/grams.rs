//! Picks the wildcard globs worth trying, in one pass over a URL.
//!
//! Each glob is filed under four bytes that all of its matches hold. Unlike an automaton, the table costs
//! next to nothing to build, which counts when a run reads a file once and asks few questions.

const GRAM: usize = 4;
const SIEVE_BITS: u32 = 12;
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
    /// Whether any gram has this short hash. Its fixed size spares the pass over a URL all bounds checks.
    sieve: Option<Box<[bool; 1 << SIEVE_BITS]>>,
    filed: Vec<Filed>,
}

fn grams(text: &[u8]) -> impl Iterator<Item = u32> {
    text.array_windows::<GRAM>().map(|window| u32::from_le_bytes(*window))
}

fn hash(gram: u32, bits: u32) -> usize {
    (gram.wrapping_mul(0x9E37_79B1) >> (u32::BITS - bits)) as usize
}

impl Grams {
    pub fn with_capacity(globs: usize) -> Self {
        let buckets = if globs == 0 { 0 } else { (globs * 8).next_power_of_two().min(1 << 16) };
        Self { buckets: vec![NONE; buckets], sieve: None, filed: Vec::with_capacity(globs) }
    }

    fn bucket(&self, gram: u32) -> usize {
        hash(gram, 16) & (self.buckets.len() - 1)
    }

    fn load(&self, gram: u32) -> u32 {
        self.filed.get(self.buckets[self.bucket(gram)] as usize).map_or(0, |first| first.load)
    }

    /// Files glob `id` under its least used gram. False if its literals are all too short.
    pub fn insert(&mut self, id: u32, glob: &[u8]) -> bool {
        let mut best: Option<(u32, u32)> = None;
        for gram in glob.split(|&byte| super::is_wildcard(byte)).skip(1).flat_map(grams) {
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
        self.sieve.get_or_insert_with(|| Box::new([false; _]))[hash(gram, SIEVE_BITS)] = true;
        let next = std::mem::replace(&mut self.buckets[bucket], self.filed.len() as u32);
        self.filed.push(Filed { gram, id, next, load: load + 1 });
        true
    }

    /// Calls `each` with the globs whose gram is in `url`.
    #[inline]
    pub fn candidates(&self, url: &[u8], mut each: impl FnMut(usize)) {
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
        let Some(sieve) = &self.sieve else { return };
        let is_hit = |gram: &u32| sieve[hash(*gram, SIEVE_BITS)];
        if url.len() <= LONG {
            grams(url).filter(is_hit).for_each(visit);
        } else {
            // A long URL can repeat a gram thousands of times, and each glob tried reads the URL again.
            let mut distinct: Vec<u32> = grams(url).filter(is_hit).collect();
            distinct.sort_unstable();
            distinct.dedup();
            distinct.into_iter().for_each(visit);
        }
    }
}
