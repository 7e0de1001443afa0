//! What a site asks search engines to index, beside what its pages tell them.

use foldhash::HashMap;

use super::Needs;
use super::address::page_key;
use super::collection::Page;
use crate::common::address::is_among;
use crate::robots::crawlers::Crawler;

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
    page: &'a Page,
}

impl ReadPage<'_> {
    /// Whether it tells the crawler not to index it.
    pub fn applies_to(&self, crawler: &Crawler) -> bool {
        self.page.noindex.applies_to(crawler)
    }
}

/// A sitemap that has no URL on a `live` host.
#[derive(Debug)]
pub struct StraySitemap<'a> {
    pub name: &'a str,
    /// Where most of its URLs are.
    pub origin: &'a str,
}

impl<'a> Needs<'a> {
    /// Shortest path first.
    pub fn read_pages(&self) -> Vec<ReadPage<'a>> {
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
            |&page: &&'a Page| {
                let key = page_key(&page.url);
                ReadPage {
                    path: page.path(),
                    sitemap: listed_in.get(&key).copied(),
                    is_home: home == Some(key),
                    has_home_as_canonical: home != Some(key)
                        && page.canonical.as_deref().map(page_key).is_some_and(|named| {
                            named != key && (Some(named) == home || named == page_key("/"))
                        }),
                    page,
                }
            };
        self.pages.iter().filter(|page| page.is_html).map(describe).collect()
    }

    /// Those of [`Self::read_pages`] that tell some crawler not to index them.
    pub fn noindex_pages(&self) -> Vec<ReadPage<'a>> {
        self.read_pages().into_iter().filter(|read| !read.page.noindex.is_empty()).collect()
    }

    /// The [`page_key`] of the page where a crawler that asks for the home page ends up, if that is on the site.
    fn home(&self) -> Option<u64> {
        const MOST_HOPS: usize = 5;
        let redirects: Vec<(u64, &str)> = self
            .pages
            .iter()
            .filter_map(|page| Some((page.redirect.as_deref()?, page)))
            .map(|(to, page)| (page_key(&page.url), to))
            .collect();
        let mut key = page_key(self.base_path());
        for _ in 0..MOST_HOPS {
            // A hop to `https:` or to a final slash stays on the same page.
            let leaves = |&&(from, to): &&(u64, &str)| {
                from == key && (page_key(to) != key || !is_among(to, &self.hosts))
            };
            let Some((_, to)) = redirects.iter().find(leaves) else { break };
            key = is_among(to, &self.hosts).then(|| page_key(to))?;
        }
        Some(key)
    }

    pub fn stray_sitemaps(&self) -> Vec<StraySitemap<'a>> {
        let mut stray = Vec::new();
        for sitemap in self.all.sitemaps.iter().filter(|_| self.has_live) {
            if !sitemap.pages.keys().any(|origin| is_among(origin, &self.hosts))
                && let Some((origin, _)) =
                    sitemap.pages.iter().max_by_key(|(origin, keys)| (keys.len(), *origin))
            {
                stray.push(StraySitemap { name: &sitemap.name, origin });
            }
        }
        stray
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
        let listed: Vec<_> = needs.noindex_pages().iter().map(|page| (page.path, page.sitemap)).collect();
        assert_eq!(listed, [("/b/", None), ("/a.html", Some("main.xml")), ("/caf%C3%A9/", Some("main.xml"))]);
        let stray: Vec<_> =
            needs.stray_sitemaps().iter().map(|sitemap| (sitemap.name, sitemap.origin)).collect();
        assert_eq!(stray, [("dev.xml", "http://localhost:8080")]);
    }
}
