//! Today's preferences on the use of content, as `signals` items.

use super::holds;
use crate::common::grouping;
use crate::config;
use crate::preferences::{self, Label, Value};
use crate::robots::crawlers::{Crawler, CrawlerList, STAR};
use crate::site::Site;

type LabelValues = Vec<(Label, Value)>;

/// One item for all crawlers if that holds, and one for each set of crawlers that is told something else.
pub fn items(site: &Site<'_>) -> String {
    let robots = &site.robots;
    if !preferences::has_any(robots) {
        return String::new();
    }
    let item = |crawlers: &[String], values: &LabelValues| {
        let item = config::signals_item(crawlers, values).block("  ");
        (!values.is_empty() && holds(robots, &item)).then_some(item)
    };
    let general = site_wide(site, &Crawler::named(STAR));
    let for_all = item(&["all".into()], &general);
    let is_for_all = for_all.is_some();
    let mut items = for_all.or_else(|| item(&[STAR.into()], &general)).unwrap_or_default();

    let mut told = Vec::new();
    for class in site.scope.classes(|crawler| robots.policy_key(crawler)) {
        let values = site_wide(site, class[0]);
        if !(is_for_all && values == general) {
            let named = class.into_iter().filter(|crawler| !robots.is_under_star(crawler));
            told.extend(
                named
                    .filter(|crawler| config::can_expect_of(crawler))
                    .map(|crawler| (crawler, values.clone())),
            );
        }
    }
    for alike in grouping::by_key(&told, |(_, values)| values.clone()) {
        let crawlers = CrawlerList::of(alike.iter().map(|(crawler, _)| *crawler));
        items += &item(&crawlers.tokens(), &alike[0].1).unwrap_or_default();
    }
    if items.is_empty() {
        items
    } else {
        format!("\n  # Stated today for every page that may be fetched.\n{items}")
    }
}

/// A value with exceptions would fail, and one that cannot be decided might.
fn site_wide(site: &Site<'_>, crawler: &Crawler) -> LabelValues {
    let values = preferences::site_wide(&site.robots, crawler, &site.prover).unwrap_or_default();
    let uniform = values.into_iter().filter(|value| !value.has_exceptions);
    uniform.map(|value| (value.statement.label, value.statement.value)).collect()
}
