//! Searches the URLs themselves, for questions that the layouts of literals do not settle.
//!
//! A state holds the [`Places`] of every glob, so it is a state of their product automaton, which is built
//! only as far as the search goes. States are finite in number, so the search ends.

use foldhash::HashMap;

use super::{Budget, Proof};
use crate::robots::pattern::{self, BYTE_CLASSES, Places};

/// Tried before single bytes, so that a placeholder which nothing constrains gets a word or a number.
const FILLERS: [&str; 2] = [super::example::WORD, "123"];

/// Likewise tried before a bare `%`, so that an escape spells a letter.
const LETTER: &str = "%C3%A9";

/// Moving one place on, in steps.
const PLACE: usize = 2;

/// Copying and filing the places of one glob, in steps.
const FILING: usize = 32;

/// A text that has been reached, as an earlier one and what was added to it.
struct ProductState {
    parent: Option<usize>,
    added: &'static [u8],
    /// Of the wanted globs, then of the excluded ones.
    places: Vec<Places>,
}

/// A URL that all of `wanted` match and none of `excluded` does. Those of fewer pieces come first.
pub fn search(wanted: &[&str], excluded: &[&str], budget: &Budget) -> Proof<Option<String>> {
    let globs: Vec<&[u8]> = wanted.iter().chain(excluded).map(|glob| glob.as_bytes()).collect();
    let places: Vec<Places> = globs.iter().map(|glob| Places::start(glob)).collect();
    let mut product = Product {
        globs,
        wanted: wanted.len(),
        budget,
        next: places.clone(),
        scratch: Places::default(),
        states: vec![ProductState { parent: None, added: &[], places }],
        visited: HashMap::default(),
    };
    let mut current = 0;
    while current < product.states.len() {
        if product.is_complete(current) {
            return Ok(Some(product.text(current)));
        }
        for added in product.moves(current) {
            if product.advance(current, added)? {
                product.file(current, added)?;
            }
        }
        current += 1;
    }
    Ok(None)
}

struct Product<'a> {
    globs: Vec<&'a [u8]>,
    /// How many of `globs`, from the first, are wanted.
    wanted: usize,
    budget: &'a Budget,
    /// In the order reached, which is the order searched.
    states: Vec<ProductState>,
    /// The states with these places in the wanted globs.
    visited: HashMap<Vec<Places>, Vec<usize>>,
    /// What [`Self::advance`] last reached.
    next: Vec<Places>,
    scratch: Places,
}

impl Product<'_> {
    fn is_complete(&self, state: usize) -> bool {
        let mut globs = self.globs.iter().zip(&self.states[state].places).enumerate();
        globs.all(|(id, (glob, places))| places.matches_now(glob) == (id < self.wanted))
    }

    /// What to try next. Bytes that no literal asks for here differ only by class, so one stands for each.
    fn moves(&self, state: usize) -> Vec<&'static [u8]> {
        let tokens = |id: usize| self.states[state].places[id].tokens(self.globs[id]);
        let literals = |id: usize| tokens(id).filter(|&token| !pattern::is_wildcard(token));
        let (mut moves, mut bytes) = (Vec::new(), Vec::new());
        if let Some(strict) = (0..self.wanted).find(|&id| !tokens(id).any(pattern::is_wildcard)) {
            bytes.extend(literals(strict));
        } else {
            moves.extend(FILLERS.into_iter().chain([LETTER]).map(str::as_bytes));
            let asked: Vec<u8> = (0..self.globs.len()).flat_map(literals).collect();
            bytes.extend((0..self.wanted).flat_map(literals));
            bytes.extend(BYTE_CLASSES.iter().filter_map(|class| class.iter().find(|b| !asked.contains(b))));
            bytes.extend(asked);
        }
        for byte in bytes.into_iter().filter_map(as_text) {
            if !moves.contains(&byte) {
                moves.push(byte);
            }
        }
        moves
    }

    /// Reads `added` after the text of `state`. False if no ending can help then: a wanted glob is lost, or
    /// an excluded one matches whatever follows.
    fn advance(&mut self, state: usize, added: &[u8]) -> Proof<bool> {
        for (id, glob) in self.globs.iter().enumerate() {
            let next = &mut self.next[id];
            for (at, &byte) in added.iter().enumerate() {
                let from = if at == 0 { &self.states[state].places[id] } else { &*next };
                self.budget.spend(1 + PLACE * from.count())?;
                from.step(glob, byte, &mut self.scratch);
                std::mem::swap(next, &mut self.scratch);
            }
            let is_hopeless = if id < self.wanted { next.is_lost() } else { next.matches_always(glob) };
            if is_hopeless {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Keeps what was last reached, unless an earlier state was no worse.
    ///
    /// Equal places in the wanted globs allow the same endings. If no excluded glob had got further then,
    /// each ending that works from here works from there.
    fn file(&mut self, parent: usize, added: &'static [u8]) -> Proof<()> {
        let (wanted, excluded) = (&self.next[..self.wanted], self.wanted..self.globs.len());
        let earlier = self.visited.get(wanted).map_or(&[][..], Vec::as_slice);
        self.budget.spend(earlier.len() * excluded.len())?;
        let is_no_worse = |&old: &usize| {
            let old = &self.states[old].places;
            excluded.clone().all(|id| old[id].is_no_further_than(&self.next[id], self.globs[id]))
        };
        if !earlier.iter().any(is_no_worse) {
            self.budget.spend(FILING * (self.wanted + self.globs.len()))?;
            self.visited.entry(wanted.to_vec()).or_default().push(self.states.len());
            self.states.push(ProductState { parent: Some(parent), added, places: self.next.clone() });
        }
        Ok(())
    }

    fn text(&self, state: usize) -> String {
        let backwards = std::iter::successors(Some(state), |&state| self.states[state].parent);
        let pieces: Vec<&[u8]> = backwards.map(|state| self.states[state].added).collect();
        pieces.into_iter().rev().flatten().map(|&byte| char::from(byte)).collect()
    }
}

/// `None` for a byte that no URL holds.
fn as_text(byte: u8) -> Option<&'static [u8]> {
    BYTE_CLASSES.iter().find_map(|class| class.chunks(1).find(|text| text[0] == byte))
}
