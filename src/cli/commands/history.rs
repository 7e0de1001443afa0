//! Finds each site as a commit held it, and the sites that the commit had and the present lacks.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use foldhash::HashSet;

use super::Context;
use super::context::file_at;
use super::target::{Standing, Target};
use crate::analysis::Version;
use crate::cli::io::discover::{Excluded, Found};
use crate::cli::io::{Departure, Git, Revision, slashed, tidy};
use crate::config::Config;
use crate::robots::{Provenance, Robots, is_misnamed, template_marker};

/// One site at the revision.
#[derive(Default)]
pub struct Then {
    pub version: Version,
    /// Whether it rightly has no file there: its folder is new, or this is its first snapshot.
    pub is_new: bool,
    /// Where its file and its expectations were, from the repository's root.
    robots_path: Option<String>,
    config_path: Option<String>,
}

/// A robots.txt that is gone, and has not moved.
pub struct Gone {
    pub path: PathBuf,
    pub robots: Arc<Robots>,
}

/// An expectations file that no site has now.
pub struct LostConfig {
    pub path: PathBuf,
    pub config: Arc<Config>,
    /// The file that it pointed at, if that is still there.
    pub orphan: Option<PathBuf>,
}

#[derive(Default)]
pub struct History {
    /// One for each target.
    pub sites: Vec<Then>,
    pub gone: Vec<Gone>,
    pub lost_configs: Vec<LostConfig>,
    pub remarks: Vec<String>,
}

/// Whether `revision` has a file at `path`.
pub fn held(cx: &Context, revision: &str, path: &Path) -> Result<bool> {
    let Some(inside) = cx.repository_path(path).filter(|_| cx.workspace.is_repository()) else {
        return Ok(false);
    };
    cx.with_git(&cx.workspace.root, |git| match git.resolve(revision)? {
        Some(commit) => Ok(git.read(&commit, &inside)?.is_some()),
        None => Ok(false),
    })
}

impl History {
    pub fn at(cx: &Context, revision: &str, targets: &[Target]) -> Result<Self> {
        let mut history =
            Self { sites: targets.iter().map(|_| Then::default()).collect(), ..Self::default() };
        let mut roots: Vec<&Path> =
            targets.iter().map(|target| target.config_file.workspace.root.as_path()).collect();
        roots.extend(cx.workspace.is_repository().then_some(cx.workspace.root.as_path()));
        roots.sort();
        roots.dedup();
        for root in roots {
            let is_here = |(target, _): &(&Target, &mut Then)| target.config_file.workspace.root == root;
            let mut sites: Vec<(&Target, &mut Then)> =
                targets.iter().zip(&mut history.sites).filter(is_here).collect();
            let left = cx.with_git(root, |git| {
                let Some(commit) = git.resolve(revision)? else {
                    sites.iter_mut().for_each(|(_, then)| then.is_new = true);
                    return Ok(Self::default());
                };
                let departures = git.departures(&commit, cx.staged.get())?;
                Commit { cx, git, root, revision, commit, departures, remarks: Vec::new() }.read(&mut sites)
            })?;
            history.remarks.extend(left.remarks);
            if root == cx.workspace.root {
                (history.gone, history.lost_configs) = (left.gone, left.lost_configs);
            }
        }
        Ok(history)
    }
}

struct Commit<'a> {
    cx: &'a Context,
    git: &'a mut Git,
    root: &'a Path,
    revision: &'a str,
    commit: Revision,
    departures: Vec<Departure>,
    remarks: Vec<String>,
}

impl Commit<'_> {
    /// Fills in `sites`, and returns what is left over.
    fn read(mut self, sites: &mut [(&Target, &mut Then)]) -> Result<History> {
        for (target, then) in sites.iter_mut() {
            self.follow(target, then)?;
        }
        let departed = Found::among(
            self.departures.iter().map(|departure| PathBuf::from(&departure.path)),
            &Excluded::default(),
        );
        let mut gone: Vec<String> = departed
            .robots
            .iter()
            .filter(|path| path.ends_with("robots.txt"))
            .map(|path| slashed(path))
            .collect();
        let mut lost_configs = Vec::new();
        for path in departed.configs.iter().map(|path| slashed(path)) {
            if sites.iter().any(|(_, then)| then.config_path.as_ref() == Some(&path))
                || self.exists_now(&path)?
            {
                continue;
            }
            let Some(config) = self.config_at(&path)? else { continue };
            let file = config.committed_path().map(|file| beside(&path, file));
            // Rewritten under another name, it still tells which `accept` entries are old.
            let heir = sites.iter_mut().find(|(target, then)| {
                target.config().file.is_some()
                    && then.version.config.is_none()
                    && file.is_some()
                    && then.robots_path == file
            });
            if let Some((_, then)) = heir {
                then.version.config = Some(config);
                continue;
            }
            let mut orphan = None;
            if let Some(file) = file.filter(|file| !file.starts_with("../")) {
                if self.exists_now(&file)? {
                    orphan = Some(self.cx.local_path(&file))
                } else {
                    gone.push(file)
                }
            }
            lost_configs.push(LostConfig { path: self.cx.local_path(&path), config, orphan });
        }

        let followed: HashSet<String> =
            sites.iter().filter_map(|(_, then)| then.robots_path.clone()).collect();
        gone.sort();
        gone.dedup();
        let mut left = Vec::new();
        for path in gone.into_iter().filter(|path| !followed.contains(path)) {
            if !self.exists_now(&path)?
                && let Some(robots) =
                    self.robots_at(&path)?.filter(|robots| template_marker(robots.file()).is_none())
            {
                left.push(Gone { path: self.cx.local_path(&path), robots });
            }
        }
        self.place_newcomers(sites, &mut left)?;
        Ok(History { sites: Vec::new(), gone: left, lost_configs, remarks: self.remarks })
    }

    /// Finds the site by its paths, its expectations file and git's renames.
    fn follow(&mut self, target: &Target, then: &mut Then) -> Result<()> {
        let config_path = target.config().file.as_ref().and_then(|file| file.repository_path.clone());
        let mut candidates = Vec::new();
        if let Some(path) = &config_path {
            let former = self.former_name(path);
            then.version.config = self.config_at(&former)?;
            // What the expectations pointed at then is what was deployed then, even if today's file was there too.
            candidates.extend(
                then.version
                    .config
                    .as_ref()
                    .and_then(|config| config.committed_path())
                    .map(|file| beside(&former, file)),
            );
            candidates.extend(target.config().committed_path().map(|file| beside(path, file)));
            then.config_path = Some(former);
        }
        let own = target.path.as_ref().and_then(|path| target.config_file.workspace.repository_path(path));
        let own = [own, target.robots.file().repository_path.clone()].into_iter().flatten();
        match target.standing {
            Standing::StandIn | Standing::Deleted => candidates.splice(..0, own).for_each(drop),
            Standing::Own | Standing::IfChanged => candidates.extend(own),
        }
        for path in candidates.into_iter().filter(|path| !path.starts_with("../")) {
            let path = self.former_name(&path);
            // No crawler asks for the new name, so the old file is gone, not moved.
            if target.is_misnamed() && !is_misnamed(path.rsplit('/').next().unwrap_or_default()) {
                continue;
            }
            let Some(robots) = self.robots_at(&path)? else { continue };
            then.robots_path = Some(path);
            if template_marker(robots.file()).is_some() && template_marker(target.robots.file()).is_none() {
                self.remarks.push(format!(
                    "{} is a template, so {} is not compared with it",
                    robots.file().name,
                    target.robots.file().name
                ));
            } else {
                then.version.robots = Some(robots);
            }
            break;
        }
        Ok(())
    }

    /// Decides what the sites that the commit lacks are compared with.
    fn place_newcomers(&mut self, sites: &mut [(&Target, &mut Then)], gone: &mut Vec<Gone>) -> Result<()> {
        let mut newcomers: Vec<_> =
            sites.iter_mut().filter(|(_, then)| then.version.robots.is_none()).collect();
        let mut could_have_moved = newcomers.iter_mut().filter(|(target, _)| !target.is_misnamed());
        if let ([_], Some((_, then)), None) = (&gone[..], could_have_moved.next(), could_have_moved.next()) {
            then.version.robots = gone.pop().map(|gone| gone.robots);
        }
        for (target, then) in newcomers.into_iter().filter(|(_, then)| then.version.robots.is_none()) {
            let snapshot = target.config_file.snapshot_path();
            let path = snapshot.as_ref().or(target.path.as_ref());
            let inside = path.and_then(|path| target.config_file.workspace.repository_path(path));
            // What git ignores is build output: it would be a first file in every run.
            let Some(inside) = inside else { continue };
            if self.git.is_ignored(&inside)? {
                continue;
            }
            let was_generated = then.version.config.is_some()
                || then.robots_path.is_some()
                || target.standing == Standing::StandIn;
            let folder = inside.rsplit_once('/').map_or("", |(folder, _)| folder);
            if snapshot.is_some()
                || target.is_misnamed()
                || !was_generated && !self.git.has_folder(&self.commit, folder)?
            {
                then.is_new = true;
            } else if !was_generated || self.git.is_tracked(&inside)? {
                then.version.robots = Some(committed(self.revision, &inside, Vec::new()));
            }
        }
        Ok(())
    }

    fn former_name(&self, path: &str) -> String {
        let rename = self.departures.iter().find(|departure| departure.renamed_to.as_deref() == Some(path));
        rename.map_or(path, |departure| &departure.path).to_owned()
    }

    fn exists_now(&mut self, path: &str) -> Result<bool> {
        match self.cx.staged.get() {
            Some(tree) => Ok(self.git.read(tree, path)?.is_some()),
            // On macOS and Windows `robots.txt` would also find `Robots.txt`.
            None => {
                let path = self.root.join(path);
                let siblings = path.parent().and_then(|folder| folder.read_dir().ok());
                Ok(siblings.into_iter().flatten().flatten().any(|entry| entry.path() == path))
            }
        }
    }

    fn robots_at(&mut self, path: &str) -> Result<Option<Arc<Robots>>> {
        Ok(self.git.read(&self.commit, path)?.map(|bytes| committed(self.revision, path, bytes)))
    }

    fn config_at(&mut self, path: &str) -> Result<Option<Arc<Config>>> {
        let Some(bytes) = self.git.read(&self.commit, path)? else { return Ok(None) };
        let file = file_at(self.revision, path, bytes);
        let config = Config::read(&file).ok().map(Arc::new);
        if config.is_none() {
            self.remarks
                .push(format!("{} has mistakes, so today's entries are not compared with it", file.name));
        }
        Ok(config)
    }
}

fn committed(revision: &str, path: &str, bytes: Vec<u8>) -> Arc<Robots> {
    Arc::new(Robots::new(file_at(revision, path, bytes)).with_provenance(Provenance::Committed))
}

/// Both paths count from the repository's root.
fn beside(config: &str, file: &str) -> String {
    slashed(&tidy(&Path::new(config).with_file_name("").join(file)))
}
