//! One commit of one repository.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use crate::cli::context::{Context, file_at};
use crate::cli::io::{Departure, Revision, Workspace};
use crate::common::file::File;

/// How a revision stands for a commit.
#[derive(Clone, Copy)]
pub enum CommitName<'a> {
    Exactly(&'a str),
    /// Where HEAD parted from it, so that what others added there since is no part of the change.
    MergeBase(&'a str),
}

#[derive(Clone)]
pub struct Commit {
    pub workspace: Workspace,
    name: String,
    id: Revision,
    departures: Vec<Departure>,
}

impl Commit {
    /// `None` in a repository with no commit yet. `index` is the present, or else the working copy is.
    pub fn open(
        cx: &Context,
        workspace: &Workspace,
        wanted: CommitName<'_>,
        index: Option<&Revision>,
    ) -> Result<Option<Self>> {
        let (CommitName::Exactly(name) | CommitName::MergeBase(name)) = wanted;
        cx.with_git(&workspace.root, |git| {
            let Some(mut id) = git.resolve(name)? else { return Ok(None) };
            let mut name = name.to_owned();
            if let CommitName::MergeBase(_) = wanted
                && let Some(base) = git.merge_base(&id)?.filter(|base| *base != id)
            {
                (name, id) = (base.0.clone(), base);
            }
            let departures = git.departures(&id, index)?;
            Ok(Some(Self { workspace: workspace.clone(), name, id, departures }))
        })
    }

    /// Its robots and expectations files that the present lacks.
    pub fn departed(&self) -> impl Iterator<Item = PathBuf> {
        self.departures.iter().map(|departure| self.workspace.local_path(&departure.path))
    }

    /// Where today's `path` was, by git's renames.
    pub fn former_path(&self, path: &Path) -> PathBuf {
        let inside = self.workspace.repository_path(path);
        let rename =
            self.departures.iter().find(|departure| inside.is_some() && departure.renamed_to == inside);
        rename.map_or_else(|| path.to_owned(), |departure| self.workspace.local_path(&departure.path))
    }

    pub fn read(&self, cx: &Context, path: &Path) -> Result<Option<Arc<File>>> {
        let Some(inside) = self.workspace.repository_path(path) else { return Ok(None) };
        let bytes = cx.with_git(&self.workspace.root, |git| git.read(&self.id, &inside))?;
        Ok(bytes.map(|bytes| self.file(&inside, bytes)))
    }

    /// `inside` counts from the repository's root.
    pub fn file(&self, inside: &str, bytes: Vec<u8>) -> Arc<File> {
        file_at(&self.name, inside, bytes)
    }

    pub fn has_folder(&self, cx: &Context, inside: &str) -> Result<bool> {
        cx.with_git(&self.workspace.root, |git| git.has_folder(&self.id, inside))
    }
}
