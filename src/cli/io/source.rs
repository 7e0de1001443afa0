//! What an argument names.

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use url::Url;

use crate::common::address;
use crate::robots::robots_url;

/// A robots.txt named on the command line.
#[derive(Clone, Debug)]
pub enum Source {
    Path(PathBuf),
    Stdin,
    Url(Url),
    /// With no path, the file under check.
    Git {
        revision: String,
        path: Option<String>,
    },
}

impl Source {
    /// The file on disk, if it is one. A folder stands for its robots.txt.
    pub fn local_file(&self) -> Option<PathBuf> {
        let Self::Path(path) = self else { return None };
        Some(if path.is_dir() { path.join("robots.txt") } else { path.clone() })
    }

    pub fn parse(argument: &std::path::Path) -> Result<Self> {
        Ok(match argument.to_str() {
            Some("-") => Self::Stdin,
            Some(text) if address::is_absolute_url(text) => {
                Self::Url(robots_url(text).map_err(|why| anyhow!(why))?)
            }
            Some(text) if let Some(rest) = text.strip_prefix("git:") => {
                let (revision, path) = rest
                    .split_once(':')
                    .map_or((rest, None), |(revision, path)| (revision, Some(path.to_owned())));
                if revision.is_empty() {
                    bail!("`{text}` names no revision; write `git:REV:PATH`");
                }
                Self::Git { revision: revision.to_owned(), path }
            }
            _ => Self::Path(argument.to_owned()),
        })
    }
}
