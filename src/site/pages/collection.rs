//! Everything that reading a site's pages, stylesheets and sitemaps has shown.

use std::collections::BTreeSet;

use foldhash::HashMap;
use url::Url;

use super::address::page_key;
use super::noindex::Noindex;
use super::{Document, Kind, Problem, Reference, SiteAddress};
use crate::common::address::{is_among, origin_of, path_of};

/// Bounds memory.
const MOST_REFERENCES: usize = 2_000_000;

/// Files that a platform asks for by name, with no page to point at them.
const PLATFORM_FILES: [(&str, Kind); 5] = [
    ("/ads.txt", Kind::PlatformFile),
    ("/app-ads.txt", Kind::PlatformFile),
    ("/.well-known/assetlinks.json", Kind::PlatformFile),
    ("/.well-known/apple-app-site-association", Kind::AppleAppLinks),
    ("/apple-app-site-association", Kind::AppleAppLinks),
];

/// Numbers the distinct references from 0, in the order in which they were met.
pub(super) type ReferenceId = u32;

#[derive(Clone, Debug)]
pub(super) struct Page {
    /// As [`Document::url`].
    pub url: String,
    pub references: Box<[ReferenceId]>,
    pub noindex: Noindex,
    /// As [`Document::is_html`].
    pub is_html: bool,
    pub canonical: Option<String>,
    pub redirect: Option<String>,
}

impl Page {
    pub fn path(&self) -> &str {
        path_of(&self.url)
    }
}

/// The files of a build folder.
#[derive(Clone, Debug)]
pub struct Build {
    pub name: String,
    pub address: SiteAddress,
    /// The URL path of each file that is no page, with no escapes.
    pub files: BTreeSet<String>,
    /// The URL path of each page that is served for an error.
    pub error_pages: Vec<String>,
    /// A made-up URL for each route that a server renders. It has pages there, though no list may show them.
    pub routes: Vec<String>,
    /// Not if a server answers more URLs than there are files, or the folder may be only a build's source.
    pub is_whole_site: bool,
}

/// The URLs that one sitemap or feed submits.
#[derive(Clone, Debug)]
pub(super) struct Sitemap {
    pub name: String,
    /// The [`page_key`] of each, by its scheme and authority. These are empty for a bare path.
    pub pages: HashMap<String, Vec<u64>>,
}

#[derive(Clone, Debug, Default)]
pub struct Pages {
    pub(super) ids: HashMap<Reference, ReferenceId>,
    pub(super) pages: Vec<Page>,
    /// What each stylesheet that was read refers to.
    pub(super) stylesheets: HashMap<ReferenceId, Box<[ReferenceId]>>,
    pub(super) sitemaps: Vec<Sitemap>,
    pub(super) builds: Vec<Build>,
    /// The origin that was crawled, and those that its pages mean by the site.
    pub(super) crawled: Vec<Url>,
    /// The URLs of stylesheets that have been met, but not yet asked for.
    new_stylesheets: Vec<String>,
}

impl Pages {
    /// Keeps what could be read of the page even if there is a problem.
    pub fn add_page(&mut self, mut page: Document) -> Result<(), Problem> {
        let (canonical, redirect) = (page.canonical().map(String::from), page.redirect().map(String::from));
        let references = self.intern(&mut page);
        let Document { url, noindex, is_html, .. } = page;
        self.pages.push(Page { url, references, noindex, is_html, canonical, redirect });
        page.problem.map_or(Ok(()), Err)
    }

    /// The URL of a stylesheet that something added refers to. Each is given once, so imports may form a cycle.
    pub fn next_stylesheet(&mut self) -> Option<String> {
        self.new_stylesheets.pop()
    }

    /// Takes the content of a URL that [`Self::next_stylesheet`] gave.
    pub fn add_stylesheet(&mut self, mut stylesheet: Document) -> Result<(), Problem> {
        let references = self.intern(&mut stylesheet);
        if let Some(&id) = self.ids.get(&Reference { kind: Kind::Stylesheet, url: stylesheet.url }) {
            self.stylesheets.insert(id, references);
        }
        stylesheet.problem.map_or(Ok(()), Err)
    }

    /// Platform files count as needs of the home page, so that a site that is closed on purpose has none.
    pub fn add_build(&mut self, build: Build) -> Result<(), Problem> {
        let mut home = Document::new("/");
        for (path, kind) in PLATFORM_FILES {
            if build.files.contains(path) {
                home.refer(kind, path.as_bytes());
            }
        }
        self.builds.push(build);
        self.add_page(home)
    }

    /// Notes that a crawl counted the URLs on these hosts as the site's.
    pub fn add_crawled_hosts(&mut self, hosts: &[Url]) {
        self.crawled.extend_from_slice(hosts);
    }

    /// Whether no page was read.
    pub fn is_empty(&self) -> bool {
        !self.pages.iter().any(|page| page.is_html)
    }

    pub fn routes(&self) -> impl Iterator<Item = &str> {
        self.builds.iter().flat_map(|build| &build.routes).map(String::as_str)
    }

    /// Takes no file to be missing from the site because the builds so far lack it.
    pub fn doubt_builds(&mut self) {
        self.builds.iter_mut().for_each(|build| build.is_whole_site = false);
    }

    /// Notes that the sitemap or feed called `name` lists `url`.
    pub fn add_submitted(&mut self, name: &str, url: &str) {
        if self.sitemaps.last().is_none_or(|last| last.name != name) {
            self.sitemaps.push(Sitemap { name: name.to_owned(), pages: HashMap::default() });
        }
        let Some(Sitemap { pages, .. }) = self.sitemaps.last_mut() else { return };
        match pages.get_mut(origin_of(url)) {
            Some(keys) => keys.push(page_key(url)),
            None => _ = pages.insert(origin_of(url).to_owned(), vec![page_key(url)]),
        }
    }

    /// The scheme and authority of the full URLs in sitemaps.
    pub(super) fn submitted_origins(&self) -> impl Iterator<Item = &String> {
        self.sitemaps.iter().flat_map(|sitemap| sitemap.pages.keys()).filter(|origin| !origin.is_empty())
    }

    /// If no sitemap has a URL there, they were made for another host of the site, such as production's for staging.
    pub(super) fn submits_on(&self, hosts: &[Url]) -> bool {
        self.submitted_origins().any(|origin| is_among(origin, hosts))
    }

    fn intern(&mut self, document: &mut Document) -> Box<[ReferenceId]> {
        let mut ids = Vec::with_capacity(document.references.len());
        for reference in document.references.drain(..) {
            if let Some(&id) = self.ids.get(&reference) {
                ids.push(id);
            } else if self.ids.len() == MOST_REFERENCES {
                document.problem = Some(Problem::TooManyInSite);
            } else {
                if reference.kind == Kind::Stylesheet {
                    self.new_stylesheets.push(reference.url.clone());
                }
                let id = self.ids.len() as ReferenceId;
                self.ids.insert(reference, id);
                ids.push(id);
            }
        }
        ids.sort_unstable();
        ids.dedup();
        ids.into()
    }
}
