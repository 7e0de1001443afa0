//! What differs between a commit, the index and the working tree. Paths count from the repository's root.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::command::Running;
use super::objects::{Git, Revision};
use crate::cli::io::workspace::root_above;

/// Takes in every name of a robots.txt, a misnamed one or an expectations file.
const ROBOTS_NAMES: &str = ":(icase)*rob*t*";

/// A file that a commit has, and the present lacks.
#[derive(Clone)]
pub struct Departure {
    pub path: String,
    /// If git sees a rename.
    pub renamed_to: Option<String>,
}

/// What the next commit would change.
pub struct Staged {
    pub changed: Vec<String>,
    /// Whether a link or a submodule is among them, which can change a file of any other name.
    pub has_indirect_change: bool,
    /// The robots and expectations files in the index.
    pub files: Vec<StagedFile>,
}

pub struct StagedFile {
    pub path: String,
    /// `None` for a link.
    pub blob: Option<String>,
}

const LINK: &str = "120000";
const SUBMODULE: &str = "160000";

/// Starts to list the files below `folder` that git tracks against its ignore rules.
/// Without git, as in a build container, the walk of the folder must do.
pub fn tracked_though_ignored(folder: &Path) -> impl FnOnce() -> Result<Vec<PathBuf>> {
    // From the root, since the folder itself could pose as a repository.
    let real = folder.canonicalize().unwrap_or_default();
    let root = root_above(&real);
    let running = Running::start(
        &root,
        &["ls-files", "-z", "--cached", "--ignored", "--exclude-standard", "--", ROBOTS_NAMES],
    );
    move || {
        let Ok(running) = running else { return Ok(Vec::new()) };
        let below = |name: &str| Some(folder.join(root.join(name).strip_prefix(&real).ok()?));
        Ok(running.output()?.split_terminator('\0').filter_map(below).collect())
    }
}

impl Git {
    /// The robots and expectations files that `commit` has, and that `staged` or else the working tree lacks.
    pub fn departures(&self, commit: &Revision, staged: Option<&Revision>) -> Result<Vec<Departure>> {
        let mut arguments = vec![if staged.is_some() { "diff-tree" } else { "diff-index" }];
        arguments.extend(["-r", "-M", "-z", "--name-status", "--diff-filter=DR", &commit.0]);
        arguments.extend(staged.map(|tree| tree.0.as_str()));
        arguments.extend(["--", ROBOTS_NAMES]);
        let output = self.run(&arguments)?.output()?;
        let (mut fields, mut departures) = (output.split_terminator('\0'), Vec::new());
        while let (Some(status), Some(path)) = (fields.next(), fields.next()) {
            let renamed_to = if status.starts_with('R') { fields.next().map(String::from) } else { None };
            departures.push(Departure { path: path.to_owned(), renamed_to });
        }
        Ok(departures)
    }

    pub fn is_tracked(&self, path: &str) -> Result<bool> {
        Ok(!self.run(&["ls-files", "-z", "--recurse-submodules", "--", &literal(path)])?.output()?.is_empty())
    }

    pub fn is_ignored(&self, path: &str) -> Result<bool> {
        let arguments =
            ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", &literal(path)];
        Ok(!self.run(&arguments)?.output()?.is_empty())
    }

    /// Whether the working tree holds at `path`, a file or a folder, just what the index does.
    pub fn is_as_staged(&self, path: &str) -> Result<bool> {
        let unlike =
            self.run(&["ls-files", "-z", "--others", "--directory", "--modified", "--", &literal(path)])?;
        Ok(unlike.output()?.is_empty() && self.is_tracked(path)?)
    }

    /// Reads no file, since this runs on every commit.
    pub fn staged(&self) -> Result<Staged> {
        let arguments =
            ["diff", "--cached", "--raw", "-z", "--no-renames", "--no-relative", "--ignore-submodules=none"];
        let (changes, files) =
            (self.run(&arguments)?, self.run(&["ls-files", "-z", "--stage", "--", ROBOTS_NAMES])?);
        let (changes, files) = (changes.output()?, files.output()?);
        let mut staged = Staged { changed: Vec::new(), has_indirect_change: false, files: Vec::new() };
        let mut fields = changes.split_terminator('\0');
        // `:OLD_MODE NEW_MODE OLD_ID NEW_ID STATUS`, then the path.
        while let (Some(about), Some(path)) = (fields.next(), fields.next()) {
            staged.has_indirect_change |=
                about.split([':', ' ']).take(3).any(|mode| mode == LINK || mode == SUBMODULE);
            staged.changed.push(path.to_owned());
        }
        // `MODE ID STAGE`, a tab, and the path.
        for (about, path) in files.split_terminator('\0').filter_map(|entry| entry.split_once('\t')) {
            let blob =
                about.split(' ').nth(1).filter(|_| !about.starts_with(LINK) && !about.starts_with(SUBMODULE));
            staged.files.push(StagedFile { path: path.to_owned(), blob: blob.map(String::from) });
        }
        Ok(staged)
    }

    /// The index as a tree, in which links and submodules can be followed as in a commit.
    pub fn staged_tree(&self) -> Result<Revision> {
        Ok(Revision(self.run(&["write-tree"])?.output()?.trim().to_owned()))
    }

    /// Where HEAD, with all that is being merged into it, parted from `commit`. A shallow clone may lack that.
    pub fn merge_base(&mut self, commit: &Revision) -> Result<Option<Revision>> {
        let Some(head) = self.resolve("HEAD")?.filter(|head| head != commit) else { return Ok(None) };
        let merged = self.merge_heads()?;
        let mut arguments = vec!["merge-base", "--end-of-options", &commit.0, &head.0];
        arguments.extend(merged.iter().map(String::as_str));
        Ok(self.run(&arguments)?.answer()?.map(|id| Revision(id.trim().to_owned())))
    }

    /// The latest commits up to `HEAD` that changed the file at `path`, from the repository's root.
    pub fn commits_touching(&mut self, path: &str) -> Result<Vec<Revision>> {
        if self.resolve("HEAD")?.is_none() {
            return Ok(Vec::new());
        }
        let ids = self
            .run(&[
                "rev-list",
                "--max-count=200",
                "--full-history",
                "HEAD",
                "--",
                &format!(":(literal){path}"),
            ])?
            .output()?;
        Ok(ids.lines().map(|id| Revision(id.to_owned())).collect())
    }

    /// The commits that are being merged into `HEAD`.
    pub fn merge_heads(&self) -> Result<Vec<String>> {
        // Git runs the pre-merge-commit hook before it writes MERGE_HEAD, but names each head in a variable.
        let names = std::env::vars_os()
            .filter_map(|(name, _)| Some(name.to_str()?.strip_prefix("GITHEAD_")?.to_owned()));
        let mut heads: Vec<String> =
            names.filter(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit())).collect();
        if heads.is_empty() {
            let path = self.run(&["rev-parse", "--git-path", "MERGE_HEAD"])?.output()?;
            let listed = std::fs::read_to_string(self.folder.join(path.trim_end())).unwrap_or_default();
            heads.extend(listed.lines().map(String::from));
        }
        heads.sort();
        Ok(heads)
    }
}

fn literal(path: &str) -> String {
    format!(":(literal){}", if path.is_empty() { "." } else { path })
}
