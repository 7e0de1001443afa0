//! Crawl-delay values that leave a search crawler too few requests.

use super::LintContext;
use crate::common::grouping;
use crate::common::words::{code, count};
use crate::finding::{Check, Diagnostic, Level};
use crate::prover::access;
use crate::robots::crawlers::{Crawler, CrawlerList, STAR};
use crate::robots::{Key, Line, Robots};

/// Bing documents delays up to this many seconds.
const LONGEST_USUAL: f64 = 30.0;
/// Past this, a new delay is an error.
const LONGEST_BEARABLE: f64 = 300.0;
const SECONDS_A_DAY: f64 = 86_400.0;

/// It takes the delay of `*` when its own group has none.
const INHERITS_DELAY: &str = "bingbot";

struct Delay<'a> {
    line: &'a Line,
    seconds: f64,
}

struct SlowedCrawler<'a> {
    crawler: &'a Crawler,
    delay: Delay<'a>,
    level: Level,
}

pub fn is_delay(robots: &Robots, line: &Line) -> bool {
    line.key == Key::Other && robots.has_name(line, "Crawl-delay")
}

/// The value of a Crawl-delay line, if it is a plain number.
pub fn seconds(value: &str) -> Option<f64> {
    value.parse().ok().filter(|_| value.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.'))
}

/// A long Crawl-delay for a search crawler that honours it.
pub fn crawl_delay_high(cx: &LintContext<'_>) -> Vec<Diagnostic> {
    let honours = |crawler: &&Crawler| {
        crawler.is_search() && crawler.facts().is_some_and(|facts| facts.crawl_delay == Some(true))
    };
    let mut slowed = Vec::new();
    for crawler in cx.site.scope.crawlers.iter().filter(honours) {
        let mut long = delays(cx.robots, crawler);
        long.retain(|delay| delay.seconds > LONGEST_USUAL);
        if long.is_empty() || access::is_plainly_shut(&cx.robots.policy(crawler)) {
            continue;
        }
        let tolerated = LONGEST_BEARABLE.max(delay_in_every_baseline(cx, crawler));
        for delay in long {
            let level = if delay.seconds > tolerated { Level::Error } else { Level::Warning };
            slowed.push(SlowedCrawler { crawler, delay, level });
        }
    }
    let by_line = grouping::by_key(slowed, |slowed| slowed.delay.line.name.start);
    by_line.iter().map(|alike| finding(cx, alike)).collect()
}

fn finding(cx: &LintContext<'_>, alike: &[SlowedCrawler<'_>]) -> Diagnostic {
    let Delay { line, seconds } = alike[0].delay;
    let crawlers = CrawlerList::of(alike.iter().map(|slowed| slowed.crawler));
    let pages = match (SECONDS_A_DAY / seconds) as usize {
        0 => "less than a page".to_owned(),
        pages => count(pages, "page"),
    };
    let message = format!("{} limits {crawlers} to {pages} a day", code(cx.text(&line.span())));
    let finding = cx
        .finding(Check::CrawlDelayHigh, &line.value, message)
        .level(alike.iter().map(|slowed| slowed.level).fold(Level::Warning, Level::max))
        .mark("seconds between two requests")
        .help("write 30 or less, or move the line below the name of the crawler that it is meant for");
    Diagnostic { crawlers, ..finding }
}

/// The longest delay that the crawler already has in all baselines. With no baseline, no delay is new.
fn delay_in_every_baseline(cx: &LintContext<'_>, crawler: &Crawler) -> f64 {
    let longest =
        |robots: &Robots| delays(robots, crawler).iter().map(|delay| delay.seconds).fold(0.0, f64::max);
    cx.site.pairs.iter().map(|pair| longest(&pair.old)).fold(f64::INFINITY, f64::min)
}

/// The delays that the crawler reads. Nothing says which of several it takes.
fn delays<'a>(robots: &'a Robots, crawler: &Crawler) -> Vec<Delay<'a>> {
    let delay = |line: &'a Line| Some(Delay { line, seconds: seconds(&robots.text(line.value.clone()))? });
    let found =
        Vec::from_iter(robots.lines_read(crawler).filter(|line| is_delay(robots, line)).filter_map(delay));
    if found.is_empty() && crawler.token() == INHERITS_DELAY {
        return delays(robots, &Crawler::named(STAR).with_dialect(robots.policy_key(crawler).dialect));
    }
    found
}
