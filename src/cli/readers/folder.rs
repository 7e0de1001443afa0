//! The pages of a built site, and the stylesheets that they load.

use std::borrow::Cow;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use ignore::{Walk, WalkBuilder};

use super::layout::{self, Layout, Mount, MountKind, ServedAs};
use super::{BuildFolder, Origin, Sink, UrlFacts, page, parallel, stream};
use crate::cli::io::{Workspace, relative, tidy};
use crate::common::address::path_of;
use crate::common::words::number;
use crate::robots::pattern::ROBOTS_PATH;
use crate::site::pages::{Build, Document, SiteAddress, UrlKind};

/// How many canonical links, or URLs of a sitemap, decide where the site is published.
const ADDRESS_SAMPLE: usize = 16;

/// Build output is usually ignored by git, so nothing is filtered but git's own folder.
pub fn walk(folder: &Path, depth: Option<usize>) -> Walk {
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(false)
        .max_depth(depth)
        .sort_by_file_path(|a, b| a.as_os_str().cmp(b.as_os_str()))
        .filter_entry(|entry| entry.file_name() != ".git")
        .build()
}

/// Whether a folder that nobody named is small enough to read without a wait.
pub fn has_few_files(folder: &Path) -> bool {
    const MOST: usize = 5000;
    walk(folder, None).nth(MOST).is_none()
}

struct PageFile {
    /// Below the site's base path.
    url: String,
    real: PathBuf,
}

/// What a build holds, with URL paths below the site's base path.
#[derive(Default)]
struct BuildFiles {
    pages: Vec<PageFile>,
    /// Unescaped.
    files: Vec<String>,
    robots: Option<PathBuf>,
}

/// A build on disk.
struct Folder<'a> {
    /// No link is followed out of it.
    workspace: Workspace,
    /// What the user calls `real`.
    name: &'a Path,
    real: &'a Path,
    layout: Layout,
    address: SiteAddress,
}

pub fn read(workspace: &Workspace, name: &Path, real: &Path, sink: &mut Sink<'_>) -> Result<()> {
    // A folder that lies in no repository is its own bound.
    let workspace = workspace.of(&real.join("index.html"));
    let layout = Layout::of(&workspace, real);
    let mut folder = Folder { workspace, name, real, layout, address: SiteAddress::default() };
    let listing = folder.list(sink)?;
    folder.address = folder.find_address(&listing);

    let (base_path, is_whole_site) = (&folder.address.base_path, folder.layout.is_whole_site());
    let published = |path: &String| format!("{base_path}{path}");
    for file in &listing.files {
        sink.linked(&published(&layout::escaped(file)), UrlKind::of_file(file));
    }
    if let Some(reading) = &mut sink.reading {
        let urls = listing.pages.iter().map(|page| &page.url);
        reading.pages.add_build(Build {
            name: sink.name.clone(),
            address: folder.address.clone(),
            files: listing.files.iter().map(published).collect(),
            error_pages: urls.filter(|url| layout::is_error_page(url)).map(published).collect(),
            is_whole_site,
        })?;
    }
    folder.read_pages(&listing.pages, false, sink);
    sink.summary.build =
        Some(BuildFolder { robots: listing.robots, is_whole_site, base_path: base_path.clone() });
    Ok(())
}

/// Reads one HTML file. Its URL counts from the nearest robots.txt above it or, with none, from its own folder.
pub fn read_one(workspace: &Workspace, name: &Path, real: &Path, sink: &mut Sink<'_>) -> Result<()> {
    fs::metadata(real)?;
    let workspace = workspace.of(real);
    let mut folders = real.ancestors().skip(1).take_while(|folder| folder.starts_with(&workspace.root));
    let root = folders.find(|folder| folder.join("robots.txt").is_file()).or(real.parent()).unwrap_or(real);
    let mount = Mount { folder: root.to_owned(), prefix: "/", content: MountKind::Static };
    if let ServedAs::Page(url) = mount.serves(real.strip_prefix(root)?) {
        let layout = Layout { mounts: vec![mount], base_path: None };
        let folder = Folder { workspace, name, real, layout, address: SiteAddress::default() };
        folder.read_pages(&[PageFile { url, real: real.to_owned() }], true, sink);
    }
    Ok(())
}

impl Folder<'_> {
    /// What the user would call a file of the build.
    fn name_of(&self, file: &Path) -> PathBuf {
        tidy(&self.name.join(relative(self.real, file)))
    }

    fn list(&self, sink: &mut Sink<'_>) -> Result<BuildFiles> {
        let mut listing = BuildFiles::default();
        for mount in &self.layout.mounts {
            for entry in walk(&mount.folder, None) {
                let entry = entry?;
                if entry.file_type().is_some_and(|kind| kind.is_dir()) || entry.depth() == 0 {
                    continue;
                }
                let (real, inner) = (entry.path(), entry.path().strip_prefix(&mount.folder)?);
                let served = mount.serves(inner);
                let leads_out =
                    || matches!(served, ServedAs::Page(_)) && self.workspace.confine(real).is_err();
                if entry.path_is_symlink() && (real.is_dir() || leads_out()) {
                    sink.unread_page(&self.name_of(real).display(), &"it is a link that is not followed");
                    continue;
                }
                match served {
                    ServedAs::Page(url) => listing.pages.push(PageFile { url, real: entry.into_path() }),
                    ServedAs::File(path) if path == ROBOTS_PATH => listing.robots = Some(self.name_of(real)),
                    ServedAs::File(path) => {
                        if entry.depth() > 1 && entry.file_name().eq_ignore_ascii_case("robots.txt") {
                            sink.summary.misplaced.push(self.name_of(real));
                        }
                        listing.files.push(path);
                    }
                    ServedAs::Nothing => {}
                }
            }
        }
        Ok(listing)
    }

    /// From the canonical links of the pages nearest the root, or else from a sitemap.
    fn find_address(&self, listing: &BuildFiles) -> SiteAddress {
        let mut nearest: Vec<&PageFile> = listing.pages.iter().collect();
        nearest.sort_by_key(|page| page.url.len());
        let canonical = |page: &&PageFile| {
            let page = Document::from_html(&page.url, &load_file(&page.real, &mut Vec::new()).ok()?);
            page.canonical().filter(|_| page.redirect().is_none()).map(String::from)
        };
        let canonicals = nearest.iter().take(ADDRESS_SAMPLE).filter_map(canonical).collect();
        let mut sitemaps: Vec<&String> =
            listing.files.iter().filter(|path| path.contains("sitemap") && path.ends_with(".xml")).collect();
        sitemaps.sort_by_key(|path| path.len());

        let submitted =
            sitemaps.iter().take(ADDRESS_SAMPLE).map(|path| self.sample_sitemap(path).unwrap_or_default());
        let mut claims = [canonicals].into_iter().chain(submitted);
        let built = || listing.pages.iter().map(|page| page.url.as_str());
        let mut address =
            claims.find_map(|claimed| SiteAddress::infer(&claimed, built())).unwrap_or_default();
        if let Some(stated) = &self.layout.base_path {
            address.base_path.clone_from(stated);
        }
        address
    }

    /// The first URLs of a sitemap of the build.
    fn sample_sitemap(&self, path: &str) -> Option<Vec<String>> {
        let real = self.workspace.confine(&self.file_at(path)?).ok()?;
        let (origin, mut urls) = (Origin::Path(real.clone(), real.clone()), Vec::new());
        let mut visit = |url: &str, _| urls.extend((urls.len() < ADDRESS_SAMPLE).then(|| url.to_owned()));
        stream(fs::File::open(real).ok()?, &origin, &mut Sink::new(&origin, None, &mut visit)).ok()?;
        Some(urls)
    }

    fn read_pages(&self, pages: &[PageFile], is_listed: bool, sink: &mut Sink<'_>) {
        let published = |page: &PageFile| format!("{}{}", self.address.base_path, page.url);
        let parse = |page: &PageFile, buffer: &mut Vec<u8>| {
            let mut document = Document::from_html(&published(page), &load_file(&page.real, buffer)?);
            document.localize(self.address.origin.as_slice());
            document.take_canonical_address();
            anyhow::Ok(document)
        };
        let mut done = 0;
        parallel::map_in_order(pages, parse, |page, outcome| {
            let name = std::fmt::from_fn(|f| write!(f, "{}", self.name_of(&page.real).display()));
            let facts = |kind| {
                let kind = if layout::is_error_page(&page.url) { UrlKind::Error } else { kind };
                UrlFacts { kind, is_listed, ..UrlFacts::default() }
            };
            match outcome {
                Ok(document) => sink.page(&name, facts(document.kind()), document),
                Err(error) => {
                    sink.known(&published(page), facts(UrlKind::Page));
                    sink.unread_page(&name, &error);
                }
            }
            done += 1;
            sink.show_progress(|name| {
                format!("Reading page {} of {} in {name}", number(done), number(pages.len()))
            });
        });
        self.read_stylesheets(sink);
    }

    fn read_stylesheets(&self, sink: &mut Sink<'_>) {
        let mut buffer = Vec::new();
        while let Some(url) = sink.reading.as_mut().and_then(|reading| reading.pages.next_stylesheet()) {
            let Some(file) = self.file_for(&url) else { continue };
            let name = self.name_of(&file);
            match self.workspace.confine(&file).and_then(|real| load_file(&real, &mut buffer)) {
                Ok(css) => sink.stylesheet(&name.display(), Document::from_css(&url, &css)),
                Err(error) => sink.unread_page(&name.display(), &error),
            }
        }
    }

    /// The host is not looked at, since `live` may name more than the build shows.
    fn file_for(&self, url: &str) -> Option<PathBuf> {
        let path = path_of(url).split('?').next()?.strip_prefix(&self.address.base_path)?;
        self.file_at(&percent_encoding::percent_decode_str(path).decode_utf8_lossy())
    }

    /// The file for an unescaped path below the site's base path.
    fn file_at(&self, path: &str) -> Option<PathBuf> {
        self.layout.mounts.iter().filter_map(|mount| mount.file_for(path)).find(|file| file.is_file())
    }
}

fn load_file<'a>(file: &Path, buffer: &'a mut Vec<u8>) -> Result<Cow<'a, [u8]>> {
    // Opening a named pipe would wait for ever.
    ensure!(fs::metadata(file)?.is_file(), "it is no regular file");
    buffer.clear();
    fs::File::open(file)?.take(page::PAGE_LIMIT + 1).read_to_end(buffer)?;
    page::page_text(buffer)
}
