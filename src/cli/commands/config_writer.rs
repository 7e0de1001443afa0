//! Writes a site's expectations file, or gives it one.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};

use super::init;
use crate::cli::context::Context;
use crate::cli::sites::Target;
use crate::common::yaml::scalar;
use crate::config::{self, Config};

pub struct ConfigWriter<'a> {
    target: &'a Target,
    pub path: PathBuf,
    /// What the file starts with, if it is new.
    pub heading: String,
}

impl<'a> ConfigWriter<'a> {
    /// `named` is what `--config` gives. Other sites of the run are about to get the paths in `taken`.
    pub fn new(cx: &Context, target: &'a Target, named: Option<&Path>, taken: &[&Path]) -> Result<Self> {
        let path = match (&target.config_file.path, named) {
            (Some(own), _) => own.clone(),
            (None, Some(named)) => {
                ensure!(
                    !taken.contains(&named),
                    "several files have changes, and each needs its own expectations file\nhelp: name one, with --config"
                );
                named.to_owned()
            }
            (None, None) => free_path(target, taken)?,
        };
        let heading = target.path().map_or_default(|robots| {
            format!("robots: {}\n\n", scalar(&cx.workspace.path_from(&path, robots)))
        });
        Ok(Self { target, path, heading })
    }

    /// Fails if [`Self::write`] would refuse.
    pub fn ensure_writable(&self, cx: &Context) -> Result<()> {
        match &self.target.config().file {
            None => ensure!(
                !self.heading.is_empty(),
                "the source is no local file, so name the expectations file with --config"
            ),
            Some(old) => ensure!(
                cx.workspace.read_named(&self.path, config::SIZE_LIMIT)?.bytes == old.bytes,
                "{} is not UTF-8, or was just edited",
                old.name
            ),
        }
        Ok(())
    }

    pub fn write(&self, cx: &Context, amended: &Config) -> Result<()> {
        let Some(new) = &amended.file else { return Ok(()) };
        self.ensure_writable(cx)?;
        match self.target.config().file {
            Some(_) => cx.workspace.replace(&self.path, &new.bytes),
            None => init::create(cx, &self.path, &new.text(0..new.bytes.len())),
        }
    }
}

/// It stays out of the folder that is served.
fn free_path(target: &Target, taken: &[&Path]) -> Result<PathBuf> {
    let folder = target.path().and_then(Path::parent).unwrap_or(Path::new(""));
    let words: Vec<_> = folder
        .iter()
        .map(|part| part.to_string_lossy())
        .filter(|part| !part.starts_with(['.', '/']))
        .collect();
    let for_folder =
        format!("robotslint.{}.yaml", if words.is_empty() { "site".into() } else { words.join("-") });
    let is_free = |path: &PathBuf| {
        !taken.contains(&path.as_path()) && !path.exists() && !path.with_extension("yml").exists()
    };
    let mut paths = [config::DEFAULT_NAME, &for_folder].map(PathBuf::from).into_iter();
    paths
        .find(is_free)
        .context("found no free name for a new expectations file\nhelp: name one with --config")
}
