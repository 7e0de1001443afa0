use proptest::prelude::*;

use super::{URLS, config, glob_matches, naive_allows, robots, rules, seeded};
use crate::Dialect;
use crate::checks::expectations::failures;
use crate::config::Entry;
use crate::finding::{Check, Diagnostic};
use crate::site::{Evidence, Site};

use crate::robots::Verdict;

const ENTRY: &str = "/(a|b|/|\\?){0,2}(\\*(a|b|/)?)?";

fn yaml(allow: bool, entry: &str) -> String {
    format!(
        "expect:\n  - crawlers: [Googlebot, FooBot]\n    must-{}: ['{entry}']\n",
        if allow { "allow" } else { "block" }
    )
}

/// The manual's table of what an entry stands for.
fn speaks_of(entry: &str, allow: bool, url: &str) -> bool {
    let glob = if !allow && entry.ends_with('/') && !entry.contains('?') {
        format!("{entry}*")
    } else {
        entry.to_owned()
    };
    glob_matches(glob.as_bytes(), url.as_bytes()) && (!allow || entry.contains('?') || !url.contains('?'))
}

fn examples(findings: &[Diagnostic], check: Check) -> Vec<&str> {
    findings
        .iter()
        .filter(|finding| finding.check == check)
        .filter_map(|finding| finding.example.as_deref())
        .collect()
}

proptest! {
#![proptest_config(seeded(300))]

#[test]
fn entry_patterns_agree_with_globset(entry in "/(a|b|\\*a|\\*b|\\{a,bz\\}|b/\\*\\*/a|a/b){0,3}") {
    let theirs = globset::Glob::new(&entry).unwrap().compile_matcher();
    let mut globs = Vec::new();
    for alternative in Entry::expand(&entry, Verdict::Allowed, &[]).unwrap() {
        crate::robots::pattern::entry_globs(&alternative, Dialect::Rfc9309, |glob| globs.push(glob.to_owned()));
    }
    for url in URLS.iter() {
        prop_assert_eq!(globs.iter().any(|glob| crate::robots::pattern::matches(glob, url)), theirs.is_match(url), "{}", url);
    }
}

#[test]
fn an_entry_fails_exactly_when_a_url_breaks_it(rules in rules(5), entry in ENTRY, allow: bool) {
    let (config, robots) = (config(&yaml(allow, &entry)).unwrap(), robots(&rules));
    let site = Site::alone(&config, robots.clone()).unwrap();
    let findings = failures(&site, &robots, &Evidence::default());
    let breaks = |url: &str| speaks_of(&entry, allow, url) && naive_allows(&rules, url) != allow;
    prop_assert!(examples(&findings, Check::ExpectationFailed).into_iter().all(breaks));
    prop_assert!(!findings.is_empty() || !URLS.iter().any(|url| breaks(url)));
}



}
