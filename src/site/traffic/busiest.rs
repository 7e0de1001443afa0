//! Counts by name, in bounded memory.

use foldhash::HashMap;

/// `Counts` orders from rare to busy. Past the bound, rare names are forgotten, so a count may be too low.
#[derive(Debug, Default)]
pub struct Busiest<Counts>(HashMap<String, Counts>);

const MOST_NAMES: usize = 2000;

impl<Counts: Copy + Default + Ord> Busiest<Counts> {
    pub fn of(&mut self, name: &str) -> &mut Counts {
        if self.0.len() == MOST_NAMES && !self.0.contains_key(name) {
            self.0 =
                self.ranked().take(MOST_NAMES / 2).map(|(name, counts)| (name.to_owned(), counts)).collect();
        }
        self.0.entry(name.to_owned()).or_default()
    }

    /// The busiest first.
    pub fn ranked(&self) -> impl Iterator<Item = (&str, Counts)> {
        let mut all = Vec::from_iter(self.0.iter().map(|(name, counts)| (name.as_str(), *counts)));
        all.sort_by(|(name, counts), (other_name, other)| {
            other.cmp(counts).then_with(|| name.cmp(other_name))
        });
        all.into_iter()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_busy_name_is_found_among_endless_rare_ones() {
        let mut busiest = Busiest::<usize>::default();
        for number in 0..20_000 {
            *busiest.of(&number.to_string()) += 1;
            if number >= 10_000 && number % 10 == 0 {
                *busiest.of("busy") += 1;
            }
        }
        let ranked = Vec::from_iter(busiest.ranked());
        assert!(ranked.len() <= MOST_NAMES);
        assert_eq!(ranked[0], ("busy", 1000));
    }
}
