use proptest::prelude::*;

use super::{URLS, crawlers, naive_winner, naive_winner_in, robots, rules, seeded};
use crate::robots::pattern::{self, GlobIndex};
use crate::{Crawler, Robots};

fn line() -> impl Strategy<Value = String> {
    let agent = "(User-agent|useragent|USER-AGENT)(: |:| )(\\*|\\*|FooBot|foobot/2|BarBot|\\* x)";
    // No inner stars: the crate loses matches after one (`/*/a` on `///a`), where Google's own parser does not.
    let rule = "(Allow|Disallow|Disallow|disalow)(: |: | :| )(/|/|/|)(a|b|/|\\$|é|%2f){0,4}(||\\*| # c)";
    // Nor other directives: it predates Google's rule that they end no group.
    prop_oneof![2 => agent, 6 => rule, 1 => "Allow: /a/index.html|# c|"]
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn the_winner_is_that_of_a_naive_matcher(rules in rules(8), crawler in crawlers()) {
        let robots = robots(&rules);
        let policy = robots.policy(&crawler);
        for url in URLS.iter().step_by(3) {
            let line = policy.decide(url).and_then(|rule| robots.place(rule.value.clone()).line());
            prop_assert_eq!(line, naive_winner_in(crawler.dialect(), &rules, url).map(|at| at + 2), "{}", url);
        }
    }

    /// Heads nest, and are shorter and longer than their abbreviated keys.
    #[test]
    fn the_index_loses_none_of_many_heads(
        globs in prop::collection::vec("/(aaaaa|aaaaab)?[ab]{0,5}(\\*|\\*b|\\*b\\*)?", 0..60),
        urls in prop::collection::vec("/(aaaaa|aaaaab)?[abc]{0,7}", 30),
    ) {
        let index = GlobIndex::new(globs.iter().map(String::as_str));
        let numbers = |keep: &dyn Fn(&str) -> bool| Vec::from_iter((0..globs.len()).filter(|&id| keep(&globs[id])));
        for url in &urls {
            let matching = numbers(&|glob| pattern::matches(glob, url));
            let is_odd = |id: usize| id % 2 == 1;
            prop_assert_eq!(index.first_match(url, 40, is_odd), matching.iter().copied().find(|&id| id < 40 && is_odd(id)));
            prop_assert_eq!(index.all_matches(url), matching, "{}", url);

            let prefix = format!("{url}*");
            let mut near = Vec::from_iter(index.near(&prefix, 0..index.len()));
            near.sort_unstable();
            prop_assert_eq!(near, numbers(&|glob| url.starts_with(pattern::head(glob)) || glob.starts_with(url)), "{}", url);
        }
    }

    /// Long literals behind a shared head are what the n-gram index holds.
    #[test]
    fn the_index_loses_none_of_many_wildcard_rules(
        rules in prop::collection::vec((any::<bool>(), "/[ab]?\\*[ab]{1,7}(\\*[ab]{1,5})?\\$?"), 0..160),
        urls in prop::collection::vec("/[ab]{0,12}(z{300})?[abz]{0,8}", 20),
    ) {
        let policy = robots(&rules).policy(&Crawler::named("FooBot"));
        for url in &urls {
            prop_assert_eq!(policy.decide(url).map(|rule| rule.id), naive_winner(&rules, url), "{}", url);
        }
    }

    #[test]
    fn the_google_dialect_agrees_with_the_robotstxt_crate(
        lines in prop::collection::vec(line(), 0..10),
        paths in prop::collection::vec("/(a|b|/|\\$|%C3%A9|%2F){0,4}", 30),
    ) {
        let text = lines.join("\n");
        let policy = Robots::parse(text.clone()).policy(&Crawler::named("FooBot").with_dialect(crate::Dialect::Google));
        for url in paths.iter().map(|path| format!("http://example.com{path}")) {
            let theirs = robotstxt::DefaultMatcher::default().one_agent_allowed_by_robots(&text, "FooBot", &url);
            prop_assert_eq!(policy.allows(&url), theirs, "{}", url);
        }
    }
}
