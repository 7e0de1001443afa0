use std::collections::BTreeMap;

use super::*;
use crate::site::pages::Needs;
use crate::site::pages::UrlKind;
use crate::{Crawler, Robots};

struct ReadResult {
    /// The pages, with `!` after one that is submitted.
    urls: Vec<String>,
    kinds: BTreeMap<String, UrlKind>,
    /// What `Disallow: /x/` keeps from Google's crawlers.
    blocked: Vec<String>,
    summary: ReadSummary,
}

fn read(item: &str, files: &[(&str, &[u8])]) -> ReadResult {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap();
    for (name, bytes) in files {
        std::fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
        std::fs::write(root.join(name), bytes).unwrap();
    }
    let workspace = Workspace { current: root.clone(), root: root.clone() };
    let (mut pages, mut urls) = (Pages::default(), Vec::new());
    let mut kinds = BTreeMap::<String, UrlKind>::new();
    let summary = Reader { workspace: &workspace, http: None, progress: &|_| {} }
        .read_with(
            &Origin::Path(item.into(), root.join(item)),
            Some(PageReading { pages: &mut pages, progress: &|_| {} }),
            None,
            &mut |url, facts| {
                kinds
                    .entry(url.into())
                    .and_modify(|kind| *kind = kind.merge(facts.kind))
                    .or_insert(facts.kind);
                if facts.kind == UrlKind::Page {
                    urls.push(format!("{url}{}", if facts.is_submitted { "!" } else { "" }));
                }
            },
        )
        .unwrap();
    let (needs, robots) =
        (Needs::of(&pages, &[]), Robots::parse("User-agent: *\nDisallow: /x/\nDisallow: /*.txt"));
    let crawlers = ["Googlebot", "Googlebot-Image", "Googlebot-Video"].map(Crawler::named);
    let blocked = crawlers.iter().flat_map(|crawler| needs.blocked(&robots, crawler));
    let mut blocked: Vec<String> = blocked.map(|need| need.path.to_owned()).collect();
    blocked.sort();
    blocked.dedup();
    ReadResult { urls, kinds, blocked, summary }
}

#[test]
fn a_build_shows_what_its_pages_and_stylesheets_need() {
    let utf16: Vec<u8> = "\u{FEFF}<img src=/x/é.png>".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let outcome = read(
        "dist",
        &[
            ("dist/index.html", b"<link rel=stylesheet href='my site.css?v=2'>"),
            ("dist/a/index.html", &utf16),
            ("dist/my site.css", b"@import 'css/b.css';"),
            ("dist/css/b.css", b"p { src: url(../x/f.woff2) }"),
            ("dist/unused.css", b"p { src: url(/x/unused.png) }"),
            ("dist/ads.txt", b""),
            ("dist/robots.txt", b""),
        ],
    );
    assert_eq!(outcome.urls, ["/a/", "/"]);
    assert_eq!(outcome.blocked, ["/ads.txt", "/x/%C3%A9.png", "/x/f.woff2"]);
    assert_eq!(outcome.summary.build.unwrap().robots, Some("dist/robots.txt".into()));
}

#[test]
fn each_url_of_a_build_has_a_kind() {
    let home = b"<link rel=canonical href=https://example.com/><img src=/resize?a><a href=a.pdf>
        <a href=https://example.com/app/><a href=https://example.org/elsewhere>";
    let outcome = read(
        "dist",
        &[
            ("dist/index.html", home),
            ("dist/pricing.html", b"<link rel=canonical href=https://example.com/pricing/>"),
            ("dist/print.html", b"<link rel=canonical href=/>"),
            ("dist/old.html", b"<meta http-equiv=refresh content='0;url=/'>"),
            ("dist/thanks.html", b"<meta name=robots content=noindex>"),
            ("dist/404.html", b""),
            ("dist/a.pdf", b""),
            ("dist/50%.js", b""),
        ],
    );
    let kinds = Vec::from_iter(outcome.kinds.iter().map(|(url, kind)| format!("{url} {kind:?}")));
    assert_eq!(
        kinds.join(", "),
        "/ Page, /404.html Error, /50%25.js Script, /a.pdf File, /app/ UnreadLink, /old.html Redirect, \
        /pricing/ Page, /print.html Duplicate, /resize?a Image, /thanks.html Noindex"
    );
}

#[test]
fn a_build_is_below_the_path_that_its_canonical_links_or_its_sitemap_give() {
    let sitemap = b"<urlset><url><loc>https://example.com/x/</loc></url></urlset>";
    for (canonical, sitemap) in
        [("<link rel=canonical href=https://example.com/x/>", &b""[..]), ("", sitemap)]
    {
        let home = format!("{canonical}<link rel=stylesheet href=a.css>");
        let files = [
            ("dist/index.html", home.as_bytes()),
            ("dist/a.css", b"p { src: url(f.png) }"),
            ("dist/a/index.html", b""),
            ("dist/sitemap.xml", sitemap),
        ];
        let outcome = read("dist", &files);
        assert_eq!(outcome.urls, ["/x/a/", "/x/"]);
        assert_eq!(outcome.kinds["/x/f.png"], UrlKind::Image);
    }
}

#[test]
fn next_pages_have_the_urls_that_its_settings_give() {
    let settings = br#"{"config": {"trailingSlash": true, "basePath": "/docs"}}"#;
    let rendered: &[(&str, &[u8])] = &[
        (".next/required-server-files.json", settings),
        (".next/server/app/about.html", b""),
        (".next/server/app/v1.2.html", b""),
    ];
    assert_eq!(read(".next", rendered).urls, ["/docs/about/", "/docs/v1.2"]);
    let exported: &[(&str, &[u8])] =
        &[("out/_next/static/a.js", b""), ("out/about.html", b""), ("out/_not-found.html", b"")];
    assert_eq!(read("out", exported).urls, ["/about"]);
}

#[test]
fn a_page_that_cannot_be_read_is_counted_and_still_known() {
    let outcome =
        read("dist", &[("dist/a.html", b"<\0p\0>\0"), ("dist/b.html", b"<img src=\xE9><img src=/x/i>")]);
    assert_eq!((outcome.urls.len(), outcome.summary.unread_pages), (2, 2));
    assert!(outcome.summary.first_unread_page.contains("a.html: it is binary"));
    assert_eq!(outcome.blocked, ["/x/i"]);
}

#[test]
fn a_next_build_finds_its_static_and_public_files() {
    let outcome = read(
        ".next/server/app",
        &[
            (".next/server/app/de.html", b"<link rel=stylesheet href=/_next/static/a.css>"),
            (".next/server/app/_not-found.html", b"<img src=/x/404.png>"),
            (".next/static/a.css", b"p { src: url(/x/f.woff2) }"),
            ("public/ads.txt", b""),
            ("public/robots.txt", b""),
        ],
    );
    assert_eq!(outcome.urls, ["/de"]);
    assert_eq!(outcome.blocked, ["/ads.txt", "/x/f.woff2"]);
    assert_eq!(outcome.summary.build.unwrap().robots, Some("public/robots.txt".into()));
}

#[test]
fn one_file_has_its_url_below_the_nearest_robots_txt() {
    let page: (&str, &[u8]) = ("dist/a/b.html", b"<img src=../x/i>");
    let outcome = read(page.0, &[page, ("dist/robots.txt", b"")]);
    assert_eq!((outcome.urls, outcome.blocked), (vec!["/a/b.html".to_owned()], vec!["/x/i".to_owned()]));
    assert_eq!(read(page.0, &[page]).urls, ["/b.html"]);
}

#[test]
fn a_sitemap_gives_images_videos_and_translations() {
    let xml = b"<urlset><url><image:image><image:loc> https://example.com/x/i?a&amp;b </image:loc></image:image>
        <loc>https://example.com/a</loc><xhtml:link rel='alternate' hreflang='de' href='https://example.com/x/de'/>
        <video:video><video:thumbnail_loc>https://cdn.example.net/x/t</video:thumbnail_loc>
        <video:content_loc>https://example.com/x/v</video:content_loc></video:video></url>
        <url><loc>https://example.com/x/b</loc><image:image><image:loc>/x/j</image:loc></image:image></url></urlset>";
    let outcome = read("map.xml", &[("map.xml", xml)]);
    assert_eq!(outcome.urls, ["https://example.com/a!", "https://example.com/x/b!"]);
    assert_eq!(outcome.blocked, ["/x/de", "/x/i?a&b", "/x/v"]);
}

#[test]
fn feeds_and_text_sitemaps_submit_their_urls_but_lists_do_not() {
    let cases: [(&str, &[u8], &str); 4] = [
        (
            "shop.xml",
            b"<rss><item><link>/a</link><g:link>/a</g:link><atom:link href='/b'/></item></rss>",
            "/a!",
        ),
        ("shop.xml", b"<feed><entry><g:link>/a</g:link></entry></feed>", "/a!"),
        ("sitemap.txt", b"/a\n", "/a!"),
        ("urls.txt", b"/a\n", "/a"),
    ];
    for (name, bytes, url) in cases {
        assert_eq!(read(name, &[(name, bytes)]).urls, [url]);
    }
}
