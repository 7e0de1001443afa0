"""Scratch folders and repositories, and the site that every trial checks."""

import json
import os
import shutil
import subprocess
import tempfile
import tomllib
import unittest
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
TARGET = PROJECT / os.environ.get("CARGO_TARGET_DIR", "target")
BINARY = Path(os.environ.get("ROBOTSLINT", TARGET / "release/robotslint")).resolve()
TARGET_NAME = r"\w+-(?:unknown|apple|pc)-[\w-]+"
CRATE = tomllib.loads((PROJECT / "Cargo.toml").read_text())["package"]
NODE_VERSION = json.loads((PROJECT / "npm/package.json").read_text())["engines"]["node"].removeprefix(">=")

GOOD = "User-agent: *\nDisallow: /cart/\n"
BROKEN = GOOD + "Disallow: /products\n"
UNDECLARED = GOOD + "Disallow: /drafts/\n"
HARMLESS = "# A comment.\n" + GOOD
EXPECTATIONS = "expect:\n  - crawlers: Googlebot\n    must-allow: [/products/*]\n"
SITE = {"robots.txt": GOOD, "robotslint.yaml": EXPECTATIONS}

ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if not name.upper().startswith(("GIT_", "GITHUB_", "NPM_"))},
    # Builds reuse the dependencies of `cargo build --release`, and leave its binary alone.
    "CARGO_BUILD_BUILD_DIR": str(TARGET),
    "CARGO_TARGET_DIR": str(TARGET / "delivery"),
    "RUSTC_WORKSPACE_WRAPPER": str(PROJECT / "tests/delivery/unoptimised"),
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_TERMINAL_PROMPT": "0",
    **{f"GIT_{role}_NAME": "test" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "test@example.com" for role in ("AUTHOR", "COMMITTER")},
}


def run(*command, cwd=None, env=None, exits=0):
    """Standard output and error together. `exits=None` returns the process instead."""
    done = subprocess.run(
        [str(part) for part in command],
        cwd=cwd,
        env=ENVIRONMENT | (env or {}),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    if exits is None:
        return done
    assert done.returncode == exits, f"{command} exited with {done.returncode}:\n{done.stdout}"
    return done.stdout


def on_path(folder):
    return {"PATH": f"{folder}{os.pathsep}{ENVIRONMENT['PATH']}"}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def copy_project(folder):
    """The tracked files as they are now, which is what a user's clone or download would hold."""
    for name in run("git", "ls-files", "-z", cwd=PROJECT).split("\0")[:-1]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(PROJECT / name, folder / name)
    return folder


class Repository:
    def __init__(self, folder):
        self.folder = folder
        run("git", "init", "--initial-branch=main", folder)

    def git(self, *arguments):
        return run("git", *arguments, cwd=self.folder).strip()

    def stage(self, files):
        write(self.folder, files)
        self.git("add", "--all")

    def commit(self, files):
        self.stage(files)
        self.git("commit", "--allow-empty", "--no-verify", "--message=step")
        return self.git("rev-parse", "HEAD")


def assert_it_does_the_job(program, scratch):
    site = Repository(Path(tempfile.mkdtemp(dir=scratch)))
    site.commit(SITE)
    for robots, exits, words in [(BROKEN, 1, "expectation-failed"), (HARMLESS, 0, "git:HEAD:robots.txt")]:
        site.stage({"robots.txt": robots})
        log = run(program, "check", "--base=HEAD", cwd=site.folder, exits=exits)
        assert words in log, log


class Trial(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()

    def with_binary(self):
        """The variables that put the binary under test on PATH."""
        (self.scratch / "path").mkdir()
        (self.scratch / "path/robotslint").symlink_to(BINARY)
        return on_path(self.scratch / "path")
