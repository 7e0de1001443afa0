//! Build folders: the robots.txt files in them, and the one beside a file that has no expectations.

use std::path::Path;

use anyhow::Result;

use crate::checks::copies;
use crate::checks::repository;
use crate::cli::context::Context;
use crate::cli::io::SIZE_LIMIT;
use crate::cli::readers::{self, Origin, ReadSummary};
use crate::cli::sites::{Presence, StagedSource, Target, Tree};
use crate::common::file::File;
use crate::finding::Diagnostic;
use crate::robots::Robots;

/// An index comes before the sitemaps that it lists. Next.js adds `.body`.
pub const SITEMAP_NAMES: [&str; 7] = [
    "sitemap_index.xml",
    "sitemap-index.xml",
    "sitemap.xml",
    "sitemap.xml.gz",
    "sitemap-0.xml",
    "sitemap.txt",
    "sitemap.xml.body",
];

pub fn misplaced_files(cx: &Context, summary: &ReadSummary) -> Vec<Diagnostic> {
    let finding = |path: &Path| {
        let file = File::new(path.to_string_lossy(), cx.workspace.repository_path(path), Vec::new());
        repository::below_root(&file)
    };
    summary.misplaced.iter().map(|path| finding(path)).collect()
}

/// Holds a build folder's own robots.txt to the one that is checked.
pub fn build_mismatch(target: &Target, origin: &Origin, summary: &ReadSummary) -> Result<Vec<Diagnostic>> {
    let Some(build) = &summary.build else { return Ok(Vec::new()) };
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

/// The pages and the sitemap beside a robots.txt. Of a large folder, that is only its home page.
pub fn neighbours(cx: &Context, tree: &Tree, target: &Target) -> Vec<Origin> {
    let Some(robots) = target.path().filter(|_| target.presence == Presence::Read) else {
        return Vec::new();
    };
    let workspace = cx.workspace.of(robots);
    let file = |name: &str| {
        let path = robots.with_file_name(name);
        let real = path.is_file().then(|| workspace.confine(&path).ok())??;
        Some(Origin::Path(path, real))
    };
    let mut origins = Vec::new();
    if let Some(home) = file("index.html") {
        let folder = robots.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        let real = workspace.confine(folder).ok().filter(|real| readers::has_few_files(real));
        origins.push(real.map_or(home, |real| Origin::Path(folder.to_owned(), real)));
    }
    origins.extend(SITEMAP_NAMES.into_iter().find_map(file));
    if let Some(index) = tree.index() {
        let is_staged = |path: &Path| matches!(index.source_of_pages(cx, path), Ok(StagedSource::InPlace));
        origins.retain(|origin| matches!(origin, Origin::Path(path, _) if is_staged(path)));
    }
    origins
}
