//! Files at a git revision. A name reaches git on its standard input or behind a commit's id, so none is ever taken for an option.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout};

use anyhow::{Context, Result, bail, ensure};

use super::command::{Running, command};
use crate::cli::io::workspace::{SIZE_LIMIT, read_limited};

/// One `git cat-file` that answers every question about a repository.
pub struct Git {
    pub(super) folder: PathBuf,
    child: Child,
    output: BufReader<ChildStdout>,
}

/// The full id of a commit or a tree.
#[derive(Clone, PartialEq, Eq)]
pub struct Revision(pub String);

struct Object {
    id: String,
    bytes: Vec<u8>,
}

impl Git {
    pub(super) fn run(&self, arguments: &[&str]) -> Result<Running> {
        Running::start(&self.folder, arguments)
    }

    pub fn blob(&mut self, id: &str) -> Result<Option<Vec<u8>>> {
        Ok(self.object(id, "blob")?.map(|blob| blob.bytes))
    }

    pub fn has_folder(&mut self, revision: &Revision, path: &str) -> Result<bool> {
        Ok(self.object(&format!("{}:{path}", revision.0), "tree")?.is_some()
            || self.id_of(&format!("{}:{path}", revision.0))?.is_some())
    }

    pub fn open(folder: &Path) -> Result<Self> {
        let mut child = command(folder, &["cat-file", "--batch", "--follow-symlinks"])
            .spawn()
            .context("cannot run git")?;
        let output = BufReader::new(child.stdout.take().context("cannot read from git")?);
        Ok(Self { folder: folder.to_owned(), child, output })
    }

    fn object(&mut self, name: &str, kind: &str) -> Result<Option<Object>> {
        ensure!(
            !name.contains(char::is_control),
            "a revision or path for git cannot hold a control character"
        );
        // If git has quit already, its own message says why.
        _ = self.child.stdin.as_mut().map(|input| input.write_all(format!("{name}\n").as_bytes()));
        let mut header = String::new();
        if self.output.read_line(&mut header)? == 0 {
            let why = self.child.stderr.take().map(std::io::read_to_string).transpose()?;
            bail!("git failed: {}", why.unwrap_or_default().lines().next().unwrap_or_default());
        }
        // Every answer but `missing` and `ambiguous` ends in the size of a body, which a line end follows.
        let Some((about, Ok(size))) =
            header.trim_end().rsplit_once(' ').map(|(about, size)| (about, size.parse::<u64>()))
        else {
            return Ok(None);
        };
        let bytes = read_limited((&mut self.output).take(size), SIZE_LIMIT, 0)
            .with_context(|| format!("cannot read {name}"))?;
        ensure!(
            bytes.len() as u64 == size && self.output.skip_until(b'\n')? == 1,
            "git gave only part of {name}"
        );
        Ok(about
            .split_once(' ')
            .filter(|(_, found)| *found == kind)
            .map(|(id, _)| Object { id: id.to_owned(), bytes }))
    }

    /// `None` for the `HEAD` of a repository with no commit yet.
    pub fn resolve(&mut self, revision: &str) -> Result<Option<Revision>> {
        match self.object(&format!("{revision}^{{commit}}"), "commit")? {
            None if revision != "HEAD" => bail!(
                "git has no revision `{revision}`\nhelp: a shallow clone, as CI makes, holds one commit; fetch the base first, as in `git fetch --depth=1 origin main`"
            ),
            commit => Ok(commit.map(|commit| Revision(commit.id))),
        }
    }

    /// `path` counts from the repository's root.
    pub fn read(&mut self, revision: &Revision, path: &str) -> Result<Option<Vec<u8>>> {
        let name = format!("{}:{path}", revision.0);
        let blob = self.object(&name, "blob")?;
        // git says `missing` as well for a file that the commit lists but a partial or damaged clone lacks.
        if blob.is_none() {
            if let Some(bytes) = self.read_in_submodule(revision, path)? {
                return Ok(Some(bytes));
            }
            let is_lost = match self.id_of(&name)? {
                Some(id) => self.run(&["cat-file", "-e", &id])?.answer().ok().flatten().is_none(),
                None => false,
            };
            ensure!(
                !is_lost,
                "this clone lacks the contents of {path}\nhelp: fetch the revision without `--filter`"
            );
        }
        Ok(blob.map(|blob| blob.bytes))
    }

    fn id_of(&self, name: &str) -> Result<Option<String>> {
        Ok(self.run(&["rev-parse", "--verify", "--quiet", name])?.answer()?.map(|id| id.trim().to_owned()))
    }

    /// The file at the commit that `revision` pins its submodule to.
    fn read_in_submodule(&self, revision: &Revision, path: &str) -> Result<Option<Vec<u8>>> {
        let mut splits = path.match_indices('/').map(|(at, _)| (&path[..at], &path[at + 1..]));
        let is_submodule = |folder: &str| {
            !folder.ends_with('.')
                && !self.folder.join(folder).is_symlink()
                && self.folder.join(folder).join(".git").exists()
        };
        let Some((folder, inner)) = splits.find(|(folder, _)| is_submodule(folder)) else { return Ok(None) };
        let Some(pinned) = self.id_of(&format!("{}:{folder}", revision.0))? else { return Ok(None) };
        let mut submodule = Self::open(&self.folder.join(folder))?;
        let commit =
            submodule.resolve(&pinned).with_context(|| format!("cannot read the submodule {folder}"))?;
        commit.map_or(Ok(None), |commit| submodule.read(&commit, inner))
    }
}

impl Drop for Git {
    fn drop(&mut self) {
        // It may be stuck writing an object that was too large to read.
        _ = (self.child.kill(), self.child.wait());
    }
}
