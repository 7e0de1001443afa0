use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use super::*;
use crate::Robots;
use crate::cli::io::http::server::{Server, response};
use crate::site::pages::{Needs, Pages};

fn html(body: &str) -> Vec<u8> {
    response(200, &["Content-Type: text/html"], body)
}

fn redirect(status: u16, to: &str) -> Vec<u8> {
    response(status, &[&format!("Location: {to}")], "")
}

fn serve(answer: impl Fn(&str) -> Vec<u8> + Send + Sync + 'static) -> Server {
    Server::start(move |path, _, stream| stream.write_all(&answer(path)))
}

/// Sorted.
fn fetched(server: &Server) -> Vec<String> {
    let mut paths: Vec<String> =
        server.requests().iter().map(|head| head.split(' ').nth(1).unwrap().into()).collect();
    paths.sort();
    paths
}

struct Crawled {
    summary: CrawlSummary,
    kinds: BTreeMap<String, UrlKind>,
    pages: Pages,
}

impl Crawled {
    fn listing(&self) -> String {
        Vec::from_iter(self.kinds.iter().map(|(url, kind)| format!("{url} {kind:?}"))).join(", ")
    }
}

/// Under a change that blocks `/new/`, with `/cart/` blocked before and after.
fn crawl_with(http: &Http, origin: &str, limit: usize, sitemaps: &[Url]) -> Result<Crawled> {
    let priority = |path: &str| match path {
        _ if path.starts_with("/new/") => Priority::Changed,
        _ if path.starts_with("/cart/") => Priority::Blocked,
        _ => Priority::Unchanged,
    };
    let (mut pages, mut kinds) = (Pages::default(), BTreeMap::<String, UrlKind>::new());
    let crawl = Crawl { from: &origin.parse()?, limit, live: &[], sitemaps, priority: &priority };
    let summary =
        crawl.run(http, PageReading { pages: &mut pages, progress: &|_| {} }, &mut |url, facts| {
            kinds
                .entry(url.to_owned())
                .and_modify(|kind| *kind = kind.merge(facts.kind))
                .or_insert(facts.kind);
        })?;
    Ok(Crawled { summary, kinds, pages })
}

fn http() -> Http {
    Http::new(Duration::from_secs(60), &[], []).unwrap()
}

fn crawl(server: &Server, limit: usize) -> Crawled {
    crawl_with(&http(), &server.origin, limit, &[]).unwrap()
}

#[test]
fn each_url_gets_its_kind() {
    let server = serve(|path| {
        match path {
        "/" => html(
            "<link rel=stylesheet href=/a.css><script src=/a.js></script><a href=/help/#top><a href=/?sort=up>
            <a href=/cart/><a rel=nofollow href=/sign-out><a href=/old><a href=/gone><a href=/manual><a href=/go>",
        ),
        "/a.css" => response(200, &["Content-Type: text/css"], "p { background: url(b.png) }"),
        "/help/" => html("<a href=../><img src=photo>"),
        "/?sort=up" => html("<link rel=canonical href=/>"),
        "/old" => redirect(301, "/moved"),
        "/moved" => html(""),
        "/manual" => response(200, &["Content-Type: application/pdf"], "%PDF-"),
        "/go" => response(200, &["Content-Type: text/html", "X-Robots-Tag: noindex"], ""),
        _ => response(404, &[], ""),
    }
    });
    let outcome = crawl(&server, 500);
    assert_eq!(
        outcome.listing(),
        "/ Page, /?sort=up Duplicate, /a.css Stylesheet, /a.js Script, /b.png Image, /cart/ UnreadLink, /go Noindex, \
        /gone Error, /help/ Page, /help/photo Image, /manual File, /moved Page, /old Redirect, /sign-out UnreadLink"
    );
    assert_eq!(fetched(&server).join(" "), "/ /?sort=up /a.css /go /gone /help/ /manual /moved /old");
    assert_eq!((outcome.summary.left, outcome.summary.read.unread_pages), (0, 0));
}

#[test]
fn only_a_permanent_redirect_is_needed() {
    let server = serve(|path| match path {
        "/" => html("<a href=/account><a href=/old>"),
        "/account" => redirect(302, "/cart/sign-in"),
        _ => redirect(301, "/cart/moved"),
    });
    let (pages, robots) = (crawl(&server, 500).pages, Robots::parse("User-agent: *\nDisallow: /cart/"));
    let blocked = Needs::of(&pages, &[]).blocked(&robots, &Crawler::named("Googlebot"));
    assert_eq!(Vec::from_iter(blocked.iter().map(|need| need.path)), ["/cart/moved"]);
}

#[test]
fn an_endless_calendar_ends_at_the_limit_and_hides_no_other_page() {
    let server = serve(|path| match path.strip_prefix("/day/") {
        Some(day) => html(&format!("<a href={day}1><a href={day}2><a href={day}3>")),
        None if path == "/" => html("<a href=/day/1><a href=/help/1>"),
        None if path == "/help/1" => html("<a href=/help/deep/er>"),
        None => html("<a href=/new/guide>"),
    });
    let outcome = crawl(&server, 30);
    assert_eq!((server.requests().len(), outcome.kinds["/new/guide"]), (30, UrlKind::Page));
    assert!(outcome.summary.left > 0 && outcome.summary.early_end.is_none());
    assert_eq!(crawl(&server, 30).listing(), outcome.listing());
}

#[test]
fn a_page_that_fails_is_counted_and_the_rest_goes_on() {
    let huge = html(&" ".repeat(readers::PAGE_LIMIT as usize + 1));
    let cases: [(&str, Vec<u8>); 5] = [
        ("cut short", b"HTTP/1.1 200 X\r\nContent-Type: text/html\r\nContent-Length: 99\r\n\r\n<p>".into()),
        ("15 MiB", huge),
        ("loop", redirect(302, "/bad")),
        ("status 500", response(500, &[], "")),
        ("no HTTP URL", redirect(302, "mailto:a")),
    ];
    for (cause, bad) in cases {
        let server =
            serve(move |path| if path == "/bad" { bad.clone() } else { html("<a href=/bad><a href=/good>") });
        let Crawled { summary: CrawlSummary { read, .. }, kinds, .. } = crawl(&server, 500);
        assert_eq!((read.unread_pages, kinds["/good"]), (1, UrlKind::Page), "{cause}");
        assert!(
            read.first_unread_page.starts_with("/bad: ") && read.first_unread_page.contains(cause),
            "{read:?}"
        );
    }
}

#[test]
fn a_page_that_never_ends_times_out() {
    let server = Server::start(|path, _, stream| match path {
        "/slow" => {
            stream.write_all(b"HTTP/1.1 200 X\r\nContent-Type: text/html\r\n\r\n<p>")?;
            std::io::copy(stream, &mut std::io::sink()).map(drop)
        }
        _ => stream.write_all(&html("<a href=/slow>")),
    });
    let http = Http::new(Duration::from_secs(2), &[], []).unwrap();
    let read = crawl_with(&http, &server.origin, 2, &[]).unwrap().summary.read;
    assert_eq!(read.first_unread_page, "/slow: it timed out after 2s");
}

#[test]
fn redirects_without_end_are_given_up() {
    let server = serve(|path| match path {
        "/" => html("<a href=/a><a href=/ping>"),
        "/ping" => redirect(302, "/pong"),
        "/pong" => redirect(302, "/ping"),
        _ => redirect(302, &format!("{path}a")),
    });
    assert_eq!((crawl(&server, 500).summary.read.unread_pages, server.requests().len()), (2, 9));
}

#[test]
fn no_request_leaves_the_origin_and_productions_urls_count_by_their_path() {
    let (production, stranger) = (Server::serving(""), Server::serving(""));
    let (own, other) = (production.origin.clone(), stranger.origin.clone());
    let server = serve(move |path| match path {
        "/" => html(&format!(
            "<link rel=canonical href={own}/><link rel=stylesheet href={other}/a.css>
            <a href={own}/a><a href={other}/b><a href=/away><a href=/.{}/c>",
            other.trim_prefix("http:")
        )),
        "/away" => redirect(301, &other),
        "/index.xml" => response(
            200,
            &[],
            format!(
                "<sitemapindex><sitemap><loc>{own}/pages.xml</loc></sitemap><sitemap><loc>{other}/x.xml</loc></sitemap></sitemapindex>"
            ),
        ),
        "/pages.xml" => response(
            200,
            &[],
            format!("<urlset><url><loc>{own}/é</loc></url><url><loc>{other}/d</loc></url></urlset>"),
        ),
        _ => html(&format!("<link rel=canonical href={own}{path}>")),
    });
    let sitemap = format!("{}/index.xml", production.origin).parse().unwrap();
    let kinds = crawl_with(&http(), &server.origin, 500, &[sitemap]).unwrap().kinds;
    assert_eq!([kinds["/a"], kinds["/%C3%A9"]], [UrlKind::Page; 2]);
    assert_eq!((server.requests().len(), production.requests().len(), stranger.requests().len()), (7, 0, 0));
}

#[test]
fn a_header_goes_only_to_an_origin_on_the_command_line() {
    for is_named in [true, false] {
        let server = serve(|_| html("<a href=/a>"));
        let named: Option<Url> = is_named.then(|| server.origin.parse().unwrap());
        let http = Http::new(Duration::from_secs(60), &["Token: secret".into()], &named).unwrap();
        crawl_with(&http, &server.origin, 500, &[]).unwrap();
        let has_secret =
            server.requests().into_iter().map(|head| head.contains("secret") && head.contains("robotslint/"));
        assert_eq!(Vec::from_iter(has_secret), [is_named; 2]);
    }
}

#[test]
fn a_busy_server_is_asked_again_unless_it_wants_a_long_pause() {
    let busy_once = |headers: &'static [&str]| {
        Server::start(move |_, earlier, stream| {
            stream.write_all(&if earlier == 1 { response(429, headers, "") } else { html("<a href=/a>") })
        })
    };
    assert_eq!(crawl(&busy_once(&[]), 500).listing(), "/ Page, /a Page");
    let outcome = crawl(&busy_once(&["Retry-After: 3600"]), 500);
    assert_eq!(outcome.listing(), "/ Page, /a UnreadLink");
    assert!(outcome.summary.early_end.unwrap().contains("429"));
}

#[test]
fn a_server_that_goes_down_ends_the_crawl() {
    let links: String = (0..100).map(|number| format!("<a href=/{number}>")).collect();
    let server = serve(move |path| if path == "/" { html(&links) } else { Vec::new() });
    assert!(crawl(&server, 500).summary.early_end.unwrap().contains("in a row"));
    assert!(server.requests().len() <= 1 + MOST_FAILURES + LOOPBACK_WINDOW);
}

#[test]
fn a_first_page_that_cannot_be_read_is_an_error() {
    let elsewhere = Server::serving("");
    for (answer, cause) in [
        (response(403, &[], ""), "status 403"),
        (response(200, &["Content-Type: application/json"], "{}"), "no HTML page"),
        (redirect(301, &elsewhere.origin), "another origin"),
        (redirect(302, "/"), "loop"),
    ] {
        let error = crawl_with(&http(), &Server::answering(answer).origin, 500, &[]).err().unwrap();
        assert!(error.to_string().contains(cause), "{error}");
    }
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn a_connection_is_kept_alive() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        drop(listener);
        let lines = BufReader::new(stream.try_clone().unwrap()).lines().map_while(Result::ok);
        for (number, _) in (0..9).zip(lines.filter(String::is_empty)) {
            let head = "HTTP/1.1 200 X\r\nContent-Type: text/html\r\nContent-Length: 11";
            write!(stream, "{head}\r\n\r\n<a href=/{number}>").unwrap();
        }
    });
    assert_eq!(crawl_with(&http(), &origin, 5, &[]).unwrap().summary.read.urls, 5);
}
