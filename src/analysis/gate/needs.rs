//! The `accept` entries that undeclared changes need.

use foldhash::HashMap;

use super::accepts::reads_star;
use crate::analysis::{Change, Comparison, Pair, Role, Status};
use crate::common::grouping;
use crate::config::{AcceptItem, AcceptLine, Selector};
use crate::robots::crawlers::{CrawlerList, STAR, Unions};

/// One line, and the crawlers that gain or lose it with no declaration.
#[derive(Clone, Debug)]
pub struct Need {
    pub line: AcceptLine,
    /// As `crawlers` takes them. Thousands of lines can share one list.
    pub names: std::sync::Arc<[String]>,
}

pub fn of(pair: &Pair, comparison: &Comparison) -> Vec<Need> {
    let undeclared = comparison.changes.iter().filter(|change| change.status == Status::Undeclared);
    Namer::new(pair).needs(undeclared)
}

/// One entry for all the lines that the same crawlers need.
pub fn accept_items(needs: impl IntoIterator<Item = Need>) -> Vec<AcceptItem> {
    let mut items = Vec::new();
    for alike in grouping::by_key(needs, |need| need.names.clone()) {
        let lines =
            grouping::by_key(&alike, |need| &need.line).into_iter().map(|equal| equal[0].line.clone());
        items.push(AcceptItem { crawlers: alike[0].names.to_vec(), lines: lines.collect() });
    }
    items
}

/// Names crawlers as narrowly as an entry can.
pub struct Namer<'a> {
    pair: &'a Pair,
    unions: Unions,
    names: HashMap<CrawlerList, std::sync::Arc<[String]>>,
}

impl<'a> Namer<'a> {
    pub fn new(pair: &'a Pair) -> Self {
        Self { pair, unions: Unions::default(), names: HashMap::default() }
    }

    pub fn needs<'c>(&mut self, changes: impl Iterator<Item = &'c Change>) -> Vec<Need> {
        let mut lines = Vec::new();
        for change in changes {
            for rule in change.causes().filter(|rule| rule.role == Role::Changed) {
                lines.push((AcceptLine { side: rule.side, text: rule.text.clone() }, &change.crawlers));
            }
        }
        let mut needs = Vec::new();
        for alike in grouping::by_key(lines, |(line, _)| line.clone()) {
            let crawlers = self.unions.of(alike.iter().map(|(_, crawlers)| *crawlers));
            needs.push(self.need(alike[0].0.clone(), crawlers));
        }
        needs
    }

    /// `"*"` is written only when the crawlers that nobody names have the change too.
    pub fn need(&mut self, line: AcceptLine, crawlers: CrawlerList) -> Need {
        let names = self.names.entry(crawlers).or_insert_with_key(|crawlers| {
            let has_star = crawlers.has_star();
            let named = crawlers.iter().filter(|crawler| !has_star || !reads_star(self.pair, crawler));
            let mut names: Vec<String> = named.map(Selector::spell).collect();
            if has_star {
                names.insert(0, STAR.to_owned());
            }
            names.into()
        });
        Need { line, names: names.clone() }
    }
}
