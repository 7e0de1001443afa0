//! What the pages of one site need, and which of it a robots.txt blocks.

use foldhash::{HashMap, HashSet};
use url::Url;

use super::collection::{Page, ReferenceId, origin_of, page_key};
use super::{Build, Kind, Pages};
use crate::common::address::same_host;
use crate::robots::crawlers::Crawler;
use crate::robots::pattern::split_url;
use crate::robots::{Robots, Rule};

/// A URL that a crawler needs for a page that it may fetch, and may not fetch itself.
#[derive(Clone, Debug)]
pub struct BlockedNeed<'a> {
    pub kind: Kind,
    pub path: &'a str,
    pub rule: Rule,
    /// How many such pages need it.
    pub pages: usize,
    /// The one of them with the shortest path.
    pub example: &'a str,
}

/// A page that tells crawlers not to index it.
#[derive(Debug)]
pub struct NoindexPage<'a> {
    pub path: &'a str,
    /// The name of a sitemap that lists it.
    pub sitemap: Option<&'a str>,
    /// Whether it is `/`, or where `/` redirects to.
    pub is_home: bool,
    page: &'a Page,
}

impl NoindexPage<'_> {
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

/// One URL of the site, needed for one reason.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Need<'a> {
    kind: Kind,
    path: &'a str,
}

/// A position in [`Needs::needs`].
type NeedId = usize;

/// The part of [`Pages`] that lies on one site.
pub struct Needs<'a> {
    all: &'a Pages,
    live: &'a [Url],
    /// `live`, or else what the home page names.
    hosts: Vec<Url>,
    /// In the order of [`shortest_first`]. A page that is both built and in a sitemap is there twice.
    pages: Vec<&'a Page>,
    /// Sorted, and each once, whether it was written as a path or as a full URL.
    needs: Vec<Need<'a>>,
    /// By [`ReferenceId`]. `None` for a URL on another host.
    need_of: Vec<Option<NeedId>>,
}

impl<'a> Needs<'a> {
    /// With no `live` host, the canonical link of the home page tells the site's host, or else the sitemaps do.
    pub fn of(all: &'a Pages, live: &'a [Url]) -> Self {
        let mut hosts = if live.is_empty() { canonical_hosts(all) } else { live.to_vec() };
        if hosts.is_empty() {
            hosts = submitted_hosts(all);
        }
        let mut origins = HashMap::default();
        let mut is_on_site =
            |url: &'a str| *origins.entry(origin_of(url)).or_insert_with(|| is_among(origin_of(url), &hosts));
        let mut on_site = Vec::new();
        for (reference, &id) in all.ids.iter().filter(|(reference, _)| is_on_site(&reference.url)) {
            on_site.push((Need { kind: reference.kind, path: split_url(&reference.url).1 }, id));
        }
        on_site.sort_unstable();
        let (mut needs, mut need_of) = (Vec::new(), vec![None; all.ids.len()]);
        for (need, id) in on_site {
            if needs.last() != Some(&need) {
                needs.push(need);
            }
            need_of[id as usize] = Some(needs.len() - 1);
        }
        let counts_every_host = !has_live_url(all, live);
        let mut pages: Vec<&Page> =
            all.pages.iter().filter(|&page| counts_every_host || is_on_site(&page.url)).collect();
        pages.sort_by_cached_key(|page| shortest_first(path_of(page)));
        Self { all, live, hosts, pages, needs, need_of }
    }

    /// The build folders that hold every file of the site.
    pub fn whole_builds(&self) -> Vec<&'a Build> {
        self.all.builds.iter().filter(|build| build.is_whole_site).collect()
    }

    /// Whether a full URL is on the site. `None` if the site's host is not known.
    pub fn is_on_site(&self, url: &str) -> Option<bool> {
        (!self.hosts.is_empty()).then(|| is_among(origin_of(url), &self.hosts))
    }

    /// The kinds of reference that the site has.
    pub(super) fn kinds(&self) -> Vec<Kind> {
        self.needs.chunk_by(|a, b| a.kind == b.kind).map(|alike| alike[0].kind).collect()
    }

    /// What `robots` keeps from `crawler`, by kind and then by path.
    pub fn blocked(&self, robots: &Robots, crawler: &Crawler) -> Vec<BlockedNeed<'a>> {
        let policy = robots.policy(crawler);
        let unmet = |&Need { kind, path }: &Need<'a>| {
            let winner = kind.is_followed_by(crawler).then(|| policy.decide(&policy.dialect().path(path)))?;
            let rule = winner.filter(|rule| rule.verdict.blocks())?.clone();
            Some(Box::new(BlockedNeed { kind, path, rule, pages: 0, example: "" }))
        };
        let mut blocked: Vec<Option<Box<BlockedNeed<'a>>>> = self.needs.iter().map(unmet).collect();
        if blocked.iter().all(Option::is_none) {
            return Vec::new();
        }
        let googlebot = robots.policy(&Crawler::named("Googlebot"));
        // The last page that each need was counted for, so that no page counts twice and no import loops.
        let mut counted_for = vec![usize::MAX; self.needs.len()];
        let mut pending: Vec<ReferenceId> = Vec::new();
        for (number, same_page) in self.pages.chunk_by(|a, b| path_of(a) == path_of(b)).enumerate() {
            let page = path_of(same_page[0]);
            if policy.allows(page) {
                pending.extend(same_page.iter().flat_map(|page| &page.references));
            }
            while let Some(reference) = pending.pop() {
                let Some(id) = self.need_of[reference as usize] else { continue };
                if std::mem::replace(&mut counted_for[id], number) == number {
                    continue;
                }
                // Even a blocked stylesheet is looked into, so that one cure covers its fonts too.
                pending.extend(self.all.stylesheets.get(&reference).into_iter().flatten());
                if let Some(need) = &mut blocked[id]
                    && (!need.kind.is_found_by_googlebot() || googlebot.allows(page))
                {
                    need.example = if need.pages == 0 { page } else { need.example };
                    need.pages += 1;
                }
            }
        }
        blocked.into_iter().flatten().filter(|need| need.pages > 0).map(|need| *need).collect()
    }

    /// The [`page_key`] of the page where a crawler that asks for `/` ends up, if that is on the site.
    fn home(&self) -> Option<u64> {
        const MOST_HOPS: usize = 5;
        let redirects: HashSet<ReferenceId> = self
            .all
            .ids
            .iter()
            .filter(|(reference, _)| reference.kind == Kind::Redirect)
            .map(|(_, &id)| id)
            .collect();
        let mut key = page_key("/");
        for _ in 0..MOST_HOPS {
            let here = self.pages.iter().filter(|page| page_key(&page.url) == key);
            let targets = here.flat_map(|page| &page.references).filter(|id| redirects.contains(id));
            let mut keys = targets.map(|&id| Some(page_key(self.needs[self.need_of[id as usize]?].path)));
            // A hop to `https:` or to a final slash stays on the same page.
            match keys.find(|&next| next != Some(key)) {
                Some(next) => key = next?,
                None => break,
            }
        }
        Some(key)
    }

    /// Shortest path first.
    pub fn noindex_pages(&self) -> Vec<NoindexPage<'a>> {
        let tagged = || self.pages.iter().filter(|page| !page.noindex.is_empty());
        let mut listed_in: HashMap<u64, Option<&str>> =
            tagged().map(|page| (page_key(&page.url), None)).collect();
        if listed_in.is_empty() {
            return Vec::new();
        }
        let (home, counts_every_host) = (self.home(), !has_live_url(self.all, self.live));
        for sitemap in &self.all.sitemaps {
            let on_site =
                sitemap.pages.iter().filter(|(origin, _)| counts_every_host || is_among(origin, self.live));
            for key in on_site.flat_map(|(_, keys)| keys) {
                if let Some(name) = listed_in.get_mut(key) {
                    name.get_or_insert(&sitemap.name);
                }
            }
        }
        let describe = |&page: &&'a Page| NoindexPage {
            path: path_of(page),
            sitemap: listed_in[&page_key(&page.url)],
            is_home: home == Some(page_key(&page.url)),
            page,
        };
        tagged().map(describe).collect()
    }

    pub fn stray_sitemaps(&self) -> Vec<StraySitemap<'a>> {
        let mut stray = Vec::new();
        for sitemap in &self.all.sitemaps {
            if !self.live.is_empty()
                && !sitemap.pages.keys().any(|origin| is_among(origin, self.live))
                && let Some((origin, _)) =
                    sitemap.pages.iter().max_by_key(|(origin, keys)| (keys.len(), *origin))
            {
                stray.push(StraySitemap { name: &sitemap.name, origin });
            }
        }
        stray
    }
}

fn path_of(page: &Page) -> &str {
    match split_url(&page.url).1 {
        "" => "/",
        path => path,
    }
}

fn shortest_first(path: &str) -> (usize, &str) {
    (path.len(), path)
}

/// The empty origin of a bare path belongs to any host.
fn is_among(origin: &str, hosts: &[Url]) -> bool {
    origin.is_empty() || Url::parse(origin).is_ok_and(|url| hosts.iter().any(|host| same_host(host, &url)))
}

/// If no sitemap has one, they were made for another host of the same site, such as production's for staging.
fn has_live_url(all: &Pages, live: &[Url]) -> bool {
    let mut origins = all.sitemaps.iter().flat_map(|sitemap| sitemap.pages.keys());
    origins.any(|origin| !origin.is_empty() && is_among(origin, live))
}

/// The host of the sitemaps' pages, if they all have the same.
fn submitted_hosts(all: &Pages) -> Vec<Url> {
    let origins = all.sitemaps.iter().flat_map(|sitemap| sitemap.pages.keys());
    let hosts: HashSet<Url> = origins.filter_map(|origin| Url::parse(origin).ok()).collect();
    if hosts.len() == 1 { hosts.into_iter().collect() } else { Vec::new() }
}

fn canonical_hosts(all: &Pages) -> Vec<Url> {
    let of_home: HashSet<ReferenceId> =
        all.pages.iter().filter(|page| page.url == "/").flat_map(|page| &page.references).copied().collect();
    let canonical =
        all.ids.iter().filter(|(reference, id)| reference.kind == Kind::Canonical && of_home.contains(id));
    // A canonical link to a deeper path says that the build is not at the root of that host.
    let is_home = |url: &Url| page_key(url.path()) == page_key("/");
    canonical.filter_map(|(reference, _)| Url::parse(&reference.url).ok()).filter(is_home).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::site::pages::Document;

    fn site(files: &[(&str, &str)]) -> Pages {
        let mut pages = Pages::default();
        for (url, html) in files.iter().filter(|(url, _)| !url.ends_with(".css")) {
            pages.add_page(Document::from_html(url, html.as_bytes())).unwrap();
        }
        while let Some(wanted) = pages.next_stylesheet() {
            if let Some((_, css)) = files.iter().find(|(url, _)| wanted.ends_with(url)) {
                pages.add_stylesheet(Document::from_css(&wanted, css.as_bytes())).unwrap();
            }
        }
        pages
    }

    fn live() -> [Url; 1] {
        ["https://example.com".parse().unwrap()]
    }

    fn blocked(pages: &Pages, live: &[Url], robots: &str, crawler: &str) -> Vec<String> {
        let blocked = Needs::of(pages, live).blocked(&Robots::parse(robots), &Crawler::named(crawler));
        blocked.iter().map(|need| format!("{} {} {}", need.path, need.pages, need.example)).collect()
    }

    const CLOSED_X: &str = "User-agent: *\nDisallow: /x/\n";

    #[test]
    fn each_page_that_may_be_fetched_counts_once() {
        let script = "<script src=/x/a.js></script><script src=https://example.com/x/a.js></script>";
        let pages = site(&[
            ("/long/", script),
            ("/b", script),
            ("https://example.com/b", script),
            ("/x/", "<script src=a.js></script><script src=b.js></script>"),
        ]);
        assert_eq!(blocked(&pages, &live(), CLOSED_X, "Googlebot"), ["/x/a.js 2 /b"]);
    }

    #[test]
    fn a_reference_counts_for_the_crawlers_that_follow_it() {
        let html = "<script src=/x/s></script><img src=/x/i><meta name=og:image content=/x/o><link rel=canonical href=/x/c>";
        let pages = site(&[("/", html)]);
        let cases: [(&str, &[&str]); 5] = [
            ("bingbot", &["/x/s 1 /", "/x/c 1 /"]),
            ("Googlebot-Image", &["/x/i 1 /", "/x/c 1 /"]),
            ("LinkedInBot", &["/x/o 1 /"]),
            ("Slackbot-LinkExpanding", &[]),
            ("GPTBot", &[]),
        ];
        for (crawler, expected) in cases {
            assert_eq!(blocked(&pages, &[], CLOSED_X, crawler), expected, "{crawler}");
        }
    }

    #[test]
    fn an_image_counts_only_if_googlebot_may_find_it() {
        let pages = site(&[("/a", "<img src=/x/i>")]);
        let robots = "User-agent: Googlebot\nDisallow: /a\nUser-agent: Googlebot-Image\nDisallow: /x/\n";
        assert_eq!(blocked(&pages, &[], robots, "Googlebot-Image"), [""; 0]);
    }

    #[test]
    fn stylesheets_are_followed_through_a_cycle_but_not_on_another_host() {
        let pages = site(&[
            ("/", "<link rel=stylesheet href=/a.css><link rel=stylesheet href=//cdn.example.net/c.css>"),
            ("/a.css", "@import 'x/b.css';"),
            ("/x/b.css", "@import '../a.css'; p { src: url(f.woff2) }"),
            ("/c.css", "p { src: url(/x/other.woff2) }"),
        ]);
        assert_eq!(blocked(&pages, &live(), CLOSED_X, "Googlebot"), ["/x/b.css 1 /", "/x/f.woff2 1 /"]);
    }

    #[test]
    fn with_no_live_host_the_home_page_names_it() {
        for (canonical, count) in [("https://example.com/", 1), ("https://example.com/docs/", 0), ("/", 0)] {
            let html =
                format!("<link rel=canonical href='{canonical}'><script src=//example.com/x/a></script>");
            assert_eq!(
                blocked(&site(&[("/", &html)]), &[], CLOSED_X, "Googlebot").len(),
                count,
                "{canonical}"
            );
        }
    }

    #[test]
    fn a_sitemap_lists_a_page_under_any_of_its_urls_on_the_site() {
        let tag = "<meta name=robots content=noindex>";
        let mut pages = site(&[("/a.html", tag), ("/b/", tag), ("/caf%C3%A9/", tag)]);
        for url in ["https://example.com/a", "https://blog.example.com/b/", "https://example.com/café"] {
            pages.add_submitted("main.xml", url);
        }
        pages.add_submitted("dev.xml", "http://localhost:8080/b/");
        let live = live();
        let needs = Needs::of(&pages, &live);
        let listed: Vec<_> = needs.noindex_pages().iter().map(|page| (page.path, page.sitemap)).collect();
        assert_eq!(listed, [("/b/", None), ("/a.html", Some("main.xml")), ("/caf%C3%A9/", Some("main.xml"))]);
        let stray: Vec<_> =
            needs.stray_sitemaps().iter().map(|sitemap| (sitemap.name, sitemap.origin)).collect();
        assert_eq!(stray, [("dev.xml", "http://localhost:8080")]);
    }
}
