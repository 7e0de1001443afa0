//! `suggest`.

use std::io::Write;

use serde_json::{Value, json};

use crate::support::server::{Server, response};
use crate::support::{Run, Sandbox};
use crate::traffic::{GOOGLEBOT, crawl, visits};

const SUGGEST: &str = "suggest --urls access.log";

fn site(log: &str) -> Sandbox {
    Sandbox::with(&[("robots.txt", "User-agent: *\nDisallow: /cart/\n"), ("access.log", log)])
}

/// The first entry of each suggestion.
fn suggested(report: &Value) -> Vec<&str> {
    let suggestions = report["suggestions"].as_array().unwrap();
    suggestions.iter().map(|suggestion| suggestion["entries"][0].as_str().unwrap()).collect()
}

#[test]
fn what_has_no_known_cost_comes_first() {
    let log = crawl(GOOGLEBOT, "/blog/tags/a /blog/tags/b /blog/tags/c /a?sort=1&sort=2 /b?x&sort=3")
        + &visits("/blog/tags/a /blog/tags/a /b")
        + &crawl("NewBot/1.0", "/ /");
    let site = site(&log);
    site.write("pages.txt", "/blog/tags/a\n/blog/tags/z\n/blog/tags\n");
    let report = site.json(&format!("{SUGGEST} --urls pages.txt"));
    assert_eq!(suggested(&report), ["/*?sort=*", "/blog/tags/"]);
    let counts =
        |at: usize| json!(["requests", "known_pages", "clicks"].map(|key| &report["suggestions"][at][key]));
    assert_eq!([counts(0), counts(1)], [json!([2, 0, 0]), json!([3, 2, 2])]);
    assert_eq!(report["other_bots"], json!([{ "name": "NewBot", "requests": 2 }]));
    site.run(SUGGEST)
        .exits(0)
        .says("saves 2 of crawlers' 5 requests (40%)\n  has no cost that we know of")
        .says("robotslint block '/*?sort=*' '/*&sort=*'")
        .says("blocks 1 known page with 2 clicks")
        .says("NewBot (2)")
        .never_says("safe");
}

#[test]
fn a_suggestion_saves_two_percent_of_requests_that_a_rule_can_stop() {
    let log = crawl(GOOGLEBOT, "/").repeat(93)
        + &crawl(GOOGLEBOT, "/rare/a /busy/a /busy/b /cart/a /cart/b")
        + &crawl("AdsBot-Google", "/ads/a /ads/b");
    assert_eq!(suggested(&site(&log).json(SUGGEST)), ["/busy/"]);
    site(&crawl(GOOGLEBOT, "/")).run(SUGGEST).exits(0).says("Nothing to suggest");
    site(&visits("/")).run(SUGGEST).exits(2).says("no request from a crawler");
}

#[test]
fn files_that_pages_may_need_are_a_cost() {
    let site = site(&crawl(GOOGLEBOT, "/static/site.CSS?v=1 /_next/image?url=a"));
    site.run(SUGGEST).says("blocks files that pages").never_says("no cost");
}

#[test]
fn requests_on_other_hosts_are_left_out() {
    let site =
        site(&format!("example.com {}other.example {}", crawl(GOOGLEBOT, "/a/1"), crawl(GOOGLEBOT, "/b/1")));
    site.write("robotslint.yaml", "live: https://example.com\n");
    assert_eq!(suggested(&site.json(&format!("{SUGGEST} --offline"))), ["/a/"]);
}

#[cfg(unix)]
#[test]
fn each_command_works_as_printed_or_is_left_out() {
    let site = site(&crawl(GOOGLEBOT, "/?sort=1 /?a&size[]=2 /caf%C3%A9/a /docs/a"));
    site.write("my site.yaml", "expect:\n  - crawlers: all\n    must-allow: [/docs/a]\n");
    let arguments = ["suggest", "--urls", "access.log", "--config", "my site.yaml", "--format", "json"];
    let report = site.run_with(&arguments, b"").says("left out /docs/").json();
    assert_eq!(report["suggestions"].as_array().unwrap().len(), 3);
    for suggestion in report["suggestions"].as_array().unwrap() {
        let script =
            format!("robotslint() {{ \"$0\" \"$@\"; }}; {}", suggestion["command"].as_str().unwrap());
        Run::of(site.command("sh").args(["-c", &script, env!("CARGO_BIN_EXE_robotslint")]), b"").exits(0);
    }
    assert_eq!(site.run_with(&arguments, b"").json()["suggestions"], json!([]));
}

#[test]
fn a_crawl_stands_in_for_a_log() {
    let server = Server::start(|path, _, stream| {
        let (status, page) = match path {
            "/" => (200, "<a href='/?sort=a'>a</a><a href='/?sort=b'>b</a>"),
            "/?sort=a" | "/?sort=b" => (200, "<link rel=canonical href='/'>"),
            _ => (404, ""),
        };
        stream.write_all(&response(status, &["Content-Type: text/html"], format!("<!doctype html>{page}")))
    });
    let run = site("").run(&format!("suggest --crawl {}", server.origin)).exits(0);
    run.says("?sort=\n  saves 2 of the 3 URLs that the crawl found").says("no cost that we know of");
}

#[test]
fn nothing_private_or_executable_is_printed() {
    let urls = "/?t=s3cr3t /?s3cr3t /?s3cr3t= /?s3cr3t== /jo@s3cr3t.example/a /192.0.2.7/a /a;s=s3cr3t/b \
        /?192.0.2.7=1 /$(s3cr3t)/a /a*/b /?size%5B%5D=s3cr3t";
    let site = site(&crawl(GOOGLEBOT, urls));
    assert_eq!(suggested(&site.json(SUGGEST)), ["/a%2A/", "/*?size%5B%5D=*", "/*?t=*"]);
    site.run(SUGGEST).never_says("s3cr3t").never_says("192.0.2.7");
}
