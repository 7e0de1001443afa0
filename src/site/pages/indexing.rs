//! What a site asks search engines to index, beside what its pages tell them.

use foldhash::HashMap;
use url::Url;

use super::Needs;
use super::address::page_key;
use super::collection::{Sitemap, StoredPage};
use super::noindex::Noindex;
use crate::common::address::is_among;

/// A page that was read.
#[derive(Debug)]
pub struct ReadPage<'a> {
    pub path: &'a str,
    /// The name of a sitemap that lists it.
    pub sitemap: Option<&'a str>,
    /// Whether it is the home page, or where that redirects to.
    pub is_home: bool,
    /// Whether it is another page, whose canonical link names the home page.
    pub has_home_as_canonical: bool,
    pub noindex: &'a Noindex,
}

/// What is wrong with the URLs of a sitemap or a feed.
#[derive(Debug, PartialEq, Eq)]
pub enum SitemapFault<'a> {
    /// None is on a `live` host. With the origin of most of them.
    OtherHost(&'a str),
    /// With how many there are.
    Relative(usize),
    /// With its path.
    ErrorPage(&'a str),
}

impl<'a> Needs<'a> {
    /// Shortest path first.
    pub fn read_pages(&self) -> Vec<ReadPage<'a>> {
        if !self.pages.iter().any(|page| page.is_html) {
            return Vec::new();
        }
        let counts_every_host = !self.all.submits_on(&self.hosts);
        let mut listed_in: HashMap<u64, &str> = HashMap::default();
        for sitemap in &self.all.sitemaps {
            let on_site =
                sitemap.pages.iter().filter(|(origin, _)| counts_every_host || is_among(origin, &self.hosts));
            for &key in on_site.flat_map(|(_, keys)| keys) {
                listed_in.entry(key).or_insert(&sitemap.name);
            }
        }
        let home = self.home();
        let describe =
            |&page: &&'a StoredPage| {
                let key = page_key(&page.url);
                ReadPage {
                    path: page.path(),
                    sitemap: listed_in.get(&key).copied(),
                    is_home: home == Some(key),
                    has_home_as_canonical: home != Some(key)
                        && page.canonical.as_deref().map(page_key).is_some_and(|named| {
                            named != key && (Some(named) == home || named == page_key("/"))
                        }),
                    noindex: &page.noindex,
                }
            };
        self.pages.iter().filter(|page| page.is_html).map(describe).collect()
    }

    /// The [`page_key`] of the page where a crawler that asks for the home page ends up, if that is on the site.
    fn home(&self) -> Option<u64> {
        const MOST_HOPS: usize = 5;
        let mut key = page_key(self.base_path());
        for _ in 0..MOST_HOPS {
            let here = self.pages.iter().filter(|page| page.redirect.is_some() && page_key(&page.url) == key);
            let mut targets = here.filter_map(|page| page.redirect.as_deref());
            // A hop to `https:` or to a final slash stays on the same page.
            let Some(to) = targets.find(|to| page_key(to) != key || !is_among(to, &self.hosts)) else {
                break;
            };
            key = is_among(to, &self.hosts).then(|| page_key(to))?;
        }
        Some(key)
    }

    /// Each with the name of its sitemap.
    pub fn sitemap_faults(&self) -> Vec<(&'a str, SitemapFault<'a>)> {
        let error_pages = self.all.builds.iter().flat_map(|build| &build.error_pages);
        let error_pages: HashMap<u64, &str> =
            error_pages.map(|path| (page_key(path), path.as_str())).collect();
        let mut faults = Vec::new();
        for Sitemap { name, pages } in &self.all.sitemaps {
            let is_elsewhere = self.has_live && !pages.keys().any(|origin| is_among(origin, &self.hosts));
            let main_origin = pages.iter().max_by_key(|(origin, keys)| (keys.len(), *origin));
            let found = [
                main_origin.filter(|_| is_elsewhere).map(|(origin, _)| SitemapFault::OtherHost(origin)),
                pages.get("").map(|keys| SitemapFault::Relative(keys.len())),
                pages
                    .values()
                    .flatten()
                    .filter_map(|key| error_pages.get(key))
                    .min()
                    .map(|path| SitemapFault::ErrorPage(path)),
            ];
            faults.extend(found.into_iter().flatten().map(|fault| (name.as_str(), fault)));
        }
        faults
    }

    /// The host that the site names as its own, if the sitemap at `url` is on another and was not read from there.
    pub fn host_other_than(&self, url: &Url) -> Option<String> {
        let bare = |url: &Url| (url.host_str().map(|host| host.trim_prefix("www.").to_owned()), url.port());
        let own = self.all.own_origin().or_else(|| self.all.crawled.last().cloned())?;
        let is_own = self.hosts.iter().chain([&own]).any(|host| bare(host) == bare(url));
        let was_read = self.all.sitemaps.iter().any(|sitemap| sitemap.name == url.as_str());
        (!is_own && !was_read).then(|| own.origin().ascii_serialization())
    }
}

#[cfg(test)]
mod tests {
    use crate::site::pages::{Document, Needs, Pages};

    #[test]
    fn a_sitemap_lists_a_page_under_any_of_its_urls_on_the_site() {
        let mut pages = Pages::default();
        for url in ["/a.html", "/b/", "/caf%C3%A9/"] {
            pages.add_page(Document::from_html(url, b"<meta name=robots content=noindex>")).unwrap();
        }
        for url in ["https://example.com/a", "https://blog.example.com/b/", "https://example.com/café"] {
            pages.add_submitted("main.xml", url);
        }
        pages.add_submitted("dev.xml", "http://localhost:8080/b/");
        let needs = Needs::of(&pages, &["https://example.com".parse().unwrap()]);
        let listed: Vec<_> = needs.read_pages().iter().map(|page| (page.path, page.sitemap)).collect();
        assert_eq!(listed, [("/b/", None), ("/a.html", Some("main.xml")), ("/caf%C3%A9/", Some("main.xml"))]);
        assert_eq!(
            needs.sitemap_faults(),
            [("dev.xml", super::SitemapFault::OtherHost("http://localhost:8080"))]
        );
    }
}
