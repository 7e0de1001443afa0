//! What one page or stylesheet refers to, as resolved URLs.

use url::{Position, Url};

use super::noindex::Noindex;
use super::{Kind, Reference, UrlKind, css, html};
use crate::common::address::same_host;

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

#[derive(Debug)]
pub struct Document {
    /// A path if the document is known to belong to the site, and otherwise a full URL.
    pub(super) url: String,
    pub(super) references: Vec<Reference>,
    pub(super) noindex: Noindex,
    pub(super) problem: Option<Problem>,
    /// `None` if `url` is malformed.
    location: Option<Url>,
    /// From `<base>`.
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
            noindex: Noindex::default(),
            problem: None,
            location: Url::parse(&[origin, url].concat()).ok(),
            base: None,
            url_bytes: 0,
        }
    }

    pub fn from_html(url: &str, html: &[u8]) -> Self {
        let mut page = Self::new(url);
        html::read(html, &mut page);
        page
    }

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

    /// Whether its URL is well formed, without which it refers to nothing.
    pub fn has_location(&self) -> bool {
        self.location.is_some()
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// Takes in the value of an `X-Robots-Tag` header.
    pub fn read_robots_header(&mut self, value: &str) {
        self.noindex.read_header(value);
    }

    /// Whether a main search crawler is told not to index it.
    pub fn has_noindex(&self) -> bool {
        self.noindex.applies_to_main_search()
    }

    pub fn kind(&self) -> UrlKind {
        if self.has_noindex() { UrlKind::Noindex } else { UrlKind::Page }
    }

    /// Adds a reference as it was written. One that no crawler could fetch, such as `data:`, is dropped.
    pub fn refer(&mut self, kind: Kind, written: &[u8]) {
        let written = written.trim_ascii();
        if matches!(written, [] | [b'#', ..] | [b'd', b'a', b't', b'a', b':', ..]) {
            return;
        }
        let Some(target) = self.resolve(written).filter(|url| matches!(url.scheme(), "http" | "https"))
        else {
            return;
        };
        let path = &target[Position::BeforePath..Position::AfterQuery];
        let url = match &self.location {
            Some(location) if same_host(location, &target) => path.to_owned(),
            // The origin leaves out a user name and password.
            _ => target.origin().ascii_serialization() + path,
        };
        self.references.push(Reference { kind, url });
    }

    pub(super) fn set_base(&mut self, written: &[u8]) {
        self.base = self.resolve(written);
    }

    fn resolve(&mut self, written: &[u8]) -> Option<Url> {
        let base = self.base.as_ref().or(self.location.as_ref())?;
        self.url_bytes += base.as_str().len() + written.len();
        let problem = match str::from_utf8(written) {
            _ if self.url_bytes > MOST_URL_BYTES => Problem::TooManyInDocument,
            Ok(written) => return base.join(written).ok(),
            Err(_) => Problem::NotUtf8,
        };
        self.problem = Some(problem);
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolved(page: &str, written: &str) -> Option<String> {
        let mut page = Document::new(page);
        page.refer(Kind::Image, written.as_bytes());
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
