//! Files at a git revision. Names reach git on its standard input, so none is ever taken for an option.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use super::{SIZE_LIMIT, read_limited};

pub struct Git<'a> {
    pub folder: &'a Path,
}

/// A commit's full id.
pub struct Revision(String);

struct Object {
    id: String,
    bytes: Vec<u8>,
}

impl Git<'_> {
    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.current_dir(self.folder).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn object(&self, name: &str, kind: &str) -> Result<Option<Object>> {
        ensure!(!name.contains(char::is_control), "a revision or path for git cannot hold a control character");
        let mut git = self.command(&["cat-file", "--batch", "--follow-symlinks"]).spawn().context("cannot run git")?;
        // If git has quit already, its own message says why.
        _ = git.stdin.take().map(|mut input| writeln!(input, "{name}"));
        let mut output = BufReader::new(git.stdout.take().context("cannot read from git")?);
        let mut header = String::new();
        output.read_line(&mut header)?;
        let object = match header.split_whitespace().collect::<Vec<_>>()[..] {
            [id, found, size] if found == kind && size != "missing" => {
                let size: u64 = size.parse()?;
                let bytes = read_limited(std::io::Read::take(&mut output, size), SIZE_LIMIT, 0).with_context(|| format!("cannot read {name}"))?;
                ensure!(bytes.len() as u64 == size, "git gave only part of {name}");
                Some(Object { id: id.to_owned(), bytes })
            }
            _ => None,
        };
        std::io::copy(&mut output, &mut std::io::sink())?;
        let ended = git.wait_with_output()?;
        if !ended.status.success() {
            bail!("git failed: {}", String::from_utf8_lossy(&ended.stderr).trim());
        }
        Ok(object)
    }

    /// `None` for the `HEAD` of a repository with no commit yet.
    pub fn resolve(&self, revision: &str) -> Result<Option<Revision>> {
        match self.object(&format!("{revision}^{{commit}}"), "commit")? {
            None if revision != "HEAD" => bail!(
                "git has no revision `{revision}`\nhelp: a shallow clone, as CI makes, holds one commit; fetch the base first, as in `git fetch --depth=1 origin main`"
            ),
            commit => Ok(commit.map(|commit| Revision(commit.id))),
        }
    }

    /// `path` counts from the repository's root.
    pub fn read(&self, revision: &Revision, path: &str) -> Result<Option<Vec<u8>>> {
        Ok(self.object(&format!("{}:{path}", revision.0), "blob")?.map(|blob| blob.bytes))
    }

    /// The name that `path` had at `revision`, if git sees a rename.
    pub fn former_name(&self, revision: &Revision, path: &str) -> Result<Option<String>> {
        let output = self.command(&["diff-index", "-M", "-z", "--name-status", "--diff-filter=R", &revision.0, "--"]).output()?;
        let text = String::from_utf8_lossy(&output.stdout);
        let fields: Vec<&str> = text.split('\0').collect();
        Ok(fields.chunks_exact(3).find(|rename| rename[2] == path).map(|rename| rename[1].to_owned()))
    }
}
