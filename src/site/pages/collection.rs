//! Everything that reading a site's pages, stylesheets and sitemaps has shown.

use std::collections::BTreeSet;

use foldhash::HashMap;
use url::Url;

use super::address::page_key;
use super::noindex::Noindex;
use super::{Document, Problem, Reference, ReferenceKind, SiteAddress};
#[cfg(feature = "cli")]
use crate::common::address::origin_of;
use crate::common::address::{is_among, path_of};

/// Bounds memory.
const MOST_REFERENCES: usize = 2_000_000;

/// Files that a platform asks for by name, with no page to point at them.
#[cfg(feature = "cli")]
const PLATFORM_FILES: [(&str, ReferenceKind); 5] = [
    ("/ads.txt", ReferenceKind::PlatformFile),
    ("/app-ads.txt", ReferenceKind::PlatformFile),
    ("/.well-known/assetlinks.json", ReferenceKind::PlatformFile),
    ("/.well-known/apple-app-site-association", ReferenceKind::AppleAppLinks),
    ("/apple-app-site-association", ReferenceKind::AppleAppLinks),
];

/// Numbers the distinct references from 0, in the order in which they were met.
pub(super) type ReferenceId = u32;

#[derive(Clone, Debug)]
pub(super) struct StoredPage {
    /// As [`Document::url`].
    pub url: String,
    pub references: Box<[ReferenceId]>,
    pub noindex: Noindex,
    /// As [`Document::is_html`].
    pub is_html: bool,
    pub canonical: Option<String>,
    pub redirect: Option<String>,
}

impl StoredPage {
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
    pub(super) pages: Vec<StoredPage>,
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
        self.pages.push(StoredPage { url, references, noindex, is_html, canonical, redirect });
        page.problem.map_or(Ok(()), Err)
    }

    /// The URL of a stylesheet that something added refers to. Each is given once, so imports may form a cycle.
    #[cfg(feature = "cli")]
    pub fn next_stylesheet(&mut self) -> Option<String> {
        self.new_stylesheets.pop()
    }

    /// Takes the content of a URL that [`Self::next_stylesheet`] gave.
    #[cfg(feature = "cli")]
    pub fn add_stylesheet(&mut self, mut stylesheet: Document) -> Result<(), Problem> {
        let references = self.intern(&mut stylesheet);
        if let Some(&id) = self.ids.get(&Reference { kind: ReferenceKind::Stylesheet, url: stylesheet.url }) {
            self.stylesheets.insert(id, references);
        }
        stylesheet.problem.map_or(Ok(()), Err)
    }

    /// Platform files count as needs of the home page, so that a site that is closed on purpose has none.
    #[cfg(feature = "cli")]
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
    #[cfg(feature = "cli")]
    pub fn add_crawled_hosts(&mut self, hosts: &[Url]) {
        self.crawled.extend_from_slice(hosts);
    }

    /// Whether no page was read.
    pub fn is_empty(&self) -> bool {
        !self.pages.iter().any(|page| page.is_html)
    }

    /// Takes no file to be missing from the site because the builds so far lack it.
    #[cfg(feature = "cli")]
    pub fn doubt_builds(&mut self) {
        self.builds.iter_mut().for_each(|build| build.is_whole_site = false);
    }

    /// Notes that the sitemap or feed called `name` lists `url`.
    #[cfg(feature = "cli")]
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

    /// What a build's address gives, or else the canonical link of the home page, or else the sitemaps, if they agree.
    pub(super) fn own_origin(&self) -> Option<Url> {
        let of_home = || {
            let canonical =
                self.pages.iter().filter(|page| page.url == "/").find_map(|page| page.canonical.as_ref())?;
            // A canonical link to a deeper path says that these pages are not at the root of that host.
            Url::parse(canonical).ok().filter(|url| page_key(url.path()) == page_key("/"))
        };
        let of_sitemaps = || {
            let mut origins = self.submitted_origins().filter_map(|origin| Url::parse(origin).ok());
            origins.next().filter(|first| origins.all(|origin| origin == *first))
        };
        self.builds
            .iter()
            .find_map(|build| build.address.origin.clone())
            .or_else(of_home)
            .or_else(of_sitemaps)
    }

    /// The scheme and authority of the full URLs in sitemaps.
    fn submitted_origins(&self) -> impl Iterator<Item = &String> {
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
                if reference.kind == ReferenceKind::Stylesheet {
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
