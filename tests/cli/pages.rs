//! What pages need, and what they and their sitemaps say of themselves.

use std::io::Write;

use crate::support::Sandbox;
use crate::support::server::{Server, plain, response};
use crate::{CART, OPEN};

const NOTHING: [&str; 0] = [];
const STYLED: &str = "<!doctype html><link rel=stylesheet href=/theme/site.css>";
const NOINDEX: &str = "<!doctype html><meta name=robots content=noindex>";
const WELCOME: &str = "expect:\n  - crawlers: [Googlebot, GPTBot, Google-Extended]\n    must-allow: [/]\n";

fn built(rules: &str, more_config: &str, pages: &[(&str, &str)]) -> Sandbox {
    let site = Sandbox::with(&[
        ("old.txt", OPEN),
        ("dist/robots.txt", &format!("User-agent: *\n{rules}\n")),
        ("robotslint.yaml", &format!("robots: dist/robots.txt\nurls: [dist, 'dist/*.xml']\n{more_config}")),
        ("dist/sitemap.xml", &sitemap(&["https://example.com/"])),
    ]);
    pages.iter().for_each(|(name, text)| site.write(&format!("dist/{name}"), text));
    site
}

fn sitemap(urls: &[&str]) -> String {
    let entries: String = urls.iter().map(|url| format!("<url><loc>{url}</loc></url>")).collect();
    format!("<urlset>{entries}</urlset>")
}

#[test]
fn a_blocked_stylesheet_is_an_error_that_only_ignore_excuses() {
    let site = built("Disallow: /theme/", "", &[("index.html", STYLED), ("a/index.html", STYLED)]);
    site.run("check").exits(1).says("`Disallow: /theme/` blocks `/theme/site.css`, which 2 pages load");
    assert_eq!(site.findings("check --against dist/robots.txt"), ["assets-blocked:error@2"]);
    site.run("accept --against old.txt --reason unused").exits(0);
    assert_eq!(site.findings("check --against old.txt"), ["assets-blocked:error@2"]);
    let ignore = "ignore: [{rule: assets-blocked, line: 'Disallow: /theme/'}]\n";
    site.write("robotslint.yaml", site.read("robotslint.yaml") + ignore);
    assert_eq!(site.findings("check --against old.txt"), NOTHING);
}

#[test]
fn a_blocked_image_is_an_error_only_when_it_is_new() {
    let site = built("Disallow: /img/", "", &[("index.html", "<img src=/img/a.png>")]);
    assert_eq!(site.findings("check --against dist/robots.txt"), ["assets-blocked:warning@2"]);
    assert!(site.findings("check --against old.txt").contains(&"assets-blocked:error@2".into()));
}

#[test]
fn one_round_of_the_cure_ends_the_matter() {
    let page = "<script src=/api/a.js?v=1></script><meta property=og:image content=/api/card>";
    for crawlers in ["all", "'*'", "[Googlebot, Twitterbot]", "[all, all:social]"] {
        let expect = format!("expect:\n  - crawlers: {crawlers}\n    must-block: [/api/]\n");
        let site = built("Disallow: /api/", &expect, &[("index.html", page)]);
        let exceptions: String = (site.json("check")["findings"].as_array().unwrap().iter())
            .map(|finding| finding["yaml"].as_str().unwrap())
            .collect();
        site.write("robotslint.yaml", site.read("robotslint.yaml") + &exceptions);
        site.run("check --fix --unsafe-fixes");
        let robots = site.read("dist/robots.txt");
        assert_eq!(robots.lines().count(), 4, "{robots}");
        assert_eq!(site.findings("check"), NOTHING, "{crawlers}");
    }
}

#[test]
fn usual_paths_are_guessed_at_only_if_no_page_was_read() {
    assert_eq!(built("Disallow: /assets/", "", &[("index.html", STYLED)]).findings("check"), NOTHING);
    let lone = Sandbox::with(&[("robots.txt", "User-agent: *\nDisallow: /assets/\n")]);
    assert_eq!(lone.findings("check"), ["assets-blocked:warning@2"]);
}

#[test]
fn pages_that_were_not_read_are_reported() {
    let site = built("Disallow: /scratch/", "", &[("index.html", STYLED)]);
    site.run("check --offline --urls https://example.com/").exits(0).says("skipped");
    site.write("dist/3.html", b"<img src=/scratch/caf\xE9.png>");
    site.run("check").exits(0).says("1 file of dist could not be read").says("3.html");
}

#[test]
fn what_lies_beside_a_lone_file_is_used_but_may_be_unreadable() {
    let site = Sandbox::with(&[
        ("robots.txt", "User-agent: *\nDisallow: /theme/\nDisallow: /drafts/\n"),
        ("index.html", STYLED),
        ("drafts/a.html", STYLED),
        ("sitemap.xml", "<urlset><url>"),
    ]);
    assert_eq!(site.findings("check"), ["assets-blocked:error@2"]);
    site.run("check").exits(1).says("cut short");
    site.write("sitemap.xml", sitemap(&["https://example.com/drafts/a.html"]));
    assert_eq!(site.findings("check"), ["known-url-blocked:error@3", "assets-blocked:error@2"]);
}

#[test]
fn the_home_page_is_where_the_root_leads() {
    let redirect = format!("{NOINDEX}<meta http-equiv=refresh content='0;url=/en/'>");
    let site = built("Disallow:", WELCOME, &[("index.html", &redirect), ("en/index.html", STYLED)]);
    site.write("dist/sitemap.xml", sitemap(&["https://example.com/en/"]));
    assert_eq!(site.findings("check"), NOTHING);
    site.write("dist/en/index.html", NOINDEX);
    assert_eq!(site.findings("check"), ["noindex-page:error@null"]);
}

#[test]
fn a_submitted_url_is_held_to_its_tag_its_host_and_the_rules() {
    let config = "live: https://example.com\nexpect: [{crawlers: all, must-block: [/cart/]}]\n";
    let pages = [("index.html", STYLED), ("thanks.html", NOINDEX), ("cart/index.html", STYLED)];
    let site = built("Disallow: /cart/", config, &pages);
    for (url, finding) in [
        ("https://example.com/", None),
        ("https://example.com/thanks", Some("noindex-page:warning@null")),
        ("https://example.com/cart/", Some("known-url-blocked:error@2")),
        ("http://localhost:4321/", Some("sitemap-unreachable:warning@null")),
    ] {
        site.write("dist/sitemap.xml", sitemap(&[url]));
        assert_eq!(site.findings("check --offline"), Vec::from_iter(finding), "{url}");
    }
}

/// Answers 404 for other paths. `@` in an answer stands for its own origin.
fn serving(routes: &'static [(&str, u16, &str, &str)]) -> Server {
    Server::start(move |path, _, stream| {
        let origin = format!("http://{}", stream.local_addr()?);
        stream.write_all(&match routes.iter().find(|route| route.0 == path) {
            Some((_, status, header, body)) => response(*status, &[header], body.replace('@', &origin)),
            None => response(404, &[], ""),
        })
    })
}

const TEXT: &str = "Content-Type: text/plain";

#[test]
fn a_served_page_gives_its_redirects_and_a_sitemap_may_not_be_one() {
    let server = serving(&[
        ("/", 302, "Location: /cart/in", ""),
        ("/cart/in", 302, "Location: /en/", ""),
        ("/en/", 200, TEXT, STYLED),
        ("/sitemap.xml", 200, TEXT, STYLED),
    ]);
    let site = Sandbox::with(&[("robots.txt", CART)]);
    assert_eq!(site.findings(&format!("check --urls {}/", server.origin)), ["target-blocked:warning@2"]);
    site.run(&format!("check --urls {}/sitemap.xml", server.origin)).exits(2);
}

#[test]
fn verify_reads_the_home_page_and_each_sitemap_of_the_origin() {
    const ROBOTS: &str = "User-agent: *\nDisallow: /theme/\nSitemap: @/index.xml\n";
    let server = serving(&[
        ("/robots.txt", 200, TEXT, ROBOTS),
        ("/", 301, "Location: /en/", ""),
        ("/en/", 200, "X-Robots-Tag: googlebot: noindex", STYLED),
        (
            "/index.xml",
            200,
            TEXT,
            "<sitemapindex><sitemap><loc>@/a.xml</loc></sitemap><sitemap><loc>@/b.xml</loc></sitemap></sitemapindex>",
        ),
        ("/a.xml", 200, TEXT, STYLED),
    ]);
    let site = Sandbox::with(&[
        ("robots.txt", &ROBOTS.replace('@', &server.origin)),
        ("robotslint.yaml", &format!("live: {}\n{WELCOME}", server.origin)),
    ]);
    let unserved = "sitemap-unreachable:error@3";
    assert_eq!(
        site.findings("verify"),
        ["noindex-page:error@null", "assets-blocked:error@2", unserved, unserved]
    );
    site.run("verify").says("a.xml is not served: it is a web page").says("status 404");
}

#[test]
fn verify_fetches_nothing_from_another_origin() {
    let other = Server::serving(OPEN);
    let robots = format!("{OPEN}Sitemap: {}/sitemap.xml\n", other.origin);
    let site = Sandbox::with(&[("robots.txt", &robots), ("robotslint.yaml", WELCOME)]);
    let location = format!("Location: {}/", other.origin);
    let server = Server::start(move |path, _, stream| {
        stream.write_all(&if path == "/" { response(302, &[&location], "") } else { plain(&robots) })
    });
    site.run(&format!("verify {} --as-crawlers", server.origin)).exits(0).says("redirects to another origin");
    assert_eq!(other.requests(), NOTHING);
}

#[test]
fn a_crawler_is_refused_only_if_the_page_is_there_for_others() {
    for (own_status, findings) in [(200, &["crawler-refused:warning@null"][..]), (404, &[])] {
        let server = Server::start(move |path, earlier, stream| match (path, earlier) {
            ("/robots.txt", _) => stream.write_all(&plain(OPEN)),
            (_, 1) => stream.write_all(&response(own_status, &[], STYLED)),
            _ => stream.write_all(&response(404, &[], "")),
        });
        let site = Sandbox::with(&[("robots.txt", OPEN), ("robotslint.yaml", WELCOME)]);
        assert_eq!(site.findings(&format!("verify {} --as-crawlers", server.origin)), findings);
        let requests = server.requests().concat();
        assert!(requests.contains("GPTBot") && !requests.contains("Google-Extended"));
    }
}

#[test]
fn with_no_live_host_the_sitemap_tells_which_urls_are_the_sites() {
    let card = |host| format!("<!doctype html><meta property=og:image content=https://{host}/api/og>");
    let site = built("Disallow: /api/", "", &[("index.html", &card("example.com"))]);
    site.run("check").says("preview-blocked");
    site.write("dist/index.html", card("cdn.example.net"));
    site.run("check").never_says("preview-blocked");
}

fn canonical(path: &str) -> String {
    format!("<!doctype html><link rel=canonical href=https://example.com{path}>")
}

#[test]
fn a_site_below_a_path_has_its_pages_there_and_its_file_is_not_read() {
    let pages = [("index.html", &*canonical("/manual/")), ("a/index.html", &canonical("/manual/a/"))];
    let site = built("Sitemap: https://example.com/manual/sitemap.xml", "", &pages);
    site.write("dist/sitemap.xml", sitemap(&["https://example.com/manual/a/"]));
    assert_eq!(site.findings("check"), ["misplaced-file:warning@null"]);
    site.run("check").says("published below `/manual/`").says("2 known pages");
}

#[test]
fn a_sitemap_line_belongs_on_the_host_that_the_pages_name() {
    for (host, expected) in
        [("docs.example.org", &["sitemap-unreachable:warning@2"][..]), ("www.example.com", &[])]
    {
        let site =
            built(&format!("Sitemap: https://{host}/sitemap.xml"), "", &[("index.html", &canonical("/"))]);
        assert_eq!(site.findings("check"), expected);
    }
}

#[test]
fn a_sitemap_lists_neither_relative_urls_nor_the_error_page() {
    let site = built("Disallow:", "", &[("index.html", ""), ("404.html", "")]);
    for (url, fault) in
        [("/a", "lists 1 relative URL"), ("https://example.com/404/", "lists the error page, `/404.html`")]
    {
        site.write("dist/sitemap.xml", sitemap(&["https://example.com/", url]));
        assert_eq!(site.findings("check"), ["sitemap-invalid:warning@null"]);
        site.run("check").says(fault);
    }
}

#[test]
fn most_of_a_sitemap_leaving_search_is_an_error() {
    let home = canonical("/");
    let cases: [(&str, usize, usize, &[&str]); 5] = [
        (NOINDEX, 5, 9, &["noindex-page:error@null"]),
        (NOINDEX, 5, 10, &["noindex-page:warning@null"]),
        (NOINDEX, 4, 4, &["noindex-page:warning@null"]),
        (&home, 5, 9, &["noindex-page:error@null"]),
        (&home, 4, 4, &[]),
    ];
    for (head, lost, listed, expected) in cases {
        let site = built("Disallow:", "", &[("index.html", &home)]);
        (0..listed).for_each(|at| site.write(&format!("dist/{at}.html"), if at < lost { head } else { "" }));
        let urls = Vec::from_iter((0..listed).map(|at| format!("https://example.com/{at}")));
        site.write("dist/sitemap.xml", sitemap(&Vec::from_iter(urls.iter().map(String::as_str))));
        assert_eq!(site.findings("check"), expected, "{head} {lost} {listed}");
    }
}

#[test]
fn verify_reads_a_sample_of_the_listed_pages() {
    let server = Server::start(|path, _, stream| {
        let origin = format!("http://{}", stream.local_addr()?);
        let products = (0..100).map(|number| format!("{origin}/products/{number}"));
        let urls = Vec::from_iter(products.chain([format!("{origin}/about"), format!("{origin}/cart/a")]));
        let headers = ["Content-Type: text/html", "X-Robots-Tag: noindex"];
        stream.write_all(&match path {
            "/robots.txt" => plain(format!("{CART}Sitemap: {origin}/sitemap.xml\n")),
            "/sitemap.xml" => plain(sitemap(&Vec::from_iter(urls.iter().map(String::as_str)))),
            _ if path.starts_with("/products/") => response(200, &headers, ""),
            _ => response(200, &headers[..1], ""),
        })
    });
    let site = Sandbox::with(&[("robots.txt", CART)]);
    site.run(&format!("verify {}", server.origin))
        .exits(1)
        .says("19 of 20 pages read from the sitemap say noindex");
    assert_eq!(server.requests().len(), 23);
}
