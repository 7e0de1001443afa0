//! Seeded property tests against a slow and obvious model, on every short URL.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{Label, Statement};
use crate::prover::{Prover, Region};
use crate::robots::Robots;
use crate::robots::crawlers::Crawler;

const LABELS: [&str; 2] = ["ai-train", "search"];

/// No pattern holds a `z`, so it stands for all other text.
static URLS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let longer = |urls: &Vec<String>| {
        Some(urls.iter().flat_map(|url| "abz".chars().map(move |c| format!("{url}{c}"))).collect())
    };
    std::iter::successors(Some(vec!["/".to_owned()]), longer).take(6).flatten().collect()
});

fn matches(pattern: &[u8], url: &[u8]) -> bool {
    match pattern {
        [] => true,
        b"$" => url.is_empty(),
        [b'*', rest @ ..] => (0..=url.len()).any(|skipped| matches(rest, &url[skipped..])),
        [first, rest @ ..] => url.first() == Some(first) && matches(rest, &url[1..]),
    }
}

#[derive(Clone, Debug)]
struct ModelLine {
    is_usage: bool,
    path: String,
    /// For each of [`LABELS`], whether it says no, if it speaks.
    says_no: [Option<bool>; 2],
}

/// A `*` group: its preference lines, from line 2 on, and then its rules.
#[derive(Clone, Debug)]
struct Model {
    lines: Vec<ModelLine>,
    rules: Vec<(bool, String)>,
}

/// Whether it says no, and on which line.
type Answer = Option<(bool, usize)>;

impl Model {
    fn robots(&self) -> Robots {
        let mut text = String::from("User-agent: *\n");
        for line in &self.lines {
            let (key, labels, values) = match line.is_usage {
                true => ("Content-Usage", ["train-ai", "search"], ["y", "n"]),
                false => ("Content-Signal", LABELS, ["yes", "no"]),
            };
            let pair =
                |(label, no): (&str, Option<bool>)| Some(format!("{label}={}", values[usize::from(no?)]));
            let pairs: Vec<String> = labels.into_iter().zip(line.says_no).filter_map(pair).collect();
            text += &format!("{key}: {} {}\n", line.path, pairs.join(", "));
        }
        for (allows, path) in &self.rules {
            text += &format!("{}: {path}\n", if *allows { "Allow" } else { "Disallow" });
        }
        Robots::parse(text)
    }

    fn allows(&self, url: &str) -> bool {
        let matching = self.rules.iter().filter(|(_, path)| matches(path.as_bytes(), url.as_bytes()));
        matching.map(|(allows, path)| (path.len(), *allows)).max().is_none_or(|(_, allows)| allows)
    }

    /// The path that speaks for `url` in one spelling.
    fn speaking_path(&self, is_usage: bool, url: &str) -> Option<&str> {
        let lines = || self.lines.iter().filter(|line| line.is_usage == is_usage);
        let reserves = |path: &str, label: usize| {
            lines().any(|line| line.path == path && line.says_no[label] == Some(true))
        };
        let paths =
            lines().map(|line| line.path.as_str()).filter(|path| matches(path.as_bytes(), url.as_bytes()));
        paths.max_by_key(|path| {
            (
                path.len(),
                (0..LABELS.len()).filter(|&label| reserves(path, label)).count(),
                std::cmp::Reverse(*path),
            )
        })
    }

    fn answer(&self, label: usize, url: &str) -> Answer {
        let speaking = self
            .lines
            .iter()
            .zip(2..)
            .filter(|(line, _)| self.speaking_path(line.is_usage, url) == Some(&line.path));
        let answers = speaking.filter_map(|(line, number)| Some((line.says_no[label]?, number)));
        answers.min_by_key(|&(no, number)| (!no, number))
    }
}

fn answer_of(statement: Option<&Statement>) -> Answer {
    statement.map(|stated| (stated.value.name() == "no", stated.place.line().expect("a line")))
}

fn model() -> impl Strategy<Value = Model> {
    const PATH: &str = "/(a|b|\\*){0,3}(|||\\$)";
    let line = (any::<bool>(), prop_oneof!["", PATH, PATH], any::<[Option<bool>; 2]>())
        .prop_map(|(is_usage, path, says_no)| ModelLine { is_usage, path, says_no });
    (prop::collection::vec(line, 0..5), prop::collection::vec((any::<bool>(), PATH), 0..3))
        .prop_map(|(lines, rules)| Model { lines, rules })
}

fn seeded() -> Config {
    Config { cases: 200, rng_seed: RngSeed::Fixed(9651), failure_persistence: None, ..Config::default() }
}

fn crawler() -> Crawler {
    Crawler::named("GPTBot")
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn each_url_gets_the_models_values(model in model()) {
        let preferences = super::Preferences::of(&model.robots(), &crawler());
        for url in &*URLS {
            let stated = preferences.at(url);
            for (label, name) in LABELS.into_iter().enumerate() {
                let found = answer_of(stated.iter().copied().find(|stated| stated.label.name() == name));
                prop_assert_eq!(found, model.answer(label, url).filter(|_| model.allows(url)), "{}", url);
            }
        }
    }

    #[test]
    fn every_breach_is_found_once_and_is_real(model in model(), glob in "/(\\*|a\\*|\\*b|ab)") {
        let label = Label::parse(LABELS[0]).expect("known");
        let no = label.value("no").expect("valid");
        let breaches = super::breaches(&model.robots(), &crawler(), &label, &no, Region::matching(&glob), &Prover::default());
        let breach_at = |url: &str| {
            let counts = model.allows(url) && matches(format!("{glob}$").as_bytes(), url.as_bytes());
            Some(model.answer(0, url)).filter(|answer| counts && !matches!(answer, Some((true, _))))
        };
        let mut found = BTreeSet::new();
        for breach in breaches.expect("decided") {
            let answer = answer_of(breach.found.as_ref());
            prop_assert_eq!(breach_at(&breach.example), Some(answer));
            prop_assert!(found.insert(answer));
        }
        for url in &*URLS {
            prop_assert!(breach_at(url).is_none_or(|answer| found.contains(&answer)), "{}", url);
        }
    }

    #[test]
    fn every_change_is_found_once_and_is_real(old in model(), mut new in model(), kept in 0..5_usize) {
        new.lines.extend(old.lines.iter().take(kept).cloned());
        let [before, after] = [&old, &new].map(|model| super::Preferences::of(&model.robots(), &crawler()));
        let changes = super::differences(&before, &after, &Prover::default());
        let change_at = |label: usize, url: &str| {
            let (before, after) = (old.answer(label, url), new.answer(label, url));
            let differs = before.map(|(no, _)| no) != after.map(|(no, _)| no);
            (differs && old.allows(url) && new.allows(url)).then_some((label, before, after))
        };
        let mut found = BTreeSet::new();
        for change in changes.expect("decided") {
            let label = LABELS.iter().position(|name| *name == change.label.name()).expect("a label of the model");
            let lines = (label, answer_of(change.old.as_ref()), answer_of(change.new.as_ref()));
            prop_assert_eq!(change_at(label, &change.example), Some(lines));
            prop_assert!(found.insert(lines));
        }
        for url in &*URLS {
            for label in 0..LABELS.len() {
                prop_assert!(change_at(label, url).is_none_or(|lines| found.contains(&lines)), "{}", url);
            }
        }
    }
}
