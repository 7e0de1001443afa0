//! The sites of one run.

use std::path::PathBuf;

use anyhow::{Result, anyhow};

use super::target::{Presence, Role, Target};
use super::tree::Tree;
use crate::checks::lints::BUILD_HELP;
use crate::cli::settings::Settings;
use crate::common::words::list;
use crate::finding::Diagnostic;

#[derive(Default)]
pub struct Selection {
    pub tree: Tree,
    pub sites: Vec<Target>,
    /// The folders that were searched. A site that one of them has lost is a change.
    pub searched: Vec<PathBuf>,
    /// About files that are no site's, such as a template that is skipped.
    pub findings: Vec<Diagnostic>,
    pub remarks: Vec<String>,
    /// Code and templates that produce a robots.txt.
    pub generators: Vec<String>,
}

impl Selection {
    /// Drops the files that are checked only if they changed. The hook says nothing of them.
    pub fn drop_unchanged(&mut self) {
        let dropped = self.sites.extract_if(.., |target| target.role == Role::IfChanged);
        let names: Vec<String> = dropped.map(|target| target.name().to_owned()).collect();
        if !names.is_empty() && self.tree.is_working_copy() {
            self.remarks
                .push(format!("not checked, since no expectations file points there: {}", list(&names, 4)));
        }
    }

    /// Nothing to check is not a pass.
    pub fn ensure_any(&self) -> Result<()> {
        if self.sites.is_empty() { Err(nothing_found(&self.generators)) } else { Ok(()) }
    }

    /// What `accept`, with or without `--prune`, must be given to see `target` as this run does.
    pub fn accept_flags(&self, settings: &Settings, target: &Target) -> String {
        let must_be_named = self.sites.len() > 1 || matches!(target.presence, Presence::NotFound(_));
        match &target.config_file.path {
            Some(config) if must_be_named => settings.flags_for_site(config, target.stand_in()),
            _ => settings.flags(),
        }
    }
}

/// `generators` are the templates and code that were found in its place.
pub fn nothing_found(generators: &[String]) -> anyhow::Error {
    if generators.is_empty() {
        return anyhow!(
            "found no robots.txt and no robotslint.yaml\nhelp: name a file that git ignores, as in `dist/robots.txt`, or a URL"
        );
    }
    anyhow!(
        "found no robots.txt, only a template or code that generates one: {}\nhelp: {BUILD_HELP}",
        list(generators, 4)
    )
}
