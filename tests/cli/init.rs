use std::io::Write;

use crate::support::server::{Server, plain, response};
use crate::support::{BINARY, Run, Sandbox};
use crate::{CART, OPEN};

const BLOG: &str = "User-agent: *\nDisallow: /wp-admin/\nAllow: /wp-admin/admin-ajax.php\nDisallow: /admin\n\n\
                    User-agent: GPTBot\nDisallow: /\n\nSitemap: https://blog.example.com/sitemap.xml\n";
const SITEMAP: &str = "<urlset><url><loc>https://blog.example.com/</loc></url></urlset>";

const PAGE: &str = "<!doctype html><html><title>Page</title></html>";
const CLOSED: &str = "User-agent: *\nDisallow: /\n";
const CODE: &str = "export default function robots() {}\n";

fn sitemap(paths: &[&str]) -> String {
    let urls = paths.iter().map(|path| format!("<url><loc>https://www.example.com{path}</loc></url>"));
    format!("<urlset>{}</urlset>", urls.collect::<String>())
}

/// Runs `init`, and returns the draft without its comments, on one line.
#[track_caller]
fn drafted(site: &Sandbox, arguments: &str) -> String {
    site.run(&format!("init {arguments}")).exits(0);
    let yaml = site.read("robotslint.yaml");
    let lines = yaml.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.collect::<Vec<_>>().join(" ").replace('"', "")
}

/// The keys above `expect`.
#[track_caller]
fn locations(site: &Sandbox, arguments: &str) -> String {
    drafted(site, arguments).split(" expect:").next().unwrap().to_owned()
}

/// The items of `expect` after the first, which is for the open pages. They must pass.
#[track_caller]
fn later_items(robots: &str) -> Vec<String> {
    let site = Sandbox::with(&[("robots.txt", robots)]);
    let items = drafted(&site, "").split(" - crawlers: ").skip(2).map(String::from).collect();
    let report = site.json("check");
    let mut findings = report["findings"].as_array().unwrap().iter();
    assert!(
        !findings.any(|found| found["file"] == "robotslint.yaml" || found["rule"] == "expectation-failed")
    );
    items
}

#[test]
fn the_draft_passes_and_leaves_the_hazard_visible() {
    let site = Sandbox::with(&[("public/robots.txt", BLOG), ("public/sitemap.xml", SITEMAP)]);
    site.run("init").exits(0).says("robotslint check");
    insta::assert_snapshot!(site.read("robotslint.yaml"));
    assert_eq!(site.findings("check"), ["overbroad-prefix:warning@4"]);
}

#[test]
fn it_never_overwrites_and_asks_which_site() {
    let site =
        Sandbox::with(&[("a/robots.txt", CART), ("b/robots.txt", OPEN), ("robotslint.yml", "# mine\n")]);
    site.run("init a").exits(2).says("robotslint.yml exists");
    site.run("init --config b/robotslint.yaml").exits(2).says("found several");
    site.run("init a --config b/robotslint.yaml").exits(0);
    assert!(site.read("b/robotslint.yaml").contains("robots: \"../a/robots.txt\""));
    assert_eq!(site.read("robotslint.yml"), "# mine\n");
}

#[test]
fn a_closed_site_is_left_for_its_owner_to_declare() {
    let site = Sandbox::with(&[("robots.txt", "User-agent: *\nDisallow: /\n")]);
    site.run("init").exits(0);
    assert_eq!(site.findings("check"), ["site-blocked:error@2"]);
    site.write(
        "robotslint.yaml",
        site.read("robotslint.yaml").replace("# - crawlers", "- crawlers").replace("#   must", "  must"),
    );
    site.run("check").exits(0);
}

#[test]
fn each_framework_names_its_build_and_then_finds_its_output() {
    for (source, command, output) in [
        ("src/app/robots.ts", "npx next build", ".next/server/app/robots.txt.body"),
        ("next-sitemap.config.js", "npx next-sitemap", "public/robots.txt"),
        ("nuxt.config.ts", "npx nuxi generate", ".output/public/robots.txt"),
        ("src/pages/robots.txt.ts", "npx astro build", "dist/robots.txt"),
        ("gatsby-config.js", "npx gatsby build", "public/robots.txt"),
        ("docusaurus.config.ts", "npx docusaurus build", "build/robots.txt"),
        (".eleventy.js", "npx @11ty/eleventy", "_site/robots.txt"),
        ("hugo.toml", "`hugo`", "public/robots.txt"),
        ("_config.yml", "jekyll build", "_site/robots.txt"),
    ] {
        let ignored = output.split('/').next().unwrap();
        let site = Sandbox::with(&[(source, CODE), (".gitignore", ignored)]);
        site.run("init").exits(2).says(command).says(output);
        site.write(output, CART);
        assert_eq!(locations(&site, ""), format!("robots: {output} snapshot: robots.snapshot.txt"));
        assert_eq!(site.read("robots.snapshot.txt"), CART);
        site.run("check --fail-on warning").exits(0);
    }
}

#[test]
fn a_project_below_the_root_is_found_by_its_generator() {
    let site = Sandbox::repository(&[(".gitignore", "out\n"), ("apps/web/app/robots.ts", CODE)]);
    site.run("init").exits(2).says("`npx next build` in apps/web").says("http://localhost:3000");
    site.write("apps/web/out/robots.txt", CART);
    site.write("apps/web/out/index.html", PAGE);
    site.write("apps/web/out/sitemap.xml", SITEMAP);
    let expected = "robots: apps/web/out/robots.txt snapshot: robots.snapshot.txt \
                    urls: [apps/web/out, apps/web/out/sitemap.xml]";
    for argument in ["", "apps/web", "apps/web/app/robots.ts", "apps/web/out"] {
        assert_eq!(locations(&site, argument), expected);
        std::fs::remove_file(site.path("robotslint.yaml")).unwrap();
    }
}

#[test]
fn a_source_with_front_matter_is_not_the_file() {
    let source = format!("---\nlayout: none\n---\n{CART}");
    let site = Sandbox::with(&[("_config.yml", ""), ("robots.txt", &source), ("_site/robots.txt", CART)]);
    assert_eq!(locations(&site, ""), "robots: _site/robots.txt snapshot: robots.snapshot.txt");
}

#[test]
fn a_static_file_has_no_snapshot_and_says_that_its_pages_need_a_build() {
    let site = Sandbox::repository(&[
        (".gitignore", "dist\n"),
        ("astro.config.mjs", ""),
        ("public/robots.txt", CART),
        ("staging/robots.txt", CLOSED),
        ("dist/robots.txt", CART),
        ("dist/index.html", PAGE),
    ]);
    assert_eq!(locations(&site, "public"), "robots: public/robots.txt urls: [dist]");
    assert!(site.read("robotslint.yaml").contains("before each check, in CI too: `npx astro build`"));
    site.run("check --fail-on warning").exits(0);
    site.run("init staging --config robotslint.staging.yaml").exits(0).never_says("dist");
    assert!(!site.path("robots.snapshot.txt").exists());
}

#[test]
fn output_that_git_holds_needs_no_snapshot() {
    let site = Sandbox::repository(&[("hugo.toml", ""), ("public/robots.txt", CART)]);
    assert_eq!(locations(&site, ""), "robots: public/robots.txt");
}

#[test]
fn a_development_build_is_warned_of() {
    let init = |built: &str| Sandbox::with(&[("dist/robots.txt", built)]).run("init").exits(0);
    init(CLOSED).says("development build");
    init(&format!("{CART}Sitemap: http://localhost:8080/sitemap.xml\n")).says("development build");
    init(BLOG).never_says("development build");
}

#[test]
fn the_variant_for_production_is_preferred_to_none_and_to_a_closed_file() {
    let variants = [("config/robots.production.txt", CART), ("config/robots-pre-prod.txt", CLOSED)];
    for (public, expected) in [
        (None, "robots: config/robots.production.txt"),
        (Some(CLOSED), "robots: config/robots.production.txt"),
        (Some(OPEN), "robots: public/robots.txt"),
    ] {
        let site = Sandbox::with(&variants);
        if let Some(text) = public {
            site.write("public/robots.txt", text);
        }
        assert_eq!(locations(&site, ""), expected);
    }
    Sandbox::with(&variants).run("init").says("Not covered: config/robots-pre-prod.txt");
    Sandbox::with(&[("robots.eu.txt", CART), ("robots.us.txt", CART)])
        .run("init")
        .exits(2)
        .says("found several");
}

#[test]
fn an_application_is_read_with_its_own_sitemap() {
    let server = Server::start(|path, _, stream| match path {
        "/robots.txt" => stream.write_all(&plain(BLOG)),
        _ => stream.write_all(&plain(sitemap(&["/posts/1", "/posts/2"]))),
    });
    let (site, origin) = (Sandbox::with(&[]), &server.origin);
    let expected = format!("robots: {origin} snapshot: robots.snapshot.txt urls: [{origin}/sitemap.xml]");
    assert_eq!(locations(&site, origin), expected);
    assert!(site.read("robotslint.yaml").contains("# Start the application"));
    site.run("check").exits(0);
}

#[test]
fn a_served_home_page_is_watched_too() {
    let server = Server::start(|path, _, stream| match path {
        "/robots.txt" => stream.write_all(&plain(CART)),
        _ => stream.write_all(&response(
            200,
            &["Content-Type: text/html"],
            "<!doctype html><script src=/cart/a.js></script>",
        )),
    });
    let site = Sandbox::with(&[]);
    site.run(&format!("init {}", server.origin)).exits(0);
    site.run("check").says("assets-blocked");
}

/// Runs `init` with a proxy that answers for `shop.test`.
fn init_with_shop(site: &Sandbox, arguments: &[&str], sitemap: Vec<u8>) -> Run {
    let proxy = Server::start(move |url, _, stream| match url {
        "http://shop.test/robots.txt" => stream.write_all(&plain(SHOP)),
        _ => stream.write_all(&sitemap),
    });
    Run::of(site.command(BINARY).env("http_proxy", &proxy.origin).arg("init").args(arguments), b"").exits(0)
}

const SHOP: &str = "User-agent: *\nDisallow: /cart/\n\
                    Sitemap: http://shop.test/map.xml\nSitemap: http://other.test/map.xml\n";

#[test]
fn a_hosted_or_static_site_gets_the_sitemap_on_its_own_origin() {
    for argument in ["http://shop.test", "robots.txt"] {
        let site = Sandbox::with(&[("robots.txt", SHOP)]);
        init_with_shop(&site, &[argument], plain(SITEMAP)).never_says("other.test");
        assert!(site.read("robotslint.yaml").contains("\nurls: [\"http://shop.test/map.xml\"]\n"));
        assert_eq!(site.path("robots.snapshot.txt").exists(), argument != "robots.txt");
    }
}

#[test]
fn a_sitemap_that_cannot_be_read_is_left_out() {
    let site = Sandbox::with(&[("robots.txt", SHOP)]);
    init_with_shop(&site, &[], response(404, &[], "")).says("left out of `urls`");
    site.run("check").exits(0);
}

#[test]
fn a_failure_leaves_no_file_behind() {
    for answer in [response(403, &[], ""), response(200, &["Content-Type: text/html"], PAGE)] {
        let site = Sandbox::with(&[]);
        site.run(&format!("init {}", Server::answering(answer).origin)).exits(2);
        assert_eq!(site.path("").read_dir().unwrap().count(), 0);
    }
    // The snapshot can be written, and then the expectations file's name is too long.
    let site = Sandbox::with(&[("dist/robots.txt", CART)]);
    site.run(&format!("init --config robotslint.{}", "y".repeat(300))).exits(2).says("cannot write");
    assert_eq!(site.path("").read_dir().unwrap().count(), 1);
}

#[test]
fn another_sites_snapshot_is_never_replaced() {
    let site = Sandbox::with(&[("dist/robots.txt", CART), ("robots.snapshot.txt", OPEN)]);
    site.run("init").exits(2).says("robots.snapshot.txt exists already");
    assert!(!site.path("robotslint.yaml").exists());
    site.run("init --config robotslint.eu.yaml").exits(0);
    assert_eq!([site.read("robots.snapshot.txt"), site.read("robots.eu.snapshot.txt")], [OPEN, CART]);
}

#[test]
fn sections_of_the_known_pages_become_entries_if_they_hold() {
    let pages = "/products/red-hat /products/7 /products/mug /issues/1 /issues/2 /docs/a/ /docs/a/b/c \
                 /news/a.html /news/b.html /users/jo /users/al /about/team";
    let site = Sandbox::with(&[
        ("robots.txt", "User-agent: *\nDisallow: /users/admin$\n"),
        ("sitemap.xml", &sitemap(&pages.split_whitespace().collect::<Vec<_>>())),
    ]);
    let entries = "must-allow: - / - /products/<slug> - /docs/<path> - /issues/<number> - /news/<slug>.html";
    let draft = drafted(&site, "");
    assert!(draft.ends_with(entries), "{draft}");
    site.run("check").exits(0);
}

#[test]
fn a_blocked_page_of_the_sitemap_is_not_declared_as_meant() {
    let site = Sandbox::with(&[
        ("robots.txt", "User-agent: *\nDisallow: /cart/\nDisallow: /guides/\n"),
        ("sitemap.xml", &sitemap(&["/", "/guides/start"])),
    ]);
    assert!(!drafted(&site, "").contains("must-block"));
    assert_eq!(site.findings("check"), ["known-url-blocked:error@3"]);
}

#[test]
fn preferences_are_kept_unless_they_have_exceptions() {
    let general = "User-agent: *\nContent-Signal: search=yes, ai-train=no\nAllow: /\n";
    assert_eq!(later_items(general), ["all signals: {ai-train: no, search: yes}"]);
    assert_eq!(
        later_items(&format!("{general}Content-Signal: /open/ search=yes\n")),
        ["all signals: {search: yes}"]
    );
    assert_eq!(
        later_items(&format!("{general}\nUser-agent: GPTBot\nContent-Usage: train-ai=y\nAllow: /\n")),
        ["* signals: {ai-train: no, search: yes}", "GPTBot signals: {ai-train: yes}"]
    );
}

#[test]
fn no_entry_is_drafted_for_a_misspelt_crawler() {
    let robots = "User-agent: Googelbot\nContent-Signal: ai-train=no\nDisallow: /\n";
    assert_eq!(later_items(robots), [""; 0]);
}

#[test]
fn several_hosts_each_get_a_file_and_one_that_is_down_stops_no_other() {
    let servers = [
        Server::answering(response(403, &[], "")),
        Server::serving(CART),
        Server::answering(response(404, &[], "")),
    ];
    let [down, shop, blank] = servers.each_ref().map(|server| server.origin.as_str());
    let name = |origin: &str| origin.replace("http://", "").replace(':', "-");
    let site = Sandbox::with(&[]);
    site.run(&format!("init {shop} {blank} --config robotslint.yaml")).exits(2).says("leave out --config");
    site.run(&format!("init {shop} robots.txt")).exits(2).says("only URLs");
    site.run(&format!("init {down} {shop} {blank}"))
        .exits(2)
        .says("403")
        .says(&format!("fetching {shop}/robots.txt"));
    assert!(!site.path(&format!("robotslint.{}.yaml", name(down))).exists());
    assert_eq!(
        [shop, blank].map(|origin| site.read(&format!("robots.{}.snapshot.txt", name(origin)))),
        [CART, ""]
    );
    site.run("check").exits(0).says(&format!("robotslint.{}.yaml", name(blank)));
}

#[test]
fn offline_fetches_nothing() {
    // Through this proxy, so that nothing leaves the machine.
    let proxy = Server::answering(response(403, &[], ""));
    let init = |flags: &[&str]| {
        let site =
            Sandbox::with(&[("robots.txt", &format!("{CART}Sitemap: http://shop.invalid/sitemap.xml\n"))]);
        let mut command = site.command(crate::support::BINARY);
        crate::support::Run::of(command.arg("init").args(flags).env("http_proxy", &proxy.origin), b"")
    };
    init(&["--offline"]).exits(0).never_says("fetching");
    init(&["--offline", &proxy.origin]).exits(2).says("--offline");
    assert!(proxy.requests().is_empty());
    init(&[]).exits(0).says("fetching http://shop.invalid/sitemap.xml");
    assert!(!proxy.requests().is_empty());
}

#[test]
fn every_sitemap_that_the_file_names_is_taken() {
    let lines = "Sitemap: https://example.com/sitemap.xml\nSitemap: https://example.com/maps/products.xml\n";
    let sitemap = "<urlset><url><loc>https://example.com/</loc></url></urlset>";
    let site =
        Sandbox::with(&[("robots.txt", lines), ("sitemap.xml", sitemap), ("maps/products.xml", sitemap)]);
    site.run("init --offline").exits(0).says("Known pages come from sitemap.xml and maps/products.xml.");
}

#[test]
fn a_hugo_theme_is_no_site_of_its_own() {
    let site = Sandbox::repository(&[
        (".gitignore", "public\n"),
        ("hugo.toml", ""),
        ("themes/leaf/hugo.toml", ""),
        ("themes/leaf/layouts/robots.txt", "User-agent: *\nSitemap: {{ \"sitemap.xml\" | absURL }}\n"),
        ("public/robots.txt", "User-agent: *\nDisallow:\n"),
        ("public/index.html", ""),
    ]);
    site.run("init").exits(0).says("for public/robots.txt").says("Known pages come from public.");
}
