//! Finds what to put under `urls`. Each source is read first, so that none is written that `check` would fail on.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use url::Url;

use super::frameworks::Project;
use super::locate::{FoundSite, Home};
use crate::cli::commands::builds::sitemaps_in;
use crate::cli::commands::known_urls;
use crate::cli::context::Context;
use crate::cli::io::{Git, shown};
use crate::cli::readers::Origin;
use crate::common::address::{is_loopback, is_private};
use crate::edit::draft::{self, KnownPages, Prerequisite, UrlSource};
use crate::site::pages::UrlKind;

/// A Sitemap line on one of these is a blank that nobody has filled in.
const EXAMPLE_DOMAINS: [&str; 3] = ["example.com", "example.net", "example.org"];

pub struct Inputs {
    pub sources: Vec<UrlSource>,
    pub pages: KnownPages,
    /// A server on this machine whose home page answers.
    pub crawl: Option<String>,
}

pub fn find(cx: &Context, config: &Path, site: &FoundSite, is_offline: bool) -> Inputs {
    let known = Inputs { sources: Vec::new(), pages: KnownPages::new(&site.robots), crawl: None };
    let mut collector = SourceFinder { cx, config, known };
    match &site.home {
        Home::Server(url) => {
            collector.fetch(sitemaps_served_with(site, url));
            collector.home_page(url);
        }
        Home::Repository(path) => {
            collector.on_disk(site, path);
            if collector.known.sources.is_empty() && !is_offline {
                collector.fetch(deployed_sitemaps(site));
            }
        }
        Home::Build(path) => collector.on_disk(site, path),
        Home::Unsaved => {}
    }
    collector.known
}

/// The Sitemap lines on the server's own origin. A local application names its production host there.
fn sitemaps_served_with(site: &FoundSite, server: &Url) -> Vec<Url> {
    let mut sitemaps = Vec::new();
    for sitemap in draft::sitemap_urls(&site.robots) {
        if is_private(server) || sitemap.origin() == server.origin() {
            let mut served = server.clone();
            served.set_path(sitemap.path());
            served.set_query(sitemap.query());
            sitemaps.push(served);
        }
    }
    sitemaps
}

/// A file on disk has no origin but the one that its first Sitemap line shows.
fn deployed_sitemaps(site: &FoundSite) -> Vec<Url> {
    let mut sitemaps = draft::sitemap_urls(&site.robots);
    let Some(first) = sitemaps.first().cloned() else { return sitemaps };
    let host = format!(".{}", first.host_str().unwrap_or_default());
    if is_private(&first) || EXAMPLE_DOMAINS.iter().any(|domain| host.ends_with(&format!(".{domain}"))) {
        return Vec::new();
    }
    sitemaps.retain(|sitemap| sitemap.origin() == first.origin());
    sitemaps
}

#[derive(Clone)]
struct PageFolder {
    path: PathBuf,
    needs: Prerequisite,
}

/// The folders that may hold the site's pages, the likeliest first. `own` is the one with the file.
fn page_folders(site: &FoundSite, robots: &Path, own: &PageFolder) -> Vec<PageFolder> {
    let is_built = own.needs == Prerequisite::Build;
    // A deploy puts a variant in place, so any folder is expected to hold another robots.txt.
    if !is_built && !robots.ends_with("robots.txt") {
        return Vec::new();
    }
    let project = site.project.as_ref().filter(|project| project.writes(robots) || project.copies(robots));
    let build =
        project.and_then(Project::built_pages).map(|path| PageFolder { path, needs: Prerequisite::Build });
    let has_home_page = own.path.join("index.html").is_file();
    let is_site = (is_built || has_home_page) && !own.path.join("package.json").exists();
    let own = is_site.then(|| own.clone());
    // A home page in the source may be just the template that the build fills in.
    let folders = if is_built && has_home_page { [own, build] } else { [build, own] };
    folders.into_iter().flatten().collect()
}

struct SourceFinder<'a> {
    cx: &'a Context,
    config: &'a Path,
    known: Inputs,
}

impl SourceFinder<'_> {
    /// One folder of pages, and the sitemaps in it or beside the file.
    fn on_disk(&mut self, site: &FoundSite, robots: &Path) {
        let needs =
            if matches!(site.home, Home::Build(_)) { Prerequisite::Build } else { Prerequisite::Nothing };
        let own = PageFolder { path: robots.parent().unwrap_or(robots).to_owned(), needs };
        let mut folders = page_folders(site, robots, &own).into_iter();
        let pages = folders.find(|folder| self.take_path(&folder.path, folder.needs));

        for PageFolder { path: folder, needs } in [own].into_iter().chain(pages) {
            let mut has_sitemap = false;
            for path in sitemaps_in(&folder, &site.robots) {
                let needs = if self.cx.ask_git(&path, Git::is_ignored) { Prerequisite::Build } else { needs };
                has_sitemap |= self.take_path(&path, needs);
            }
            if has_sitemap {
                return;
            }
        }
    }

    /// Whether it could be read with no network.
    fn take_path(&mut self, path: &Path, needs: Prerequisite) -> bool {
        let Ok(real) = self.cx.workspace.of(self.config).confine(path) else { return false };
        let name = self.cx.workspace.path_from(self.config, path);
        let name = if name.is_empty() { ".".into() } else { name };
        self.take(&Origin::Path(path.to_owned(), real), UrlSource { name, needs }).is_ok()
    }

    fn fetch(&mut self, sitemaps: Vec<Url>) {
        for url in sitemaps {
            let source = UrlSource { name: shown(&url), needs: Prerequisite::Network };
            if self.known.sources.iter().any(|taken| taken.name == source.name) {
                continue;
            }
            if let Err(error) = self.take(&Origin::Url(url), source) {
                self.cx.console.warn(&format!("left out of `urls`: {error:#}"));
            }
        }
    }

    /// It shows a noindex tag, and the files that most pages load. A server that refuses it is left alone.
    fn home_page(&mut self, server: &Url) {
        let Ok(home) = server.join("/") else { return };
        let (name, mut is_page) = (shown(&home), false);
        let read = known_urls::read_urls(self.cx, &Origin::Url(home), false, &mut |_, facts| {
            is_page |= !facts.is_submitted;
        });
        if is_page && read.is_ok_and(|summary| summary.urls == 1) {
            if is_loopback(server) {
                self.known.crawl = Some(name);
            } else {
                self.known.sources.push(UrlSource { name, needs: Prerequisite::Network });
            }
        }
    }

    fn take(&mut self, origin: &Origin, source: UrlSource) -> Result<()> {
        let mut pages = self.known.pages.clone();
        let is_offline = source.needs != Prerequisite::Network;
        let summary = known_urls::read_urls(self.cx, origin, is_offline, &mut |url, facts| {
            if facts.is_listed || facts.kind == UrlKind::Page {
                pages.add(url);
            }
        })?;
        ensure!(summary.skipped == 0, "{} lists sitemaps that are not beside it", origin.name());
        self.known.pages = pages;
        self.known.sources.push(source);
        Ok(())
    }
}
