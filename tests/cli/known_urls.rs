use crate::support::Sandbox;
use crate::{BLOCK_CART, CART, CART_AND_GUIDES};

const URLS: &str = "https://example.com/\nhttps://example.com/guides/tea\nhttps://example.com/guides/rice\nhttps://blog.example.com/cart/1\n";

#[test]
fn known_pages_give_examples_and_count_the_impact() {
    let site = Sandbox::with(&[("old.txt", CART), ("robots.txt", CART_AND_GUIDES), ("urls.txt", URLS)]);
    site.run("check --against old.txt --urls urls.txt")
        .exits(1)
        .says("this blocks 2 of 4 known pages")
        .says("`/guides/tea`");
    let change = &site.json("diff old.txt robots.txt --urls urls.txt")["changes"][0];
    assert_eq!((change["example"].as_str(), change["known_pages"].as_u64()), (Some("/guides/tea"), Some(2)));
}

#[test]
fn only_urls_on_a_live_host_count_unless_there_is_none() {
    for (live, pages, findings) in [("https://example.com", 3, 0), ("https://staging.example.com", 4, 1)] {
        let site = Sandbox::with(&[
            ("robots.txt", CART),
            ("urls.txt", URLS),
            ("robotslint.yaml", &format!("live: {live}\nurls: ['url*.txt']\n")),
        ]);
        assert_eq!(site.json("check --offline")["checked"][0]["known_pages"], pages);
        assert_eq!(site.findings("check --offline").len(), findings);
    }
}

#[test]
fn must_block_declares_known_pages() {
    let site = Sandbox::with(&[("robots.txt", CART), ("urls.txt", URLS)]);
    assert_eq!(site.findings("check --urls urls.txt"), ["known-url-blocked:warning@2"]);
    site.write("robotslint.yaml", BLOCK_CART);
    assert_eq!(site.findings("check --urls urls.txt"), [""; 0]);
}

#[test]
fn a_stream_reaches_every_site() {
    let site = Sandbox::with(&[("a/robots.txt", CART), ("b/robots.txt", CART)]);
    site.run_with(&["--urls", "-"], URLS.as_bytes()).exits(0).says("a/robots.txt:2").says("b/robots.txt:2");
}

#[test]
fn a_build_folder_shows_a_misplaced_file() {
    let site = Sandbox::with(&[("robots.txt", CART), ("dist/index.html", ""), ("dist/en/robots.txt", CART)]);
    site.run("check robots.txt --urls dist").says("misplaced-file").says("dist/en/robots.txt");
}

#[test]
fn crawlers_with_equal_groups_share_one_count() {
    let groups: String = (0..200).map(|n| format!("User-agent: Bot{n}\nDisallow: /\n")).collect();
    let site =
        Sandbox::with(&[("old.txt", CART), ("new.txt", &format!("{CART}{groups}")), ("urls.txt", URLS)]);
    let document = site.json("diff old.txt new.txt --urls urls.txt");
    let changes = document["changes"].as_array().unwrap();
    assert!(changes.len() >= 200 && changes.iter().all(|change| change["known_pages"] == 3));
}

#[test]
fn a_sitemap_that_is_down_is_a_finding_that_a_rollback_passes() {
    use crate::support::server::{Server, response};
    for answer in [response(404, &[], ""), response(200, &[], "<!doctype html><title>Sign in</title>")] {
        let yaml = format!("urls: [{}/sitemap.xml]\n", Server::answering(answer).origin);
        let site = Sandbox::with(&[("robots.txt", crate::CART), ("robotslint.yaml", &yaml)]);
        assert_eq!(site.findings("check"), ["live-unreachable:error@1"]);
        assert_eq!(site.findings("check --allow-changes"), ["live-unreachable:warning@1"]);
    }
}

#[test]
fn every_site_sees_the_urls_from_a_pipe() {
    let site = Sandbox::with(&[("a/robots.txt", crate::CART), ("b/robots.txt", crate::CART)]);
    for pipe in ["-"].into_iter().chain(cfg!(unix).then_some("/dev/stdin")) {
        let run = site.run_with(&["check", "--urls", pipe], b"/one\n/two\n").exits(0);
        assert_eq!(
            run.text().split_whitespace().collect::<String>().matches("2knownpages").count(),
            2,
            "{run:?}"
        );
    }
}

#[test]
fn diff_takes_the_sites_own_urls() {
    let site = Sandbox::repository(&[
        ("robots.txt", crate::CART),
        ("robotslint.yaml", "urls: [pages.txt, dist]\n"),
        ("pages.txt", "/guides/tea\n"),
        ("other.txt", "/guides/coffee\n"),
    ]);
    site.write("robots.txt", crate::CART_AND_GUIDES);
    site.run("diff git:HEAD robots.txt").exits(1).says("/guides/tea").says("warning:").says("dist");
    site.run("diff git:HEAD robots.txt --urls other.txt").exits(1).never_says("/guides/tea");
    site.run("diff git:HEAD robots.txt --no-config").exits(1).never_says("/guides/tea");
}
