//! Sitemaps, lists, exports and build folders: every URL is read, or its loss is reported.

use crate::encodings::{gzip, resaved, utf16};
use crate::support::{Run, Sandbox};
use crate::{GUARDED, OPEN, each};

const URLS: [&str; 3] =
    ["https://example.com/", "https://example.com/a,b;c?d=1&e", "https://example.com/café"];

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Run {
    let sandbox = Sandbox::with(&[("robots.txt", OPEN)]);
    sandbox.write(name, bytes);
    sandbox.run_with(&["test", "robots.txt", "--format=json", "--urls", name], b"")
}

fn urls(run: &Run) -> Vec<String> {
    run.json()["results"]
        .as_array()
        .unwrap()
        .iter()
        .map(|result| result["url"].as_str().unwrap().into())
        .collect()
}

/// `row` once for each URL, which stands in for `@`.
fn rows(head: &str, row: &str, foot: &str) -> String {
    let escaped = |url: &str| {
        if row.contains(">@") || row.contains("='@") { url.replace('&', "&amp;") } else { url.into() }
    };
    format!("{head}{}{foot}", URLS.map(|url| row.replace('@', &escaped(url))).concat())
}

#[test]
fn every_form_gives_the_same_urls() {
    let image = "<url><image:image><image:loc>https://example.com/i.png</image:loc></image:image><loc>@</loc></url>\n";
    let forms = [
        ("sitemap.xml", rows("<?xml version=\"1.0\"?>\n<urlset>\n", image, "</urlset>\n")),
        ("SITEMAP.XML", rows("<s:URLSET>", "<s:URL><s:LOC>\n<![CDATA[@]]>\n</s:LOC></s:URL>", "</s:URLSET>")),
        ("rss.xml", rows("<rss><image><url>/i.png</url></image>", "<item><link>@</link></item>", "</rss>")),
        ("atom.xml", rows("<feed>", "<entry><link href='@'/></entry>\n", "</feed>")),
        ("sitemap.txt", rows("", "@\n", "")),
        ("my pages/list.txt", rows("Pages, 1/2/2025\n\nURL\n# a comment\n", " @\n", "")),
        ("indented.txt", rows("\t", "@\n", "")),
        ("one.csv", rows("URL\n", "\"@\"\n", "")),
        ("Pages.csv", rows("Top pages,Clicks,CTR\n", "\"@\",\"1,200\",3.5%\n,,\n", "")),
        ("Seiten.csv", rows("sep=;\nKlicks;Die häufigsten Seiten\n", "3,5;\"@\"\n", "")),
        ("titled.csv", rows("Crawl of,https://example.com/start\n\nCanonical,ADDRESS\n", "/c,\"@\"\n", "")),
        ("headless.csv", rows("March\n", "\"@\",1\n", "")),
        ("ragged.txt", rows("Seite,Klicks,Notiz\n", "\"@\",1\n", "")),
        ("internal.tsv", rows("Address\tTitle 1\n", "@\t\"Two\nlines, \"\"quoted\"\"\"\n", "")),
    ];
    each(forms, |(name, text)| {
        for bytes in resaved(&text).into_iter().chain([utf16(&text), gzip(&text)]) {
            let run = read(name, &bytes);
            assert_eq!(
                (urls(&run), &*run.stderr),
                (URLS.map(String::from).into(), ""),
                "{}",
                bytes.escape_ascii()
            );
        }
    });
}

#[test]
fn rows_that_cannot_be_read_are_counted() {
    let cases: [(&str, &[u8], &str); 9] = [
        ("a.txt", b"/ok\nabout\nwww.example.com/a\n", "2 rows"),
        ("a.txt", b"www.example.com\nabout.html\n/ok\n", "2 rows"),
        ("a.txt", b"/ok\n/caf\xE9\n", "not UTF-8"),
        ("a.txt", b"/ok\n/a, /b\n/c\tnote\n", "2 rows"),
        ("a.csv", b"URL,Clicks\n/ok,1\n,2\nTotal,3\n", "2 rows"),
        ("a.csv", b"URL,Clicks\nexample.com/a,1\n/ok,1\n", "`example.com/a`"),
        ("a.csv", b"Seite,Klicks\nexample.com/a,1\n/ok,1\n", "`example.com/a`"),
        (
            "a.xml",
            b"<urlset><url><loc>/ok</loc></url><url><loc/></url><url><loc>a</loc></url></urlset>",
            "2 rows",
        ),
        ("a.xml", b"<urlset><url><loc>/ok</loc></url><url><link>/a</link></url><url/></urlset>", "2 rows"),
    ];
    each(cases, |(name, bytes, said)| {
        assert_eq!(urls(&read(name, bytes).says("could not be read").says(said)), ["/ok"])
    });
}

#[test]
fn a_source_that_cannot_be_read_whole_is_refused() {
    let packed = gzip(rows("", "@\n", ""));
    let cases: [(&str, &[u8], &str); 12] = [
        ("a.txt", b"", "holds no URL"),
        ("a.csv", b"Top pages,Clicks\n", "holds no URL"),
        ("a.xml", b"<urlset/>", "holds no URL"),
        ("a.xml", b"<urlset><url><loc>/a</loc></url>", "cut short"),
        ("a.xml", b"<urlset><url><loc>/caf\xE9</loc></url></urlset>", "UTF-8"),
        ("a.xml", b"<!DOCTYPE html><html><body>Sign in", "web page"),
        ("a.xlsx", b"PK\x03\x04", "export it as CSV"),
        ("a.txt", &utf16("/a\n/b\n")[2..], "UTF-16"),
        ("a.gz", &packed[..packed.len() - 9], "cannot read a.gz"),
        ("a.csv", b"URL,Title\n/a,x\n\"/b,y\n/c,z\n", "row 3 opens a quote"),
        ("a.csv", b"URL,Title,Clicks\n/a,\"x,1\n/b,\"y\",2\n", "row 2 opens a quote"),
        ("a.csv", b"Clicks;URL;Title\r1;/a;\"x\r2;/b;y\r", "row 2 opens a quote"),
    ];
    each(cases, |(name, bytes, cause)| drop(read(name, bytes).exits(2).says(cause)));
}

pub fn index(sitemaps: &[&str]) -> String {
    let entries: String = sitemaps.iter().map(|url| format!("<sitemap><loc>{url}</loc></sitemap>")).collect();
    format!("<sitemapindex>{entries}</sitemapindex>")
}

#[test]
fn an_index_finds_each_sitemap_beside_it_once() {
    let [own, other] =
        ["https://example.com/my%20pages.xml.gz", "https://example.com/blog/my%20pages.xml.gz"];
    let sandbox = Sandbox::with(&[
        ("robots.txt", GUARDED),
        ("out/index.xml", &index(&[other, own, own])),
        ("out/outer.xml", &index(&["https://example.com/index.xml"])),
    ]);
    sandbox.write("out/my pages.xml.gz", gzip("<urlset><url><loc>/a</loc></url></urlset>"));
    sandbox
        .run("check --offline --urls out/index.xml")
        .exits(0)
        .says("1 known page")
        .says("1 sitemap of out/index.xml skipped");
    sandbox.run("check --offline --urls out/outer.xml").exits(2).says("one level is the limit");
}

#[test]
fn a_build_folder_gives_its_pages_and_their_noindex_tags() {
    let pages = ["index.html", "café #1/index.html", "old/PAGE.HTM", "site.css"]
        .map(|page| format!("my build/{page}"));
    let sandbox = Sandbox::with(&[("robots.txt", GUARDED), ("robotslint.yaml", "urls: my build")]);
    pages.iter().for_each(|page| sandbox.write(page, ""));
    let run = sandbox.run_with(&["test", "robots.txt", "--format=json", "--urls", "my build"], b"");
    assert_eq!(urls(&run), ["/caf%C3%A9 %231/", "/", "/old/PAGE.HTM"]);
    let tags = [
        ("NOINDEX,follow", true),
        ("none", true),
        ("nofollow;\nnoindex", true),
        ("max-image-preview: none", false),
    ];
    each(tags, |(content, is_noindex)| {
        sandbox.write("my build/admin/index.html", format!("<META content='{content}' NAME=Robots>"));
        assert_eq!(sandbox.run("check --verbose").stdout.contains("noindex-blocked"), is_noindex);
    });
}
