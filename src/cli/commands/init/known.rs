//! Finds what to put under `urls`. Each source is read first, so that none is written that `check` would fail on.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use url::Url;

use super::frameworks::Project;
use super::locate::{Home, Located, is_private};
use crate::cli::commands::builds::SITEMAP_NAMES;
use crate::cli::commands::known_urls;
use crate::cli::context::Context;
use crate::cli::io::{Git, shown};
use crate::cli::readers::Origin;
use crate::edit::draft::{self, KnownPages, Needs, UrlSource};
use crate::site::pages::UrlKind;

/// Every run of `check` fetches each again.
const MOST_FETCHED: usize = 3;

/// A Sitemap line on one of these is a blank that nobody has filled in.
const EXAMPLE_DOMAINS: [&str; 3] = ["example.com", "example.net", "example.org"];

pub struct Inputs {
    pub sources: Vec<UrlSource>,
    pub pages: KnownPages,
}

pub fn find(cx: &Context, config: &Path, site: &Located, is_offline: bool) -> Inputs {
    let known = Inputs { sources: Vec::new(), pages: KnownPages::new(&site.robots) };
    let mut collector = Collector { cx, config, known };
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
fn sitemaps_served_with(site: &Located, server: &Url) -> Vec<Url> {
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
fn deployed_sitemaps(site: &Located) -> Vec<Url> {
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
struct Folder {
    path: PathBuf,
    needs: Needs,
}

/// The folders that may hold the site's pages, the likeliest first. `own` is the one with the file.
fn page_folders(site: &Located, robots: &Path, own: &Folder) -> Vec<Folder> {
    let is_built = own.needs == Needs::Build;
    // A deploy puts a variant in place, so any folder is expected to hold another robots.txt.
    if !is_built && !robots.ends_with("robots.txt") {
        return Vec::new();
    }
    let project = site.project.as_ref().filter(|project| project.writes(robots) || project.copies(robots));
    let build = project.and_then(Project::built_pages).map(|path| Folder { path, needs: Needs::Build });
    let has_home_page = own.path.join("index.html").is_file();
    let is_site = (is_built || has_home_page) && !own.path.join("package.json").exists();
    let own = is_site.then(|| own.clone());
    // A home page in the source may be just the template that the build fills in.
    let folders = if is_built && has_home_page { [own, build] } else { [build, own] };
    folders.into_iter().flatten().collect()
}

struct Collector<'a> {
    cx: &'a Context,
    config: &'a Path,
    known: Inputs,
}

impl Collector<'_> {
    /// One folder of pages, and one sitemap in it or beside the file.
    fn on_disk(&mut self, site: &Located, robots: &Path) {
        let needs = if matches!(site.home, Home::Build(_)) { Needs::Build } else { Needs::Nothing };
        let own = Folder { path: robots.parent().unwrap_or(robots).to_owned(), needs };
        let mut folders = page_folders(site, robots, &own).into_iter();
        let pages = folders.find(|folder| self.take_path(&folder.path, folder.needs));

        for Folder { path: folder, needs } in [own].into_iter().chain(pages) {
            for path in SITEMAP_NAMES.iter().map(|name| folder.join(name)).filter(|path| path.is_file()) {
                let needs = if self.cx.ask_git(&path, Git::is_ignored) { Needs::Build } else { needs };
                if self.take_path(&path, needs) {
                    return;
                }
            }
        }
    }

    /// Whether it could be read with no network.
    fn take_path(&mut self, path: &Path, needs: Needs) -> bool {
        let Ok(real) = self.cx.workspace.of(self.config).confine(path) else { return false };
        let name = self.cx.workspace.path_from(self.config, path);
        let name = if name.is_empty() { ".".into() } else { name };
        self.take(&Origin::Path(path.to_owned(), real), UrlSource { name, needs }).is_ok()
    }

    fn fetch(&mut self, sitemaps: Vec<Url>) {
        for url in sitemaps.into_iter().take(MOST_FETCHED) {
            let source = UrlSource { name: shown(&url), needs: Needs::Network };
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
            self.known.sources.push(UrlSource { name, needs: Needs::Network });
        }
    }

    fn take(&mut self, origin: &Origin, source: UrlSource) -> Result<()> {
        let mut pages = self.known.pages.clone();
        let is_offline = source.needs != Needs::Network;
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
