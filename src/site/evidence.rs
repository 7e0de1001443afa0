//! What a site's sitemaps, lists, logs and pages show. It can convict a rule, and never acquits one.

use url::Url;

use super::baselines::Pair;
use super::inventory::{Inventory, TooManyUrls, UrlFacts};
#[cfg(feature = "cli")]
use super::load::CrawlerLoad;
use super::pages::Pages;
use super::requests::RequestCounts;
#[cfg(feature = "cli")]
use super::traffic::{Request, Sender};
use crate::common::address::{is_among, origin_of};
#[cfg(feature = "cli")]
use crate::robots::Robots;

#[derive(Debug, Default)]
pub struct Evidence {
    pub urls: Inventory,
    /// What the pages need.
    pub pages: Pages,
    pub requests: RequestCounts,
    /// Empty unless [`Observer::load_under`] was set.
    #[cfg(feature = "cli")]
    pub load: CrawlerLoad,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Host {
    Live,
    Other,
    /// A bare path belongs to any host.
    Unstated,
}

/// What lies on a `live` host counts. If nothing does, the sources were made for another host of the same
/// site, such as production's for staging, and everything counts.
struct OnLiveHost<T> {
    own: T,
    /// Dropped at the first sight of a `live` host.
    all: Option<T>,
}

impl<T: Default> OnLiveHost<T> {
    fn new(live: &[Url]) -> Self {
        Self { own: T::default(), all: (!live.is_empty()).then(T::default) }
    }

    fn add(&mut self, host: Host, add: impl Fn(&mut T)) {
        if host == Host::Live {
            self.all = None;
        }
        if host != Host::Other {
            add(&mut self.own);
        }
        self.all.as_mut().map(add);
    }

    fn finish(self) -> T {
        self.all.unwrap_or(self.own)
    }
}

/// Gathers [`Evidence`].
pub struct Observer<'a> {
    live: &'a [Url],
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pairs: &'a [Pair],
    urls: OnLiveHost<Inventory>,
    /// Apart from the URLs: a log of the live site must not hide the pages of a preview build.
    requests: OnLiveHost<RequestCounts>,
    #[cfg(feature = "cli")]
    load: OnLiveHost<CrawlerLoad>,
    /// The file under which to count where crawlers' requests go, if that is wanted.
    #[cfg(feature = "cli")]
    pub load_under: Option<&'a Robots>,
    /// The last scheme and authority, since most URLs have that of the one before.
    last_origin: (String, Host),
}

impl<'a> Observer<'a> {
    pub fn new(live: &'a [Url], pairs: &'a [Pair]) -> Self {
        let last_origin = (String::new(), Host::Unstated);
        Self {
            live,
            pairs,
            urls: OnLiveHost::new(live),
            requests: OnLiveHost::new(live),
            #[cfg(feature = "cli")]
            load: OnLiveHost::new(live),
            #[cfg(feature = "cli")]
            load_under: None,
            last_origin,
        }
    }

    pub fn see(&mut self, url: &str, facts: UrlFacts) {
        let host = self.host_of(url);
        self.urls.add(host, |urls| urls.add(url, facts));
    }

    #[cfg(feature = "cli")]
    pub fn see_request(&mut self, request: &Request<'_>) {
        // A log has the port of the server behind the proxy, so only the name is compared.
        let host = match request.host.filter(|_| !self.live.is_empty()) {
            Some(name) if self.live.iter().any(|live| live.host_str() == Some(name)) => Host::Live,
            Some(_) => Host::Other,
            None => Host::Unstated,
        };
        // What only crawlers ask for may be a crawl trap, and is no page.
        if request.is_from_search {
            let visit = UrlFacts { is_logged: true, clicks: 1, ..UrlFacts::default() };
            self.urls.add(host, |urls| urls.add(request.url.unredacted(), visit));
        }
        if let Some(robots) = self.load_under {
            self.load.add(host, |load| load.add(robots, request));
        }
        if let Sender::Crawler(crawler) = request.sender {
            self.requests.add(host, |requests| requests.add(self.pairs, crawler, request.url));
        }
    }

    fn host_of(&mut self, url: &str) -> Host {
        let origin = origin_of(url);
        if origin.is_empty() || self.live.is_empty() {
            return Host::Unstated;
        }
        if self.last_origin.0 != origin {
            let is_live = is_among(origin, self.live);
            self.last_origin = (origin.to_owned(), if is_live { Host::Live } else { Host::Other });
        }
        self.last_origin.1
    }

    pub fn finish(self, pages: Pages) -> Result<Evidence, TooManyUrls> {
        Ok(Evidence {
            urls: self.urls.finish().if_complete()?,
            pages,
            requests: self.requests.finish(),
            #[cfg(feature = "cli")]
            load: self.load.finish(),
        })
    }
}
