//! Pairs today's sites with those of a commit.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::commit::{Commit, CommitName};
use super::config_file::ConfigFile;
use super::find::find_in;
use super::selection::Selection;
use super::target::{Presence, Target};
use super::tree::Tree;
use crate::cli::console::Mistakes;
use crate::cli::context::Context;
use crate::cli::io::Workspace;
use crate::cli::settings::Settings;
use crate::common::file::File;
use crate::robots::{Provenance, Robots, is_misnamed, template_marker};
use crate::site::Version;

/// One of today's sites, as the commit holds it.
#[derive(Clone, Default)]
pub struct Predecessor {
    pub version: Version,
    /// Whether it rightly has no file there: its folder is new, or this is its first snapshot.
    pub is_new: bool,
    /// Where its file was, if that place is empty now.
    pub moved_from: Option<PathBuf>,
    /// Both are absolute.
    robots_path: Option<PathBuf>,
    config_path: Option<PathBuf>,
}

/// A file that was a site's, and is none's now.
pub struct FormerFile {
    pub path: PathBuf,
    pub robots: Arc<Robots>,
    /// The lost expectations file that pointed at it, if it is still there itself.
    pub orphaned_by: Option<PathBuf>,
}

#[derive(Default)]
pub struct History {
    /// One for each site.
    pub predecessors: Vec<Predecessor>,
    pub former_files: Vec<FormerFile>,
    /// The expectations files that no site has now.
    pub lost_configs: Vec<Arc<ConfigFile>>,
    pub remarks: Vec<String>,
}

impl History {
    /// Each site is looked for in its own repository. What is lost counts only in the current one.
    pub fn at(cx: &Context, selection: &Selection, name: CommitName<'_>) -> Result<Self> {
        let mut history =
            Self { predecessors: vec![Predecessor::default(); selection.sites.len()], ..Self::default() };
        let mut workspaces: Vec<&Workspace> =
            selection.sites.iter().map(|site| &site.config_file.workspace).collect();
        workspaces.extend(cx.workspace.is_repository().then_some(&cx.workspace));
        workspaces.sort_by_key(|workspace| &workspace.root);
        workspaces.dedup_by_key(|workspace| workspace.root.clone());
        for workspace in workspaces {
            let pairs = selection.sites.iter().zip(&mut history.predecessors);
            let mut pairs: Vec<_> =
                pairs.filter(|(site, _)| site.config_file.workspace.root == workspace.root).collect();
            let Some(commit) = selection.tree.commit(cx, workspace, name)? else {
                pairs.into_iter().for_each(|(_, predecessor)| predecessor.is_new = true);
                continue;
            };
            let mut matcher = Matcher { cx, present: &selection.tree, commit, remarks: &mut history.remarks };
            for (site, predecessor) in &mut pairs {
                **predecessor = matcher.follow(site)?;
            }
            let (mut former_files, lost_configs) = matcher.leftovers(&mut pairs)?;
            pair_sole_move(&mut pairs, &mut former_files);
            for (site, predecessor) in pairs.into_iter().filter(|(_, found)| found.version.robots.is_none()) {
                matcher.place_newcomer(site, predecessor)?;
            }
            if workspace.root == cx.workspace.root {
                (history.former_files, history.lost_configs) = (former_files, lost_configs);
            }
        }
        Ok(history)
    }
}

type Pairs<'a> = [(&'a Target, &'a mut Predecessor)];

struct Matcher<'a> {
    cx: &'a Context,
    present: &'a Tree,
    commit: Commit,
    remarks: &'a mut Vec<String>,
}

impl Matcher<'_> {
    /// Finds the site by its paths, its expectations file and git's renames.
    fn follow(&mut self, site: &Target) -> Result<Predecessor> {
        let (workspace, mut found, mut candidates) =
            (self.commit.workspace.clone(), Predecessor::default(), Vec::new());
        let place_of = |file: &File| file.repository_path.as_ref().map(|path| workspace.local_path(path));
        if let Some(path) = site.config().file.as_deref().and_then(place_of) {
            let former = self.commit.former_path(&path);
            if let Some(config_file) = self.config_file(&former)? {
                // What the expectations pointed at is what was deployed, even if today's file was there too.
                candidates.extend(config_file.committed_path());
                found.version.config = Some(config_file.config.clone());
            }
            candidates.extend(site.config().committed_path().map(|file| path.with_file_name(file)));
            found.config_path = Some(workspace.absolute(&former));
        }
        let own = site.path().map(Path::to_owned).into_iter().chain(place_of(site.robots.file()));
        let is_own_first = site.stand_in().is_some() || site.presence == Presence::Deleted;
        let candidates: Vec<PathBuf> = if is_own_first {
            own.chain(candidates).collect()
        } else {
            candidates.into_iter().chain(own).collect()
        };

        for path in candidates.iter().map(|path| self.commit.former_path(path)) {
            // No crawler asks for the new name, so the old file is gone, not moved.
            if site.is_misnamed() && !is_misnamed(&path.file_name().unwrap_or_default().to_string_lossy()) {
                continue;
            }
            let Some(file) = self.commit.read(self.cx, &path)? else { continue };
            found.robots_path = Some(workspace.absolute(&path));
            if template_marker(&file).is_some() && template_marker(site.robots.file()).is_none() {
                self.remarks.push(format!(
                    "{} is a template, so {} is not compared with it",
                    file.name,
                    site.name()
                ));
                break;
            }
            let is_same_place = site.path().map(|own| workspace.absolute(own)) == found.robots_path;
            if !is_same_place && !self.present.holds(self.cx, &path)? {
                found.moved_from = Some(path);
            }
            found.version.robots = Some(committed(file));
            break;
        }
        Ok(found)
    }

    fn config_file(&mut self, path: &Path) -> Result<Option<Arc<ConfigFile>>> {
        let Some(file) = self.commit.read(self.cx, path)? else { return Ok(None) };
        match ConfigFile::parse_with(&self.cx.workspace, path, &file, |list| self.commit.read(self.cx, list))
        {
            Ok(config_file) => return Ok(Some(config_file)),
            Err(error) => self.remarks.push(error.downcast::<Mistakes>()?.remark_on_base()),
        }
        Ok(None)
    }

    /// The files and expectations of the commit's sites that none of today's was followed to.
    fn leftovers(&mut self, pairs: &mut Pairs<'_>) -> Result<(Vec<FormerFile>, Vec<Arc<ConfigFile>>)> {
        let (cx, mut files, mut configs) = (self.cx, Vec::<FormerFile>::new(), Vec::new());
        let mut departed = find_in(cx, &Settings::default(), Tree::Commit(self.commit.clone()))?;
        self.remarks.append(&mut departed.remarks);
        for old in departed.sites {
            let path =
                old.path().filter(|_| old.presence == Presence::Read).map(|path| cx.workspace.absolute(path));
            let follows_file = |found: &Predecessor| path.is_some() && found.robots_path == path;
            let mut lost_config = None;
            if let Some(config) = &old.config_file.path
                && !pairs.iter().any(|(_, found)| found.config_path == Some(cx.workspace.absolute(config)))
                && !self.present.holds(cx, config)?
            {
                // Rewritten under another name, it still tells which `accept` entries are old.
                let heir = pairs.iter_mut().find(|(site, found)| {
                    site.config().file.is_some() && found.version.config.is_none() && follows_file(found)
                });
                match heir {
                    Some((_, found)) => found.version.config = Some(old.config_file.config.clone()),
                    None => {
                        lost_config = Some(config.clone());
                        configs.push(old.config_file.clone());
                    }
                }
            }
            let is_followed = pairs.iter().any(|(_, found)| follows_file(found));
            let was_served = old.config_file.path.is_some() || !old.is_misnamed();
            let Some(path) = path.filter(|_| was_served && !is_followed) else { continue };
            let (path, robots) = (cx.workspace.shortest(&path), committed(old.robots.file().clone()));
            if files.iter().any(|file| file.path == path) {
                continue;
            }
            if self.present.holds(cx, &path)? {
                files.extend(lost_config.map(|config| FormerFile {
                    path,
                    robots,
                    orphaned_by: Some(config),
                }));
            } else if template_marker(robots.file()).is_none() {
                files.push(FormerFile { path, robots, orphaned_by: None });
            }
        }
        Ok((files, configs))
    }

    /// Decides what a site that the commit lacks is compared with.
    fn place_newcomer(&self, site: &Target, found: &mut Predecessor) -> Result<()> {
        let (cx, workspace, snapshot) = (self.cx, &self.commit.workspace, site.config_file.snapshot_path());
        let Some(inside) =
            snapshot.as_deref().or(site.path()).and_then(|path| workspace.repository_path(path))
        else {
            return Ok(());
        };
        // What git ignores is build output: it would be a first file in every run.
        if cx.with_git(&workspace.root, |git| git.is_ignored(&inside))? {
            return Ok(());
        }
        let was_generated =
            found.version.config.is_some() || found.robots_path.is_some() || site.stand_in().is_some();
        let folder = inside.rsplit_once('/').map_or("", |(folder, _)| folder);
        if snapshot.is_some()
            || site.is_misnamed()
            || !was_generated && !self.commit.has_folder(cx, folder)?
        {
            found.is_new = true;
        } else if !was_generated || cx.with_git(&workspace.root, |git| git.is_tracked(&inside))? {
            found.version.robots = Some(committed(self.commit.file(&inside, Vec::new())));
        }
        Ok(())
    }
}

/// One file that went and one that came are a move, however much git finds them to differ.
fn pair_sole_move(pairs: &mut Pairs<'_>, files: &mut Vec<FormerFile>) {
    let gone: Vec<usize> = (0..files.len()).filter(|&at| files[at].orphaned_by.is_none()).collect();
    let mut newcomers: Vec<_> = pairs
        .iter_mut()
        .filter(|(site, found)| found.version.robots.is_none() && !site.is_misnamed())
        .collect();
    if let (&[at], [(_, found)]) = (&gone[..], &mut newcomers[..]) {
        let FormerFile { path, robots, .. } = files.remove(at);
        (found.version.robots, found.moved_from) = (Some(robots), Some(path));
    }
}

fn committed(file: Arc<File>) -> Arc<Robots> {
    Arc::new(Robots::new(file).with_provenance(Provenance::Committed))
}
