//! When the site's known pages settle an undeclared change.

use std::cell::{OnceCell, RefCell};

use foldhash::HashMap;

use super::regrouping;
use crate::analysis::{Change, Evidence, Pair, Role};
use crate::common::grouping;
use crate::common::side::{Side, Sides};
use crate::config::Directive;
use crate::robots::crawlers::{Crawler, CrawlerList};
use crate::robots::pattern::Dialect;
use crate::robots::{Key, Rule};

/// Fewer pages than this say nothing of a site.
pub const FEWEST_PAGES: usize = 10;

/// What the known pages say of a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bearing {
    /// Its rule blocks none of them.
    Harmless,
    /// They could settle it, if there were enough.
    TooFewPages,
    /// It is not of the kind that they settle, or it blocks one.
    Unsettled,
}

/// Whether the URLs had an Allow that is gone. Somebody opened them on purpose, listed as pages or not.
fn loses_allow(change: &Change) -> bool {
    let lost = change.old.as_ref().filter(|rule| rule.is_cause() && rule.role != Role::Accepted);
    // `Allow: /` only says what holds anyway.
    lost.is_some_and(|rule| Directive::of(&rule.text).value != "/")
}

pub struct Witness<'a> {
    pair: &'a Pair,
    evidence: &'a Evidence,
    /// For each Disallow, how many more lines the new file has than the old.
    added_lines: OnceCell<HashMap<Directive, isize>>,
    /// Whether any of these crawlers changes group. Most changes share one list.
    moved: RefCell<HashMap<CrawlerList, bool>>,
}

impl<'a> Witness<'a> {
    pub fn new(pair: &'a Pair, evidence: &'a Evidence) -> Self {
        Self { pair, evidence, added_lines: OnceCell::new(), moved: RefCell::default() }
    }

    pub fn bearing(&self, change: &Change) -> Bearing {
        let Some(rule) = change.new.as_ref().filter(|rule| rule.is_cause() && change.verdict.blocks()) else {
            return Bearing::Unsettled;
        };
        let line = Directive::of(&rule.text);
        // `/*?` or `/*/` would take a kind of URL that lists of pages leave out.
        let has_literal = line.value.trim_end_matches('$').contains(|c| !"/?=&*".contains(c));
        if !has_literal || !self.is_added(&line) || loses_allow(change) || self.has_moved(&change.crawlers) {
            Bearing::Unsettled
        } else if !change
            .crawlers
            .iter()
            .all(|crawler| self.evidence.flips.spares_every_page(self.pair, crawler, &line))
        {
            if self.evidence.known.pages == 0 { Bearing::TooFewPages } else { Bearing::Unsettled }
        } else if self.closes_route(&change.crawlers, &line) {
            Bearing::Unsettled
        } else if self.evidence.own_pages() < FEWEST_PAGES {
            Bearing::TooFewPages
        } else {
            Bearing::Harmless
        }
    }

    /// Whether `line` newly blocks a route of the build.
    fn closes_route(&self, crawlers: &CrawlerList, line: &Directive) -> bool {
        let pages = &self.evidence.pages;
        if pages.routes().next().is_none() {
            return false;
        }
        let is_line = |rule: &Rule| Directive::of(&self.pair.new.spell(rule)) == *line;
        let policy_keys =
            |crawler: &&Crawler| Sides::from_fn(|side| self.pair.side(side).policy_key(crawler));
        for alike in grouping::by_key(crawlers.iter(), policy_keys) {
            let Sides { old, new } = Sides::from_fn(|side| self.pair.side(side).policy(alike[0]));
            let is_closed =
                |route| new.decide(&new.dialect().path(route)).is_some_and(is_line) && old.allows(route);
            if pages.routes().any(is_closed) {
                return true;
            }
        }
        false
    }

    fn has_moved(&self, crawlers: &CrawlerList) -> bool {
        let has_moved = |crawler| regrouping::named_move(self.pair, crawler).is_some();
        *self.moved.borrow_mut().entry(crawlers.clone()).or_insert_with(|| crawlers.iter().any(has_moved))
    }

    /// A crawler can also gain a line that was there all along, when its name joins another group.
    fn is_added(&self, line: &Directive) -> bool {
        let added = self.added_lines.get_or_init(|| {
            let mut added = HashMap::default();
            for (side, step) in [(Side::New, 1), (Side::Old, -1)] {
                let robots = self.pair.side(side);
                for line in
                    robots.reading(Dialect::Google).lines.iter().filter(|line| line.key == Key::Disallow)
                {
                    *added.entry(Directive::of(&robots.text(line.span()))).or_default() += step;
                }
            }
            added
        });
        added.get(line).is_some_and(|&lines| lines > 0)
    }
}
