//! The gate over commits, merges, edits on the server and a deploy.
//!
//! It stops exactly what the model says is undeclared, and green pull requests give a green deploy.

mod model;

use std::sync::{Arc, LazyLock};

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::seeded;
use crate::Robots;
use crate::checks::Options;
use crate::edit::accept::{AcceptRequest, accept};
use crate::edit::cures::Shown;
use crate::finding::{Check, Diagnostic, Level};
use crate::pipeline;
use crate::prover::Prover;
use crate::site::{Baselines, Evidence, Site, UrlFacts, Version};
use model::{Baseline, CRAWLERS, Case, File, Line, Topic};

const GROUPS: [&str; 5] = ["*", "*", "Googlebot", "GPTBot", "Twitterbot"];

static LINES: LazyLock<Vec<Line>> = LazyLock::new(|| {
    let line = |topic, permits| move |path| Line { topic, permits, path };
    let rules = ["/", "/a", "/a/", "/b/", "/a/b", "/*b", "/*?"].map(line(Topic::Access, false));
    let allows = ["/a/b", "/b/", "/*a"].map(line(Topic::Access, true));
    let reservations = ["/", "/a/"].map(line(Topic::Training, false));
    [&rules[..], &allows, &reservations, &[line(Topic::Training, true)("/b")]].concat()
});

#[derive(Clone, Debug)]
enum Edit {
    /// Adds the line to the group, or removes it if it is there.
    Toggle(&'static str, Line),
    DropGroup(&'static str),
}

#[derive(Clone, Debug)]
enum Declaration {
    RunAccept,
    /// By hand, and so often for another change than the commit's.
    Accept {
        key: &'static str,
        line: Line,
        crawlers: &'static str,
    },
    Expect {
        allow: bool,
        crawlers: &'static str,
    },
    SameAsGooglebot,
    IgnoreFailures,
}

#[derive(Clone, Debug)]
struct Commit {
    edits: Vec<Edit>,
    declarations: Vec<Declaration>,
    /// What a branch that this commit merges has done.
    merged: Option<Vec<Edit>>,
    /// What someone did on the server, after the last commit went live.
    deploy: Option<Vec<Edit>>,
}

fn edits(count: std::ops::Range<usize>) -> impl Strategy<Value = Vec<Edit>> {
    let edit = prop_oneof![
        8 => (select(&GROUPS[..]), select(&LINES[..])).prop_map(|(group, line)| Edit::Toggle(group, line)),
        1 => select(&GROUPS[..]).prop_map(Edit::DropGroup),
    ];
    prop::collection::vec(edit, count)
}

fn commit() -> impl Strategy<Value = Commit> {
    let declaration = prop_oneof![
        2 => Just(Declaration::RunAccept),
        6 => (select(&["added", "removed"][..]), select(&LINES[..]), select(&GROUPS[..])).prop_map(|(key, line, crawlers)| Declaration::Accept { key, line, crawlers }),
        3 => (any::<bool>(), select(&["all", "*", "Googlebot", "GPTBot"][..])).prop_map(|(allow, crawlers)| Declaration::Expect { allow, crawlers }),
        1 => Just(Declaration::SameAsGooglebot),
        1 => Just(Declaration::IgnoreFailures),
    ];
    let sometimes = |count| prop::option::weighted(0.3, edits(count));
    (edits(1..3), prop::collection::vec(declaration, 0..4), sometimes(1..3), sometimes(0..2))
        .prop_map(|(edits, declarations, merged, deploy)| Commit { edits, declarations, merged, deploy })
}

fn edited(mut file: File, edits: &[Edit]) -> File {
    for edit in edits {
        match edit {
            Edit::DropGroup(token) => file.0.retain(|(own, _)| own != token),
            Edit::Toggle(token, line) => match file.0.iter_mut().find(|(own, _)| own == token) {
                Some((_, lines)) if lines.contains(line) => lines.retain(|own| own != line),
                Some((_, lines)) => lines.push(*line),
                None => file.0.push((token, vec![*line])),
            },
        }
    }
    file
}

fn robots(file: &File) -> Arc<Robots> {
    Arc::new(Robots::parse(file.text()))
}

fn version(file: &File, config: &Value) -> Version {
    Version { robots: Some(robots(file)), config: super::config(&config.to_string()).map(Arc::new) }
}

/// The changes that are errors. Known pages that no rule hits must make no difference.
fn stops(file: &File, config: &Value, baselines: &Baselines) -> Vec<Diagnostic> {
    let config = super::config(&config.to_string()).unwrap();
    let site = Site::new(&config, robots(file), baselines.clone()).unwrap();
    let mut evidence = Evidence::default();
    (0..12).for_each(|number| evidence.urls.add(&format!("/z{number}"), UrlFacts::default()));
    let mut findings =
        pipeline::check(&site, &evidence, &Options::default(), Shown::Nothing, Vec::new()).diagnostics;
    findings.retain(|finding| finding.check == Check::UndeclaredChange && finding.level == Level::Error);
    findings
}

fn run_accept(file: &File, config: &mut Value, baselines: &Baselines, reason: &str) {
    let request = AcceptRequest { reason: Some(reason), ..AcceptRequest::default() };
    let accepted = accept(
        &super::config(&config.to_string()).unwrap(),
        &robots(file),
        std::slice::from_ref(baselines),
        &request,
    );
    if let Some(amended) = accepted.unwrap().config {
        *config = serde_saphyr::from_slice(&amended.file.unwrap().bytes).unwrap();
    }
    assert!(stops(file, config, baselines).is_empty(), "accept does not end the matter: {config}");
}

fn declare(declaration: &Declaration, file: &File, config: &mut Value, baselines: &Baselines, reason: &str) {
    let (key, item) = match declaration {
        Declaration::RunAccept => return run_accept(file, config, baselines, reason),
        Declaration::Accept { key, line, crawlers } => {
            ("accept", json!({ *key: line.text(), "crawlers": crawlers, "reason": reason }))
        }
        Declaration::Expect { allow: true, crawlers } => {
            ("expect", json!({ "crawlers": crawlers, "must-allow": "/" }))
        }
        Declaration::Expect { crawlers, .. } => {
            ("expect", json!({ "crawlers": crawlers, "must-block": "/a/" }))
        }
        Declaration::SameAsGooglebot => {
            ("expect", json!({ "crawlers": "Twitterbot", "same-as": "Googlebot" }))
        }
        Declaration::IgnoreFailures => ("ignore", json!({ "rule": "expectation-failed" })),
    };
    config[key].as_array_mut().unwrap().push(item);
}

fn assert_agreement(cases: &[Case<'_>], baselines: &Baselines) {
    let Case { new, config, .. } = cases[0];
    let errors = stops(new, config, baselines);
    for crawler in CRAWLERS {
        let token = crawler.replace("FooBot", "*");
        let stop = errors.iter().find(|error| error.crawlers.tokens().contains(&token));
        let undeclared = cases.iter().find_map(|case| case.undeclared(crawler));
        // A minor crawler is named in an error that it shares with others.
        let is_excess = undeclared.is_none() && stop.is_some() && crawler != "GPTBot";
        let olds: Vec<String> = cases.iter().map(|case| case.old.text()).collect();
        assert!(
            (undeclared.is_none() || stop.is_some()) && !is_excess,
            "for {crawler} the model finds {undeclared:?}, and the gate {:?}:\n{}to\n{}with {config}",
            stop.map(|error| (&error.message, &error.example)),
            olds.join("and\n"),
            new.text(),
        );
    }
}

fn no_declarations() -> Value {
    json!({ "expect": [], "accept": [], "ignore": [] })
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn the_gate_stops_exactly_what_is_undeclared(start in edits(1..7), commits in prop::collection::vec(commit(), 1..4), sees_live: bool) {
        let (mut file, mut config) = (edited(File::default(), &start), no_declarations());
        let mut live = file.clone();
        for (number, commit) in commits.iter().enumerate() {
            if let Some(on_server) = &commit.deploy {
                live = edited(file.clone(), on_server);
            }
            let (base, reason) = (file.clone(), format!("commit {number}"));
            let other_parent = commit.merged.as_ref().map(|edits| edited(base.clone(), edits));
            file = edited(other_parent.clone().unwrap_or(file), &commit.edits);
            let baselines = Baselines {
                deployed: Vec::from_iter(sees_live.then(|| robots(&live))),
                base: version(&base, &config),
                other_parents: other_parent.iter().map(|parent| version(parent, &config)).collect(),
            };
            for declaration in &commit.declarations {
                declare(declaration, &file, &mut config, &baselines, &reason);
            }
            let case = |old, baseline| Case { old, new: &file, baseline, config: &config, vocabulary: &LINES };
            let since_base = Baseline::Base { reason: &reason, live: sees_live.then_some(&live), other_parent: other_parent.as_ref() };
            let mut cases = vec![case(&base, since_base)];
            cases.extend(sees_live.then(|| case(&live, Baseline::Deployed { base: Some(&base) })));
            assert_agreement(&cases, &baselines);
        }
        let deploy = Case { old: &live, new: &file, baseline: Baseline::Deployed { base: None }, config: &config, vocabulary: &LINES };
        assert_agreement(&[deploy], &Baselines::against(robots(&live)));
    }

    #[test]
    fn green_pull_requests_give_a_green_deploy(start in edits(1..7), changes in prop::collection::vec(edits(1..3), 1..5)) {
        let (mut versions, mut config) = (vec![edited(File::default(), &start)], no_declarations());
        for (number, edits) in changes.iter().enumerate() {
            let baselines = Baselines { base: version(&versions[number], &config), ..Baselines::default() };
            versions.push(edited(versions[number].clone(), edits));
            run_accept(&versions[number + 1], &mut config, &baselines, &format!("change {number}"));
        }
        let (live, new) = (&versions[0], &versions[changes.len()]);
        for error in stops(new, &config, &Baselines::against(robots(live))) {
            let url = error.example.as_deref().unwrap();
            for crawler in CRAWLERS.into_iter().filter(|crawler| error.crawlers.tokens().contains(&crawler.replace("FooBot", "*"))) {
                // The two exceptions that the manual names. In both, no pull request had to declare what is lost.
                let regrouped = versions.iter().any(|file| file.group_of(crawler) != live.group_of(crawler));
                let was_hidden = error.subject == "ai-train" && versions.iter().any(|file| !file.allows(crawler, url));
                prop_assert!(regrouped || was_hidden, "{} at {url}:\n{}to\n{}with {config}", error.message, live.text(), new.text());
            }
        }
    }
}

#[test]
fn a_budget_that_runs_out_fails_at_any_step() {
    let config = super::config("expect: [{crawlers: all, must-allow: [/, /b/*]}]\n").unwrap();
    let file = |rules: &str| Arc::new(Robots::parse(format!("User-agent: *\n{rules}")));
    let cases = [
        ("Disallow: /\nDisallow: /*a*b$\n", "Disallow: /a/\n"),
        ("Allow: /*b\n", "Allow: /*b\nDisallow: /a*a\n"),
        ("Content-Usage: /*a*c train-ai=n\nAllow: /\n", "Allow: /\n"),
    ];
    for (old, new) in cases {
        let mut was_undecided = false;
        for steps in (0..600).step_by(15) {
            let site = Site::new(&config, file(new), Baselines::against(file(old))).unwrap();
            let site = Site { prover: Prover::with_budget(steps), ..site };
            let findings =
                pipeline::check(&site, &Evidence::default(), &Options::default(), Shown::Nothing, Vec::new())
                    .diagnostics;
            was_undecided |= findings.iter().any(|finding| finding.check == Check::Undecided);
            assert!(findings.iter().any(|finding| finding.level == Level::Error), "{steps} steps pass {new}");
        }
        assert!(was_undecided);
    }
}
