//! Finds the must-block entry that declares a new Disallow, and proves that it would hold.

use std::cell::OnceCell;

use foldhash::{HashMap, HashSet};

use crate::analysis::{Expectations, Pair, Site};
use crate::config::{self, Entry, Selector};
use crate::prover::access;
use crate::prover::{Prover, Region};
use crate::robots::Verdict;
use crate::robots::crawlers::{Crawler, CrawlerList};
use crate::robots::pattern;

/// A longer list of names is no help.
const MOST_NAMED: usize = 200;

/// Crawlers that the new file and the expectations treat alike.
struct Class<'a> {
    first: &'a Crawler,
    /// The sets that take in any of them.
    sets: HashSet<Selector>,
}

pub struct Suggester<'a> {
    site: &'a Site<'a>,
    pair: &'a Pair,
    classes: OnceCell<Vec<Class<'a>>>,
    /// The sets that take in all of a list in both files, the broadest last.
    shared_sets: HashMap<CrawlerList, Vec<Selector>>,
    /// Advice must not use up the budget of the verdict.
    prover: Prover,
}

impl<'a> Suggester<'a> {
    pub fn new(site: &'a Site<'a>, pair: &'a Pair) -> Self {
        Self {
            site,
            pair,
            classes: OnceCell::new(),
            shared_sets: HashMap::default(),
            prover: Prover::default(),
        }
    }

    /// YAML for the broadest entry that says what `rule` does to `crawlers`.
    pub fn must_block(&mut self, rule: &str, crawlers: &CrawlerList) -> Option<String> {
        let text = config::entry_for_rule(rule.strip_prefix("Disallow: ")?, Verdict::Blocked)?;
        let alternatives = Entry::expand(&text, Verdict::Blocked, &[]).ok()?;
        let pair = self.pair;
        self.shared_sets.entry(crawlers.clone()).or_insert_with(|| shared_sets(pair, crawlers));

        let holds = |crawler: &Crawler| self.holds(&alternatives, crawler);
        let holds_for_set = |set: &&Selector| {
            self.classes().iter().all(|class| !class.sets.contains(*set) || holds(class.first))
        };
        let names = match self.shared_sets[crawlers].iter().rev().find(holds_for_set) {
            Some(set) => vec![set.to_string()],
            None if crawlers.len() <= MOST_NAMED
                && crawlers.iter().all(|one| config::can_expect_of(one) && holds(one)) =>
            {
                crawlers.tokens()
            }
            None => return None,
        };
        Some(format!("expect:\n{}", config::expect_item(&names, &[], &[text])))
    }

    fn classes(&self) -> &[Class<'a>] {
        let (site, robots) = (self.site, &self.pair.new);
        self.classes.get_or_init(|| {
            let key =
                |crawler| (robots.rule_set(crawler), Expectations::membership(site.config, crawler, robots));
            let class = |crawlers: Vec<&'a Crawler>| Class {
                first: crawlers[0],
                sets: crawlers.iter().flat_map(|crawler| Selector::naming(crawler, robots)).collect(),
            };
            site.scope.classes(key).into_iter().map(class).collect()
        })
    }

    /// The entry must be met, and must not silence any part of a must-allow entry.
    fn holds(&self, alternatives: &[String], crawler: &Crawler) -> bool {
        let policy = self.pair.new.policy(crawler);
        let expectations = Expectations::of(self.site.config, crawler, &self.pair.new);
        let mut holds = true;
        for alternative in alternatives {
            pattern::entry_globs(alternative, crawler.dialect(), |glob| {
                holds &=
                    access::with_verdict(Region::matching(glob), &policy, Verdict::Allowed, &self.prover)
                        == Ok(None)
                        && !expectations.must_allow_within(glob, &self.prover);
            });
        }
        holds
    }
}

fn shared_sets(pair: &Pair, crawlers: &CrawlerList) -> Vec<Selector> {
    let mut sets = Selector::naming(&crawlers[0], &pair.new);
    sets.retain(|set| !matches!(set, Selector::Token(_)));
    for crawler in crawlers.iter() {
        for robots in [&pair.old, &pair.new] {
            let own = Selector::naming(crawler, robots);
            sets.retain(|set| own.contains(set));
        }
    }
    sets
}
