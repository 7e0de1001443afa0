//! robots.txt and the expectations file, as people save them.

use crate::encodings::{resaved, utf16};
use crate::support::Sandbox;
use crate::{GUARDED, OPEN, each};

const ROBOTS: &str = "User-agent: *\nDisallow: /admin/\nDisallow: /café/\nAllow: /admin/日本\n";
const EXPECTATIONS: &str =
    "expect:\n  - crawlers: Googlebot\n    must-allow:\n      - /café/menu\n    must-block: [/admin/x]\n";

#[test]
fn a_resaved_robots_txt_behaves_the_same() {
    let sandbox = Sandbox::with(&[("clean.txt", ROBOTS), ("open.txt", OPEN)]);
    let retyped = [
        ROBOTS.replace("Disallow", "DISALLOW").replace("User-agent", "user-Agent"),
        ROBOTS.replace(": ", " :\t").replace('\n', "\n  "),
        ROBOTS.replace('é', "%c3%a9"),
    ];
    each(resaved(ROBOTS).into_iter().chain(retyped.map(String::into_bytes)), |bytes| {
        sandbox.write("robots.txt", bytes);
        sandbox.run("diff clean.txt robots.txt").exits(0);
        sandbox.run("diff open.txt robots.txt").exits(1);
        sandbox.run("check robots.txt").exits(0);
    });
}

#[test]
fn a_robots_txt_that_crawlers_read_differently_is_named_so() {
    let cases = [
        (utf16(ROBOTS), "UTF-16"),
        (utf16(ROBOTS)[2..].to_vec(), "UTF-16"),
        (b"User-agent: *\nDisallow: /caf\xE9/\n".to_vec(), "UTF-8"),
        (ROBOTS.replace(": /admin/\n", ":\u{A0}/admin/\n").into(), "invisible-character"),
        (format!("{{\\rtf1\\ansi\n{ROBOTS}}}").into(), "RTF"),
    ];
    each(cases, |(bytes, cause)| {
        let sandbox = Sandbox::with(&[]);
        sandbox.write("robots.txt", bytes);
        sandbox.run("check --fail-on warning").exits(1).says(cause);
    });
}

#[test]
fn resaved_expectations_give_the_same_findings() {
    let sandbox = Sandbox::with(&[("my site/robots.txt", ROBOTS)]);
    let retyped = [
        EXPECTATIONS.replace("must-", "Must_").replace("Googlebot", "GOOGLEBOT").replace("expect", "EXPECT"),
        EXPECTATIONS.replace("/café/menu", "' /caf%C3%A9/menu '  # lunch"),
        EXPECTATIONS.replace("\n  ", "\n"),
        EXPECTATIONS.replace("expect:\n", &format!("expect:\n{}", "  # - crawlers: all\n".repeat(500))),
        format!("%YAML 1.2\n---\n{EXPECTATIONS}    reason:\n...\n"),
        r#"{"expect": {"crawlers": ["Googlebot"], "must-allow": "/caf\u00e9/menu"}}"#.into(),
    ];
    let all =
        resaved(EXPECTATIONS).into_iter().chain([utf16(EXPECTATIONS)]).chain(retyped.map(String::into_bytes));
    each(all, |bytes| {
        sandbox.write("my site/robotslint.yaml", bytes);
        assert_eq!(sandbox.findings("check"), ["expectation-failed:error@3"]);
    });
}

#[test]
fn a_crawler_whose_name_looks_like_a_number_keeps_it() {
    each(["008", "007", "1e3", "0x10", "1.10"], |name| {
        let robots = format!("{GUARDED}\nUser-agent: {name}\nDisallow: /shop/\n");
        let expectations = format!("expect: [{{crawlers: {name}, must-allow: /shop/}}]");
        let sandbox = Sandbox::with(&[("robots.txt", &robots), ("robotslint.yaml", &expectations)]);
        sandbox.run("check").exits(1).says(&format!("{name} must be allowed"));
    });
}
