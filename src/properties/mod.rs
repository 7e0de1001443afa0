//! Seeded property tests. Each holds the real code against a slow and obvious model, on a small alphabet.

mod cures;
mod dialects;
mod diffs;
mod editing;
mod expectations;
mod fixes;
mod history;
mod matcher;
mod placeholders;
mod prover;

use std::sync::{Arc, LazyLock};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::{Crawler, Dialect, Robots};

/// `PROPTEST_CASES` and `PROPTEST_RNG_SEED` ask for a longer or another run.
fn seeded(cases: u32) -> Config {
    let mut config = Config { failure_persistence: None, ..Config::default() };
    if std::env::var_os("PROPTEST_CASES").is_none() {
        config.cases = cases;
    }
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(9309);
    }
    config
}

/// Every short URL. No pattern holds a `z`, so it stands for all other text.
static URLS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let longer = |urls: &Vec<String>| {
        Some(urls.iter().flat_map(|url| "ab/?z".chars().map(move |c| format!("{url}{c}"))).collect())
    };
    std::iter::successors(Some(vec!["/".to_owned()]), longer).take(6).flatten().collect()
});

fn glob_matches(glob: &[u8], url: &[u8]) -> bool {
    match glob {
        [] => url.is_empty(),
        [b'*', rest @ ..] => (0..=url.len()).any(|skipped| glob_matches(rest, &url[skipped..])),
        [first, rest @ ..] => url.first() == Some(first) && glob_matches(rest, &url[1..]),
    }
}

/// Whether it allows, and its value.
type Rule = (bool, String);

/// The position of the winning rule.
fn naive_winner(rules: &[Rule], url: &str) -> Option<usize> {
    naive_winner_in(Dialect::Rfc9309, rules, url)
}

fn naive_winner_in(dialect: Dialect, rules: &[Rule], url: &str) -> Option<usize> {
    let matches = |(_, (_, value)): &(usize, &Rule)| {
        let glob = value.strip_suffix('$').map_or_else(|| format!("{value}*"), String::from);
        glob_matches(glob.as_bytes(), url.as_bytes())
    };
    let length = |value: &str| match dialect {
        Dialect::Yandex if value != "*" => value.replace(['*', '$'], "").len(),
        _ => value.len(),
    };
    rules
        .iter()
        .enumerate()
        .filter(matches)
        .rev()
        .max_by_key(|(_, (allow, value))| (length(value), *allow))
        .map(|(at, _)| at)
}

/// One for each dialect.
fn crawlers() -> impl Strategy<Value = Crawler> {
    "Googlebot|FooBot|bingbot|YandexBot".prop_map(|token| Crawler::named(&token))
}

fn naive_allows(rules: &[Rule], url: &str) -> bool {
    naive_winner(rules, url).is_none_or(|at| rules[at].0)
}

fn rules(most: usize) -> impl Strategy<Value = Vec<Rule>> {
    prop::collection::vec((any::<bool>(), "(/|/|/|/|\\*)(a|a|b|b|/|\\?|\\*|\\*){0,4}(|||\\$)"), 0..=most)
}

/// A `*` group. The rule at position `n` is on line `n + 2`.
fn text(rules: &[Rule]) -> String {
    let line = |(allow, value): &Rule| format!("{}: {value}\n", if *allow { "Allow" } else { "Disallow" });
    format!("User-agent: *\n{}", rules.iter().map(line).collect::<String>())
}

fn robots(rules: &[Rule]) -> Arc<Robots> {
    Arc::new(Robots::parse(text(rules)))
}

/// A file, and the same after some rules have gone and some have come.
fn edited() -> impl Strategy<Value = (Vec<Rule>, Vec<Rule>)> {
    (rules(4), rules(2), rules(2))
        .prop_map(|(kept, lost, gained)| ([lost, kept.clone()].concat(), [kept, gained].concat()))
}

fn config(yaml: &str) -> Option<crate::config::Config> {
    crate::config::Config::parse(&crate::common::file::File::new("robotslint.yaml", None, yaml.into())).ok()
}
