//! Putting a closed site back into search, which needs no declaring.

use crate::analysis::Pair;
use crate::prover::Prover;
use crate::prover::access;
use crate::robots::crawlers::{Crawler, MAIN_SEARCH, STAR};

/// Whether a main search engine had no page at all, and now has the site. What is undecided is not reopened.
pub fn site_reopens(pair: &Pair, prover: &Prover) -> bool {
    MAIN_SEARCH.map(Crawler::named).iter().any(|engine| {
        had_no_page(pair, engine, prover)
            && matches!(access::closing_rule(&pair.new.policy(engine), prover), Ok(None))
    })
}

pub fn had_no_page(pair: &Pair, crawler: &Crawler, prover: &Prover) -> bool {
    let policy = pair.old.policy(crawler);
    !policy.allows("/") && access::allows_no_page(&policy, prover) == Ok(true)
}

/// Whether the crawler was shut out with search. Any other had a ban of its own, which is meant to stay.
pub fn follows_search(pair: &Pair, crawler: &Crawler) -> bool {
    let is_search = |crawler: &Crawler| crawler.purpose() == Some("search");
    is_search(crawler)
        || pair
            .old
            .group_token(crawler)
            .is_some_and(|token| token == STAR || is_search(&Crawler::named(token)))
}
