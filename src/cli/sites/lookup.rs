//! The one way from a robots.txt to its expectations, however the file was named.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, Result, bail};
use foldhash::HashMap;

use super::config_file::ConfigFile;
use super::listing;
use super::tree::Tree;
use crate::cli::context::Context;
use crate::cli::io::{Source, Workspace, tidy};
use crate::cli::settings::{ConfigChoice, Settings};
use crate::common::words::list;
use crate::config;

pub struct Lookup<'a> {
    cx: &'a Context,
    settings: &'a Settings,
    /// The expectations files in each workspace that has been searched.
    by_root: HashMap<PathBuf, Vec<PathBuf>>,
}

impl<'a> Lookup<'a> {
    pub fn new(cx: &'a Context, settings: &'a Settings) -> Self {
        Self { cx, settings, by_root: HashMap::default() }
    }

    /// Spares a second search of the current workspace.
    pub fn remember(&mut self, configs: Vec<PathBuf>) {
        self.by_root.insert(self.cx.workspace.root.clone(), configs);
    }

    fn all_in(&mut self, workspace: &Workspace) -> Result<&[PathBuf]> {
        if !self.by_root.contains_key(&workspace.root) {
            self.by_root
                .insert(workspace.root.clone(), listing::configs_in(workspace, &self.settings.excluded)?);
        }
        Ok(&self.by_root[&workspace.root])
    }

    /// What a source on the command line is held to. A tracked file that none points at is another site.
    /// An untracked one is this site's build output.
    pub fn for_argument(&mut self, source: &Source) -> Result<Vec<Arc<ConfigFile>>> {
        let here = &self.cx.workspace;
        match source {
            _ if self.settings.config == ConfigChoice::None => Ok(Vec::new()),
            Source::Path(path) => {
                let pointing = self.pointing_at(path)?;
                if !pointing.is_empty() || !path.exists() || self.is_tracked(path)? {
                    return Ok(pointing);
                }
                let own = here.of(path);
                self.only(if own.is_repository() { &own } else { here }, &path.display().to_string())
            }
            Source::Git { path: Some(path), .. } => self.pointing_at(&here.local_path(path)),
            Source::Git { path: None, .. } => Ok(Vec::new()),
            Source::Url(_) | Source::Stdin => self.only(here, "this source"),
        }
    }

    /// The expectations files whose `robots` or `snapshot` is `path`.
    pub fn pointing_at(&mut self, path: &Path) -> Result<Vec<Arc<ConfigFile>>> {
        let uses_configs = self.settings.config != ConfigChoice::None;
        let Some(real) = path.canonicalize().ok().filter(|_| uses_configs) else { return Ok(Vec::new()) };
        let (cx, excluded, workspace) = (self.cx, &self.settings.excluded, self.cx.workspace.of(path));
        let above = listing::configs_above(path, &workspace);
        let elsewhere = self.all_in(&workspace)?.iter().filter(|config| !above.contains(config));
        let mut pointing = Vec::new();
        for candidate in above.iter().chain(elsewhere).filter(|config| !excluded.covers(config)) {
            let file = cx.workspace.read_named(candidate, config::SIZE_LIMIT)?;
            match ConfigFile::parse(&cx.workspace, &tidy(candidate), &file) {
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
    fn only(&mut self, workspace: &Workspace, source: &str) -> Result<Vec<Arc<ConfigFile>>> {
        let cx = self.cx;
        match self.all_in(workspace)? {
            [] => Ok(Vec::new()),
            [only] => Ok(vec![Tree::WorkingCopy.config_file(cx, only)?]),
            several => bail!(
                "{source} could be held to any of {}\nhelp: choose one with --config, or only lint with --no-config",
                list(&several.iter().map(|path| path.display()).collect::<Vec<_>>(), 4)
            ),
        }
    }

    fn is_tracked(&mut self, path: &Path) -> Result<bool> {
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
