//! Shows one site the URLs and requests that are its own.

use url::Url;

use crate::analysis::{Evidence, KnownPage, Observer, Site};
use crate::cli::readers::UrlFacts;
use crate::config::Config;
use crate::robots::pattern;
use crate::site::pages::Pages;
use crate::site::traffic::{Request, Sender};

/// The URLs on a `live` host are the ones that count. Until one is seen, all are watched as well.
pub struct Watch<'a> {
    site: &'a Site<'a>,
    on_live: Option<Observer<'a>>,
    all: Option<Observer<'a>>,
    has_seen_live: bool,
    /// Requests are a matter apart: a log of the live site must not hide the pages of a preview build.
    has_seen_live_request: bool,
    /// The last scheme and authority, and whether it is a `live` host.
    last_origin: (String, bool),
    pub has_gaps: bool,
}

impl<'a> Watch<'a> {
    pub fn new(site: &'a Site<'a>) -> Self {
        Self {
            site,
            on_live: None,
            all: None,
            has_seen_live: false,
            has_seen_live_request: false,
            last_origin: Default::default(),
            has_gaps: false,
        }
    }

    /// `None` for a bare path, which belongs to any host.
    fn is_on_live(&mut self, config: &Config, url: &str) -> Option<bool> {
        let origin =
            Some(&url[..url.len() - pattern::split_url(url).1.len()]).filter(|origin| !origin.is_empty())?;
        if self.last_origin.0 != origin {
            self.last_origin =
                (origin.to_owned(), Url::parse(origin).is_ok_and(|origin| config.is_live_host(&origin)));
        }
        Some(self.last_origin.1)
    }

    pub fn see(&mut self, url: &str, UrlFacts { is_submitted, has_noindex, clicks }: UrlFacts) {
        let config = self.site.config;
        let is_on_live = if config.live.is_empty() { Some(false) } else { self.is_on_live(config, url) };
        self.see_page(KnownPage { has_noindex, is_submitted, clicks, ..KnownPage::at(url) }, is_on_live);
    }

    fn see_page(&mut self, page: KnownPage<'_>, is_on_live: Option<bool>) {
        self.has_seen_live |= is_on_live == Some(true);
        self.observe(is_on_live, self.has_seen_live, |observer| observer.see(page));
    }

    pub fn see_request(&mut self, request: &Request<'_>) {
        let live = &self.site.config.live;
        // A log has the port of the server behind the proxy, so only the host is compared.
        let is_live = |host: &str| live.iter().any(|live| live.host_str() == Some(host));
        let is_on_live = if live.is_empty() { Some(false) } else { request.host.map(is_live) };
        if let Some(page) = KnownPage::visited(request) {
            self.see_page(page, is_on_live);
        }
        if let Sender::Crawler(crawler) = request.sender {
            self.has_seen_live_request |= is_on_live == Some(true);
            self.observe(is_on_live, self.has_seen_live_request, |observer| {
                observer.see_request(crawler, request.url)
            });
        }
    }

    fn observe(&mut self, is_on_live: Option<bool>, has_seen_live: bool, show: impl Fn(&mut Observer<'a>)) {
        for (observer, counts) in
            [(&mut self.on_live, is_on_live != Some(false)), (&mut self.all, !has_seen_live)]
        {
            if counts {
                show(observer.get_or_insert_with(|| Observer::new(self.site)));
            }
        }
    }

    pub fn finish(self, pages: Pages) -> Evidence {
        let own_pages = self.on_live.as_ref().map_or(0, |observer| observer.evidence.known.pages);
        let (chosen, other) =
            if self.has_seen_live { (self.on_live, self.all) } else { (self.all, self.on_live) };
        let mut evidence = chosen.map(|observer| observer.evidence).unwrap_or_default();
        if self.has_seen_live != self.has_seen_live_request
            && let Some(other) = other
        {
            evidence.take_requests(other.evidence);
        }
        if !self.site.config.live.is_empty() {
            evidence.foreign_pages = evidence.known.pages.saturating_sub(own_pages);
        }
        (evidence.pages, evidence.has_gaps) = (pages, self.has_gaps);
        evidence
    }
}
