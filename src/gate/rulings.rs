//! Gives each change that nothing declares its level, and merges the baselines' changes by cause.

use foldhash::HashMap;

use super::comparison::{Comparison, DecidingLine, Difference, Involvement, Status};
use super::effect::Effect;
use super::regrouping::{self, Move};
use crate::common::grouping;
use crate::common::side::Side;
use crate::config::{Config, Selector};
use crate::finding::{Check, Level};
use crate::robots::Verdict;
use crate::robots::crawlers::{Crawler, CrawlerList, POLICY_TOKEN, STAR, Unions};
use crate::site::{Pair, Site};

/// Shutting these out costs a site no visitors.
const MINOR_PURPOSES: [&str; 3] = ["ai-training", "seo", "archive"];

/// Why a change that nothing declares may pass all the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Leniency {
    Drift,
    MinorCrawler,
    NewReservation,
}

/// The changes that have one cause, against any baseline.
pub struct Ruling<'a> {
    pub check: Check,
    pub level: Level,
    pub cause: &'a DecidingLine,
    /// The worst first.
    pub differences: Vec<&'a Difference>,
    pub crawlers: CrawlerList,
    /// Where the first difference was found, and that pair's position among the site's.
    pub position: usize,
    pub pair: &'a Pair,
    pub comparison: &'a Comparison,
    /// What moves the first crawler to another group, if all of them move.
    pub moved: Option<Move<'a>>,
}

/// One change, against one baseline.
struct Case<'a> {
    difference: &'a Difference,
    cause: &'a DecidingLine,
    leniency: Option<Leniency>,
    moved: Option<Move<'a>>,
    /// A position in `Site::pairs`.
    pair: usize,
}

/// What makes changes one ruling.
#[derive(PartialEq, Eq, Hash)]
enum Cause<'a> {
    Line(Side, &'a str),
    /// All that crawlers lose by moving to another group, but for a line that is ignored.
    Move {
        crawlers: &'a CrawlerList,
        ignore: Option<usize>,
    },
}

fn check_of(difference: &Difference) -> Check {
    if difference.status == Status::Drift { Check::LiveDrift } else { Check::UndeclaredChange }
}

/// `comparisons` are those of the site's pairs.
pub fn rulings<'a>(site: &'a Site<'_>, comparisons: &'a [Comparison]) -> Vec<Ruling<'a>> {
    let config = site.config;
    let ignore = |difference, line: &DecidingLine| config.ignore_naming(check_of(difference), &line.place);
    let mut cases = Vec::new();
    for (position, (pair, comparison)) in site.pairs.iter().zip(comparisons).enumerate() {
        // Thousands of changes can share one list of crawlers.
        let mut by_crawlers = HashMap::default();
        for difference in
            comparison.differences.iter().filter(|difference| difference.status != Status::Declared)
        {
            let crawlers = &difference.crawlers;
            let (are_minor, moved) = by_crawlers.entry(crawlers).or_insert_with(|| {
                (
                    crawlers.iter().all(|crawler| is_minor(config, pair, crawler)),
                    regrouping::shared_move(pair, crawlers),
                )
            });
            // Of two causes, the one that nothing excuses, so that excusing the other hides nothing.
            let excuses = |line: &&DecidingLine| {
                (line.involvement == Involvement::Accepted, ignore(difference, line).is_some())
            };
            let Some(cause) = difference.causes().min_by_key(excuses) else { continue };
            cases.push(Case {
                difference,
                cause,
                leniency: leniency(difference, *are_minor),
                moved: moved.clone(),
                pair: position,
            });
        }
    }
    let by_cause = grouping::by_key(cases, |case| {
        let &Case { difference, cause, .. } = case;
        let cause = match case.moved.is_some() && cause.side == Side::Old {
            true => Cause::Move { crawlers: &difference.crawlers, ignore: ignore(difference, cause) },
            false => Cause::Line(cause.side, &cause.text),
        };
        // Each live file drifts on its own.
        (cause, &difference.effect, (difference.status == Status::Drift).then_some(case.pair))
    });
    let mut unions = Unions::default();
    let merge = |mut cases: Vec<Case<'a>>| {
        cases.sort_by_key(|case| case.leniency.is_some());
        let worst = &cases[0];
        Ruling {
            check: check_of(worst.difference),
            level: if worst.leniency.is_some() { Level::Warning } else { Level::Error },
            cause: worst.cause,
            crawlers: unions.of(cases.iter().map(|case| &case.difference.crawlers)),
            position: worst.pair,
            pair: &site.pairs[worst.pair],
            comparison: &comparisons[worst.pair],
            moved: worst.moved.clone().filter(|_| cases.iter().all(|case| case.moved.is_some())),
            differences: cases.iter().map(|case| case.difference).collect(),
        }
    };
    by_cause.into_iter().map(merge).collect()
}

/// The one place that decides how much a change weighs: with no leniency it is an error.
fn leniency(difference: &Difference, are_minor: bool) -> Option<Leniency> {
    match &difference.effect {
        _ if difference.status == Status::Drift => Some(Leniency::Drift),
        Effect::Verdict(Verdict::Blocked) if are_minor => Some(Leniency::MinorCrawler),
        Effect::Preference(shift) if shift.tightens() && !shift.label.is_search() => {
            Some(Leniency::NewReservation)
        }
        _ => None,
    }
}

/// Whether the crawler is singled out by name, brings no visitors, and is named by no expectation.
fn is_minor(config: &Config, pair: &Pair, crawler: &Crawler) -> bool {
    let has_group = [&pair.old, &pair.new]
        .iter()
        .any(|robots| robots.group_token(crawler).is_some_and(|token| token != STAR));
    let is_unlisted = crawler.facts().is_none() || crawler.token() == POLICY_TOKEN;
    has_group
        && (is_unlisted || crawler.purpose().is_some_and(|purpose| MINOR_PURPOSES.contains(&purpose)))
        && !config.sets_by_selector.contains_key(&Selector::Token(crawler.token().to_ascii_lowercase()))
}
