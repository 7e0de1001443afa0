//! One robots.txt with its expectations file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};

use super::Context;
use crate::checks;
use crate::cli::io::{Live, SIZE_LIMIT, Workspace, shown};
use crate::common::file::{File, Place};
use crate::common::side::Side;
use crate::config::{self, Config};
use crate::finding::{Check, Diagnostic};
use crate::review::copies;
use crate::robots::{Robots, is_misnamed};

/// Errors in expectations files, each at its place.
#[derive(Debug)]
pub struct Mistakes(pub Vec<Diagnostic>);

impl std::fmt::Display for Mistakes {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("an expectations file has mistakes")
    }
}

impl std::error::Error for Mistakes {}

/// An expectations file, or the default for a site that has none.
pub struct ConfigFile {
    pub config: Config,
    pub path: Option<PathBuf>,
    /// What the paths in it must stay inside.
    pub workspace: Workspace,
}

/// How a file came to be checked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    /// It is the site's file.
    Own,
    /// Another file or a URL is checked in place of `robots`.
    StandIn,
    /// It is checked only if it differs from the base's.
    IfChanged,
    /// The base has it and now it is gone, so it counts as empty.
    Deleted,
}

pub struct Target {
    pub config_file: Arc<ConfigFile>,
    pub robots: Arc<Robots>,
    /// `None` for a URL, standard input or a revision.
    pub path: Option<PathBuf>,
    pub standing: Standing,
    pub snapshot: Option<Arc<File>>,
    /// What was found on the way to the file.
    pub findings: Vec<Diagnostic>,
}

impl ConfigFile {
    pub fn none(workspace: Workspace) -> Arc<Self> {
        Arc::new(Self { config: Config::default(), path: None, workspace })
    }

    pub fn read(cx: &Context, path: &Path) -> Result<Arc<Self>> {
        Self::parse(cx, path, &cx.workspace.read_named(path, config::SIZE_LIMIT)?)
    }

    pub fn parse(cx: &Context, path: &Path, file: &Arc<File>) -> Result<Arc<Self>> {
        let config = Config::read(file).map_err(Mistakes)?;
        Ok(Arc::new(Self { config, path: Some(path.to_owned()), workspace: cx.workspace.of(path) }))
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

    /// Whether `robots` or `snapshot` is the file at `real`.
    pub fn points_at(&self, real: &Path) -> bool {
        [self.robots_path(), self.snapshot_path()]
            .into_iter()
            .flatten()
            .any(|path| path.canonicalize().is_ok_and(|own| own == real))
    }

    /// Whether it asks nothing of its site, and names no copy or page of it.
    pub fn only_accepts_removals(&self) -> bool {
        let Config { entries, signals, live, urls, snapshot, accepts, .. } = &self.config;
        let asks_nothing = entries.is_empty() && signals.is_empty();
        let names_nothing = live.is_empty() && urls.is_empty() && snapshot.is_none();
        asks_nothing
            && names_nothing
            && !accepts.is_empty()
            && accepts.iter().all(|accept| accept.side == Side::Old)
    }

    pub fn read_inside(&self, path: &Path) -> Result<Arc<File>> {
        self.workspace.read(path, &self.workspace.confine(path)?, SIZE_LIMIT)
    }

    /// The site with the file that `robots` names.
    pub fn target(self: Arc<Self>, cx: &Context) -> Result<Target> {
        if let Some(url) = &self.config.robots_url {
            return Target::fetched(cx, self.clone(), url);
        }
        let path = self.robots_path().unwrap_or_default();
        match self.read_inside(&path) {
            Ok(file) => Ok(Target::new(self, Arc::new(Robots::new(file)), Some(path))),
            Err(error) => Err(self.unreadable_robots(&format!("{error:#}")).into()),
        }
    }

    pub fn unreadable_robots(&self, why: &str) -> Mistakes {
        let place = match &self.config.robots {
            Some(robots) => self.config.place(&robots.span),
            None => Place::whole(&self.config.file.clone().unwrap_or_default()),
        };
        let help = "set `robots` to the file's path from here; if a build writes it, build first; if the site is gone, delete this file";
        Mistakes(vec![Diagnostic::new(Check::InvalidConfig, place, why).help(help)])
    }
}

impl Target {
    pub fn new(config_file: Arc<ConfigFile>, robots: Arc<Robots>, path: Option<PathBuf>) -> Self {
        let mut target =
            Self { config_file, robots, path, standing: Standing::Own, snapshot: None, findings: Vec::new() };
        if target.is_misnamed() {
            target.findings.push(checks::misplaced(target.robots.file(), "its name is not `robots.txt`"));
        }
        target
    }

    pub fn deleted(cx: &Context, config_file: Arc<ConfigFile>, path: PathBuf) -> Self {
        let file = File::new(path.to_string_lossy(), cx.repository_path(&path), Vec::new());
        Self {
            standing: Standing::Deleted,
            ..Self::new(config_file, Arc::new(Robots::new(file)), Some(path))
        }
    }

    pub fn fetched(cx: &Context, config_file: Arc<ConfigFile>, url: &url::Url) -> Result<Self> {
        let (robots, findings) = match cx.fetch(url) {
            Live::File(robots, findings) => (robots, findings),
            Live::Page { robots, finding, .. } if checks::unreadable_form(robots.file()).is_some() => {
                (robots, vec![finding])
            }
            Live::Missing { status, .. } => {
                bail!("{} does not exist (status {status}), so there is nothing to check", shown(url))
            }
            Live::Page { finding, .. } | Live::Unreachable(finding) => bail!(finding.message),
        };
        Ok(Self { findings, ..Self::new(config_file, robots, None) })
    }

    pub fn config(&self) -> &Config {
        &self.config_file.config
    }

    pub fn is_misnamed(&self) -> bool {
        self.path
            .as_deref()
            .and_then(Path::file_name)
            .is_some_and(|name| is_misnamed(&name.to_string_lossy()))
    }

    /// Holds the file to its snapshot. Where the two have the same lines, the snapshot is checked in its
    /// place, so that findings land on a file that reviewers see.
    pub fn compare_with_snapshot(&mut self) -> Result<()> {
        let (Some(key), Some(path)) = (&self.config().snapshot, self.config_file.snapshot_path()) else {
            return Ok(());
        };
        if !self.config_file.workspace.confine(&path)?.exists() {
            let finding = copies::snapshot_missing(self.config().place(&key.span), &key.value);
            self.findings.push(finding);
            return Ok(());
        }
        let snapshot = Arc::new(Robots::new(self.config_file.read_inside(&path)?));
        let stale = copies::snapshot_stale(self.config(), &snapshot, &self.robots)?;
        if stale.is_empty() && copies::have_same_lines(&snapshot, &self.robots) {
            self.robots = snapshot.clone();
        }
        self.findings.extend(stale);
        self.snapshot = Some(snapshot.file().clone());
        Ok(())
    }
}
