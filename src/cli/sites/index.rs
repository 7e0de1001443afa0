//! Git's index: what the next commit holds, and which sites it changes.

use std::cell::OnceCell;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};
use tempfile::NamedTempFile;

use super::config_file::ConfigFile;
use super::listing::Listing;
use crate::cli::context::Context;
use crate::cli::io::{Revision, Staged, Workspace, tidy};
use crate::cli::settings::Settings;
use crate::common::address::is_absolute_url;
use crate::common::file::File;

pub struct Index {
    workspace: Workspace,
    staged: Staged,
    /// `pre-commit run --all-files` stages nothing, and must not pass unchecked.
    is_audit: bool,
    /// Whether the commit changes a file that is named like a site's.
    pub names_a_site: bool,
    /// Only the sites at or below these count.
    pub scope: Vec<PathBuf>,
    /// Written only when needed, since most commits touch no site.
    tree: OnceCell<Revision>,
}

/// What the commit does to a site.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CommitEffect {
    None,
    /// A link may lead to a changed file.
    Possible,
    Certain,
}

/// A source of known pages, as the index holds it.
pub enum StagedSource {
    /// The working copy has just what is staged.
    InPlace,
    Copy(NamedTempFile),
    /// Build output, or a folder with unstaged edits.
    Unseen,
}

impl Index {
    pub fn open(cx: &Context, settings: &Settings) -> Result<Self> {
        let workspace = cx.workspace.clone();
        ensure!(workspace.is_repository(), "--staged needs a git repository");
        let staged = cx.with_git(&workspace.root, |git| git.staged())?;
        let is_audit = staged.changed.is_empty()
            && std::env::var_os("PRE_COMMIT").is_some()
            && std::env::var_os("GIT_INDEX_FILE").is_none();
        let changed =
            Listing::among(staged.changed.iter().map(|path| workspace.local_path(path)), &settings.excluded);
        let names_a_site = is_audit || !changed.configs.is_empty() || !changed.robots.is_empty();
        let scope =
            if settings.sources.is_empty() { vec![workspace.root.clone()] } else { settings.sources.clone() };
        Ok(Self { workspace, staged, is_audit, names_a_site, scope, tree: OnceCell::new() })
    }

    /// Its robots and expectations files.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.staged.files.iter().map(|file| self.workspace.local_path(&file.path))
    }

    pub fn tree(&self, cx: &Context) -> Result<&Revision> {
        if let Some(tree) = self.tree.get() {
            return Ok(tree);
        }
        let tree = cx.with_git(&self.workspace.root, |git| git.staged_tree())?;
        Ok(self.tree.get_or_init(|| tree))
    }

    pub fn read(&self, cx: &Context, path: &Path) -> Result<Option<Arc<File>>> {
        let inside = self.workspace.repository_path(path);
        let inside =
            inside.with_context(|| format!("{} leads outside the repository's files", path.display()))?;
        let bytes = if let Some(blob) = self.blob(path) {
            cx.with_git(&self.workspace.root, |git| git.blob(blob))?
        } else {
            let tree = self.tree(cx)?;
            cx.with_git(&self.workspace.root, |git| git.read(tree, &inside))?
        };
        Ok(bytes.map(|bytes| File::new(tidy(path).to_string_lossy(), Some(inside), bytes)))
    }

    /// Set for one of [`Self::files`] that is no link.
    fn blob(&self, path: &Path) -> Option<&str> {
        let inside = self.workspace.repository_path(path)?;
        self.staged.files.iter().find(|file| file.path == inside)?.blob.as_deref()
    }

    /// Whether the commit changes the file, what it links to, or anything in the folder.
    pub fn changes(&self, path: &Path) -> bool {
        let names = [path.to_owned()].into_iter().chain(path.canonicalize().ok());
        let mut names = names.filter_map(|name| self.workspace.repository_path(&name));
        self.is_audit
            || names
                .any(|name| self.staged.changed.iter().any(|changed| Path::new(changed).starts_with(&name)))
    }

    /// `robots` is the site's committed file, if it has one.
    pub fn impact(&self, config_file: &ConfigFile, robots: Option<&Path>) -> CommitEffect {
        let own: Vec<&Path> = config_file.path.as_deref().into_iter().chain(robots).collect();
        let lists = config_file.config.urls.iter().filter(|listed| !is_absolute_url(&listed.value));
        let names = config_file.config.lists.keys().map(|list| config_file.folder().join(list));
        let mut lists = lists.map(|listed| config_file.folder().join(fixed_part(&listed.value))).chain(names);
        // Only the staged tree can tell where a link leads: the working copy's may be stale.
        let may_be_linked = |path: &&Path| {
            self.staged.has_indirect_change || self.blob(path).is_none() && !self.staged.changed.is_empty()
        };
        if !own.iter().any(|path| self.workspace.is_within(path, &self.scope)) {
            CommitEffect::None
        } else if own.iter().any(|path| self.changes(path)) || lists.any(|path| self.changes(&path)) {
            CommitEffect::Certain
        } else if own.iter().any(may_be_linked) {
            CommitEffect::Possible
        } else {
            CommitEffect::None
        }
    }

    /// What the user may believe is checked, and is not.
    pub fn caveats(&self, config_file: &ConfigFile, robots: &Path) -> Vec<String> {
        let (config, mut caveats) = (&config_file.config, Vec::new());
        let (Some(path), Some(staged)) = (&config_file.path, &config.file) else {
            let mut above = super::listing::configs_above(robots, &self.workspace).into_iter();
            let unstaged = above.find(|config| !self.files().any(|file| file == *config));
            return Vec::from_iter(
                unstaged.map(|config| format!("{} is not staged, so it does not count", config.display())),
            );
        };
        let as_lines = |file: &File| String::from_utf8_lossy(&file.bytes).replace("\r\n", "\n");
        if config_file.read_inside(path).is_ok_and(|saved| as_lines(&saved) != as_lines(staged)) {
            caveats.push(format!("{} has edits that are not staged, so they do not count", path.display()));
        }
        if config.snapshot.is_some() {
            caveats.push(format!("the snapshot is checked alone; {} is left to CI", config.robots_path()));
        }
        caveats
    }

    pub fn source_of_pages(&self, cx: &Context, path: &Path) -> Result<StagedSource> {
        let Some(inside) = self.workspace.repository_path(path) else { return Ok(StagedSource::Unseen) };
        if cx.with_git(&self.workspace.root, |git| git.is_as_staged(&inside))? {
            return Ok(StagedSource::InPlace);
        }
        let Some(file) = self.read(cx, path)? else { return Ok(StagedSource::Unseen) };
        let mut copy = NamedTempFile::new().context("cannot write a temporary file")?;
        copy.write_all(&file.bytes).context("cannot write a temporary file")?;
        Ok(StagedSource::Copy(copy))
    }
}

/// The folder that a glob starts in, or the file without its `#Column`.
fn fixed_part(listed: &str) -> &str {
    match listed.find(['*', '?', '[', '{']) {
        Some(wildcard) => &listed[..listed[..wildcard].rfind('/').unwrap_or(0)],
        None => listed.split('#').next().unwrap_or(listed),
    }
}
