//! What the tags of a page refer to.

use super::emitter::{StartTag, Tag, for_each_tag};
use super::noindex::Noindex;
use super::{ReferenceKind, css, json};

/// Any other element ends the head, wherever `</head>` stands.
const HEAD_ELEMENTS: [&[u8]; 10] =
    [b"html", b"head", b"base", b"link", b"meta", b"noscript", b"script", b"style", b"template", b"title"];

/// A URL in a page, as it was written.
pub enum Found<'a> {
    Base(&'a [u8]),
    Reference(ReferenceKind, &'a [u8]),
    Link { href: &'a [u8], is_nofollow: bool },
}

/// Whether `text` starts as a web page does, and not as a sitemap, a feed or a list.
#[cfg(feature = "cli")]
pub fn is_html(text: &[u8]) -> bool {
    const SNIFFED: usize = 4096;
    let start = String::from_utf8_lossy(&text[..text.len().min(SNIFFED)]).to_ascii_lowercase();
    let first_of = |marks: &[&str]| marks.iter().filter_map(|mark| start.find(mark)).min();
    let page = first_of(&["<!doctype html", "<html", "<head", "<body", "<meta", "<script"]);
    let feed = first_of(&["urlset", "sitemapindex", "<rss", "<feed", "<rdf"]);
    start.trim_start_matches('\u{FEFF}').trim_start().starts_with('<')
        && page.is_some_and(|page| feed.is_none_or(|feed| page < feed))
}

/// Calls `found` with each URL, and returns whom the page tells not to index it.
pub fn read(html: &[u8], found: &mut dyn FnMut(Found<'_>)) -> Noindex {
    let mut reader = PageReader {
        found,
        noindex: Noindex::default(),
        open_templates: 0,
        is_in_body: false,
        is_in_noscript: false,
        is_in_audio: false,
    };
    for_each_tag(html, |tag| match tag {
        Tag::Start(tag) => reader.start(tag),
        Tag::End(name) => reader.end(name),
    });
    reader.noindex
}

struct PageReader<'a> {
    found: &'a mut dyn FnMut(Found<'_>),
    noindex: Noindex,
    /// Nothing in a template is loaded until a script uses it.
    open_templates: usize,
    is_in_body: bool,
    is_in_noscript: bool,
    is_in_audio: bool,
}

impl PageReader<'_> {
    fn start(&mut self, tag: &StartTag) {
        if self.open_templates > 0 {
            self.open_templates += usize::from(tag.name == b"template");
            return;
        }
        if !self.is_in_body && !self.is_in_noscript {
            self.is_in_body = !HEAD_ELEMENTS.contains(&&tag.name[..]);
        }
        match &tag.name[..] {
            b"a" | b"area" => self.anchor(tag),
            b"base" if let Some(href) = tag.attribute("href") => (self.found)(Found::Base(href)),
            b"link" => self.link(tag),
            b"meta" => self.meta(tag),
            b"script" => self.script(tag),
            b"style" => css::read(&tag.text, |kind, url| self.refer(kind, url)),
            b"img" => {
                self.refer_by(tag, "src", ReferenceKind::Image);
                self.refer_to_set(tag, "srcset");
            }
            b"source" if !self.is_in_audio => {
                self.refer_by(tag, "src", ReferenceKind::Video);
                self.refer_to_set(tag, "srcset");
            }
            b"video" => {
                self.refer_by(tag, "src", ReferenceKind::Video);
                self.refer_by(tag, "poster", ReferenceKind::Image);
            }
            b"object" => self.refer_by(tag, "data", ReferenceKind::Embed),
            b"use" => self.refer_by(tag, svg_href(tag), ReferenceKind::Embed),
            b"image" => self.refer_by(tag, svg_href(tag), ReferenceKind::Image),
            b"astro-island" => {
                for attribute in ["component-url", "renderer-url", "before-hydration-url"] {
                    self.refer_by(tag, attribute, ReferenceKind::Script);
                }
            }
            // A declarative shadow root is shown at once.
            b"template" if tag.attribute("shadowrootmode").is_none() => self.open_templates = 1,
            b"noscript" => self.is_in_noscript = true,
            b"audio" => self.is_in_audio = true,
            _ => {}
        }
    }

    fn end(&mut self, name: &[u8]) {
        match name {
            b"template" => self.open_templates = self.open_templates.saturating_sub(1),
            b"noscript" => self.is_in_noscript = false,
            b"audio" => self.is_in_audio = false,
            _ => {}
        }
    }

    fn anchor(&mut self, tag: &StartTag) {
        let Some(href) = tag.attribute("href") else { return };
        let is_nofollow = has_relation(tag, "nofollow");
        (self.found)(Found::Link { href, is_nofollow });
        if has_relation(tag, "next") && !is_nofollow {
            self.refer(ReferenceKind::NextPage, href);
        }
    }

    fn link(&mut self, tag: &StartTag) {
        let is = |relation| has_relation(tag, relation);
        let is_feed =
            || ["/rss+xml", "/atom+xml", "/feed+json"].iter().any(|end| tag.keyword("type").ends_with(end));
        let is_page = || matches!(&*tag.keyword("type"), "" | "text/html" | "application/xhtml+xml");
        let kind = if is("stylesheet") || is("preload") && tag.keyword("as") == "style" {
            ReferenceKind::Stylesheet
        } else if is("modulepreload") {
            ReferenceKind::Script
        } else if is("preload") {
            self.refer_to_set(tag, "imagesrcset");
            ReferenceKind::Preload
        } else if is("icon") || is("apple-touch-icon") || is("apple-touch-icon-precomposed") {
            ReferenceKind::Image
        } else if is("canonical") && !self.is_in_body {
            ReferenceKind::Canonical
        } else if is("next") {
            ReferenceKind::NextPage
        } else if is("alternate") && is_feed() {
            ReferenceKind::Feed
        } else if is("alternate") && is_page() && tag.attribute("hreflang").is_some() {
            ReferenceKind::Translation
        } else {
            return;
        };
        self.refer_by(tag, "href", kind);
    }

    fn meta(&mut self, tag: &StartTag) {
        let name = tag.keyword("name");
        // Sites mix up the two attributes, and the crawlers take either.
        for label in [&name, &tag.keyword("property")] {
            let kind = match label.as_str() {
                "og:image" | "og:image:url" | "og:image:secure_url" => ReferenceKind::OpenGraphImage,
                "twitter:image" | "twitter:image:src" => ReferenceKind::TwitterImage,
                _ => continue,
            };
            self.refer_by(tag, "content", kind);
        }
        self.noindex.read_tag(&name, || tag.keyword("content"));
        // A crawler that runs scripts is not sent to the page for those that do not.
        if !self.is_in_noscript
            && tag.keyword("http-equiv") == "refresh"
            && let Some(content) = tag.attribute("content")
        {
            self.refer(ReferenceKind::Redirect, refresh_target(content));
        }
    }

    fn script(&mut self, tag: &StartTag) {
        match &*tag.keyword("type") {
            "module" => self.refer_by(tag, "src", ReferenceKind::Script),
            "importmap" => json::imports(&tag.text, |url| self.refer(ReferenceKind::Script, url.as_bytes())),
            data if data.starts_with("application/ld+json") => {
                json::media(&tag.text, |kind, url| self.refer(kind, url.as_bytes()));
            }
            // A browser that knows modules skips these.
            _ if tag.attribute("nomodule").is_some() => {}
            classic
                if classic.is_empty()
                    || classic.ends_with("javascript")
                    || classic.ends_with("ecmascript") =>
            {
                self.refer_by(tag, "src", ReferenceKind::Script);
            }
            _ => {}
        }
    }

    fn refer(&mut self, kind: ReferenceKind, url: &[u8]) {
        (self.found)(Found::Reference(kind, url));
    }

    fn refer_by(&mut self, tag: &StartTag, attribute: &str, kind: ReferenceKind) {
        if let Some(url) = tag.attribute(attribute) {
            self.refer(kind, url);
        }
    }

    /// Reads `a.png 1x, b.png 2x`. A URL may hold commas, so only a space ends it.
    fn refer_to_set(&mut self, tag: &StartTag, attribute: &str) {
        let mut rest = tag.attribute(attribute).unwrap_or_default();
        while let Some(start) = rest.iter().position(|&byte| byte != b',' && !byte.is_ascii_whitespace()) {
            rest = &rest[start..];
            let mut url;
            (url, rest) = rest.split_at(rest.iter().position(u8::is_ascii_whitespace).unwrap_or(rest.len()));
            if !url.ends_with(b",") {
                rest = &rest[memchr::memchr(b',', rest).unwrap_or(rest.len())..];
            }
            while let Some(shorter) = url.strip_suffix(b",") {
                url = shorter;
            }
            self.refer(ReferenceKind::Image, url);
        }
    }
}

fn has_relation(tag: &StartTag, relation: &str) -> bool {
    let relations = tag.attribute("rel").unwrap_or_default();
    relations.split(u8::is_ascii_whitespace).any(|word| word.eq_ignore_ascii_case(relation.as_bytes()))
}

/// The attribute in which an element of SVG names its file.
fn svg_href(tag: &StartTag) -> &'static str {
    if tag.attribute("href").is_some() { "href" } else { "xlink:href" }
}

/// The URL in `5; url='/next'`. It is empty if the page only reloads.
fn refresh_target(content: &[u8]) -> &[u8] {
    let content = content.trim_ascii();
    let delay = content.iter().take_while(|byte| byte.is_ascii_digit() || **byte == b'.').count();
    let mut rest = match content[delay..].trim_ascii_start() {
        _ if delay == 0 => return b"",
        [b';' | b',', rest @ ..] | rest => rest.trim_ascii_start(),
    };
    if let Some((label, after)) = rest.split_at_checked("url".len())
        && label.eq_ignore_ascii_case(b"url")
        && let Some(value) = after.trim_ascii_start().strip_prefix(b"=")
    {
        rest = value.trim_ascii_start();
    }
    match rest {
        [quote @ (b'"' | b'\''), quoted @ ..] => {
            &quoted[..memchr::memchr(*quote, quoted).unwrap_or(quoted.len())]
        }
        _ => rest,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::site::pages::Document;

    fn references(html: &str) -> String {
        let page = Document::from_html("/docs/page.html", html.as_bytes());
        let shown = page.references.iter().map(|reference| format!("{:?} {}", reference.kind, reference.url));
        shown.collect::<Vec<_>>().join(", ")
    }

    #[test]
    fn each_tag_gives_its_references() {
        let cases = [
            ("<SCRIPT SRC=../a.js></SCRIPT>", "Script /a.js"),
            (
                "<link href='a.css?a=1&amp;b=2&copy=3' REL='Alternate StyleSheet'>",
                "Stylesheet /docs/a.css?a=1&b=2&copy=3",
            ),
            (
                "<link rel=preload as=fetch href=/api/x><link rel=modulepreload href=/m.js>",
                "Preload /api/x, Script /m.js",
            ),
            ("<link rel=preload as=image imagesrcset='/a 1x'>", "Image /a"),
            ("<link rel='shortcut icon' href=/caf&eacute;.ico>", "Image /caf%C3%A9.ico"),
            (
                "<link rel=canonical href=/a><link rel=alternate hreflang=de href=/de/>",
                "Canonical /a, Translation /de/",
            ),
            (
                "<img src=/a srcset='/w_1,h_2/b 1x,/c, /d 2x'>",
                "Image /a, Image /w_1,h_2/b, Image /c, Image /d",
            ),
            ("<picture><source srcset=/a.avif></picture>", "Image /a.avif"),
            ("<video src=/a poster=/b><source src=/c></video>", "Video /a, Image /b, Video /c"),
            (
                "<meta property=og:image content=/a><meta name=Twitter:Image content=/b>",
                "OpenGraphImage /a, TwitterImage /b",
            ),
            ("<meta http-equiv=Refresh content=\"0 ; URL = '../a'b\">", "Redirect /a"),
            ("<meta http-equiv=refresh content='1.5,urls'>", "Redirect /docs/urls"),
            ("<base target=_top><base href=/v2/><base href=/v3/><img src=a>", "Image /v2/a"),
            ("<base href=//cdn.example.net><img src=/a>", "Image https://cdn.example.net/a"),
            ("<style>p { background: url(a.png) }</style>", "StyleFile /docs/a.png"),
            ("<script type=application/ld+json>{\"logo\": \"\\/a\"}</script>", "Image /a"),
            ("<noscript><img src=/a></noscript>", "Image /a"),
            (
                "<template shadowrootmode=open><img src=/a></template><template></template><img src=/b>",
                "Image /a, Image /b",
            ),
            (
                "<object data=/a></object><svg><use href='/b#c' xlink:href=/x /><use href=#c /></svg>",
                "Embed /a, Embed /b",
            ),
            ("<svg><image xlink:href=/a /></svg>", "Image /a"),
            ("<astro-island component-url=/a renderer-url=/b>", "Script /a, Script /b"),
            ("<script type=importmap>{\"imports\": {\"a\": \"/a.js\"}}</script>", "Script /a.js"),
            (
                "<script type=module src=/a></script><script type=Text/JavaScript src=/b>",
                "Script /a, Script /b",
            ),
            ("<link rel=next href=/2><a rel='next' href=/3>", "NextPage /2, NextPage /3"),
            ("<link rel=alternate type=application/rss+xml hreflang=de href=/a>", "Feed /a"),
            (
                "<noscript><img src=/a></noscript></head><link rel=canonical href=/b>",
                "Image /a, Canonical /b",
            ),
            ("<audio></audio><video><source src=/a></video>", "Video /a"),
        ];
        for (html, expected) in cases {
            assert_eq!(references(html), expected, "{html}");
        }
    }

    #[test]
    fn what_no_crawler_loads_is_left_out() {
        let cases = [
            "<a href=/a>a</a><form action=/a></form><link rel=prefetch href=/a>",
            "<!-- <img src=/a> --><!--[if IE]><script src=/a></script><![endif]-->",
            "<script>document.write('<img src=/a>')</script><textarea><img src=/a></textarea>",
            "<p title='<img src=/a>'><img data-src=/a>",
            "<template><template></template><img src=/a></template>",
            "<link rel=alternate type=application/pdf hreflang=de href=/a><link rel=alternate href=/a>",
            "<script nomodule src=/a></script><script type=text/plain src=/a></script>",
            "<body><link rel=canonical href=/a>",
            "<head><div></div><link rel=canonical href=/a></head><a rel='next nofollow' href=/a>",
            "<noscript><meta http-equiv=refresh content='0;url=/a'></noscript>",
            "<meta http-equiv=refresh content=30><meta http-equiv=refresh content=/a>",
            "<audio><source src=/a.mp3></audio><meta property=og:image:alt content=a>",
        ];
        for html in cases {
            assert_eq!(references(html), "", "{html}");
        }
    }

    #[test]
    fn a_page_is_told_from_a_sitemap() {
        assert!(is_html("\u{FEFF}\n<!-- built --><!DOCTYPE HTML><a href=urlset>".as_bytes()));
        assert!(is_html(b"<?xml version='1.0'?><html>"));
        assert!(!is_html(b"<rss><item><description><![CDATA[<html>"));
        assert!(!is_html(b"/a\n/<html>"));
    }
}
