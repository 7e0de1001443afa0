use std::sync::Arc;

use proptest::prelude::*;

use super::{URLS, glob_matches, seeded};
use crate::common::file::{self, File};
use crate::config::Selector;
use crate::edit::block::rewrite::{Goal, Rewrite, rewrite, selected};
use crate::edit::rewriting::refusal::Refusal;
use crate::edit::rewriting::urls::Demand;
use crate::edit::tidy::tidy;
use crate::preferences::{self, Label};
use crate::prover::Prover;
use crate::robots::CrawlerScope;
use crate::{Crawler, Dialect, Finding, Input, Robots, Verdict};

/// One for each dialect, one that falls back to another, one that ignores `*`, and one that no file names.
const CRAWLERS: [&str; 7] =
    ["Googlebot", "GPTBot", "bingbot", "YandexBot", "Applebot", "AdsBot-Google", "FooBot"];

const AGENT: &str =
    "User-agent: (\\*|\\*|Googlebot|GPTBot|bingbot|YandexBot|Applebot)(|||||||| # who|\n|\nCrawl-delay: 2)";
const BODY_LINE: &str = "(Allow|Disallow|Disallow): /(a|a|b|/|\\?|\\*){0,3}(|||\\$)(||||| # why)";
const OTHER_LINE: &str =
    "Disallow:|Crawl-delay: 1|Content-Signal: (/a )?(ai-train|search)=(yes|no)|# note|Sitemap: /s|";

/// Groups that draw on two bodies, so that some are equal.
fn files() -> impl Strategy<Value = Arc<File>> {
    let body = prop::collection::vec(prop_oneof![4 => BODY_LINE, 1 => OTHER_LINE], 0..5);
    let groups = prop::collection::vec((prop::collection::vec(AGENT, 1..3), 0..3_usize), 0..4);
    (prop::array::uniform3(body), groups, "\n|\n|\r\n", "\n|").prop_map(|(bodies, groups, line_end, last)| {
        let group = |(agents, body): &(Vec<String>, usize)| [&agents[..], &bodies[*body]].concat().join("\n");
        let text = groups.iter().map(group).collect::<Vec<_>>().join("\n\n") + &last;
        File::new("robots.txt", None, text.replace('\n', &line_end).into())
    })
}

fn selectors() -> impl Strategy<Value = Selector> {
    "all|all|\\*|all:search|all:ai-training|Googlebot|GPTBot|bingbot|YandexBot|AdsBot-Google"
        .prop_map(|text| Selector::parse(&text).unwrap())
}

fn urls() -> impl Iterator<Item = &'static String> {
    URLS.iter().take_while(|url| url.len() <= 5)
}

fn comments(file: &File) -> Vec<String> {
    let text = String::from_utf8_lossy(&file.bytes);
    let mut comments: Vec<String> =
        text.lines().filter_map(|line| Some(line[line.find('#')?..].to_owned())).collect();
    comments.sort();
    comments
}

fn stated(robots: &Robots, crawler: &Crawler, url: &str) -> Vec<String> {
    preferences::at(robots, crawler, url).iter().map(ToString::to_string).collect()
}

/// A rewrite, and both texts as crawlers read them.
struct Outcome {
    old: Robots,
    new: Robots,
    /// The named crawlers and their followers.
    reached: Vec<String>,
}

impl Outcome {
    fn of(file: &Arc<File>, selector: Selector, goal: &Goal) -> Result<Self, Refusal> {
        let old = Robots::new(file.clone());
        let named = selected(&[selector], &CrawlerScope::of(&[&old], ["FooBot"])?, &old);
        let Rewrite { file: new, edits, followers } = rewrite(file, &named, goal, &Prover::default())?;
        assert_eq!(file::edited(file, edits.iter().collect()), new.bytes);
        assert_eq!(comments(file), comments(&new));
        assert!(rewrite(&new, &named, goal, &Prover::default())?.edits.is_empty());
        let reached = named.iter().chain(&followers).map(ToString::to_string).collect();
        Ok(Self { old, new: Robots::new(new), reached })
    }

    fn reaches(&self, crawler: &Crawler) -> bool {
        self.reached.contains(&crawler.to_string())
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn exactly_the_named_urls_flip_for_exactly_the_named_crawlers(
        file in files(),
        selector in selectors(),
        path in "/(a|a|b|/|\\?|\\*){0,2}(|\\*|\\*)",
        except in prop::collection::vec("/(a|b){1,2}\\*", 0..2),
        allows: bool,
    ) {
        let verdict = if allows { Verdict::Allowed } else { Verdict::Blocked };
        let demand = Demand::new(verdict, std::slice::from_ref(&path), &except).unwrap();
        let Ok(outcome) = Outcome::of(&file, selector, &Goal::Verdict(demand.into())) else { return Ok(()) };
        for crawler in CRAWLERS.map(Crawler::named) {
            let (old, new) = (outcome.old.policy(&crawler), outcome.new.policy(&crawler));
            for url in urls() {
                let matches = |glob: &String| glob_matches(glob.as_bytes(), url.as_bytes());
                let is_open = outcome.reaches(&crawler) && !except.iter().any(matches);
                let is_optional = allows && url.contains('?') && !path.contains('?');
                if is_open && matches(&path) && !is_optional {
                    prop_assert_eq!(new.allows(url), allows, "{} {}", crawler, url);
                } else if old.allows(url) != new.allows(url) {
                    let is_wanted = matches(&path) || matches(&format!("{path}?*"));
                    prop_assert!(is_open && is_wanted && new.allows(url) == allows, "{} {}", crawler, url);
                }
            }
            for url in ["/", "/a", "/b"].into_iter().filter(|url| old.allows(url) && new.allows(url)) {
                prop_assert_eq!(stated(&outcome.old, &crawler, url), stated(&outcome.new, &crawler, url));
            }
        }
    }

    #[test]
    fn block_declares_all_that_it_changes(file in files(), selector in selectors(), path in "/(a|a|b|/|\\?|\\*){0,3}") {
        let input = Input::new(file.bytes.clone());
        let Ok(edited) = crate::block(&input, &[&path], &[&selector.to_string()], None) else { return Ok(()) };
        let outcome = crate::check(&Input::new(edited.robots).expectations(edited.expectations).base(file.bytes.clone())).unwrap();
        let is_open = |finding: &Finding| ["undeclared-change", "expectation-failed"].contains(&finding.check);
        prop_assert!(!outcome.findings().iter().any(is_open), "{}", outcome);
    }

    /// No rule of these files can tie with a name of its own, so nothing stands in the way.
    #[test]
    fn a_new_folder_can_always_be_blocked(file in files(), selector in selectors()) {
        let demand = Demand::new(Verdict::Blocked, &["/new/*".into()], &[]).unwrap();
        let outcome = Outcome::of(&file, selector, &Goal::Verdict(demand.into()));
        prop_assert!(outcome.is_ok(), "{:?} {}", outcome.err(), file.text(0..file.bytes.len()));
    }

    #[test]
    fn a_crawler_gets_the_verdicts_of_its_model_and_no_other_changes(file in files(), token in "GPTBot|bingbot|YandexBot") {
        let model = Crawler::named("Googlebot");
        let Ok(outcome) = Outcome::of(&file, Selector::parse(&token).unwrap(), &Goal::SameAs(model.clone())) else { return Ok(()) };
        for crawler in CRAWLERS.map(Crawler::named) {
            let source = if outcome.reaches(&crawler) { model.clone().with_dialect(crawler.dialect()) } else { crawler.clone() };
            let (wanted, new) = (outcome.old.policy(&source), outcome.new.policy(&crawler));
            prop_assert!(urls().all(|url| wanted.allows(url) == new.allows(url)), "{}", crawler);
        }
    }

    #[test]
    fn a_preference_is_stated_and_nothing_else_changes(file in files(), selector in selectors()) {
        let label = Label::parse("ai-train").unwrap();
        let Ok(outcome) = Outcome::of(&file, selector, &Goal::Signal(label.clone(), label.value("no").unwrap())) else { return Ok(()) };
        for crawler in CRAWLERS.map(Crawler::named) {
            let (old, new) = (outcome.old.policy(&crawler), outcome.new.policy(&crawler));
            prop_assert!(urls().all(|url| old.allows(url) == new.allows(url)));
            for url in ["/", "/a", "/b"].into_iter().filter(|url| new.allows(url)) {
                let mut wanted = stated(&outcome.old, &crawler, url);
                if outcome.reaches(&crawler) {
                    wanted.retain(|pair| !pair.starts_with("ai-train"));
                    wanted.insert(0, "ai-train=no".into());
                }
                prop_assert_eq!(stated(&outcome.new, &crawler, url), wanted, "{} {}", crawler, url);
            }
        }
    }

    #[test]
    fn tidy_flips_nothing_in_any_dialect_and_settles_at_once(file in files()) {
        let tidied = tidy(&file).unwrap().file;
        prop_assert_eq!(&tidy(&tidied).unwrap().file.bytes, &tidied.bytes);
        prop_assert!(comments(&file).iter().all(|comment| comments(&tidied).contains(comment)));
        let (old, new) = (Robots::new(file), Robots::new(tidied));
        for crawler in CRAWLERS.into_iter().flat_map(|token| Dialect::ALL.map(|dialect| Crawler::named(token).with_dialect(dialect))) {
            let (before, after) = (old.policy(&crawler), new.policy(&crawler));
            prop_assert!(urls().all(|url| before.allows(url) == after.allows(url)));
            prop_assert_eq!(stated(&old, &crawler, "/a"), stated(&new, &crawler, "/a"));
        }
    }
}
