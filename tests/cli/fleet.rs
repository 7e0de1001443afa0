//! Many sites, and the HTML report.

use std::io::Write;
use std::sync::{Arc, Mutex};

use crate::support::Sandbox;
use crate::support::server::{Server, plain, response};

const GOOD: &str = "User-agent: *\nDisallow: /cart/\n";
const CLOSED: &str = "User-agent: *\nDisallow: /\n";
const WELCOME: &str = "expect:\n  - crawlers: Googlebot\n    must-allow: [/]\n";

fn statuses(site: &Sandbox, line: &str) -> Vec<String> {
    let checked = site.json(line)["checked"].as_array().unwrap().clone();
    checked.iter().map(|site| site["status"].as_str().unwrap().to_owned()).collect()
}

/// The text of an HTML report, from after its style sheet.
fn words(site: &Sandbox, line: &str) -> String {
    let page = site.run(&format!("{line} --format html")).stdout;
    let body = page.split_once("</style>").unwrap().1;
    body.split('<').filter_map(|tag| Some(tag.split_once('>')?.1)).collect()
}

#[track_caller]
fn assert_in_order(text: &str, parts: &[&str]) {
    parts.iter().fold(text, |rest, part| {
        rest.split_once(part).unwrap_or_else(|| panic!("no {part:?} next in:\n{text}")).1
    });
}

/// A hosted site that is set up while it serves [`GOOD`], and then gives `answer`.
fn watched(site: &Sandbox, answer: Vec<u8>) -> Server {
    let current = Arc::new(Mutex::new(plain(GOOD)));
    let served = current.clone();
    let server = Server::start(move |_, _, stream| stream.write_all(&served.lock().unwrap()));
    site.write(
        "a/robotslint.yaml",
        format!("robots: {}/robots.txt\nsnapshot: snapshot.txt\n", server.origin),
    );
    site.run("snapshot a").exits(0);
    *current.lock().unwrap() = answer;
    server
}

#[test]
fn sites_are_listed_worst_first_and_each_keeps_its_findings() {
    let site = Sandbox::with(&[
        ("b/robots.txt", GOOD),
        ("b/robotslint.yaml", WELCOME),
        ("c/robots.txt", CLOSED),
        ("c/robotslint.yaml", WELCOME),
    ]);
    let down = watched(&site, response(403, &[], ""));
    let mut found = statuses(&site, "check");
    found.sort();
    assert_eq!(found, ["failed", "passed", "unreachable"]);

    let text = site.run("check").exits(1).stdout;
    assert!(text.starts_with("failed       c/robots.txt"), "{text}");
    let rows = ["unreachable", &down.origin, "passed", "b/robots.txt"];
    let groups = ["== c/robots.txt", "site-blocked", &format!("== {}", down.origin), "live-unreachable"];
    assert_in_order(&text, &[rows, groups].concat());
    assert_in_order(
        &site.run("check --format markdown").stdout,
        &[
            "| `c/robots.txt` | ❌",
            "unreachable |",
            "| `b/robots.txt` | ✅",
            "#### `c/robots.txt`",
            "site-blocked",
        ],
    );
    assert_in_order(
        &words(&site, "check"),
        &["Of 3 sites, 1 failed, 1 could not be checked and 1 passed.", "c/robots.txt"],
    );
}

#[test]
fn a_shared_finding_is_told_once_and_fails_both_sites() {
    let config = "robots: robots.txt\n";
    let site = Sandbox::with(&[
        ("robots.txt", "Disallow: /a/\nUser-agent: *\nDisallow: /b/\n"),
        ("robotslint.yaml", config),
        ("robotslint.staging.yaml", config),
    ]);
    assert_eq!(statuses(&site, "check"), ["failed", "failed"]);
    assert_eq!(site.findings("check"), ["rule-outside-group:error@1"]);
    let run = site.run("check").says("Both sites failed.").says("robots.txt (robotslint.staging.yaml)");
    assert_eq!(run.says("It shares 1 finding").says(": 1 error.").stdout.matches("error[").count(), 1);
}

#[test]
fn the_markdown_for_thirty_failing_sites_is_short() {
    let names: Vec<String> = (10..40).map(|n| format!("s{n}/robots.txt")).collect();
    let site = Sandbox::repository(&names.iter().map(|name| (name.as_str(), GOOD)).collect::<Vec<_>>());
    names.iter().for_each(|name| site.write(name, format!("{GOOD}Disallow: /blog/\n")));
    let markdown = site.run("--base HEAD --format markdown").exits(1).stdout;
    assert!(markdown.lines().count() < 140, "{markdown}");
    let twice: Vec<String> = ["|", "####"]
        .iter()
        .flat_map(|mark| names.iter().map(move |name| format!("{mark} `{name}`")))
        .collect();
    assert_in_order(&markdown, &twice.iter().map(String::as_str).collect::<Vec<_>>());
}

#[test]
fn the_report_gives_the_verdict_then_the_cost_then_the_details() {
    let site = Sandbox::with(&[
        ("old.txt", GOOD),
        ("robots.txt", &format!("{GOOD}Disallow: /tea\n\nUser-agent: GPTBot\nDisallow: /\n")),
        ("clicks.csv", "Top pages,Clicks\nhttps://a.example/,30\nhttps://a.example/teapots/1,10\n"),
    ]);
    assert_in_order(
        &words(&site, "--against old.txt --urls clicks.csv"),
        &[
            "Failed",
            "blocks 1 of 2 known pages",
            "Every URL that starts with /tea for Googlebot, bingbot and other crawlers",
            "Known pages50% 1 of 2",
            "Clicks from search25% 10 of 40",
            "AI training",
            "Shut out GPTBot",
            "What was found",
            "3Disallow: /tea",
        ],
    );
}

#[test]
fn a_change_that_hits_no_known_page_is_not_called_harmless() {
    let site = Sandbox::with(&[
        ("old.txt", GOOD),
        ("robots.txt", &format!("{GOOD}Disallow: /a/\n")),
        ("urls.txt", "/\n/b\n"),
    ]);
    assert_in_order(
        &words(&site, "--against old.txt --urls urls.txt"),
        &[
            "Failed",
            "This blocks everything under /a/",
            "What changed",
            "none of the 2 known pages, but it may hit other URLs",
        ],
    );
}

#[test]
fn verify_shows_who_may_crawl_by_the_served_file() {
    let (site, server) = (Sandbox::with(&[("robots.txt", GOOD)]), Server::serving(CLOSED));
    assert_in_order(
        &words(&site, &format!("verify {}", server.origin)),
        &["Failed", "How the served file differs", "The whole site", "search resultsShut out"],
    );
}

#[test]
fn the_report_shows_no_password_and_no_query_from_a_log() {
    let request = |path: &str| {
        format!(
            "192.0.2.1 - - [10/Oct/2026:13:55:36 +0000] \"GET {path} HTTP/1.1\" 200 5 \"-\" \"Googlebot/2.1\"\n"
        )
    };
    let site = Sandbox::with(&[
        ("old.txt", GOOD),
        ("robots.txt", &format!("{GOOD}Disallow: /reset/\nSitemap: ftp://jo:hunter2@a.example/map.xml\n")),
        ("access.log", &(request("/reset/a?token=s3cret") + &request("/"))),
    ]);
    let page = site.run("--against old.txt --urls access.log --format html");
    page.says("Requests by Googlebot").says("jo:*******@").never_says("hunter2").never_says("s3cret");
}

#[test]
fn mistakes_in_the_expectations_are_no_pass() {
    let site = Sandbox::with(&[("robots.txt", GOOD), ("robotslint.yaml", "expects: []\n")]);
    site.run("--format html").exits(2).says("Not checked").never_says("Who may crawl").never_says("Passed");
}

#[test]
fn a_site_that_cannot_be_read_is_no_pass_though_the_run_is() {
    let site = Sandbox::with(&[]);
    let _server = watched(&site, response(403, &[], ""));
    assert_eq!(statuses(&site, "check --allow-changes"), ["unreachable"]);
    site.run("--allow-changes --format markdown").exits(0).never_says("✅");
    site.write("a/robotslint.yaml", site.read("a/robotslint.yaml") + "rules: {live-unreachable: off}\n");
    assert_eq!(statuses(&site, "check"), ["unreachable"]);
    site.run("--format html").says("Not checked").never_says("Passed").never_says("Who may crawl");
}

#[test]
fn a_watched_site_shows_what_changed_since_its_snapshot() {
    let site = Sandbox::with(&[("urls.txt", "/\n/blog/a\n")]);
    let _server = watched(&site, plain(format!("{GOOD}Disallow: /blog/\n")));
    assert_in_order(
        &words(&site, "check --urls urls.txt"),
        &["Failed", "What changed", "Everything under /blog/", "Nobody has confirmed", "50% 1 of 2"],
    );
}

#[test]
fn a_diff_is_a_report_too() {
    let site = Sandbox::with(&[("old.txt", GOOD), ("new.txt", CLOSED)]);
    assert_in_order(&words(&site, "diff old.txt new.txt"), &["Changed", "blocks the whole site", "Shut out"]);
    site.run("diff old.txt old.txt --format html").exits(0).says("proved for every possible URL");
}
