//! An expectations file, and where its paths lead.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use crate::cli::console::Mistakes;
use crate::cli::io::{SIZE_LIMIT, Workspace};
use crate::common::file::File;
use crate::common::side::Side;
use crate::config::{self, Config};

/// An expectations file, or the default for a site that has none.
pub struct ConfigFile {
    pub config: Arc<Config>,
    pub path: Option<PathBuf>,
    /// What the paths in it must stay inside.
    pub workspace: Workspace,
}

impl ConfigFile {
    pub fn none(workspace: Workspace) -> Arc<Self> {
        Arc::new(Self { config: Arc::default(), path: None, workspace })
    }

    /// For a file in the working copy.
    pub fn parse(workspace: &Workspace, path: &Path, file: &Arc<File>) -> Result<Arc<Self>> {
        let own = workspace.of(path);
        Self::parse_with(workspace, path, file, |list| {
            own.read(list, &own.confine(list)?, config::SIZE_LIMIT).map(Some)
        })
    }

    /// `read` gives the lists that it names, from the tree that holds it.
    pub fn parse_with(
        workspace: &Workspace,
        path: &Path,
        file: &Arc<File>,
        read: impl Fn(&Path) -> Result<Option<Arc<File>>>,
    ) -> Result<Arc<Self>> {
        let lists = |list: &str| list_text(read(&path.with_file_name(list)));
        let config = Config::read(file, &lists).map_err(Mistakes)?.into();
        Ok(Arc::new(Self { config, path: Some(path.to_owned()), workspace: workspace.of(path) }))
    }

    /// A list in the working copy.
    pub fn read_list(&self, path: &str) -> Result<Vec<u8>, String> {
        list_text(self.read_inside(&self.folder().join(path)).map(Some))
    }

    /// Where its paths count from.
    pub fn folder(&self) -> &Path {
        self.path.as_deref().and_then(Path::parent).unwrap_or(Path::new(""))
    }

    /// `None` if `robots` is a URL.
    pub fn robots_path(&self) -> Option<PathBuf> {
        self.config.robots_url.is_none().then(|| self.folder().join(self.config.robots_path()))
    }

    pub fn snapshot_path(&self) -> Option<PathBuf> {
        self.config.snapshot.as_ref().map(|snapshot| self.folder().join(&snapshot.value))
    }

    /// The copy that git should hold.
    pub fn committed_path(&self) -> Option<PathBuf> {
        self.snapshot_path().or_else(|| self.robots_path())
    }

    /// `robots` and `snapshot`.
    pub fn own_files(&self) -> impl Iterator<Item = PathBuf> + use<> {
        self.robots_path().into_iter().chain(self.snapshot_path())
    }

    pub fn points_at(&self, real: &Path) -> bool {
        self.own_files().any(|path| path.canonicalize().is_ok_and(|own| own == real))
    }

    /// Whether it is just what `accept` writes for a deleted site.
    pub fn only_accepts_removals(&self) -> bool {
        let Config { entries, signals, same_as, live, urls, snapshot, accepts, .. } = &*self.config;
        let asks_nothing = entries.is_empty() && signals.is_empty() && same_as.is_empty();
        let names_nothing = live.is_empty() && urls.is_empty() && snapshot.is_none();
        asks_nothing
            && names_nothing
            && !accepts.is_empty()
            && accepts.iter().all(|accept| accept.side == Side::Old)
    }

    pub fn read_inside(&self, path: &Path) -> Result<Arc<File>> {
        self.workspace.read(path, &self.workspace.confine(path)?, SIZE_LIMIT)
    }
}

fn list_text(file: Result<Option<Arc<File>>>) -> Result<Vec<u8>, String> {
    Ok(file.map_err(|error| format!("{error:#}"))?.ok_or("git does not hold it")?.bytes.clone())
}
