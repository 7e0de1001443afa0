//! An n-gram index, which picks the wildcard globs worth trying in one pass over a URL.
//!
//! Each glob is filed under four bytes that all of its matches hold. Unlike an automaton, this costs next to
//! nothing to build, which counts when a run reads a file once and asks few questions.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::is_wildcard;

type Gram = [u8; 4];

const FILTER_BITS: u32 = 12;

#[derive(Debug, Default)]
pub struct Grams {
    globs: HashMap<Gram, Vec<usize>>,
    /// A Bloom filter of the grams, which spares most of a URL the look-up.
    filter: Option<Box<[bool; 1 << FILTER_BITS]>>,
}

fn hash(gram: &Gram) -> usize {
    (u32::from_le_bytes(*gram).wrapping_mul(0x9E37_79B1) >> (u32::BITS - FILTER_BITS)) as usize
}

impl Grams {
    /// Files glob `id` under the least used gram of `part`. False if its literals are all too short.
    pub fn insert(&mut self, id: usize, part: &[u8]) -> bool {
        let grams = || part.split(|&byte| is_wildcard(byte)).flat_map(<[u8]>::array_windows);
        let uses = |gram: &&Gram| self.filed_under(gram).len();
        let Some(gram) = grams().find(|gram| uses(gram) == 0).or_else(|| grams().min_by_key(uses)) else {
            return false;
        };
        self.filter.get_or_insert_with(|| Box::new([false; _]))[hash(gram)] = true;
        self.globs.entry(*gram).or_default().push(id);
        true
    }

    /// Calls `each` with the globs whose gram is in `url`, perhaps more than once.
    #[inline]
    pub fn for_each_candidate(&self, url: &[u8], mut each: impl FnMut(usize)) {
        const LONG: usize = 256;
        let Some(filter) = &self.filter else { return };
        let grams = url.array_windows().filter(|gram| filter[hash(gram)]);
        let visit = |gram: &Gram| self.filed_under(gram).iter().for_each(|&id| each(id));
        if url.len() <= LONG {
            grams.for_each(visit);
        } else {
            // A long URL can repeat a gram thousands of times, and each glob tried reads the URL again.
            BTreeSet::from_iter(grams).into_iter().for_each(visit);
        }
    }

    /// Kept out of the loop over a URL, which seldom gets here.
    #[cold]
    fn filed_under(&self, gram: &Gram) -> &[usize] {
        self.globs.get(gram).map_or_default(Vec::as_slice)
    }
}
