//! Takes in what a reader finds, and counts what it could not read.

use std::fmt::Display;
use std::time::{Duration, Instant};

use super::{Origin, PageReading, ReadSummary, UrlFacts, VisitUrl};
use crate::common::address;
use crate::common::words::code;
use crate::robots::pattern;
use crate::site::pages::{Document, UrlKind};
use crate::site::traffic::{Request, UserAgents, holds_address};

/// Asks for clicks and requests, besides URLs.
pub struct TrafficReading<'a> {
    /// Otherwise no number in an export is read, so none can be ambiguous.
    pub counts_clicks: bool,
    pub agents: &'a UserAgents<'a>,
    /// Gets all that a log holds, its visits from search too.
    pub visit: &'a mut dyn FnMut(&Request<'_>),
}

/// Quicker work shows no progress.
const QUIET_TIME: Duration = Duration::from_millis(500);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// Where the readers of each format put what they find.
pub struct Sink<'a> {
    pub visit: VisitUrl<'a>,
    /// `None` if only URLs are wanted.
    pub reading: Option<PageReading<'a>>,
    pub traffic: Option<TrafficReading<'a>>,
    /// The name of the origin that was asked for.
    pub name: String,
    pub is_submitted: bool,
    pub summary: ReadSummary,
    pub next_progress: Instant,
}

impl<'a> Sink<'a> {
    pub fn new(origin: &Origin, reading: Option<PageReading<'a>>, visit: VisitUrl<'a>) -> Self {
        Self {
            visit,
            reading,
            traffic: None,
            name: origin.name(),
            is_submitted: false,
            summary: ReadSummary::default(),
            next_progress: Instant::now() + QUIET_TIME,
        }
    }

    pub(super) fn url(&mut self, url: &str) {
        if self.is_submitted
            && let Some(reading) = &mut self.reading
        {
            reading.pages.add_submitted(&self.name, url);
        }
        self.known(url, UrlFacts { is_submitted: self.is_submitted, ..UrlFacts::default() });
    }

    pub fn known(&mut self, url: &str, facts: UrlFacts) {
        self.summary.urls += 1;
        (self.visit)(url, facts);
    }

    /// The URL in a cell. A cell with none is counted as unreadable.
    pub(super) fn url_in<'c>(&mut self, cell: &'c [u8]) -> Option<&'c str> {
        let fault = match str::from_utf8(cell).map(str::trim) {
            Ok(text) if !is_url(text) => "is no path or full URL",
            Ok(text) if is_several(text) => "holds more than one value",
            Ok(url) => return Some(url),
            Err(_) => "is not UTF-8",
        };
        let text = String::from_utf8_lossy(cell);
        let text = text.trim();
        // A log in a format that is not recognised ends up here, and must not be quoted.
        let may_be_logged = holds_address(text) || text.contains('?') && text.contains([' ', '\t', '"', '|']);
        let shown = if may_be_logged { "text that may be from a log".to_owned() } else { code(text) };
        self.unreadable(format!("{shown}, which {fault}"));
        None
    }

    pub(super) fn cell(&mut self, cell: &[u8]) {
        if let Some(url) = self.url_in(cell) {
            self.url(url);
        }
    }

    pub(super) fn unreadable(&mut self, what: String) {
        self.summary.unreadable += 1;
        if self.summary.unreadable == 1 {
            self.summary.first_unreadable = what;
        }
    }

    /// A URL that a build holds or a page names. Where only the site's pages are wanted, it is left out.
    pub fn linked(&mut self, url: &str, kind: UrlKind) {
        // A full URL is on another host.
        if self.reading.is_some() && url.starts_with('/') {
            (self.visit)(url, UrlFacts { kind, is_listed: false, ..UrlFacts::default() });
        }
    }

    fn all_linked(&mut self, document: &Document) {
        for reference in document.references() {
            self.linked(&reference.url, reference.kind.url_kind(&reference.url));
        }
        for link in document.links() {
            self.linked(&link.url, UrlKind::UnreadLink);
        }
    }

    /// Takes a page that was read, with its links and its needs.
    pub fn page(&mut self, name: &dyn Display, facts: UrlFacts, page: Document) {
        self.known(page.url(), facts);
        self.all_linked(&page);
        self.needs(name, page);
    }

    pub fn stylesheet(&mut self, name: &dyn Display, stylesheet: Document) {
        self.all_linked(&stylesheet);
        if let Some(reading) = &mut self.reading
            && let Err(problem) = reading.pages.add_stylesheet(stylesheet)
        {
            self.unread_page(name, &problem);
        }
    }

    /// Shows what `status` makes of the source's name, now and then.
    pub fn show_progress(&mut self, status: impl FnOnce(&str) -> String) {
        if let Some(reading) = &self.reading
            && Instant::now() >= self.next_progress
        {
            (reading.progress)(&status(&self.name));
            self.next_progress = Instant::now() + PROGRESS_INTERVAL;
        }
    }

    /// Takes what the page called `name` needs.
    pub fn needs(&mut self, name: &dyn Display, page: Document) {
        if let Some(reading) = &mut self.reading
            && let Err(problem) = reading.pages.add_page(page)
        {
            self.unread_page(name, &problem);
        }
    }

    pub fn unread_page(&mut self, name: &dyn Display, cause: &dyn Display) {
        self.summary.unread_pages += 1;
        if self.summary.unread_pages == 1 {
            self.summary.first_unread_page = format!("{name}: {cause:#}");
        }
    }
}

pub fn is_url(text: &str) -> bool {
    text.starts_with('/') || address::is_absolute_url(text)
}

/// A space may be part of a URL, but not a tab, a line end or a space before another URL.
fn is_several(text: &str) -> bool {
    !pattern::all_bytes(text.as_bytes(), |byte| byte > b' ')
        && (text.contains(['\t', '\n', '\r'])
            || text.split(' ').skip(1).any(|word| word.len() > 1 && is_url(word)))
}
