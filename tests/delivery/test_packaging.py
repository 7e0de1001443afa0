"""Each way to install from source, followed by the main job outside the checkout."""

import sys

from hooks import GuardedSite
from runner import Runner
from scratch import BROKEN, HARMLESS, SITE, UNDECLARED
from scratch import Repository, Trial, assert_it_does_the_job, copy_project, run, write


class Packaging(Trial):
    def setUp(self):
        super().setUp()
        self.source = Repository(copy_project(self.scratch / "source"))
        self.source.commit({})
        self.root = self.scratch / "installed"

    def assert_it_does_the_job(self):
        assert_it_does_the_job(self.root / "bin/robotslint", self.scratch)

    def assert_the_hook_guards_commits(self, hook, variables, manager="pre-commit"):
        site = GuardedSite(self.scratch / manager, self.source, variables, manager)
        site.install(id=hook)
        site.commit(SITE)
        self.assertIn("undeclared-change", site.try_commit({"robots.txt": UNDECLARED}, 1))
        self.assertIn("Passed", site.try_commit({"robots.txt": HARMLESS}, 0))

    def test_the_hook_that_builds_from_source(self):
        self.assert_the_hook_guards_commits("robotslint", {})

    def test_cargo_install_from_git(self):
        run("cargo", "install", "--locked", "--root", self.root, "--git", self.source.folder.as_uri(), "robotslint")
        self.assert_it_does_the_job()

    def test_cargo_install_from_the_package(self):
        packages = self.scratch / "package"
        run("cargo", "package", "--locked", "--no-verify", "--target-dir", self.scratch, cwd=self.source.folder)
        [crate] = packages.glob("*.crate")
        # A crate's files have an old date, so cargo would take another trial's build for theirs.
        run("tar", "-xmzf", crate, cwd=self.scratch)
        run("cargo", "install", "--locked", "--root", self.root, "--path", self.scratch / crate.stem)
        self.assert_it_does_the_job()

    def test_the_wheel_and_the_hook_that_installs_it(self):
        wheels, pip = self.scratch / "wheels", self.root / "bin/pip"
        run(sys.executable, "-m", "venv", self.root)
        run(pip, "download", "--dest", wheels, "maturin")
        only_these = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(wheels)}
        # The release calls maturin. pip calls it through the project's backend, and finds that build done.
        run("maturin", "build", "--release", "--out", wheels, cwd=self.source.folder)
        for package in ("robotslint", self.source.folder):
            run(pip, "install", "--force-reinstall", package, env=only_these)
            self.assert_it_does_the_job()
        # uv has no variable for pip's `--no-index`.
        write(self.scratch, {"uv.toml": f"no-index = true\nfind-links = ['{wheels}']\n"})
        no_build = only_these | {"UV_CONFIG_FILE": str(self.scratch / "uv.toml"), "RUSTC": "false"}
        for manager in ("pre-commit", "prek"):
            with self.subTest(manager):
                self.assert_the_hook_guards_commits("robotslint-wheel", no_build, manager)

    def test_the_action_builds_itself_whatever_toolchain_the_site_asks_for(self):
        runner = Runner(self.scratch, server_url="", token="")
        runner.variables["GITHUB_ACTION_PATH"] = str(self.source.folder)
        toolchain = '[toolchain]\npath = "/nowhere"\n'
        write(runner.workspace, SITE | {"robots.txt": BROKEN, "rust-toolchain.toml": toolchain})
        self.assertIn("expectation-failed", runner.job({}, exits=1).findings())
