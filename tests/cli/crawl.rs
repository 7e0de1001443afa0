//! The crawl, and what links show.

use std::io::Write;

use crate::OPEN;
use crate::support::Sandbox;
use crate::support::server::{Server, plain, response};

fn html(body: &str) -> Vec<u8> {
    response(200, &["Content-Type: text/html"], format!("<!doctype html>{body}"))
}

/// Its pages name production, and its sitemap lists only a product that no page links to.
fn shop() -> Server {
    Server::start(|path, _, stream| {
        let canonical = format!("<link rel=canonical href='https://example.com{path}'>");
        stream.write_all(&match path {
            "/robots.txt" => plain(OPEN),
            "/sitemap.xml" => plain("<urlset><url><loc>https://example.com/mug</loc></url></urlset>"),
            "/" => html(&format!("{canonical}<a href=/a><a href=/b><a href=/cart/><a href=/guides/>")),
            "/mug" => html("<script src=/widgets/reviews.js></script>"),
            "/guides/" => html("<a href=https://example.com/guides/brewing><a href=?print><img src=cup.png>"),
            "/guides/?print" => html("<link rel=canonical href=/guides/>"),
            _ => html(&canonical),
        })
    })
}

fn site(rules: &str, config: &str) -> Sandbox {
    let robots = |rules| {
        format!("User-agent: *\nDisallow: /cart/\n{rules}\nSitemap: https://example.com/sitemap.xml\n")
    };
    Sandbox::with(&[("old.txt", &robots("")), ("robots.txt", &robots(rules)), ("robotslint.yaml", config)])
}

fn paths(server: &Server) -> Vec<String> {
    server.requests().iter().map(|head| head.split(' ').nth(1).unwrap().into()).collect()
}

#[test]
fn a_change_says_what_it_hits_by_kind() {
    let server = shop();
    let site = site("Disallow: /guides/", &format!("crawl: {}\n", server.origin));
    site.run("check --against old.txt")
        .exits(1)
        .says("blocks 2 pages, 1 duplicate and 1 image, such as `/guides/`");
    assert!(site.findings("check --against old.txt").contains(&"known-url-blocked:error@3".into()));
    assert!(!paths(&server).contains(&"/cart/".into()));
}

#[test]
fn the_sitemap_is_fetched_from_the_crawled_server() {
    let server = shop();
    let findings = site("Disallow: /widgets/", "robots: robots.txt\n")
        .findings(&format!("check --crawl {}", server.origin));
    assert_eq!(findings, ["assets-blocked:error@3"]);
}

#[test]
fn the_limit_is_spent_on_what_changes_and_is_reported() {
    let server = shop();
    let site = site("Disallow: /guides/", &format!("crawl: {{from: '{}', limit: 2}}\n", server.origin));
    site.run("check --against old.txt").exits(1).says("reached its limit of 2 requests, with 5 URLs unread");
    assert_eq!(paths(&server), ["/", "/guides/"]);
}

#[test]
fn offline_and_staged_nothing_is_crawled() {
    let server = shop();
    let site = Sandbox::repository(&[
        ("robots.txt", OPEN),
        ("robotslint.yaml", &format!("crawl: {}\n", server.origin)),
    ]);
    site.write("robots.txt", format!("{OPEN}# note\n"));
    site.git(&["add", "."]);
    for flag in ["--offline", "--staged"] {
        site.run(&format!("check {flag}")).exits(0).says("is not crawled");
    }
    assert!(server.requests().is_empty());
}

#[test]
fn a_header_goes_to_the_flags_url_and_not_to_the_files() {
    let (in_file, in_flag) = (shop(), shop());
    let site = site("", &format!("crawl: {}\n", in_file.origin));
    site.run("check --header Token:secret").exits(0);
    site.run(&format!("check --header Token:secret --crawl {}", in_flag.origin)).exits(0);
    let secrets =
        |server: &Server| Vec::from_iter(server.requests().iter().map(|head| head.contains("secret")));
    assert_eq!((secrets(&in_file), secrets(&in_flag)), (vec![false; 8], vec![true; 8]));
}

#[test]
fn a_crawl_that_cannot_start_fails_its_site() {
    let server = Server::answering(response(403, &[], ""));
    let site = site("", &format!("crawl: {}\n", server.origin));
    assert_eq!(site.findings("check"), ["live-unreachable:error@1"]);
    site.run("check --allow-changes").exits(0).says("status 403");
    site.run("check --crawl localhost:3000").exits(2).says("--crawl takes a full URL");
}

#[test]
fn init_crawls_a_server_on_this_machine() {
    let (server, site) = (shop(), Sandbox::with(&[]));
    site.run(&format!("init {}", server.origin)).exits(0).says("a crawl of");
    assert!(site.read("robotslint.yaml").contains(&format!("\ncrawl: \"{}/\"\n", server.origin)));
    assert_eq!(site.json("check")["checked"][0]["known_pages"], 6);
}

#[test]
fn an_application_may_name_its_own_address_in_the_sitemap_line() {
    let server = Server::start(|path, _, stream| {
        let origin = format!("http://{}", stream.local_addr()?);
        stream.write_all(&match path {
            "/robots.txt" => plain(format!("{OPEN}Sitemap: {origin}/sitemap.xml\n")),
            "/sitemap.xml" => plain(format!("<urlset><url><loc>{origin}/mug</loc></url></urlset>")),
            _ => html(""),
        })
    });
    let site = Sandbox::with(&[]);
    assert_eq!(site.findings(&format!("check {}", server.origin)), [""; 0]);
    site.run(&format!("init {}", server.origin)).exits(0).never_says("development build");
    assert_eq!(site.findings("check"), [""; 0]);
}

#[test]
fn a_server_that_was_not_started_is_asked_after() {
    // A port that is held by one end of a connection has no listener, and no other test can take it.
    let server = shop();
    let held = std::net::TcpStream::connect(server.origin.trim_prefix("http://")).unwrap();
    let site = site("", &format!("crawl: http://{}\n", held.local_addr().unwrap()));
    site.run("check").exits(1).says("is the server running?");
}

/// A hosted site with a blog that only a link reveals, after its owner has blocked that.
fn hosted_with_blocked_blog() -> (Server, Sandbox) {
    let server = Server::start(|path, _, stream| {
        stream.write_all(&match path {
            "/robots.txt" => plain("User-agent: *\nDisallow: /blog/\n"),
            _ => html("<a href=/blog/first>"),
        })
    });
    let config = format!("robots: {0}\nsnapshot: snapshot.txt\ncrawl: {0}\n", server.origin);
    (server, Sandbox::repository(&[("robotslint.yaml", &config), ("snapshot.txt", OPEN)]))
}

#[test]
fn accept_does_not_hide_the_pages_that_a_hosted_site_has_lost() {
    let (_server, site) = hosted_with_blocked_blog();
    site.run("accept --reason Meant").exits(0).says("left as it is");
    site.run("check").exits(1).says("known-url-blocked");
    let given_up = "expect:\n  - {crawlers: all, must-block: [/blog/]}\n";
    site.write("robotslint.yaml", site.read("robotslint.yaml") + given_up);
    site.run("accept --reason Meant").exits(0).says("Wrote snapshot.txt");
    site.run("check").exits(0).says("against its snapshot");
}

#[test]
fn verify_holds_a_hosted_site_to_its_snapshot() {
    let (server, site) = hosted_with_blocked_blog();
    site.run("verify").exits(1).says("live-mismatch");
    site.run(&format!("verify {}", server.origin)).exits(1).says("live-mismatch");
    site.run("snapshot").exits(0);
    site.run("verify .").exits(0);
}
