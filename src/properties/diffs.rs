use std::collections::BTreeSet;

use proptest::prelude::*;

use super::{Rule, URLS, edited, naive_allows, naive_winner, robots, rules, seeded};
use crate::Crawler;
use crate::Verdict;
use crate::gate::{self, DecidingLine, Difference, Effect};
use crate::robots::CrawlerScope;
use crate::site::{Evidence, Pair};

fn changes(old: &[Rule], new: &[Rule]) -> Vec<Difference> {
    let (pair, scope) =
        (Pair::plain(robots(old), robots(new)), CrawlerScope { crawlers: vec![Crawler::named("FooBot")] });
    let comparison = gate::compare(&pair, &scope, &Evidence::default());
    assert!(comparison.undecided.is_empty());
    comparison.differences
}

fn position(side: &Option<DecidingLine>) -> Option<usize> {
    side.as_ref().and_then(|side| side.place.line()).map(|line| line - 2)
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_file_equals_itself_and_its_shuffle((old, new) in rules(8).prop_flat_map(|rules| (Just(rules.clone()), Just(rules).prop_shuffle()))) {
        prop_assert!(changes(&old, &old).is_empty() && changes(&old, &new).is_empty());
    }

    #[test]
    fn every_change_is_real_and_every_flip_is_reported_by_its_cause((old, new) in edited()) {
        let changes = changes(&old, &new);
        for Difference { example, effect, lines, .. } in &changes {
            let verdict = effect.verdict().unwrap();
            prop_assert_eq!((naive_allows(&old, example), naive_allows(&new, example)), (verdict.blocks(), verdict.allows()));
            prop_assert_eq!((position(&lines.old), position(&lines.new)), (naive_winner(&old, example), naive_winner(&new, example)));
        }
        for url in URLS.iter().filter(|url| naive_allows(&old, url) != naive_allows(&new, url)) {
            let lost = naive_winner(&old, url).filter(|&at| !new.contains(&old[at]));
            let gained = naive_winner(&new, url).filter(|&at| !old.contains(&new[at]));
            prop_assert!(lost.is_none() || changes.iter().any(|change| position(&change.lines.old) == lost), "{}", url);
            prop_assert!(gained.is_none() || changes.iter().any(|change| position(&change.lines.new) == gained), "{}", url);
        }
    }

    #[test]
    fn swapping_the_sides_mirrors_the_causes((old, new) in edited()) {
        let causes = |changes: Vec<Difference>, is_swapped: bool| -> BTreeSet<_> {
            let sides = changes.into_iter().flat_map(|change| [(change.lines.old, false), (change.lines.new, true)].map(|side| (side, change.effect == Effect::Verdict(Verdict::Allowed))));
            let cause = |((side, is_new), allows_now): ((Option<DecidingLine>, bool), bool)| {
                Some((side.filter(|side| side.is_cause())?.text, is_new != is_swapped, allows_now != is_swapped))
            };
            sides.filter_map(cause).collect()
        };
        prop_assert_eq!(causes(changes(&old, &new), false), causes(changes(&new, &old), true));
    }
}
