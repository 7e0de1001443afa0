//! A robots.txt that a build or a server makes, and its snapshot.

use std::io::Write;
use std::sync::{Arc, Mutex};

use crate::support::Sandbox;
use crate::support::server::{Server, plain, response};
use crate::{CART, CART_AND_GUIDES};

const SNAPSHOT: &str = "robots.snapshot.txt";
const BUILT: &str = "dist/robots.txt";
const CONFIG: &str = "robots: dist/robots.txt\nsnapshot: robots.snapshot.txt\n";
const PAGE: &str = "<!doctype html><html><title>Home</title></html>";
const NONE: [&str; 0] = [];

fn adopted() -> Sandbox {
    Sandbox::repository(&[
        (".gitignore", "dist\n"),
        (BUILT, CART),
        (SNAPSHOT, CART),
        ("robotslint.yaml", CONFIG),
    ])
}

/// A site whose server gives the answer that was set last.
struct Hosted {
    site: Sandbox,
    answer: Arc<Mutex<Vec<u8>>>,
}

impl Hosted {
    fn adopted() -> Self {
        let answer = Arc::new(Mutex::new(plain(CART)));
        let served = answer.clone();
        let server = Server::start(move |_, _, stream| stream.write_all(&served.lock().unwrap()));
        let site = Sandbox::repository(&[]);
        site.run(&format!("init {}", server.origin)).exits(0);
        site.commit();
        Self { site, answer }
    }

    fn serve(&self, answer: Vec<u8>) {
        *self.answer.lock().unwrap() = answer;
    }
}

#[test]
fn a_site_goes_from_adoption_to_an_accepted_change() {
    let site = Sandbox::repository(&[(".gitignore", "dist\n"), (BUILT, CART)]);
    site.run("init").exits(0);
    assert_eq!(site.read(SNAPSHOT), CART);
    site.run("check --base HEAD").exits(0).says("no-baseline").says("is a first snapshot");
    site.commit();

    site.write(BUILT, CART_AND_GUIDES);
    site.run("check --base HEAD").exits(1).says("snapshot-stale");
    site.run("snapshot").exits(0);
    let report = site.run("check --base HEAD --format json").exits(1).json();
    let [finding] = &report["findings"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!(finding["rule"], "undeclared-change");
    assert_eq!((&finding["file"], &finding["line"]), (&SNAPSHOT.into(), &3.into()));

    site.run("accept --reason Moved").exits(0).says("Disallow: /guides/");
    assert_eq!(site.findings("check --base HEAD"), NONE);
}

#[test]
fn accept_renews_the_snapshot() {
    let site = adopted();
    site.write(BUILT, CART_AND_GUIDES);
    site.run("accept --reason Moved").exits(0);
    assert_eq!(site.read(SNAPSHOT), CART_AND_GUIDES);
    assert_eq!(site.findings("check --base HEAD"), NONE);
}

#[test]
fn a_stale_snapshot_fails_with_the_change_and_is_left_alone() {
    let site = adopted();
    for (built, change) in [
        (CART_AND_GUIDES.to_owned(), "`Disallow: /guides/` added"),
        ("User-agent: *\nDisallow:\n".to_owned(), "`Disallow: /cart/` removed"),
        (format!("{CART}Content-Signal: search=no\n"), "search"),
        (format!("{CART}Crawl-delay: 5\n"), "Crawl-delay: 5"),
    ] {
        site.write(BUILT, built);
        site.run("check").exits(1).says("snapshot-stale").says(change);
    }
    assert_eq!(site.read(SNAPSHOT), CART);
}

#[test]
fn comments_order_and_line_ends_do_not_count() {
    let site = adopted();
    site.write(SNAPSHOT, CART_AND_GUIDES);
    site.commit();
    site.write(
        BUILT,
        "# Built at noon\r\nUser-agent: *\r\nDisallow: /guides/\r\nDisallow: /cart/ # private\r\n",
    );
    assert_eq!(site.findings("check --base HEAD"), NONE);
}

#[test]
fn order_counts_when_it_moves_a_rule_to_another_crawler() {
    let site = adopted();
    site.write(SNAPSHOT, "User-agent: *\nDisallow: /a/\n\nUser-agent: GPTBot\nDisallow: /b/\n");
    site.write(BUILT, "User-agent: *\nDisallow: /b/\n\nUser-agent: GPTBot\nDisallow: /a/\n");
    site.run("check").exits(1).says("snapshot-stale");
}

#[test]
fn a_snapshot_does_not_stand_in_for_a_missing_build() {
    let site = adopted();
    std::fs::remove_file(site.path(BUILT)).unwrap();
    for line in ["check", "check --base HEAD", "snapshot", "accept --reason Gone"] {
        site.run(line).exits(2).says(BUILT).says("build first");
    }
    assert_eq!(site.read(SNAPSHOT), CART);
}

#[test]
fn a_deleted_snapshot_fails() {
    let site = adopted();
    std::fs::remove_file(site.path(SNAPSHOT)).unwrap();
    assert_eq!(site.findings("check --base HEAD"), ["snapshot-stale:error@2"]);
}

#[test]
fn a_hosted_site_fails_only_when_its_behaviour_changes() {
    let hosted = Hosted::adopted();
    hosted.serve(plain(format!("# Served by node 7\n{CART}")));
    assert_eq!(hosted.site.findings("check"), NONE);
    hosted.serve(plain(CART_AND_GUIDES));
    hosted.site.run("check").exits(1).says("snapshot-stale").says("/guides/");
    hosted.site.run("snapshot").exits(0);
    assert_eq!(hosted.site.read(SNAPSHOT), CART_AND_GUIDES);
    assert_eq!(hosted.site.findings("check"), NONE);
}

#[test]
fn a_failed_fetch_or_a_web_page_never_passes_or_overwrites() {
    let hosted = Hosted::adopted();
    let cut_short = b"HTTP/1.1 200 X\r\nContent-Length: 99\r\n\r\nUser-agent: *\n".to_vec();
    let page = response(200, &["Content-Type: text/html"], PAGE);
    for answer in [response(503, &[], ""), response(404, &[], ""), cut_short, page, plain("Access denied")] {
        hosted.serve(answer);
        assert_ne!(hosted.site.run("check").code, 0);
        hosted.site.run("snapshot").exits(2);
        hosted.site.run("accept --reason Meant").exits(2);
        assert_eq!(hosted.site.read(SNAPSHOT), CART);
    }
}

#[test]
fn a_built_web_page_or_template_never_overwrites() {
    let site = adopted();
    for built in [PAGE, "User-agent: *\n{% for page in pages %}\n"] {
        site.write(BUILT, built);
        site.run("snapshot").exits(2).says("is left as it is");
        site.run("accept --reason Meant").exits(2);
        assert_eq!([site.read(SNAPSHOT), site.read("robotslint.yaml")], [CART, CONFIG]);
    }
}

#[test]
fn a_comparison_with_nothing_is_no_pass() {
    let config = ("robotslint.yaml", "robots: dist/robots.txt\n");
    let site = Sandbox::repository(&[(".gitignore", "dist\n"), (BUILT, CART), config]);
    assert_eq!(site.findings("check --base HEAD"), ["no-baseline:error@1"]);
    assert_eq!(site.findings("check"), NONE);

    site.write("robotslint.yaml", CONFIG);
    site.run("snapshot").exits(0);
    assert_eq!(site.findings("check --base HEAD"), ["no-baseline:warning@2"]);
}

#[test]
fn a_snapshot_that_git_ignores_is_no_baseline() {
    let site = Sandbox::repository(&[(".gitignore", "*.txt\n"), (BUILT, CART)]);
    site.run("init").exits(0).says("git ignores robots.snapshot.txt");
    site.commit();
    site.run("check --base HEAD").exits(1).says("no-baseline").says("git ignores the snapshot");
}

#[test]
fn a_moved_snapshot_is_compared_with_the_old_one() {
    let site = adopted();
    site.git(&["mv", SNAPSHOT, "copy.txt"]);
    site.write("robotslint.yaml", CONFIG.replace(SNAPSHOT, "copy.txt"));
    assert_eq!(site.findings("check --base HEAD"), NONE);
    site.write(BUILT, CART_AND_GUIDES);
    site.run("snapshot").exits(0);
    assert_eq!(site.findings("check --base HEAD"), ["undeclared-change:error@3"]);
}

#[test]
fn a_static_file_is_the_baseline_of_the_build_that_replaces_it() {
    let site = Sandbox::repository(&[(".gitignore", "dist\n"), ("public/robots.txt", CART)]);
    site.git(&["rm", "public/robots.txt"]);
    site.write(BUILT, CART_AND_GUIDES);
    site.run("init").exits(0);
    site.write("robotslint.yaml", CONFIG);
    site.run("check --base HEAD").exits(1).says("undeclared-change").says("/guides/");
}

#[test]
fn a_build_must_ship_the_file_that_was_checked() {
    let config = ("robotslint.yaml", "robots: public/robots.txt\nurls: [dist]\n");
    let site = Sandbox::with(&[config, ("public/robots.txt", CART), ("dist/index.html", PAGE)]);
    assert_eq!(site.findings("check"), ["build-mismatch:warning@null"]);
    site.write(BUILT, format!("# Built\n{CART}Sitemap: https://www.example.com/sitemap.xml\n"));
    assert_eq!(site.findings("check"), NONE);
    site.write(BUILT, "User-agent: *\nDisallow: /\n");
    site.run("check").exits(1).says("build-mismatch").says("`Disallow: /` added");
}

#[test]
fn a_file_that_vanishes_from_its_host_is_empty_and_must_be_accepted_by_name() {
    let hosted = Hosted::adopted();
    let site = &hosted.site;
    let yaml = site.read("robotslint.yaml");
    let locations = yaml.lines().filter(|line| line.starts_with("robots:") || line.starts_with("snapshot:"));
    site.write("robotslint.yaml", locations.map(|line| format!("{line}\n")).collect::<String>());
    hosted.serve(response(410, &[], ""));
    let cure = "accept --reason TEXT --config robotslint.yaml";
    site.run("check").exits(1).says("snapshot-stale").says("counts as empty").says(cure);
    site.run("snapshot").exits(2).says(cure);
    site.run(cure).exits(0);
    assert_eq!(site.read(SNAPSHOT), "");
    site.run("check --base HEAD").exits(0);
}

/// Two hosted sites, whose snapshots are both `CART`.
fn fleet(a: &Server, b: &Server) -> Sandbox {
    let yaml = |server: &Server, name: &str| format!("robots: {}\nsnapshot: {name}.txt\n", server.origin);
    let (a, b) = (yaml(a, "a"), yaml(b, "b"));
    Sandbox::repository(&[
        ("robotslint.a.yaml", &a),
        ("robotslint.b.yaml", &b),
        ("a.txt", CART),
        ("b.txt", CART),
    ])
}

#[test]
fn a_site_that_is_down_hides_no_other() {
    let site = fleet(&Server::answering(response(403, &[], "")), &Server::serving(CART_AND_GUIDES));
    assert_eq!(
        site.findings("check"),
        ["live-unreachable:error@null", "undeclared-change:error@3", "snapshot-stale:error@null"]
    );
    site.run("check --report markdown=report.md").exits(1);
    assert!(site.read("report.md").contains("403"));
    site.run("snapshot").exits(2).says("403");
    assert_eq!([site.read("a.txt"), site.read("b.txt")], [CART, CART_AND_GUIDES]);
    assert_eq!(site.findings("check --allow-changes"), ["live-unreachable:warning@null"]);
}

#[test]
fn among_several_sites_a_hosted_one_is_accepted_only_by_name() {
    let (a, b) = (Server::serving(CART_AND_GUIDES), Server::serving(CART_AND_GUIDES));
    let site = fleet(&a, &b);
    site.run("accept --reason Meant").exits(2).says("--config");
    site.write("blog/robotslint.yaml", "expect: []\n");
    site.write("blog/robots.txt", CART);
    site.commit();
    site.write("blog/robots.txt", CART_AND_GUIDES);
    site.run("accept --reason Meant")
        .exits(0)
        .says("Updated blog/robotslint.yaml")
        .says("only when --config");
    assert!(a.requests().is_empty());

    let cure = "accept --reason TEXT --config robotslint.b.yaml";
    site.run("check").exits(1).says(cure);
    site.run(cure).exits(0);
    assert_eq!([site.read("a.txt"), site.read("b.txt")], [CART, CART_AND_GUIDES]);
}

#[test]
fn the_undo_of_one_change_signs_no_other() {
    let config = "robots: dist/robots.txt\nsnapshot: snapshot.txt\nurls: [urls.txt]\n";
    let site = Sandbox::repository(&[
        ("robotslint.yaml", config),
        ("snapshot.txt", CART),
        ("urls.txt", "/help/a\n"),
    ]);
    site.write("dist/robots.txt", format!("{CART}Disallow: /help/\nDisallow: /secret/\n"));
    let report = site.json("check --base HEAD");
    let findings = report["findings"].as_array().unwrap();
    let harm = findings.iter().find(|finding| finding["rule"] == "known-url-blocked").unwrap();
    let help = harm["help"].as_str().unwrap();
    assert!(help.starts_with("undo the change: remove `Disallow: /help/`; or,"), "{help}");
}
