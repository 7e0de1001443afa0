//! The gate over several commits and a deploy: no flip passes unless something written for it declares it.

mod model;

use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::{Rule, seeded};
use crate::analysis::{Baselines, Evidence, Site};
use crate::finding::{Check, Level};
use crate::prover::Prover;
use crate::review::{self, Gathered};
use crate::{Input, Robots};
use model::{CRAWLERS, File, Judged, line};

const GROUPS: [&str; 5] = ["*", "*", "Googlebot", "GPTBot", "Twitterbot"];
const VALUES: [&str; 8] = ["/", "/a", "/a/", "/b/", "/a/b", "/*b", "/*?", "/b/*?a"];

#[derive(Clone, Debug)]
enum Edit {
    /// Adds the rule to the group, or removes it if it is there.
    Toggle(&'static str, Rule),
    DropGroup(&'static str),
}

#[derive(Clone, Debug)]
enum Declaration {
    RunAccept,
    /// By hand, and so often for another change than the commit's.
    Accept {
        key: &'static str,
        rule: Rule,
        crawlers: &'static str,
    },
    Expect {
        allow: bool,
        crawlers: &'static str,
    },
    IgnoreChange(Rule),
    IgnoreFailures,
}

#[derive(Clone, Debug)]
struct Commit {
    edits: Vec<Edit>,
    declarations: Vec<Declaration>,
    /// Whether the last commit went live before this one.
    follows_deploy: bool,
}

fn rule() -> impl Strategy<Value = Rule> {
    (prop::bool::weighted(0.25), select(&VALUES[..]).prop_map(String::from))
}

fn edits(most: usize) -> impl Strategy<Value = Vec<Edit>> {
    let edit = prop_oneof![
        6 => (select(&GROUPS[..]), rule()).prop_map(|(group, rule)| Edit::Toggle(group, rule)),
        1 => select(&GROUPS[..]).prop_map(Edit::DropGroup),
    ];
    prop::collection::vec(edit, 1..=most)
}

fn commit() -> impl Strategy<Value = Commit> {
    let declaration = prop_oneof![
        3 => Just(Declaration::RunAccept),
        6 => (select(&["added", "removed"][..]), rule(), select(&GROUPS[..])).prop_map(|(key, rule, crawlers)| Declaration::Accept { key, rule, crawlers }),
        3 => (any::<bool>(), select(&["all", "*", "Googlebot", "GPTBot"][..])).prop_map(|(allow, crawlers)| Declaration::Expect { allow, crawlers }),
        1 => rule().prop_map(Declaration::IgnoreChange),
        1 => Just(Declaration::IgnoreFailures),
    ];
    (edits(2), prop::collection::vec(declaration, 0..4), prop::bool::weighted(0.3))
        .prop_map(|(edits, declarations, follows_deploy)| Commit { edits, declarations, follows_deploy })
}

fn edited(mut file: File, edits: &[Edit]) -> File {
    for edit in edits {
        match edit {
            Edit::DropGroup(token) => file.0.retain(|(own, _)| own != token),
            Edit::Toggle(token, rule) => match file.0.iter_mut().find(|(own, _)| own == token) {
                Some((_, rules)) if rules.contains(rule) => rules.retain(|own| own != rule),
                Some((_, rules)) => rules.push(rule.clone()),
                None => file.0.push((token, vec![rule.clone()])),
            },
        }
        file.0.retain(|(_, rules)| !rules.is_empty());
    }
    file
}

/// The crawlers for which the gate stops a change, with `*` as FooBot.
fn stopped(input: &Input, lowest: Level) -> Vec<String> {
    let findings = crate::check(input).unwrap().findings().into_iter();
    let stops = findings.filter(|finding| finding.check == "undeclared-change" && finding.level >= lowest);
    stops.flat_map(|finding| finding.crawlers).map(|token| token.replace('*', "FooBot")).collect()
}

fn assert_earned(input: &Input, judged: &Judged<'_>) {
    let stopped = stopped(input, Level::Error);
    for crawler in CRAWLERS.into_iter().filter(|crawler| !stopped.iter().any(|token| token == crawler)) {
        let flip = judged.undeclared_flip(crawler);
        assert_eq!(
            flip,
            None,
            "passes for {crawler}:\n{}to\n{}with {}",
            judged.old.text(),
            judged.new.text(),
            judged.config
        );
    }
}

fn declare(config: &mut Value, declaration: &Declaration, reason: &str, input: &dyn Fn(&Value) -> Input) {
    let (key, item) = match declaration {
        Declaration::RunAccept => {
            *config = serde_saphyr::from_slice(&input(config).accept(reason).unwrap()).unwrap();
            assert_eq!(
                stopped(&input(config), Level::Warning),
                [""; 0],
                "accept does not end the matter: {config}"
            );
            return;
        }
        Declaration::Accept { key, rule, crawlers } => {
            ("accept", json!({ *key: line(rule), "crawlers": crawlers, "reason": reason }))
        }
        Declaration::Expect { allow: true, crawlers } => {
            ("expect", json!({ "crawlers": crawlers, "must-allow": "/b/*" }))
        }
        Declaration::Expect { crawlers, .. } => {
            ("expect", json!({ "crawlers": crawlers, "must-block": "/a/" }))
        }
        Declaration::IgnoreChange(rule) => {
            ("ignore", json!({ "rule": "undeclared-change", "line": line(rule) }))
        }
        Declaration::IgnoreFailures => ("ignore", json!({ "rule": "expectation-failed" })),
    };
    config[key].as_array_mut().unwrap().push(item);
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn every_pass_is_earned(
        start in edits(5),
        commits in prop::collection::vec(commit(), 1..5),
        sees_live: bool,
        pages in select(&[0, 9, 12][..]),
        page_prefix in "/(z|b|a/)",
    ) {
        let pages: Vec<String> = (0..pages).map(|number| format!("{page_prefix}{number}")).collect();
        let (mut file, mut config) = (edited(File::default(), &start), json!({ "expect": [], "accept": [], "ignore": [] }));
        let mut live = file.clone();
        for (number, commit) in commits.iter().enumerate() {
            if commit.follows_deploy {
                live = file.clone();
            }
            let (base, base_config, reason) = (file.clone(), config.to_string(), format!("commit {number}"));
            file = edited(file, &commit.edits);
            let input = |config: &Value| {
                let input = Input::new(file.text()).expectations(config.to_string()).known_urls(pages.clone());
                let input = input.base(base.text()).base_expectations(base_config.clone());
                if sees_live { input.against(live.text()) } else { input }
            };
            for declaration in &commit.declarations {
                declare(&mut config, declaration, &reason, &input);
            }
            let live = sees_live.then_some(&live);
            assert_earned(&input(&config), &Judged { old: &base, new: &file, config: &config, reason: Some(&reason), live, pages: &pages });
        }
        let deploy = |config: &Value| Input::new(file.text()).expectations(config.to_string()).known_urls(pages.clone()).against(live.text());
        assert_earned(&deploy(&config), &Judged { old: &live, new: &file, config: &config, reason: None, live: None, pages: &pages });
        declare(&mut config, &Declaration::RunAccept, "deploy", &deploy);
    }
}

#[test]
fn a_budget_that_runs_out_fails_at_any_step() {
    let config = super::config("expect: [{crawlers: all, must-allow: [/b/*]}]\n").unwrap();
    let file = |rules: &str| Arc::new(Robots::parse(format!("User-agent: *\n{rules}")));
    // A proof would fail each of these, and reopening would excuse the first if the old file were closed.
    let cases = [
        ("Disallow: /\nAllow: /*a*b$\n", "Disallow: /a/\n"),
        ("Allow: /*b\n", "Allow: /*b\nDisallow: /a*a\n"),
    ];
    for (old, new) in cases {
        let mut was_undecided = false;
        for steps in (0..600).step_by(15) {
            let site = Site::new(&config, file(new), Baselines::against(file(old))).unwrap();
            let site = Site { prover: Prover::with_budget(steps), ..site };
            let findings = review::check(&site, &Evidence::default(), Gathered::default()).diagnostics;
            was_undecided |= findings.iter().any(|finding| finding.check == Check::Undecided);
            assert!(findings.iter().any(|finding| finding.level == Level::Error), "{steps} steps pass {new}");
        }
        assert!(was_undecided);
    }
}
