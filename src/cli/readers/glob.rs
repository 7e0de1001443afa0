//! Finds the files and folders that an item of `urls` names.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use globset::GlobBuilder;

use super::folder::walk;
use crate::cli::io::{Workspace, tidy};

/// The paths that `pattern` matches, from `base`. A path that exists, or has no wildcard, stands for itself.
pub fn expand_glob(workspace: &Workspace, base: &Path, pattern: &str) -> Result<Vec<PathBuf>> {
    let Some(wildcard) = pattern.find(['*', '?', '[', '{']).filter(|_| !base.join(pattern).exists()) else {
        return Ok(vec![base.join(pattern)]);
    };
    let (literal, rest) = pattern.split_at(pattern[..wildcard].rfind('/').map_or(0, |slash| slash + 1));
    let glob = GlobBuilder::new(rest).literal_separator(true).build()?.compile_matcher();
    let (start, depth) = (base.join(literal), (!rest.contains("**")).then(|| rest.split('/').count()));
    let real = workspace.confine(&start)?;
    let mut paths: Vec<PathBuf> = Vec::new();
    for entry in walk(&real, depth).skip(1) {
        let entry = entry.with_context(|| format!("cannot search {}", start.display()))?;
        let inner = entry.path().strip_prefix(&real)?;
        let path = tidy(&start.join(inner));
        if glob.is_match(inner) && !paths.last().is_some_and(|folder| path.starts_with(folder)) {
            paths.push(path);
        }
    }
    anyhow::ensure!(!paths.is_empty(), "`{pattern}` matches no file");
    Ok(paths)
}
