use std::io::Write;

use crate::support::Sandbox;
use crate::support::server::{Server, plain, response};
use crate::{BLOCK_CART, CART, OPEN};

fn site(live: &Server) -> Sandbox {
    Sandbox::with(&[
        ("robots.txt", CART),
        ("robotslint.yaml", &format!("live: {}\n{BLOCK_CART}", live.origin)),
    ])
}

#[test]
fn wait_outlasts_a_cache() {
    let live =
        Server::start(|_, earlier, stream| stream.write_all(&plain(if earlier < 2 { OPEN } else { CART })));
    assert_eq!(site(&live).findings("verify"), ["live-mismatch:error@2", "expectation-failed:error@4"]);
    site(&live).run("verify --wait 1m").exits(0).says("Proved");
    site(&Server::serving(OPEN)).run("verify --wait 0.1").exits(1);
}

#[test]
fn no_file_and_no_answer_both_fail() {
    site(&Server::answering(response(404, &[], "")))
        .run("verify")
        .exits(1)
        .says("live-mismatch")
        .says("does not exist");
    assert_eq!(
        site(&Server::answering(response(403, &[], ""))).findings("verify"),
        ["live-unreachable:error@null"]
    );
    Sandbox::with(&[("robots.txt", CART)]).run("verify").exits(2).says("no URL to verify");
}

#[test]
fn a_url_picks_its_site_and_gets_the_header() {
    let (production, staging, preview) =
        (Server::serving(CART), Server::serving(OPEN), Server::serving(CART));
    let site = site(&production);
    site.write("robotslint.staging.yaml", format!("live: {}\n", staging.origin));
    site.run("verify").exits(1);
    site.run(&format!("verify {}", production.origin)).exits(0);
    site.run(&format!("verify {}", preview.origin)).exits(2).says("--config");
    site.run(&format!("verify {} --config robotslint.yaml --header X-Pass:1", preview.origin)).exits(0);
    assert!(preview.requests()[0].to_lowercase().contains("x-pass: 1"));
}

#[test]
fn the_built_file_stands_in_for_a_template() {
    let site = site(&Server::serving(CART));
    site.write("robots.txt", "{% include rules %}\n");
    site.write("dist/robots.txt", CART);
    site.run("verify").exits(2).says("--source");
    site.run("verify --source dist/robots.txt").exits(0).says("1 expectation");
}

#[test]
fn a_sitemap_line_that_was_not_deployed_is_waited_for() {
    let mapped = "User-agent: *\nDisallow: /cart/\nSitemap: https://example.com/s.xml\n";
    let site = site(&Server::start(move |_, earlier, stream| {
        stream.write_all(&plain(if earlier < 2 { CART } else { mapped }))
    }));
    site.write("robots.txt", mapped);
    assert_eq!(site.findings("verify"), ["sitemap-removed:warning@3"]);
    site.run("verify --wait 1m").exits(0).says("no findings");
}

#[test]
fn a_folder_picks_its_sites() {
    let yaml = |served| format!("live: {}\n", Server::serving(served).origin);
    let (good, stale) = (yaml(CART), yaml(OPEN));
    let site = Sandbox::with(&[
        ("a/robots.txt", CART),
        ("a/robotslint.yaml", &good),
        ("b/robots.txt", CART),
        ("b/robotslint.yaml", &stale),
    ]);
    site.run("verify a").exits(0);
    site.run("verify b").exits(1).says("live-mismatch");
    site.run("verify a --source b/robots.txt").exits(0);
}
