//! A scratch repository to run programs in.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::measure::timed;

pub const BINARY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../target/release/robotslint");

/// Stays after the run, for a profiler.
pub struct Folder(pub PathBuf);

impl Folder {
    pub fn new(name: &str) -> Self {
        let name = name.replace(|c: char| !c.is_alphanumeric(), "-");
        let folder = Self(Path::new(env!("CARGO_MANIFEST_DIR")).join("../target/tmp/speed").join(name));
        _ = std::fs::remove_dir_all(&folder.0);
        std::fs::create_dir_all(&folder.0).unwrap();
        folder.git("init --quiet");
        folder
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.0.join(path).parent().unwrap()).unwrap();
        std::fs::write(self.0.join(path), bytes).unwrap();
    }

    /// If it is there.
    pub fn remove(&self, path: &str) {
        _ = std::fs::remove_file(self.0.join(path));
    }

    pub fn git(&self, arguments: &str) {
        assert!(self.command("git", arguments).status().unwrap().success(), "git {arguments}");
    }

    pub fn commit(&self) {
        self.git("add --all");
        self.git("-c user.name=bench -c user.email=bench@example.com -c gc.auto=0 commit --quiet -m all");
    }

    pub fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.0).args(arguments.split(' ')).env("no_proxy", "127.0.0.1");
        command
    }

    /// Seconds for one whole run of robotslint, whose output is rendered and thrown away.
    pub fn time(&self, arguments: &str) -> f64 {
        let mut command = self.command(BINARY, arguments);
        command.stdout(Stdio::null()).stderr(Stdio::null());
        timed(|| assert!(matches!(command.status().unwrap().code(), Some(0 | 1)), "{command:?} failed"))
    }

    /// The same for a peer, which may exit with an error for a broken link.
    pub fn time_peer(&self, program: &str, arguments: &str) -> f64 {
        let mut command = self.command(program, arguments);
        command.stdout(Stdio::null()).stderr(Stdio::null());
        timed(|| command.status().unwrap_or_else(|error| panic!("cannot run {program}: {error}")))
    }

    /// The peak resident memory of one run of robotslint, by GNU time.
    pub fn memory(&self, arguments: &str) -> String {
        let mut command = self.command("time", "-f %M");
        let output = command.arg(BINARY).args(arguments.split(' ')).stdout(Stdio::null()).output();
        let output = output.expect("GNU time is on the PATH");
        let errors = String::from_utf8_lossy_owned(output.stderr);
        assert!(matches!(output.status.code(), Some(0 | 1)), "{command:?} failed: {errors}");
        let kib: f64 = errors.lines().last().unwrap().parse().unwrap();
        format!("{:.0} MB", kib * 1.024e-3)
    }
}
