//! The `accept` entries that would declare some changes.

use std::sync::Arc;

use foldhash::HashMap;

use super::accepts::reads_star;
use super::comparison::{Difference, Involvement};
use crate::common::grouping;
use crate::config::{AcceptLine, Selector};
use crate::robots::crawlers::{CrawlerList, STAR, Unions};
use crate::site::Pair;

/// One line, and the crawlers that gain or lose it with no declaration.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub line: AcceptLine,
    /// As `crawlers` takes them. Thousands of lines can share one list.
    pub names: Arc<[String]>,
}

pub fn signatures<'a>(pair: &Pair, differences: impl Iterator<Item = &'a Difference>) -> Vec<Signature> {
    let mut lines = Vec::new();
    for difference in differences {
        for line in difference.causes().filter(|line| line.involvement == Involvement::Changed) {
            lines.push((AcceptLine { side: line.side, text: line.text.clone() }, &difference.crawlers));
        }
    }
    let (mut unions, mut names) = (Unions::default(), HashMap::default());
    let sign = |alike: Vec<(AcceptLine, &CrawlerList)>| {
        let crawlers = unions.of(alike.iter().map(|(_, crawlers)| *crawlers));
        let names = names.entry(crawlers).or_insert_with_key(|crawlers| narrowest_names(pair, crawlers));
        Signature { line: alike[0].0.clone(), names: names.clone() }
    };
    grouping::by_key(lines, |(line, _)| line.clone()).into_iter().map(sign).collect()
}

/// `"*"` is written only when the crawlers that nobody names have the change too.
fn narrowest_names(pair: &Pair, crawlers: &CrawlerList) -> Arc<[String]> {
    let has_star = crawlers.has_star();
    let named = crawlers.iter().filter(|crawler| !has_star || !reads_star(&pair.old, crawler));
    has_star.then(|| STAR.to_owned()).into_iter().chain(named.map(Selector::spell)).collect()
}
