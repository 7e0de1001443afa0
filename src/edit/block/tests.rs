//! How the edits look. That they are exact is tested in `properties::editing`.

use super::rewrite::{Goal, rewrite, selected};
use crate::common::file::File;
use crate::config::Selector;
use crate::edit::rewriting::urls::Demand;
use crate::preferences::Label;
use crate::prover::Prover;
use crate::robots::{CrawlerScope, Robots, Verdict};

fn rewritten(text: &str, crawlers: &str, goal: Goal) -> String {
    let file = File::new("robots.txt", None, text.into());
    let selectors: Vec<Selector> = crawlers.split(',').map(|name| Selector::parse(name).unwrap()).collect();
    let robots = Robots::new(file.clone());
    match rewrite(
        &file,
        &selected(&selectors, &CrawlerScope::of(&[&robots], []).unwrap(), &robots),
        &goal,
        &Prover::default(),
    ) {
        Ok(done) => String::from_utf8_lossy(&done.file.bytes).into_owned(),
        Err(refusal) => refusal.to_string(),
    }
}

fn giving(verdict: Verdict, path: &str, except: &[String]) -> Goal {
    Goal::Verdict(Demand::new(verdict, &[path.into()], except).unwrap().into())
}

fn blocked(text: &str, crawlers: &str, path: &str) -> String {
    rewritten(text, crawlers, giving(Verdict::Blocked, path, &[]))
}

#[test]
fn a_rule_takes_the_place_of_an_empty_one_and_keeps_the_line_ends() {
    assert_eq!(blocked("", "all", "/a/*"), "User-agent: *\nDisallow: /a/\n");
    assert_eq!(
        blocked("\u{FEFF}User-agent: *\r\nDisallow: # none", "all", "/a"),
        "\u{FEFF}User-agent: *\r\n# none\r\nDisallow: /a$\r\nDisallow: /a?\r\n"
    );
}

#[test]
fn an_allow_inside_goes_and_one_that_reaches_further_is_beaten() {
    assert_eq!(
        blocked("User-agent: *\nDisallow: /a/\nAllow: /a/b/\n", "all", "/a/b/*"),
        "User-agent: *\nDisallow: /a/\n"
    );
    assert_eq!(
        blocked("User-agent: *\nDisallow: /b/\nAllow: /*.css$\n", "all", "/a/*"),
        "User-agent: *\nDisallow: /b/\nDisallow: /a/\nDisallow: /a/*.css$\nAllow: /*.css$\n"
    );
}

#[test]
fn stars_beat_many_allows_at_once_where_they_count() {
    let allows = "Allow: /*.css\nAllow: /*.js\nAllow: /*.png\nAllow: /*.webp\n";
    assert_eq!(
        blocked(&format!("User-agent: GPTBot\n{allows}"), "GPTBot", "/a/*"),
        format!("User-agent: GPTBot\n{allows}Disallow: /a/*****\n")
    );
}

#[test]
fn a_crawler_leaves_a_shared_group_with_all_that_it_read() {
    assert_eq!(
        blocked("User-agent: A\nUser-agent: B\nCrawl-delay: 2\nDisallow: /x/\n\nSitemap: /s\n", "b", "/a/*"),
        "User-agent: A\nCrawl-delay: 2\nDisallow: /x/\n\n\
         User-agent: B\nCrawl-delay: 2\nDisallow: /x/\nDisallow: /a/\n\nSitemap: /s\n"
    );
}

#[test]
fn a_last_group_with_no_rule_is_ended_first() {
    assert_eq!(
        blocked("User-agent: *\nCrawl-delay: 2\n", "CCBot", "/*"),
        "User-agent: *\nCrawl-delay: 2\nDisallow:\n\nUser-agent: CCBot\nDisallow: /\n"
    );
}

#[test]
fn a_ban_joins_one_that_is_there() {
    assert_eq!(
        blocked("User-agent: GPTBot\nDisallow: /\n", "GPTBot,CCBot", "/*"),
        "User-agent: GPTBot\nUser-agent: CCBot\nDisallow: /\n"
    );
}

#[test]
fn what_no_rule_can_say_is_refused_with_its_reason() {
    assert!(blocked("", "all", "/p/<number>").contains("its only wildcard is `*`"));
    assert!(
        blocked("User-agent: *\nDisallow: /b/\nAllow: /*.css$\n", "all", "/a.css")
            .contains("also changes the verdict on")
    );
    assert!(blocked("<<<<<<< HEAD\nUser-agent: *\n", "all", "/a/*").contains("not a finished robots.txt"));
}

#[test]
fn exceptions_keep_their_verdicts() {
    assert_eq!(
        rewritten("User-agent: *\nDisallow:\n", "all", giving(Verdict::Blocked, "/a/*", &["/a/b/*".into()])),
        "User-agent: *\nDisallow: /a/\nAllow: /a/b/\n"
    );
    assert_eq!(
        rewritten("User-agent: *\nDisallow: /a\n", "all", giving(Verdict::Allowed, "/about", &[])),
        "User-agent: *\nDisallow: /a\nAllow: /about$\n"
    );
}

#[test]
fn a_preference_is_set_in_the_lines_that_are_there() {
    let label = Label::parse("ai-train").unwrap();
    let goal = Goal::Signal(label.clone(), label.value("no").unwrap());
    assert_eq!(
        rewritten("User-agent: *\nContent-Signal: ai-train=yes,search=yes # ours\nAllow: /\n", "all", goal),
        "User-agent: *\nContent-Signal: ai-train=no, search=yes # ours\nAllow: /\n"
    );
}
