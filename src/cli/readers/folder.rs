//! The pages of a built site, and the stylesheets that they load.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use ignore::{Walk, WalkBuilder};

use super::layout::{self, Content, Mount, Served};
use super::{BuildFolder, Sink, UrlFacts, page, parallel};
use crate::cli::io::{Workspace, relative, tidy};
use crate::common::words::number;
use crate::robots::pattern::{self, ROBOTS_PATH};
use crate::site::pages::{Build, Document, UrlKind};

/// Quicker work shows no progress.
const QUIET_TIME: Duration = Duration::from_millis(500);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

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
    url: String,
    real: PathBuf,
}

/// A build on disk.
struct Folder<'a> {
    /// No link is followed out of it.
    workspace: Workspace,
    /// What the user calls `real`.
    name: &'a Path,
    real: &'a Path,
    mounts: Vec<Mount>,
}

pub fn read(workspace: &Workspace, name: &Path, real: &Path, sink: &mut Sink<'_>) -> Result<()> {
    let folder = Folder::new(workspace, name, real);
    let pages = folder.list(sink)?;
    folder.read_pages(&pages, sink);
    Ok(())
}

/// Reads one HTML file. Its URL counts from the nearest robots.txt above it or, with none, from its own folder.
pub fn read_one(workspace: &Workspace, name: &Path, real: &Path, sink: &mut Sink<'_>) -> Result<()> {
    fs::metadata(real)?;
    let top = workspace.of(real).root;
    let mut folders = real.ancestors().skip(1).take_while(|folder| folder.starts_with(&top));
    let root = folders.find(|folder| folder.join("robots.txt").is_file()).or(real.parent()).unwrap_or(real);
    let mount = Mount { folder: root.to_owned(), prefix: "/", content: Content::Static };
    if let Served::Page(url) = mount.serves(real.strip_prefix(root)?) {
        let folder = Folder { workspace: workspace.of(real), name, real, mounts: vec![mount] };
        folder.read_pages(&[PageFile { url, real: real.to_owned() }], sink);
    }
    Ok(())
}

impl<'a> Folder<'a> {
    fn new(workspace: &Workspace, name: &'a Path, real: &'a Path) -> Self {
        // A folder that lies in no repository is its own bound.
        let workspace = workspace.of(&real.join("index.html"));
        let mut mounts = layout::mounts(real);
        mounts.retain(|mount| {
            mount.folder == real || mount.folder.is_dir() && workspace.confine(&mount.folder).is_ok()
        });
        Self { workspace, name, real, mounts }
    }

    /// What the user would call a file of the build.
    fn name_of(&self, file: &Path) -> PathBuf {
        tidy(&self.name.join(relative(self.real, file)))
    }

    /// Returns the pages, and tells `sink` of the other files.
    fn list(&self, sink: &mut Sink<'_>) -> Result<Vec<PageFile>> {
        let (mut pages, mut files, mut robots) = (Vec::new(), BTreeSet::new(), None);
        let mut routes = Vec::new();
        for mount in &self.mounts {
            for entry in walk(&mount.folder, None) {
                let entry = entry?;
                if entry.file_type().is_some_and(|kind| kind.is_dir()) || entry.depth() == 0 {
                    continue;
                }
                let inner = entry.path().strip_prefix(&mount.folder)?;
                routes.extend(mount.route_of(inner));
                let served = mount.serves(inner);
                let is_page = matches!(served, Served::Page(_));
                if entry.path_is_symlink()
                    && (entry.path().is_dir() || is_page && self.workspace.confine(entry.path()).is_err())
                {
                    sink.unread_page(
                        &self.name_of(entry.path()).display(),
                        &"it is a link that is not followed",
                    );
                    continue;
                }
                match served {
                    Served::Page(url) => pages.push(PageFile { url, real: entry.into_path() }),
                    Served::File(path) => {
                        if path == ROBOTS_PATH {
                            robots = Some(self.name_of(entry.path()));
                        } else if entry.depth() > 1 && entry.file_name().eq_ignore_ascii_case("robots.txt") {
                            sink.summary.misplaced.push(self.name_of(entry.path()));
                        }
                        files.insert(path);
                    }
                    Served::Nothing => {}
                }
            }
        }
        let is_whole_site = self.mounts.iter().all(|mount| mount.content == Content::Static);
        sink.summary.build = Some(BuildFolder { robots, is_whole_site });
        if let Some(reading) = &mut sink.reading {
            reading.pages.add_build(Build { name: sink.name.clone(), files, routes, is_whole_site })?;
        }
        Ok(pages)
    }

    fn read_pages(&self, pages: &[PageFile], sink: &mut Sink<'_>) {
        let Some(progress) = sink.reading.as_ref().map(|reading| reading.progress) else {
            return pages.iter().for_each(|page| sink.known(&page.url, UrlFacts::default()));
        };
        let (mut done, mut next_report) = (0, Instant::now() + QUIET_TIME);
        let parse = |page: &PageFile, html: &mut Vec<u8>| {
            load_file(&page.real, html).map(|()| Document::from_html(&page.url, html))
        };
        parallel::map_in_order(pages, parse, |page, outcome| {
            let kind = outcome.as_ref().map_or(UrlKind::Page, Document::kind);
            sink.known(&page.url, UrlFacts { kind, is_listed: false, ..UrlFacts::default() });
            let name = std::fmt::from_fn(|f| write!(f, "{}", self.name_of(&page.real).display()));
            match outcome {
                Ok(document) => sink.needs(&name, document),
                Err(error) => sink.unread_page(&name, &error),
            }
            done += 1;
            if Instant::now() >= next_report {
                progress(&format!(
                    "Reading page {} of {} in {}",
                    number(done),
                    number(pages.len()),
                    sink.name
                ));
                next_report = Instant::now() + PROGRESS_INTERVAL;
            }
        });
        self.read_stylesheets(sink);
    }

    fn read_stylesheets(&self, sink: &mut Sink<'_>) {
        let mut css = Vec::new();
        while let Some(reading) = &mut sink.reading
            && let Some(url) = reading.pages.next_stylesheet()
        {
            let Some(file) = self.file_for(&url) else { continue };
            let outcome = self.workspace.confine(&file).and_then(|real| load_file(&real, &mut css));
            let outcome =
                outcome.and_then(|()| Ok(reading.pages.add_stylesheet(Document::from_css(&url, &css))?));
            if let Err(error) = outcome {
                sink.unread_page(&self.name_of(&file).display(), &error);
            }
        }
    }

    /// The host is not looked at, since which hosts are the site's is decided later.
    fn file_for(&self, url: &str) -> Option<PathBuf> {
        let path = pattern::split_url(url).1.split('?').next()?;
        let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
        self.mounts.iter().filter_map(|mount| mount.file_for(&path)).find(|file| file.is_file())
    }
}

fn load_file(file: &Path, text: &mut Vec<u8>) -> Result<()> {
    // Opening a named pipe would wait for ever.
    ensure!(fs::metadata(file)?.is_file(), "it is no regular file");
    page::load(fs::File::open(file)?, text)
}
