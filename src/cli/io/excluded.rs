//! `--exclude`.

use std::path::Path;

use anyhow::{Context, Result};
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::workspace::tidy;

/// Matches a path, or any folder above it, against `--exclude`. A glob with no slash matches at any depth.
#[derive(Clone, Debug, Default)]
pub struct Excluded(GlobSet);

impl Excluded {
    pub fn new(globs: &[String]) -> Result<Self> {
        let mut set = GlobSetBuilder::new();
        for glob in globs {
            let bare = glob.trim_start_matches("./").trim_end_matches('/');
            let anchored = if bare.contains('/') {
                bare.trim_start_matches('/').to_owned()
            } else {
                format!("**/{bare}")
            };
            set.add(
                GlobBuilder::new(&anchored).literal_separator(true).build().context("invalid --exclude")?,
            );
        }
        Ok(Self(set.build()?))
    }

    pub fn covers(&self, path: &Path) -> bool {
        !self.0.is_empty() && tidy(path).ancestors().any(|ancestor| self.0.is_match(ancestor))
    }
}
