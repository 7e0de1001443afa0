use std::sync::LazyLock;

use proptest::prelude::*;

use super::{naive_winner, robots, rules, seeded};
use crate::prover::{Prover, Region};
use crate::robots::pattern::{self, GlobIndex};
use crate::{Crawler, Dialect, Verdict};

const ENTRY: &str = "/(a|1|/|/|\\.|\\?|%\\*|%C3|\\*|\\*|<slug>|<number>|<segment>|<path>){0,4}";

/// Every short URL over one piece of each kind that a placeholder tells apart.
static URLS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let pieces = ["a", "z", "1", "/", ".", "?", "%C3", "%20"];
    let longer = |urls: &Vec<String>| {
        Some(urls.iter().flat_map(|url| pieces.map(|piece| format!("{url}{piece}"))).collect())
    };
    std::iter::successors(Some(vec!["/".to_owned()]), longer).take(5).flatten().collect()
});

fn is_slug(text: &[u8]) -> bool {
    let rest = match text {
        [b'%', b'8' | b'9' | b'A'..=b'F', b'0'..=b'9' | b'A'..=b'F', rest @ ..] => rest,
        [first, rest @ ..] if first.is_ascii_alphanumeric() || b"-_".contains(first) => rest,
        _ => return false,
    };
    rest.is_empty() || is_slug(rest)
}

fn takes(wildcard: &str, text: &[u8]) -> bool {
    match wildcard {
        "*" => true,
        "<slug>" => is_slug(text),
        "<number>" => !text.is_empty() && text.iter().all(u8::is_ascii_digit),
        "<segment>" => !text.is_empty() && !text.contains(&b'/') && !text.contains(&b'?'),
        _ => text.strip_suffix(b"/").unwrap_or(text).split(|&byte| byte == b'/').all(is_slug),
    }
}

/// Reads the entry as it is typed, and tries every length for each wildcard.
fn naive_matches(entry: &str, url: &[u8]) -> bool {
    let length = match entry.as_bytes().first() {
        None => return url.is_empty(),
        Some(b'*') => 1,
        Some(b'<') => entry.find('>').unwrap() + 1,
        Some(literal) => return url.first() == Some(literal) && naive_matches(&entry[1..], &url[1..]),
    };
    let (wildcard, rest) = entry.split_at(length);
    (0..=url.len()).any(|taken| takes(wildcard, &url[..taken]) && naive_matches(rest, &url[taken..]))
}

fn glob(entry: &str) -> String {
    let mut found = String::new();
    pattern::entry_globs(entry, Dialect::Google, |glob| found = glob.to_owned());
    found
}

fn globs(entries: &[String]) -> Vec<String> {
    entries.iter().map(|entry| glob(entry)).collect()
}

fn example(wanted: &[&str], excluded: &[&str]) -> Option<String> {
    let [wanted, excluded]: [Vec<String>; 2] =
        [wanted, excluded].map(|entries| entries.iter().map(|entry| glob(entry)).collect());
    let region = wanted.iter().fold(Region::matching("/*"), |region, glob| region.within(glob));
    let region = excluded.iter().fold(region, |region, glob| region.without(glob));
    Prover::default().example(&region, Dialect::Rfc9309).unwrap()
}

#[test]
fn examples_read_like_real_urls() {
    assert_eq!(example(&["/<slug>/<number>"], &[]).unwrap(), "/example/123");
    assert_eq!(example(&["/body/<slug>", "/*/tor*"], &[]).unwrap(), "/body/tor-example");
    assert_eq!(example(&["/<slug>/*/edit"], &[]).unwrap(), "/example/example/edit");
    assert_eq!(example(&["/docs/<path>", "/*/print/*"], &[]).unwrap(), "/docs/print/");
    assert_eq!(example(&["/<slug>", "/*%*"], &[]).unwrap(), "/%C3%A9");
    assert_eq!(example(&["/watch-<slug>", "/*cron.php*"], &[]), None);
}

#[test]
fn exclusions_can_use_up_a_placeholder_together() {
    let digits = ["/0*", "/1*", "/2*", "/3*", "/4*", "/5*", "/6*", "/7*", "/8*", "/9*"];
    assert_eq!(example(&["/<number>"], &digits), None);
    assert_eq!(example(&["/<number>"], &digits[1..]).unwrap(), "/0");
    assert_eq!(example(&["/a/*"], &["/a/", "/a/<segment>", "/a/*/*", "/*?*"]), None);
    // The RFC's form has `A` for `%41`.
    assert_eq!(example(&["/%4<number>"], &["/%40*"]), None);
}

#[test]
fn any_number_of_globs_can_be_wanted() {
    let wanted = ["/*a*", "/*b*", "/*c*", "/*d*", "/*e*", "/*f*", "/*g*", "/*h*", "/*i*"];
    for count in [6, wanted.len()] {
        let url = example(&wanted[..count], &[]).unwrap();
        assert!(wanted[..count].iter().all(|entry| naive_matches(entry, url.as_bytes())), "{url}");
    }
}

#[test]
fn the_automaton_keeps_to_the_budget() {
    let slug = glob("/<slug>");
    assert!(Prover::with_budget(100).is_empty(&Region::matching(&slug).within("/*~*")).is_err());
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn the_index_matches_as_brute_force_does(entries in prop::collection::vec("/(\\*|<path>|<slug>)(aaaa|a/a/)(<number>|\\*)?", 0..8), more in prop::collection::vec(ENTRY, 1..6)) {
        let entries = [entries, more].concat();
        let globs = globs(&entries);
        let index = GlobIndex::new(globs.iter().map(String::as_str));
        let longer = ["/z/aaaa1", "/zaaaa", "/za/a/1", "/.aaaa"];
        for url in URLS.iter().step_by(17).map(String::as_str).chain(longer) {
            let naive: Vec<usize> = (0..entries.len()).filter(|&id| naive_matches(&entries[id], url.as_bytes())).collect();
            prop_assert_eq!(index.first_match(url, index.len(), |_| true), naive.first().copied(), "{}", url);
            prop_assert_eq!(&index.all_matches(url), &naive, "{}", url);
            for (id, glob) in globs.iter().enumerate() {
                prop_assert_eq!(pattern::matches(glob, url), naive.contains(&id), "{}", url);
            }
            if let Some(&first) = naive.first() {
                let near: Vec<usize> = index.near(&globs[first], 0..index.len()).collect();
                prop_assert!(naive.iter().all(|id| near.contains(id)), "{}", url);
            }
        }
    }

    #[test]
    fn covers_is_exact_and_matches_never_claims_more(outer in ENTRY, inner in ENTRY) {
        let (outer_glob, inner_glob) = (glob(&outer), glob(&inner));
        let is_outside = |url: &String| naive_matches(&inner, url.as_bytes()) && !naive_matches(&outer, url.as_bytes());
        let (prover, rest) = (Prover::default(), Region::matching(&inner_glob).without(&outer_glob));
        prop_assert!(pattern::matches(&outer_glob, &outer_glob));
        if prover.covers(&outer_glob, &inner_glob).unwrap() {
            prop_assert_eq!(URLS.iter().find(|url| is_outside(url)), None);
        } else {
            prop_assert!(is_outside(&prover.example(&rest, Dialect::Google).unwrap().unwrap()));
        }
    }

    #[test]
    fn a_region_with_placeholders_has_an_example_exactly_when_brute_force_finds_one(
        wanted in prop::collection::vec(ENTRY, 1..3),
        avoided in prop::collection::vec(ENTRY, 0..6),
        rules in rules(4),
    ) {
        let policy = robots(&rules).policy(&Crawler::named("FooBot"));
        let is_inside = |url: &str| {
            let matches = |entry: &String| naive_matches(entry, url.as_bytes());
            wanted.iter().all(matches) && !avoided.iter().any(matches)
        };
        let (wanted, avoided) = (globs(&wanted), globs(&avoided));
        let index = GlobIndex::new(avoided.iter().map(String::as_str));
        let region = Region::matching(&wanted[0]).within(&wanted[wanted.len() - 1]).without_any(&index, &crate::prover::every);
        let (prover, mut winners) = (Prover::default(), Vec::new());
        for (winner, part) in [Verdict::Allowed, Verdict::Blocked].into_iter().flat_map(|verdict| region.clone().split(&policy, verdict)) {
            let example = prover.example(&part, Dialect::Google).unwrap();
            prop_assert_eq!(prover.is_empty(&part), Ok(example.is_none()));
            if let Some(url) = example {
                prop_assert!(is_inside(&url), "{}", url);
                prop_assert_eq!(winner.map(|rule| rule.id), naive_winner(&rules, &url), "{}", url);
                winners.push(winner.map(|rule| rule.id));
            }
        }
        for url in URLS.iter().filter(|url| is_inside(url)) {
            prop_assert!(region.contains(url) && winners.contains(&naive_winner(&rules, url)), "missed {}", url);
        }
    }
}
