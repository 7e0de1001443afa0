//! What the tags of a page refer to.

use super::tags::{Element, StartTag, Tag, Tags};
use super::{Document, Kind, css, json_ld};

/// Whether `text` starts as a web page does, and not as a sitemap, a feed or a list.
pub fn is_html(text: &[u8]) -> bool {
    const SNIFFED: usize = 4096;
    let start = String::from_utf8_lossy(&text[..text.len().min(SNIFFED)]).to_ascii_lowercase();
    let first_of = |marks: &[&str]| marks.iter().filter_map(|mark| start.find(mark)).min();
    let page = first_of(&["<!doctype html", "<html", "<head", "<body", "<meta", "<script"]);
    let feed = first_of(&["urlset", "sitemapindex", "<rss", "<feed", "<rdf"]);
    start.trim_start_matches('\u{FEFF}').trim_start().starts_with('<')
        && page.is_some_and(|page| feed.is_none_or(|feed| page < feed))
}

pub fn read(html: &[u8], page: &mut Document) {
    let mut reader = PageReader::default();
    for tag in Tags::of(html) {
        match tag {
            Tag::Start(tag) => reader.start(&tag, page),
            Tag::End(element) => reader.end(element),
        }
    }
}

#[derive(Default)]
struct PageReader {
    /// Only the first `<base href>` counts.
    has_base: bool,
    /// Nothing in a template is loaded until a script uses it.
    open_templates: usize,
    is_in_noscript: bool,
    is_in_audio: bool,
}

impl PageReader {
    fn start(&mut self, tag: &StartTag<'_>, page: &mut Document) {
        if self.open_templates > 0 {
            self.open_templates += usize::from(tag.element == Element::Template);
            return;
        }
        match tag.element {
            Element::Base => {
                if let Some(href) = tag.attribute("href").filter(|_| !self.has_base) {
                    page.set_base(&href);
                    self.has_base = true;
                }
            }
            Element::Link => link(tag, page),
            Element::Meta => self.meta(tag, page),
            Element::Script if keyword(tag, "type").starts_with("application/ld+json") => {
                json_ld::images(tag.text, |url| page.refer(Kind::Image, url.as_bytes()));
            }
            Element::Script => refer(tag, "src", Kind::Script, page),
            Element::Style => css::read(tag.text, |kind, url| page.refer(kind, url)),
            Element::Img => {
                refer(tag, "src", Kind::Image, page);
                refer_to_set(tag, "srcset", page);
            }
            Element::Source if !self.is_in_audio => {
                refer(tag, "src", Kind::Video, page);
                refer_to_set(tag, "srcset", page);
            }
            Element::Video => {
                refer(tag, "src", Kind::Video, page);
                refer(tag, "poster", Kind::Image, page);
            }
            // A declarative shadow root is shown at once.
            Element::Template if tag.attribute("shadowrootmode").is_none() => self.open_templates = 1,
            Element::Noscript => self.is_in_noscript = true,
            Element::Audio => self.is_in_audio = true,
            Element::Source | Element::Template | Element::Svg | Element::TextOnly => {}
        }
    }

    fn end(&mut self, element: Element) {
        match element {
            Element::Template => self.open_templates = self.open_templates.saturating_sub(1),
            Element::Noscript => self.is_in_noscript = false,
            Element::Audio => self.is_in_audio = false,
            _ => {}
        }
    }

    fn meta(&self, tag: &StartTag<'_>, page: &mut Document) {
        let name = keyword(tag, "name");
        // Sites mix up the two attributes, and the crawlers take either.
        for label in [&name, &keyword(tag, "property")] {
            let kind = match label.as_str() {
                "og:image" | "og:image:url" | "og:image:secure_url" => Kind::OpenGraphImage,
                "twitter:image" | "twitter:image:src" => Kind::TwitterImage,
                _ => continue,
            };
            refer(tag, "content", kind, page);
        }
        page.noindex.read_tag(&name, || keyword(tag, "content"));
        // A crawler that runs scripts is not sent to the page for those that do not.
        if !self.is_in_noscript
            && keyword(tag, "http-equiv") == "refresh"
            && let Some(content) = tag.attribute("content")
        {
            page.refer(Kind::Redirect, refresh_target(&content));
        }
    }
}

/// An attribute whose letter case and outer spaces mean nothing. It is empty if it is missing.
fn keyword(tag: &StartTag<'_>, name: &str) -> String {
    String::from_utf8_lossy(tag.attribute(name).unwrap_or_default().trim_ascii()).to_ascii_lowercase()
}

fn refer(tag: &StartTag<'_>, attribute: &str, kind: Kind, page: &mut Document) {
    if let Some(url) = tag.attribute(attribute) {
        page.refer(kind, &url);
    }
}

fn link(tag: &StartTag<'_>, page: &mut Document) {
    let mut kinds = Vec::new();
    for relation in keyword(tag, "rel").split_ascii_whitespace() {
        let kind = match relation {
            "stylesheet" => Kind::Stylesheet,
            "modulepreload" => Kind::Script,
            "preload" if keyword(tag, "as") == "style" => Kind::Stylesheet,
            "preload" => Kind::Preload,
            "icon" | "apple-touch-icon" | "apple-touch-icon-precomposed" => Kind::Image,
            "canonical" => Kind::Canonical,
            "alternate" => Kind::Translation,
            _ => continue,
        };
        if !kinds.contains(&kind) {
            kinds.push(kind);
        }
    }
    for kind in kinds {
        if kind == Kind::Preload {
            refer_to_set(tag, "imagesrcset", page);
        }
        if kind != Kind::Translation || is_translation(tag) {
            refer(tag, "href", kind, page);
        }
    }
}

/// A feed may state its language too.
fn is_translation(alternate: &StartTag<'_>) -> bool {
    let media_type = keyword(alternate, "type");
    alternate.attribute("hreflang").is_some() && (media_type.is_empty() || media_type.contains("html"))
}

/// Reads `a.png 1x, b.png 2x`. A URL may hold commas, so only a space ends it.
fn refer_to_set(tag: &StartTag<'_>, attribute: &str, page: &mut Document) {
    let Some(set) = tag.attribute(attribute) else { return };
    let mut rest = &set[..];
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
        page.refer(Kind::Image, url);
    }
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
            "<link rel=alternate type=application/rss+xml hreflang=de href=/a><link rel=alternate href=/a>",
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
