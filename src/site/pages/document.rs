//! What one page or stylesheet refers to, as resolved URLs.

use std::hash::BuildHasher;

use foldhash::HashSet;
use url::{Position, Url};

#[cfg(feature = "cli")]
use super::address::page_key;
#[cfg(feature = "cli")]
use super::css;
use super::html::{self, Found};
use super::noindex::Noindex;
use super::{Reference, ReferenceKind, UrlKind};
use crate::common::address::same_host;
#[cfg(feature = "cli")]
use crate::common::address::{is_among, path_of};
use crate::robots::pattern::Dialect;

/// Stands in for the host of a built page, which is not known. The name is reserved, so no page means it.
const UNKNOWN_ORIGIN: &str = "https://site.invalid";

/// Each reference repeats its base, so without a limit a small page could stand for gigabytes of URLs.
const MOST_URL_BYTES: usize = 32 << 20;

/// Why some of a document's references are missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Problem {
    NotUtf8,
    TooManyInDocument,
    TooManyInSite,
}

impl std::fmt::Display for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::NotUtf8 => "it names a URL that is not UTF-8",
            Self::TooManyInDocument => "its URLs are longer together than the limit of 32 MiB",
            Self::TooManyInSite => "the site needs more than the limit of 2,000,000 different URLs",
        })
    }
}

impl std::error::Error for Problem {}

/// A link for a reader to follow.
#[derive(Debug)]
pub struct Link {
    /// As [`Reference::url`].
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub url: String,
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub is_nofollow: bool,
}

#[derive(Debug)]
pub struct Document {
    /// A path if the document is known to belong to the site, and otherwise a full URL.
    pub(super) url: String,
    pub(super) references: Vec<Reference>,
    links: Vec<Link>,
    pub(super) noindex: Noindex,
    /// Not if only a sitemap or a redirect tells of it.
    pub(super) is_html: bool,
    pub(super) problem: Option<Problem>,
    /// `None` if `url` is malformed.
    location: Option<Url>,
    /// From the first `<base>`.
    base: Option<Url>,
    url_bytes: usize,
}

impl Document {
    /// A document that refers to nothing yet. `url` is a path or a full URL.
    pub fn new(url: &str) -> Self {
        let origin = if url.starts_with('/') { UNKNOWN_ORIGIN } else { "" };
        Self {
            url: url.to_owned(),
            references: Vec::new(),
            links: Vec::new(),
            noindex: Noindex::default(),
            is_html: false,
            problem: None,
            location: Url::parse(&[origin, url].concat()).ok(),
            base: None,
            url_bytes: 0,
        }
    }

    pub fn from_html(url: &str, html: &[u8]) -> Self {
        let mut page = Self { is_html: true, ..Self::new(url) };
        let mut seen_links = HashSet::default();
        page.noindex = html::read(html, &mut |found| match found {
            Found::Base(href) if page.base.is_none() => {
                page.base =
                    str::from_utf8(href).ok().and_then(|href| page.location.as_ref()?.join(href).ok());
            }
            Found::Base(_) => {}
            Found::Reference(kind, url) => page.refer(kind, url),
            Found::Link { href, is_nofollow } => {
                let href = &href[..memchr::memchr(b'#', href).unwrap_or(href.len())];
                if seen_links.insert(seen_links.hasher().hash_one((href, is_nofollow)))
                    && let Some(url) = page.resolve(href)
                {
                    page.links.push(Link { url, is_nofollow });
                }
            }
        });
        page
    }

    #[cfg(feature = "cli")]
    pub fn from_css(url: &str, css: &[u8]) -> Self {
        let mut stylesheet = Self::new(url);
        css::read(css, |kind, url| stylesheet.refer(kind, url));
        stylesheet
    }

    /// Counts the document as the site's, whichever host served it.
    pub fn adopt(&mut self) {
        if let Some(location) = &self.location {
            self.url = location[Position::BeforePath..Position::AfterQuery].to_owned();
        }
    }

    /// Turns each full URL on one of `hosts` into a path.
    #[cfg(feature = "cli")]
    pub fn localize(&mut self, hosts: &[Url]) {
        let references = self.references.iter_mut().map(|reference| &mut reference.url);
        for url in references.chain(self.links.iter_mut().map(|link| &mut link.url)) {
            if !url.starts_with('/') && is_among(url, hosts) {
                *url = path_of(url).to_owned();
            }
        }
    }

    /// Gives a built page the address of its canonical link, if that is another spelling of the same file's.
    #[cfg(feature = "cli")]
    pub fn take_canonical_address(&mut self) {
        if let Some(canonical) =
            self.canonical().filter(|canonical| page_key(canonical) == page_key(&self.url))
        {
            self.url = path_of(canonical).to_owned();
        }
    }

    /// Whether its URL is well formed, without which it refers to nothing.
    pub fn has_location(&self) -> bool {
        self.location.is_some()
    }

    #[cfg(feature = "cli")]
    pub fn url(&self) -> &str {
        &self.url
    }

    #[cfg(feature = "cli")]
    pub fn references(&self) -> &[Reference] {
        &self.references
    }

    #[cfg(feature = "cli")]
    pub fn links(&self) -> &[Link] {
        &self.links
    }

    pub fn canonical(&self) -> Option<&str> {
        self.first(ReferenceKind::Canonical)
    }

    pub fn redirect(&self) -> Option<&str> {
        self.first(ReferenceKind::Redirect)
    }

    fn first(&self, kind: ReferenceKind) -> Option<&str> {
        self.references.iter().find(|reference| reference.kind == kind).map(|reference| &*reference.url)
    }

    /// Takes in the value of an `X-Robots-Tag` header.
    #[cfg(feature = "cli")]
    pub fn read_robots_header(&mut self, value: &str) {
        self.noindex.read_header(value);
    }

    /// Whether a main search crawler is told not to index it.
    pub fn has_noindex(&self) -> bool {
        self.noindex.applies_to_main_search()
    }

    /// The host of a canonical link is not compared, since a build or a local server names production's.
    pub fn kind(&self) -> UrlKind {
        let is_other = |url: &str| Dialect::Rfc9309.path(url) != Dialect::Rfc9309.path(&self.url);
        if self.has_noindex() {
            UrlKind::Noindex
        } else if self.redirect().is_some_and(is_other) {
            UrlKind::Redirect
        } else if self.canonical().is_some_and(is_other) {
            UrlKind::Duplicate
        } else {
            UrlKind::Page
        }
    }

    /// Adds a reference as it was written.
    pub fn refer(&mut self, kind: ReferenceKind, written: &[u8]) {
        if let Some(url) = self.resolve(written) {
            self.references.push(Reference { kind, url });
        }
    }

    /// A path if it is on the document's host. `None` for what no crawler could fetch, such as `data:`.
    fn resolve(&mut self, written: &[u8]) -> Option<String> {
        let written = written.trim_ascii();
        if matches!(written, [] | [b'#', ..] | [b'd', b'a', b't', b'a', b':', ..]) {
            return None;
        }
        let location = self.location.as_ref()?;
        let base = self.base.as_ref().unwrap_or(location);
        self.url_bytes += base.as_str().len() + written.len();
        if self.url_bytes > MOST_URL_BYTES {
            self.problem = Some(Problem::TooManyInDocument);
            return None;
        }
        let Ok(written) = str::from_utf8(written) else {
            self.problem = Some(Problem::NotUtf8);
            return None;
        };
        if self.base.is_none()
            && let Some(path) = join_plain(location.path(), written)
        {
            return Some(path);
        }
        let target = base.join(written).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
        let path = &target[Position::BeforePath..Position::AfterQuery];
        // The origin leaves out a user name and password.
        Some(if same_host(location, &target) {
            path.to_owned()
        } else {
            target.origin().ascii_serialization() + path
        })
    }
}

/// [`Url::join`] for a path with nothing to escape. Nearly every link is one, and the parser costs ten times more.
fn join_plain(base: &str, written: &str) -> Option<String> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/-_.".contains(&byte);
    let (mut folder, mut rest) = match written.strip_prefix('/') {
        Some(rest) => ("", rest),
        None => (base.rsplit_once('/')?.0, written),
    };
    while let Some(below) = rest.strip_prefix("../") {
        (folder, rest) = (folder.rsplit_once('/').map_or("", |(parent, _)| parent), below);
    }
    let has_no_dot_segment = !rest.starts_with(['.', '/']) && !rest.contains("/.");
    (rest.bytes().all(is_plain) && has_no_dot_segment).then(|| [folder, "/", rest].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolved(page: &str, written: &str) -> Option<String> {
        let mut page = Document::new(page);
        page.refer(ReferenceKind::Image, written.as_bytes());
        page.references.pop().map(|reference| reference.url)
    }

    #[test]
    fn a_url_is_resolved_as_a_browser_sends_it() {
        let cases = [
            ("/a/b/", "../c.png?v=1#top", "/a/c.png?v=1"),
            ("/a/b.html", " ./my\n café.png ", "/a/my%20caf%C3%A9.png"),
            ("/a/", "../../../c", "/c"),
            ("/a/", "img\\c.png", "/a/img/c.png"),
            ("/a/", "//cdn.example.net/c", "https://cdn.example.net/c"),
            ("/a/", "HTTP://me:secret@Example.com:80/c", "http://example.com/c"),
            ("https://example.com/a/", "http://example.com/c", "/c"),
            ("https://example.com/a/", "https://example.com:8443/c", "https://example.com:8443/c"),
        ];
        for (page, written, url) in cases {
            assert_eq!(resolved(page, written).as_deref(), Some(url));
        }
    }

    #[test]
    fn a_plain_path_is_joined_as_the_url_parser_would() {
        let (mut random, mut joined) = (fastrand::Rng::with_seed(1), 0);
        let mut jumble = || -> String {
            let pieces = ["a", "b.c", "/", "/", "../", "./", ".", "?", "x-y:", "%2e"];
            (0..random.usize(1..6)).map(|_| pieces[random.usize(..pieces.len())]).collect()
        };
        for _ in 0..20_000 {
            let (base, written) = (Url::parse(&format!("http://a/{}", jumble())).unwrap(), jumble());
            if let Some(path) = join_plain(base.path(), &written) {
                assert_eq!(
                    base.join(&written).unwrap().as_str(),
                    format!("http://a{path}"),
                    "{base} {written}"
                );
                joined += 1;
            }
        }
        assert!(joined > 2000, "{joined}");
    }

    #[test]
    fn each_link_is_given_once() {
        let html =
            b"<a href=b#1><a href=b#2><a href=#3><area href=/c rel='me NoFollow'><a href=mailto:a><a name=d>";
        let page = Document::from_html("/a/", html);
        let links: Vec<_> = page.links().iter().map(|link| (&*link.url, link.is_nofollow)).collect();
        assert_eq!(links, [("/a/b", false), ("/c", true)]);
    }

    #[test]
    fn a_page_has_the_kind_and_the_address_that_its_head_gives() {
        for (head, url, kind) in [
            ("", "/é.html", UrlKind::Page),
            ("<link rel=canonical href=https://example.com/é/>", "/%C3%A9/", UrlKind::Page),
            ("<link rel=canonical href=/é?page=1>", "/é.html", UrlKind::Duplicate),
            (
                "<link rel=canonical href=/><meta http-equiv=refresh content=0;/>",
                "/é.html",
                UrlKind::Redirect,
            ),
            ("<link rel=canonical href=/><meta name=robots content=noindex>", "/é.html", UrlKind::Noindex),
        ] {
            let mut page = Document::from_html("/é.html", head.as_bytes());
            page.take_canonical_address();
            assert_eq!((page.url(), page.kind()), (url, kind), "{head}");
        }
    }

    #[test]
    fn what_is_never_fetched_is_no_reference() {
        for written in ["", " ", "#icon", "data:image/gif;base64,R0lG", "DATA:,", "about:blank", "http://["] {
            assert_eq!(resolved("/", written), None, "{written}");
        }
    }

    #[test]
    fn a_reference_that_is_lost_is_a_problem() {
        let latin1 = Document::from_html("/", b"<p>caf\xE9<img src=caf\xE9.png><img src=a.png>");
        assert_eq!((latin1.problem, latin1.references.len()), (Some(Problem::NotUtf8), 1));
        assert_eq!(Document::from_html("/", b"<p>caf\xE9<img alt=caf\xE9 src=a.png>").problem, None);
        let swollen = format!("<base href=/{}/>{}", "a".repeat(1 << 20), "<img src=/b>".repeat(40));
        assert_eq!(Document::from_html("/", swollen.as_bytes()).problem, Some(Problem::TooManyInDocument));
    }
}
