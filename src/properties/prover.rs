use proptest::prelude::*;

use super::{URLS, crawlers, glob_matches, naive_winner_in, robots, rules, seeded};
use crate::prover::{Prover, Region, Undecided};
use crate::robots::Verdict;

const GLOB: &str = "/[ab]?(\\*[ab]{1,2}){0,2}\\*?";

#[test]
fn a_spent_budget_gives_no_answer() {
    let (prover, region) = (Prover::with_budget(20), Region::matching("/*a*").within("/*b*"));
    assert_eq!(prover.is_empty(&region), Err(Undecided));
    assert!(prover.is_spent());
    assert_eq!(Prover::default().is_empty(&region), Ok(false));
}

proptest! {
    #![proptest_config(seeded(400))]

    /// Each part is where `wanted` meets one rule, less the stronger rules and `avoided`.
    #[test]
    fn a_region_has_an_example_exactly_when_brute_force_finds_one(
        wanted in GLOB,
        avoided in prop::collection::vec(GLOB, 0..3),
        rules in rules(6),
        crawler in crawlers(),
    ) {
        let policy = robots(&rules).policy(&crawler);
        let is_inside = |url: &str| {
            let matches = |glob: &String| glob_matches(glob.as_bytes(), url.as_bytes());
            matches(&wanted) && !avoided.iter().any(matches)
        };
        let region = avoided.iter().fold(Region::matching(&wanted), |region, glob| region.without(glob));
        let mut winners = Vec::new();
        for (winner, part) in [Verdict::Allowed, Verdict::Blocked].into_iter().flat_map(|allowed| region.clone().split(&policy, allowed)) {
            if let Some(url) = Prover::default().example(&part, crawler.dialect()).unwrap() {
                prop_assert!(is_inside(&url), "{}", url);
                prop_assert_eq!(winner.map(|rule| rule.id), naive_winner_in(crawler.dialect(), &rules, &url), "{}", url);
                winners.push(winner.map(|rule| rule.id));
            }
        }
        for url in URLS.iter().filter(|url| is_inside(url)) {
            prop_assert!(winners.contains(&naive_winner_in(crawler.dialect(), &rules, url)), "missed {}", url);
        }
    }
}
