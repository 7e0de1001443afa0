//! The files that sites are found in. Every path counts from the current folder.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context as _, Result};

use super::commit::{Commit, CommitName};
use super::config_file::ConfigFile;
use super::index::Index;
use super::listing::Listing;
use crate::cli::context::Context;
use crate::cli::io::{Excluded, SIZE_LIMIT, Workspace};
use crate::common::file::File;
use crate::config;

#[derive(Default)]
pub enum Tree {
    #[default]
    WorkingCopy,
    Index(Index),
    Commit(Commit),
}

impl Tree {
    pub fn index(&self) -> Option<&Index> {
        if let Self::Index(index) = self { Some(index) } else { None }
    }

    pub fn is_working_copy(&self) -> bool {
        matches!(self, Self::WorkingCopy)
    }

    /// The index is listed whole, and of a commit only what has gone since.
    pub fn list(&self, cx: &Context, folder: &Path, excluded: &Excluded) -> Result<Listing> {
        match self {
            Self::WorkingCopy => Listing::below(&cx.workspace, folder, excluded),
            Self::Index(index) => Ok(Listing::among(index.files(), excluded)),
            Self::Commit(commit) => Ok(Listing::among(commit.departed(), excluded)),
        }
    }

    /// `None` if git does not hold it. In the working copy, a missing file is an error.
    pub fn read(&self, cx: &Context, path: &Path) -> Result<Option<Arc<File>>> {
        match self {
            Self::WorkingCopy => cx.workspace.read_named(path, SIZE_LIMIT).map(Some),
            Self::Index(index) => index.read(cx, path),
            Self::Commit(commit) => commit.read(cx, path),
        }
    }

    pub fn config_file(&self, cx: &Context, path: &Path) -> Result<Arc<ConfigFile>> {
        if self.is_working_copy() {
            return ConfigFile::parse(
                &cx.workspace,
                path,
                &cx.workspace.read_named(path, config::SIZE_LIMIT)?,
            );
        }
        let file = self
            .read(cx, path)?
            .with_context(|| format!("{} is not staged\nhelp: `git add` it", path.display()))?;
        ConfigFile::parse_with(&cx.workspace, path, &file, |list| self.read(cx, list))
    }

    pub fn holds(&self, cx: &Context, path: &Path) -> Result<bool> {
        if !self.is_working_copy() {
            return Ok(self.read(cx, path)?.is_some());
        }
        // On macOS and Windows `robots.txt` would also find `Robots.txt`.
        let path = cx.workspace.absolute(path);
        let siblings = path.parent().and_then(|folder| folder.read_dir().ok());
        Ok(siblings.into_iter().flatten().flatten().any(|entry| entry.path() == path))
    }

    /// A commit, as seen from this tree. `None` in a repository with no commit yet.
    pub fn commit(
        &self,
        cx: &Context,
        workspace: &Workspace,
        name: CommitName<'_>,
    ) -> Result<Option<Commit>> {
        Commit::open(cx, workspace, name, self.index().map(|index| index.tree(cx)).transpose()?)
    }
}
