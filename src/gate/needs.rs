//! The `accept` entries that would declare some changes.

use std::sync::Arc;

use foldhash::HashMap;

use super::accepts::reads_star;
use super::comparison::{DecidingLine, Difference, Involvement, Status};
use super::view::View;
use crate::common::grouping;
use crate::config::{AcceptLine, Selector};
use crate::robots::Directive;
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
    let (mut lines, mut bases) = (Vec::new(), HashMap::default());
    for difference in differences {
        // The author's line may replace one that was written on the server, which is not theirs to sign.
        let base = pair.base.as_ref().filter(|_| difference.status == Status::Undeclared);
        let crawlers = &difference.crawlers;
        let base = base.map(|base| &*bases.entry(crawlers).or_insert_with(|| View::of(base, &crawlers[0])));
        let is_own = |line: &&DecidingLine| {
            line.involvement == Involvement::Changed
                && !base.is_some_and(|base| base.has_edit(line.side, &Directive::of(&line.text)))
        };
        for line in difference.causes().filter(is_own) {
            lines.push((AcceptLine { side: line.side, text: line.text.clone() }, crawlers));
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
