//! Build folders: the robots.txt files in them, and the one beside a file that has no expectations.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::checks::lints::{SitemapLine, sitemap_lines};
use crate::checks::repository;
use crate::checks::repository::copies;
use crate::cli::context::Context;
use crate::cli::io::SIZE_LIMIT;
use crate::cli::readers::{self, BuildFolder, Origin, ReadSummary};
use crate::cli::sites::{Presence, StagedSource, Target, Tree};
use crate::common::file::File;
use crate::finding::Diagnostic;
use crate::robots::Robots;

/// An index comes before the sitemaps that it lists.
const SITEMAP_NAMES: [&str; 6] = [
    "sitemap_index.xml",
    "sitemap-index.xml",
    "sitemap.xml",
    "sitemap.xml.gz",
    "sitemap-0.xml",
    "sitemap.txt",
];

/// The files in `folder` that the Sitemap lines name or, if there is none, the first with a usual name.
pub fn sitemaps_in(folder: &Path, robots: &Robots) -> Vec<PathBuf> {
    // Next.js adds `.body`.
    let file = |name: &str| {
        [name, &format!("{name}.body")].into_iter().map(|name| folder.join(name)).find(|path| path.is_file())
    };
    let mut named = Vec::new();
    for SitemapLine { url, .. } in sitemap_lines(robots) {
        // The folder may be published below a path.
        let mut endings =
            url.path().match_indices('/').map(|(slash, _)| url.path()[slash..].trim_start_matches('/'));
        named.extend(endings.find_map(file).filter(|path| !named.contains(path)));
    }
    if named.is_empty() { Vec::from_iter(SITEMAP_NAMES.into_iter().find_map(file)) } else { named }
}

pub fn misplaced_files(cx: &Context, summary: &ReadSummary) -> Vec<Diagnostic> {
    let file =
        |path: &Path| File::new(path.to_string_lossy(), cx.workspace.repository_path(path), Vec::new());
    let mut findings =
        Vec::from_iter(summary.misplaced.iter().map(|path| repository::below_root(&file(path))));
    if let Some(BuildFolder { robots: Some(path), base_path, .. }) = &summary.build
        && !base_path.is_empty()
    {
        findings.push(repository::below_base_path(&file(path), base_path));
    }
    findings
}

/// Holds a build folder's own robots.txt to the one that is checked.
pub fn build_mismatch(target: &Target, origin: &Origin, summary: &ReadSummary) -> Result<Vec<Diagnostic>> {
    // A build below a path does not supply the host's file.
    let Some(build) = summary.build.as_ref().filter(|build| build.base_path.is_empty()) else {
        return Ok(Vec::new());
    };
    let Some(path) = &build.robots else {
        let missing =
            build.is_whole_site.then(|| copies::build_lacks_file(target.robots.file(), &origin.name()));
        return Ok(Vec::from_iter(missing));
    };
    // A stale snapshot has a finding of its own.
    if target.stand_in().is_none()
        && path.canonicalize().is_ok_and(|real| target.config_file.points_at(&real))
    {
        return Ok(Vec::new());
    }
    let built = Robots::new(target.config_file.workspace.read_named(path, SIZE_LIMIT)?);
    Ok(copies::build_mismatch(target.config(), &target.robots, &built.into())?)
}

/// The pages and the sitemaps beside a robots.txt. Of a large folder, that is only its home page.
pub fn neighbours(cx: &Context, tree: &Tree, target: &Target) -> Vec<Origin> {
    let Some(robots) = target.path().filter(|_| target.presence == Presence::Read) else {
        return Vec::new();
    };
    let workspace = cx.workspace.of(robots);
    let file = |path: PathBuf| {
        let real = path.is_file().then(|| workspace.confine(&path).ok())??;
        Some(Origin::Path(path, real))
    };
    let mut origins = Vec::new();
    if let Some(home) = file(robots.with_file_name("index.html")) {
        let folder = robots.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        let real = workspace.confine(folder).ok().filter(|real| readers::has_few_files(real));
        origins.push(real.map_or(home, |real| Origin::Path(folder.to_owned(), real)));
    }
    origins.extend(sitemaps_in(&robots.with_file_name(""), &target.robots).into_iter().filter_map(file));
    if let Some(index) = tree.index() {
        let is_staged = |path: &Path| matches!(index.source_of_pages(cx, path), Ok(StagedSource::InPlace));
        origins.retain(|origin| matches!(origin, Origin::Path(path, _) if is_staged(path)));
    }
    origins
}
