//! Files at a git revision. A name reaches git on its standard input or behind a commit's id, so none is ever taken for an option.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use foldhash::HashMap;

use super::{SIZE_LIMIT, read_limited};

/// One `git cat-file` that answers every question about a repository.
pub struct Git {
    folder: PathBuf,
    child: Child,
    output: BufReader<ChildStdout>,
    /// By revision, the former name of each renamed path.
    renames: HashMap<String, HashMap<String, String>>,
}

/// A commit's full id.
pub struct Revision(String);

struct Object {
    id: String,
    bytes: Vec<u8>,
}

fn command(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    // A committed folder can pose as a bare repository, whose settings could name a program to run.
    command.args(["-c", "safe.bareRepository=explicit", "-c", "core.fsmonitor=false"]);
    command
        .current_dir(folder)
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

/// Starts to list the robots and expectations files below `folder` that git tracks against its ignore rules.
/// Where git cannot run, there are none.
pub fn tracked_though_ignored(folder: &Path) -> impl FnOnce() -> Vec<PathBuf> {
    let arguments =
        ["ls-files", "-z", "--cached", "--ignored", "--exclude-standard", "--", ":(icase)*robot*"];
    let child = command(folder, &arguments).spawn();
    move || {
        let names = child.and_then(Child::wait_with_output).map(|output| output.stdout).unwrap_or_default();
        String::from_utf8_lossy(&names).split_terminator('\0').map(|name| folder.join(name)).collect()
    }
}

impl Git {
    pub fn open(folder: &Path) -> Result<Self> {
        let mut child = command(folder, &["cat-file", "--batch", "--follow-symlinks"])
            .spawn()
            .context("cannot run git")?;
        let output = BufReader::new(child.stdout.take().context("cannot read from git")?);
        Ok(Self { folder: folder.to_owned(), child, output, renames: HashMap::default() })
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
            let id = self.id_of(&name)?;
            let is_lost =
                !id.is_empty() && !command(&self.folder, &["cat-file", "-e", &id]).output()?.status.success();
            ensure!(
                !is_lost,
                "this clone lacks the contents of {path}\nhelp: fetch the revision without `--filter`"
            );
        }
        Ok(blob.map(|blob| blob.bytes))
    }

    /// Empty if there is no such object.
    fn id_of(&self, name: &str) -> Result<String> {
        let id = command(&self.folder, &["rev-parse", "--verify", "--quiet", name]).output()?.stdout;
        Ok(String::from_utf8_lossy(id.trim_ascii()).into_owned())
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
        let pinned = self.id_of(&format!("{}:{folder}", revision.0))?;
        if pinned.is_empty() {
            return Ok(None);
        }
        let mut submodule = Self::open(&self.folder.join(folder))?;
        let commit =
            submodule.resolve(&pinned).with_context(|| format!("cannot read the submodule {folder}"))?;
        commit.map_or(Ok(None), |commit| submodule.read(&commit, inner))
    }

    /// The files named robots.txt that `revision` holds below the folder `below`, and the work tree does not.
    pub fn deleted_robots(&self, revision: &Revision, below: &Path) -> Result<Vec<PathBuf>> {
        let arguments = [
            "diff-index",
            "-z",
            "--name-only",
            "--relative",
            "--diff-filter=D",
            &revision.0,
            "--",
            ":(glob)**/robots.txt",
        ];
        let names = command(&self.folder.join(below), &arguments).output()?.stdout;
        Ok(String::from_utf8_lossy(&names).split_terminator('\0').map(PathBuf::from).collect())
    }

    /// The name that `path` had at `revision`, if git sees a rename.
    pub fn former_name(&mut self, revision: &Revision, path: &str) -> Result<Option<String>> {
        if !self.renames.contains_key(&revision.0) {
            let arguments = ["diff-index", "-M", "-z", "--name-status", "--diff-filter=R", &revision.0, "--"];
            let output = command(&self.folder, &arguments).output()?;
            let text = String::from_utf8_lossy(&output.stdout);
            let fields: Vec<&str> = text.split('\0').collect();
            let renames = fields.chunks_exact(3).map(|rename| (rename[2].to_owned(), rename[1].to_owned()));
            self.renames.insert(revision.0.clone(), renames.collect());
        }
        Ok(self.renames[&revision.0].get(path).cloned())
    }
}

impl Drop for Git {
    fn drop(&mut self) {
        // It may be stuck writing an object that was too large to read.
        _ = (self.child.kill(), self.child.wait());
    }
}
