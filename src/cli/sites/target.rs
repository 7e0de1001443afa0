//! One robots.txt with its expectations file and its baselines.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use url::Url;

use super::config_file::ConfigFile;
use crate::checks::repository::copies;
use crate::checks::{self, repository};
use crate::cli::io::{Live, Source, shown};
use crate::common::file::File;
use crate::config::Config;
use crate::finding::{Check, Diagnostic};
use crate::robots::{Robots, is_misnamed};
use crate::site::Baselines;

/// Why a file is checked.
#[derive(Clone, PartialEq, Eq)]
pub enum Role {
    /// It is the site's file.
    Own,
    /// This argument is checked in place of `robots`.
    StandIn(PathBuf),
    /// It is checked only if it differs from the base's.
    IfChanged,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Read,
    /// The base has it and now it is gone, so it counts as empty.
    Deleted,
    /// Its host answers 404 or 410, so it counts as empty.
    NotFound(u16),
    /// Nothing is known of it, and the empty file in its place must not be judged.
    Unread,
}

pub struct Target {
    pub config_file: Arc<ConfigFile>,
    pub source: Source,
    pub role: Role,
    pub presence: Presence,
    pub robots: Arc<Robots>,
    pub snapshot: Option<Arc<Robots>>,
    /// The name of the generated file, where its snapshot is checked in its place.
    pub generated: Option<String>,
    pub baselines: Baselines,
    /// Whether the base rightly lacks it: its folder is new, or this is its first snapshot.
    pub is_new: bool,
    /// The live URLs that `--offline` left out.
    pub skipped: Vec<String>,
    /// What was found on the way to the file and its baselines.
    pub findings: Vec<Diagnostic>,
}

impl Target {
    pub fn new(config_file: Arc<ConfigFile>, source: Source, robots: Arc<Robots>) -> Self {
        let mut target = Self {
            config_file,
            source,
            role: Role::Own,
            presence: Presence::Read,
            robots,
            snapshot: None,
            generated: None,
            baselines: Baselines::default(),
            is_new: false,
            skipped: Vec::new(),
            findings: Vec::new(),
        };
        if target.is_misnamed() {
            target.findings.push(repository::misnamed(target.robots.file()));
        }
        target
    }

    pub fn deleted(config_file: Arc<ConfigFile>, path: &Path) -> Self {
        let file = File::new(path.to_string_lossy(), config_file.workspace.repository_path(path), Vec::new());
        let target = Self::new(config_file, Source::Path(path.to_owned()), Robots::new(file).into());
        Self { presence: Presence::Deleted, ..target }
    }

    /// It is unread until it gets its host's answer.
    pub fn hosted(config_file: Arc<ConfigFile>, url: &Url) -> Self {
        let robots = Robots::new(File::new(shown(url), None, Vec::new()));
        Self { presence: Presence::Unread, ..Self::new(config_file, Source::Url(url.clone()), robots.into()) }
    }

    pub fn receive(&mut self, answer: &Live) {
        let (presence, robots, findings) = match answer {
            Live::File(robots, findings) => (Presence::Read, robots, findings.clone()),
            Live::Missing { robots, status } => (Presence::NotFound(*status), robots, Vec::new()),
            Live::Page { robots, finding, .. } if checks::lints::unreadable_form(robots.file()).is_some() => {
                (Presence::Read, robots, vec![finding.clone()])
            }
            Live::Page { finding, .. } => return self.findings.push(repository::no_file_served(finding)),
            Live::Unreachable(finding) => return self.findings.push(repository::site_down(finding)),
        };
        (self.presence, self.robots) = (presence, robots.clone());
        self.findings.extend(findings);
    }

    /// For a command that cannot do without the file.
    pub fn ensure_read(&self) -> Result<()> {
        match self.unreachable() {
            Some(finding) if self.presence == Presence::Unread => bail!(finding.message.clone()),
            _ => Ok(()),
        }
    }

    pub fn config(&self) -> &Config {
        &self.config_file.config
    }

    pub fn name(&self) -> &str {
        &self.robots.file().name
    }

    /// `None` for a URL, standard input or a revision.
    pub fn path(&self) -> Option<&Path> {
        if let Source::Path(path) = &self.source { Some(path) } else { None }
    }

    pub fn url(&self) -> Option<&Url> {
        if let Source::Url(url) = &self.source { Some(url) } else { None }
    }

    pub fn stand_in(&self) -> Option<&PathBuf> {
        if let Role::StandIn(argument) = &self.role { Some(argument) } else { None }
    }

    pub fn is_misnamed(&self) -> bool {
        self.path().and_then(Path::file_name).is_some_and(|name| is_misnamed(&name.to_string_lossy()))
    }

    pub fn unreachable(&self) -> Option<&Diagnostic> {
        self.findings.iter().find(|finding| finding.check == Check::LiveUnreachable)
    }

    /// Whether its comparisons show which `accept` entries are stale.
    pub fn has_every_baseline(&self) -> bool {
        let stands_in = self
            .snapshot
            .as_ref()
            .zip(self.baselines.base.robots.as_ref())
            .is_some_and(|(snapshot, base)| Arc::ptr_eq(snapshot, base));
        self.skipped.is_empty() && self.unreachable().is_none() && self.baselines.has_file() && !stands_in
    }

    /// `None` if there is none, or it has not been written.
    pub fn read_snapshot(&self) -> Result<Option<Arc<Robots>>> {
        match self.config_file.snapshot_path() {
            Some(path) if self.config_file.workspace.confine(&path)?.exists() => {
                Ok(Some(Robots::new(self.config_file.read_inside(&path)?).into()))
            }
            _ => Ok(None),
        }
    }

    /// Reads the snapshot that the file is held to. Where the two have the same lines, the snapshot is checked in its
    /// place, so that findings land on a file that reviewers see.
    pub fn compare_with_snapshot(&mut self) -> Result<()> {
        let config = self.config_file.config.clone();
        let is_comparable = self.stand_in().is_none() && self.presence != Presence::Unread;
        let Some(key) = config.snapshot.as_ref().filter(|_| is_comparable) else { return Ok(()) };
        let Some(snapshot) = self.read_snapshot()? else {
            self.findings.push(copies::snapshot_missing(config.place(&key.span), &key.value));
            return Ok(());
        };
        if copies::are_interchangeable(&config, &snapshot, &self.robots) {
            self.generated = Some(self.name().to_owned());
            self.robots = snapshot.clone();
        }
        self.snapshot = Some(snapshot);
        Ok(())
    }
}
