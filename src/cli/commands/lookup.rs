//! The one way from a robots.txt to its expectations, however the file was named.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, Result, bail};
use foldhash::HashMap;

use super::Context;
use super::target::ConfigFile;
use crate::cli::io::discover::{self, Excluded};
use crate::cli::io::{Workspace, tidy};
use crate::common::words::list;
use crate::config;

pub struct Lookup<'a> {
    cx: &'a Context,
    excluded: &'a Excluded,
    /// The expectations files in each workspace that has been searched.
    by_root: HashMap<PathBuf, Vec<PathBuf>>,
}

impl<'a> Lookup<'a> {
    pub fn new(cx: &'a Context, excluded: &'a Excluded) -> Self {
        Self { cx, excluded, by_root: HashMap::default() }
    }

    /// Spares a second search of the current workspace.
    pub fn remember(&mut self, configs: Vec<PathBuf>) {
        self.by_root.insert(self.cx.workspace.root.clone(), configs);
    }

    fn all_in(&mut self, workspace: &Workspace) -> Result<&[PathBuf]> {
        if !self.by_root.contains_key(&workspace.root) {
            self.by_root.insert(workspace.root.clone(), discover::configs_in(workspace, self.excluded)?);
        }
        Ok(&self.by_root[&workspace.root])
    }

    /// The expectations files whose `robots` or `snapshot` is `path`.
    pub fn pointing_at(&mut self, path: &Path) -> Result<Vec<Arc<ConfigFile>>> {
        let Ok(real) = path.canonicalize() else { return Ok(Vec::new()) };
        let (cx, excluded, workspace) = (self.cx, self.excluded, self.cx.workspace.of(path));
        let above = discover::configs_above(path, &workspace);
        let elsewhere = self.all_in(&workspace)?.iter().filter(|config| !above.contains(config));
        let mut pointing = Vec::new();
        for candidate in above.iter().chain(elsewhere).filter(|config| !excluded.covers(config)) {
            let file = cx.workspace.read_named(candidate, config::SIZE_LIMIT)?;
            match ConfigFile::parse(cx, &tidy(candidate), &file) {
                Ok(config_file) if config_file.points_at(&real) => pointing.push(config_file),
                Ok(_) => {}
                // Mistakes in a file that cannot lead here are not this run's business.
                Err(_) if !above.contains(candidate) && !may_lead_up(&file.bytes) => {}
                Err(error) => {
                    return Err(error).with_context(|| format!("cannot read {}", candidate.display()));
                }
            }
        }
        Ok(pointing)
    }

    /// For a source that none points at and git does not track: the workspace's only expectations file.
    pub fn only(&mut self, workspace: &Workspace, source: &str) -> Result<Option<Arc<ConfigFile>>> {
        let cx = self.cx;
        match self.all_in(workspace)? {
            [] => Ok(None),
            [only] => ConfigFile::read(cx, only).map(Some),
            several => bail!(
                "{source} could be held to any of {}\nhelp: choose one with --config, or only lint with --no-config",
                list(&several.iter().map(|path| path.display()).collect::<Vec<_>>(), 4)
            ),
        }
    }

    pub fn is_tracked(&mut self, path: &Path) -> Result<bool> {
        let workspace = self.cx.workspace.of(path);
        // With no expectations file the answer changes nothing, and git takes a third of a run.
        if !workspace.is_repository() || self.all_in(&workspace)?.is_empty() {
            return Ok(false);
        }
        let Some(inside) = workspace.repository_path(path) else { return Ok(false) };
        self.cx.with_git(&workspace.root, |git| git.is_tracked(&inside))
    }
}

/// Whether YAML holds `..`, in UTF-8 or UTF-16.
fn may_lead_up(yaml: &[u8]) -> bool {
    [&b".."[..], b".\0."].iter().any(|dots| memchr::memmem::find(yaml, dots).is_some())
}
