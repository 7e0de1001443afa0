//! Starts git, and turns its failure into an error.

use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, bail};

use crate::cli::io::workspace::repository_above;

/// Git sets these for a hook. They describe the hook's repository, and would mislead git in a submodule.
const LOCATIONS: [&str; 5] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_INDEX_FILE"];

pub fn command(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    // A committed folder can pose as a bare repository, whose settings could name a program to run.
    command.args(["-c", "safe.bareRepository=explicit", "-c", "core.fsmonitor=false"]);
    // A setting could turn `:(glob)` into a file's name, and so every search into an empty one.
    command.env_remove("GIT_LITERAL_PATHSPECS");
    let root_of = |folder: &Path| repository_above(&folder.canonicalize().ok()?).map(Path::to_owned);
    if let Some(root) = root_of(folder) {
        for name in LOCATIONS {
            command.env_remove(name);
        }
        // `git commit --all` stages into an index of its own.
        let index = std::env::var_os("GIT_INDEX_FILE").and_then(|index| std::path::absolute(index).ok());
        if let Some(index) = index.filter(|_| root_of(Path::new(".")) == Some(root)) {
            command.env("GIT_INDEX_FILE", index);
        }
    }
    command
        .current_dir(folder)
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

/// A git that has been started, so that other work can go on beside it.
pub struct Running(Child);

impl Running {
    pub fn start(folder: &Path, arguments: &[&str]) -> Result<Self> {
        command(folder, arguments).spawn().map(Self).context("cannot run git")
    }

    /// Its output, or `None` for exit code 1, by which some commands answer no.
    pub fn answer(self) -> Result<Option<String>> {
        let output = self.0.wait_with_output()?;
        match output.status.code() {
            Some(0) => Ok(Some(String::from_utf8_lossy_owned(output.stdout))),
            Some(1) => Ok(None),
            _ => bail!(
                "git failed: {}",
                String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or_default()
            ),
        }
    }

    pub fn output(self) -> Result<String> {
        self.answer()?.context("git failed with exit code 1")
    }
}
