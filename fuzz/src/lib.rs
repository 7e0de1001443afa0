//! Drives the command line on files in a temporary folder, since the library keeps the rest private.

use std::ffi::OsString;
use std::process::ExitCode;

/// The exit code when nothing could be checked.
pub const TROUBLE: u8 = 2;

/// It lies outside any repository, so the paths in an expectations file are confined to it.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn with(files: &[(&str, &[u8])]) -> Self {
        let folder = tempfile::tempdir().expect("a temporary folder");
        for (name, bytes) in files {
            std::fs::write(folder.path().join(name), bytes).expect("room for a file");
        }
        Self(folder)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).expect("the file is there")
    }

    /// Runs arguments that are parted by spaces, in which `@` stands for this folder.
    pub fn run(&self, line: &str) -> ExitCode {
        assert!(
            line.starts_with("diff ") || line.contains(" --offline"),
            "a fuzzed input must not be fetched"
        );
        let folder = format!("{}/", self.0.path().display());
        let arguments = line.split(' ').map(|argument| OsString::from(argument.replace('@', &folder)));
        robotslint::run(std::iter::once("robotslint".into()).chain(arguments))
    }
}

/// The input cut at its first form feeds, so that one input holds several files.
pub fn parts<const N: usize>(input: &[u8]) -> [&[u8]; N] {
    let mut parts = input.splitn(N, |&byte| byte == b'\x0C');
    std::array::from_fn(|_| parts.next().unwrap_or_default())
}
