//! Streams a site's known URLs from sitemaps, lists, exports, logs, pages and build folders.

mod export;
mod folder;
mod from_export;
mod from_log;
mod glob;
mod index;
mod layout;
mod list;
mod log;
mod origin;
mod page;
mod parallel;
mod sink;
mod sitemap;
mod stream;

#[cfg(test)]
mod tests;

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use url::Url;

pub use folder::has_few_files;

pub use glob::expand_glob;
pub use origin::Origin;
pub use page::{PAGE_LIMIT, page_text, served_documents};
pub use sink::{Sink, TrafficReading, is_url};

use crate::cli::io::{Fetched, Http, Reach, Workspace, shown};
pub use crate::site::UrlFacts;
use crate::site::pages::{Pages, is_html};
use stream::stream;

/// The sitemap protocol's limit, unpacked.
pub const SITEMAP_LIMIT: u64 = 50 << 20;

/// Far above any real row. It bounds memory on a file with no line ends.
const LONGEST_ROW: usize = 1 << 20;

/// What reading met besides URLs.
#[derive(Debug, Default)]
pub struct ReadSummary {
    pub urls: usize,
    /// Rows, entries and links that gave no URL.
    pub unreadable: usize,
    pub first_unreadable: String,
    /// Pages and stylesheets of which some needs may be missing.
    pub unread_pages: usize,
    /// Its name, and the cause.
    pub first_unread_page: String,
    /// Sitemaps and pages that `--offline` left out.
    pub skipped: usize,
    /// Robots files below the root of a build folder.
    pub misplaced: Vec<PathBuf>,
    /// Set if a build folder was read.
    pub build: Option<BuildFolder>,
    pub is_log: bool,
}

#[derive(Debug)]
pub struct BuildFolder {
    /// What the robots.txt that it would serve is called, if it has one.
    pub robots: Option<PathBuf>,
    /// Not if a server answers more URLs than there are files.
    pub is_whole_site: bool,
    /// As [`SiteAddress::base_path`](crate::site::pages::SiteAddress).
    pub base_path: String,
}

/// The same URL may come several times.
pub type VisitUrl<'a> = &'a mut dyn FnMut(&str, UrlFacts);

pub struct Reader<'a> {
    pub workspace: &'a Workspace,
    /// `None` when offline.
    pub http: Option<&'a Http>,
    /// Told of each fetch before it starts.
    pub progress: &'a dyn Fn(&str),
}

/// Asks for what pages need, besides their URLs.
pub struct PageReading<'a> {
    pub pages: &'a mut Pages,
    /// Told how far a build folder is, if it takes long.
    pub progress: &'a dyn Fn(&str),
}

/// The sitemaps that an index lists. It is empty for any other source.
struct Listed {
    sitemaps: Vec<String>,
    /// How far they may lead.
    reach: Reach,
}

impl Reader<'_> {
    pub fn read_with<'a>(
        &self,
        origin: &Origin,
        reading: Option<PageReading<'a>>,
        traffic: Option<TrafficReading<'a>>,
        visit: VisitUrl<'a>,
    ) -> Result<ReadSummary> {
        let name = origin.name();
        let is_submitted = origin.file_name().contains("sitemap") && origin.file_name().contains(".txt");
        let mut sink = Sink { is_submitted, traffic, ..Sink::new(origin, reading, visit) };
        let cannot_read = |origin: &Origin| format!("cannot read {}", origin.name());
        let listed = self.read_named(origin, &mut sink).with_context(|| cannot_read(origin))?;
        let children =
            index::locate(self.workspace, origin, &listed.sitemaps).with_context(|| cannot_read(origin))?;
        for child in children {
            let nested =
                self.read_list(&child, listed.reach, &mut sink).with_context(|| cannot_read(&child))?;
            ensure!(
                nested.is_empty(),
                "{} is an index inside the index {name}, and one level is the limit",
                child.name()
            );
        }
        let summary = sink.summary;
        match summary.urls + summary.skipped {
            // It has requests, though perhaps no visit from search.
            _ if summary.is_log => Ok(summary),
            0 if summary.unreadable > 0 => {
                bail!("{name} holds no URL; it starts with {}", summary.first_unreadable)
            }
            0 if matches!(origin, Origin::Path(_, real) if real.is_dir()) => {
                bail!(
                    "{name} holds no URL: a folder is read for its HTML pages, so name an export or a log in it"
                )
            }
            0 => bail!("{name} holds no URL"),
            _ => Ok(summary),
        }
    }

    /// Reads what the user named, which may be a folder or a page too.
    fn read_named(&self, origin: &Origin, sink: &mut Sink<'_>) -> Result<Listed> {
        let mut listed = Listed { sitemaps: Vec::new(), reach: Reach::PrivateToo };
        match origin {
            Origin::Path(name, real) if real.is_dir() => folder::read(self.workspace, name, real, sink)?,
            Origin::Path(name, real) if origin.is_html_file() => {
                folder::read_one(self.workspace, name, real, sink)?;
            }
            Origin::Url(url) => match self.fetch(url, listed.reach, sink)? {
                Some(fetched) if !origin.is_named_as_list() && is_html(&fetched.body) => {
                    page::read_served(url, &fetched, sink)?;
                }
                Some(fetched) => {
                    listed =
                        Listed { sitemaps: stream(&fetched.body[..], origin, sink)?, reach: fetched.reach };
                }
                None => {}
            },
            Origin::Path(..) | Origin::Stdin | Origin::Picked { .. } => {
                listed.sitemaps = self.read_list(origin, listed.reach, sink)?
            }
        }
        Ok(listed)
    }

    /// Reads a sitemap or a list, and returns the sitemaps that it lists in turn.
    fn read_list(&self, origin: &Origin, reach: Reach, sink: &mut Sink<'_>) -> Result<Vec<String>> {
        match origin {
            Origin::Path(_, real) | Origin::Picked { real, .. } => {
                stream(std::fs::File::open(real)?, origin, sink)
            }
            Origin::Stdin => stream(std::io::stdin().lock(), origin, sink),
            Origin::Url(url) => match self.fetch(url, reach, sink)? {
                Some(fetched) => stream(&fetched.body[..], origin, sink),
                None => Ok(Vec::new()),
            },
        }
    }

    /// `None` when offline.
    fn fetch(&self, url: &Url, reach: Reach, sink: &mut Sink<'_>) -> Result<Option<Fetched>> {
        let Some(http) = self.http else {
            sink.summary.skipped += 1;
            return Ok(None);
        };
        (self.progress)(&shown(url));
        Ok(Some(http.get(url, reach, SITEMAP_LIMIT)?))
    }
}

/// Reads a sitemap that has been fetched, as a part of `whole`, and returns the sitemaps that it lists.
pub fn read_fetched_sitemap<'a>(
    whole: &Origin,
    body: &[u8],
    pages: &'a mut Pages,
    visit: VisitUrl<'a>,
) -> Result<Vec<String>> {
    ensure!(!is_html(body), "it is a web page, not a sitemap");
    let reading = PageReading { pages, progress: &|_| {} };
    let mut sink = Sink { is_submitted: true, ..Sink::new(whole, Some(reading), visit) };
    let sitemaps = stream(body, whole, &mut sink)?;
    let ReadSummary { urls, unreadable, first_unreadable, .. } = sink.summary;
    ensure!(urls + sitemaps.len() > 0 || unreadable == 0, "it starts with {first_unreadable}");
    Ok(sitemaps)
}
