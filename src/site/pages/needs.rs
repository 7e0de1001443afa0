//! What the pages of one site need, and which of it a robots.txt blocks.

use foldhash::HashMap;
use url::Url;

use super::collection::{ReferenceId, StoredPage};
use super::{Build, Pages, ReferenceKind};
use crate::common::address::{is_among, origin_of, path_of};
use crate::robots::crawlers::Crawler;
use crate::robots::{Robots, Rule};

/// A URL that a crawler needs for a page that it may fetch, and may not fetch itself.
#[derive(Clone, Debug)]
pub struct BlockedNeed<'a> {
    pub kind: ReferenceKind,
    pub path: &'a str,
    pub rule: Rule,
    /// How many such pages need it.
    pub pages: usize,
    /// The one of them with the shortest path.
    pub example: &'a str,
}

/// One URL of the site, needed for one reason.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Need<'a> {
    kind: ReferenceKind,
    path: &'a str,
}

/// A position in [`Needs::needs`].
type NeedId = usize;

/// The part of [`Pages`] that lies on one site.
pub struct Needs<'a> {
    pub(super) all: &'a Pages,
    /// `live`, or else the host that the site names as its own, and those of a crawl.
    pub(super) hosts: Vec<Url>,
    pub(super) has_live: bool,
    /// Shortest path first. A page that is both built and in a sitemap is there twice.
    pub(super) pages: Vec<&'a StoredPage>,
    /// Sorted, and each once, whether it was written as a path or as a full URL.
    needs: Vec<Need<'a>>,
    /// By [`ReferenceId`]. `None` for a URL on another host.
    need_of: Vec<Option<NeedId>>,
}

impl<'a> Needs<'a> {
    pub fn of(all: &'a Pages, live: &[Url]) -> Self {
        let mut hosts = if live.is_empty() { Vec::from_iter(all.own_origin()) } else { live.to_vec() };
        hosts.extend_from_slice(&all.crawled);
        let mut origins = HashMap::default();
        let mut is_on_site =
            |url: &'a str| *origins.entry(origin_of(url)).or_insert_with(|| is_among(url, &hosts));

        let on_site = all.ids.iter().filter(|(reference, _)| is_on_site(&reference.url));
        let mut on_site: Vec<(Need<'a>, ReferenceId)> = on_site
            .map(|(reference, &id)| (Need { kind: reference.kind, path: path_of(&reference.url) }, id))
            .collect();
        on_site.sort_unstable();
        let (mut needs, mut need_of) = (Vec::new(), vec![None; all.ids.len()]);
        for (need, id) in on_site {
            if needs.last() != Some(&need) {
                needs.push(need);
            }
            need_of[id as usize] = Some(needs.len() - 1);
        }

        let counts_every_host = !all.submits_on(&hosts);
        let mut pages: Vec<&StoredPage> =
            all.pages.iter().filter(|&page| counts_every_host || is_on_site(&page.url)).collect();
        pages.sort_by_cached_key(|page| (page.path().len(), page.path()));
        Self { all, hosts, has_live: !live.is_empty(), pages, needs, need_of }
    }

    /// The build folders that hold every file of the site.
    pub fn whole_builds(&self) -> Vec<&'a Build> {
        self.all.builds.iter().filter(|build| build.is_whole_site).collect()
    }

    /// The path below which a build is published. It is empty at the root.
    pub fn base_path(&self) -> &'a str {
        self.all.builds.iter().map(|build| &*build.address.base_path).min().unwrap_or_default()
    }

    /// Whether a full URL is on the site. `None` if the site's host is not known.
    pub fn is_on_site(&self, url: &str) -> Option<bool> {
        (!self.hosts.is_empty()).then(|| is_among(url, &self.hosts))
    }

    /// The kinds of reference that the site has.
    pub(super) fn kinds(&self) -> Vec<ReferenceKind> {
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
        for (number, same_page) in self.pages.chunk_by(|a, b| a.path() == b.path()).enumerate() {
            let page = same_page[0].path();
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
        let html = "<link rel=canonical href=/x/c><script src=/x/s></script><img src=/x/i><meta name=og:image content=/x/o>";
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
}
