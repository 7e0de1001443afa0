//! Sorts a tree's files by what their names say, and walks the working copy for them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ignore::WalkBuilder;

use crate::cli::io::{Excluded, Workspace, tidy, tracked_though_ignored};
use crate::robots::is_misnamed;

/// What follows `robots.` in the name of code or a template.
const GENERATORS: [&str; 9] = ["ts", "js", "mjs", "tsx", "jsx", "php", "njk", "liquid", "11ty.js"];

#[derive(Debug, Default)]
pub struct Listing {
    pub configs: Vec<PathBuf>,
    /// Misnamed ones included.
    pub robots: Vec<PathBuf>,
    /// Code and templates that produce a robots.txt.
    pub generators: Vec<PathBuf>,
}

fn is_config_name(name: &str) -> bool {
    name.starts_with("robotslint.") && (name.ends_with(".yaml") || name.ends_with(".yml"))
}

/// The files for one environment, such as `config/robots.production.txt`, which a deploy puts in place.
pub fn variants(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut variants = Vec::new();
    walk(
        folder,
        &Excluded::default(),
        |walk| walk,
        |path, is_folder| {
            if !is_folder && is_variant_name(&path.file_name().unwrap_or_default().to_string_lossy()) {
                variants.push(tidy(path));
            }
        },
    )?;
    variants.sort();
    Ok(variants)
}

fn is_variant_name(name: &str) -> bool {
    let Some(stem) = name.strip_suffix(".txt").filter(|_| !is_misnamed(name)) else { return false };
    let words: Vec<&str> = stem.split(['.', '-', '_']).collect();
    words.len() > 1 && words.contains(&"robots") && !words.contains(&"snapshot")
}

/// A workflow is often named robotslint.yml.
fn is_foreign(folder: &Path) -> bool {
    [".git", "node_modules", ".github/workflows"].iter().any(|name| folder.ends_with(name))
}

impl Listing {
    /// In the working copy.
    pub fn below(workspace: &Workspace, folder: &Path, excluded: &Excluded) -> Result<Self> {
        let folder = if folder.is_empty() { Path::new(".") } else { folder };
        // git ignores no file that it tracks, whatever .gitignore says. It answers while the walk goes on.
        let tracked =
            workspace.of(&folder.join("robots.txt")).is_repository().then(|| tracked_though_ignored(folder));
        let mut found = search(folder, excluded, |walk| walk)?;
        let mut more = tracked.map(|answer| answer()).transpose()?.unwrap_or_default();
        more.extend(configs_at(folder)?);
        found.add_files(more.into_iter().filter(|path| path.is_file()), excluded);
        Ok(found.sorted())
    }

    /// Sorts the paths that git lists by what their names say.
    pub fn among(paths: impl Iterator<Item = PathBuf>, excluded: &Excluded) -> Self {
        let mut found = Self::default();
        found.add_files(paths, excluded);
        found.sorted()
    }

    fn add_files(&mut self, paths: impl Iterator<Item = PathBuf>, excluded: &Excluded) {
        for path in paths.filter(|path| !path.ancestors().any(is_foreign) && !excluded.covers(path)) {
            self.add(&path, false);
        }
    }

    fn add(&mut self, path: &Path, is_folder: bool) {
        let Some(name) =
            path.file_name().and_then(|name| name.to_str()).filter(|name| name.starts_with(['r', 'R']))
        else {
            return;
        };
        let list = match name.strip_prefix("robots.") {
            // Next.js and SvelteKit route by folder.
            Some("txt") if is_folder => &mut self.generators,
            _ if is_folder => return,
            Some("txt") => &mut self.robots,
            _ if is_misnamed(name) => &mut self.robots,
            Some(ending) if ending.starts_with("txt.") || GENERATORS.contains(&ending) => {
                &mut self.generators
            }
            _ if is_config_name(name) => &mut self.configs,
            _ => return,
        };
        list.push(tidy(path));
    }

    fn sorted(mut self) -> Self {
        for paths in [&mut self.configs, &mut self.robots, &mut self.generators] {
            paths.sort();
            paths.dedup();
        }
        self
    }
}

/// The expectations files that may point at a file in `workspace`.
pub fn configs_in(workspace: &Workspace, excluded: &Excluded) -> Result<Vec<PathBuf>> {
    // Outside a repository, the current folder may be a whole home folder.
    let depth = (!workspace.is_repository()).then_some(4);
    // Reading git's global settings would take a tenth of a run.
    Ok(search(&workspace.shortest(&workspace.root), excluded, |walk| {
        walk.max_depth(depth).git_global(false)
    })?
    .sorted()
    .configs)
}

fn search(
    folder: &Path,
    excluded: &Excluded,
    limit: impl Fn(&mut WalkBuilder) -> &mut WalkBuilder,
) -> Result<Listing> {
    let mut found = Listing::default();
    walk(folder, excluded, limit, |path, is_folder| found.add(path, is_folder))?;
    Ok(found)
}

/// Visits what git does not ignore, with whether it is a folder.
fn walk(
    folder: &Path,
    excluded: &Excluded,
    limit: impl Fn(&mut WalkBuilder) -> &mut WalkBuilder,
    mut visit: impl FnMut(&Path, bool),
) -> Result<()> {
    let excluded = excluded.clone();
    let mut walk = WalkBuilder::new(if folder.is_empty() { Path::new(".") } else { folder });
    limit(&mut walk).hidden(false).ignore(false).require_git(false);
    walk.filter_entry(move |entry| {
        !(entry.file_type().is_some_and(|kind| kind.is_dir()) && is_foreign(entry.path())
            || excluded.covers(entry.path()))
    });
    for entry in walk.build() {
        let entry = match entry {
            // What this user cannot read is not theirs to deploy.
            Err(error)
                if error
                    .io_error()
                    .is_some_and(|error| error.kind() == std::io::ErrorKind::PermissionDenied) =>
            {
                continue;
            }
            entry => entry.with_context(|| format!("cannot search {}", folder.display()))?,
        };
        visit(entry.path(), entry.file_type().is_some_and(|kind| kind.is_dir()));
    }
    Ok(())
}

/// The expectations files in the folders above `path`, up to the root.
pub fn configs_above(path: &Path, workspace: &Workspace) -> Vec<PathBuf> {
    let absolute = workspace.absolute(path);
    let folders = absolute.ancestors().skip(1).take_while(|folder| folder.starts_with(&workspace.root));
    let mut configs: Vec<PathBuf> =
        folders.flat_map(configs_at).flatten().map(|path| workspace.shortest(&path)).collect();
    configs.sort();
    configs
}

/// Whether git ignores them or not.
fn configs_at(folder: &Path) -> std::io::Result<impl Iterator<Item = PathBuf> + use<>> {
    let entries = folder.read_dir()?.flatten();
    Ok(entries.filter(|entry| is_config_name(&entry.file_name().to_string_lossy())).map(|entry| entry.path()))
}
