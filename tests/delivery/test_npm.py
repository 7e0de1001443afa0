"""The npm packages, packed and published as the release does it, then installed outside the checkout."""

import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from registry import Registry
from scratch import BINARY, BROKEN, ENVIRONMENT, EXPECTATIONS, GOOD, NODE_VERSION, PROJECT, SITE, TARGET_NAME
from scratch import Trial, assert_it_does_the_job, run, write

PLATFORMS = json.loads((PROJECT / "npm/launcher/platforms.json").read_text())
HOST = run("node", "-p", "`${process.platform}-${process.arch}`").strip()


class Npm(Trial):
    @classmethod
    def setUpClass(cls):
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        for platform, target in PLATFORMS.items():
            # Only this platform's package can run here, so the others hold a few words.
            binary = folder / platform / ("robotslint.exe" if platform.startswith("win32") else "robotslint")
            write(binary.parent, {binary.name: platform})
            if platform == HOST:
                shutil.copy(BINARY, binary)
            run("bash", PROJECT / ".github/scripts/archive.sh", target, binary, folder / "archives")
        cls.registry = cls.enterClassContext(Registry(folder))
        cls.tarballs = folder / "tarballs"
        run("node", PROJECT / "npm/pack.mts", folder / "archives", cls.tarballs, env=cls.registry.variables)
        cls.publish()

    @classmethod
    def publish(cls):
        run("bash", PROJECT / ".github/scripts/publish-npm.sh", cls.tarballs, env=cls.registry.variables)

    def setUp(self):
        super().setUp()
        self.app = self.scratch / "my app"
        write(self.app, {"package.json": "{}"})
        self.launcher = self.app / "node_modules/.bin/robotslint"
        self.binary = self.app / "node_modules/@robotslint" / HOST / "robotslint"

    def in_app(self, *command, exits=0):
        return run(*command, cwd=self.app, env=self.registry.variables, exits=exits)

    def install(self, *options):
        [tarball] = self.tarballs.glob("*.tgz")
        self.in_app("npm", "install", "--save-dev", "--ignore-scripts", *options, tarball)

    def launcher_on(self, platform):
        """The command that runs the launcher in a Node that poses as another system's."""
        properties = json.dumps({"platform": {"value": platform}, "arch": {"value": "x64"}})
        write(self.app, {"pose.js": f"Object.defineProperties(process, {properties});"})
        return ["node", "--require=./pose.js", self.launcher]

    def test_the_release_workflow_builds_a_binary_for_each_package(self):
        built = re.findall(TARGET_NAME, (PROJECT / ".github/workflows/release.yml").read_text())
        self.assertEqual(list(PLATFORMS.values()), built)

    def test_each_package_is_published_once_with_no_script_and_the_launcher_last(self):
        self.publish()
        self.assertEqual(self.registry.published, [*sorted(f"@robotslint/{name}" for name in PLATFORMS), "robotslint"])
        for package in self.registry.packages.values():
            [(version, manifest)] = json.loads(package)["versions"].items()
            self.assertEqual(f"robotslint {version}\n", run(BINARY, "--version"))
            self.assertNotIn("scripts", manifest)

    def test_the_launcher_asks_for_the_node_that_it_is_tried_with(self):
        [manifest] = json.loads(self.registry.packages["robotslint"])["versions"].values()
        self.assertEqual(manifest["engines"], {"node": f">={NODE_VERSION}"})

    def test_the_tarball_brings_one_binary_and_does_the_job(self):
        self.install()
        self.assertEqual(os.listdir(self.app / "node_modules/@robotslint"), [HOST])
        assert_it_does_the_job(self.launcher, self.scratch)

    def test_npx_needs_no_install(self):
        write(self.app, SITE | {"robots.txt": BROKEN})
        self.assertIn("expectation-failed", self.in_app("npx", "--yes", "robotslint", exits=1))

    def test_postbuild_fails_a_build_that_breaks_an_expectation(self):
        scripts = {"build": "mkdir -p dist && cp rules dist/robots.txt", "postbuild": "robotslint check --offline"}
        expectations = "robots: dist/robots.txt\n" + EXPECTATIONS
        write(self.app, {"package.json": json.dumps({"scripts": scripts}), "robotslint.yaml": expectations})
        self.install()
        for rules, exits, words in [(BROKEN, 1, "expectation-failed"), (GOOD, 0, "dist/robots.txt")]:
            write(self.app, {"rules": rules})
            self.assertIn(words, self.in_app("npm", "run", "--silent", "build", exits=exits))

    def test_arguments_input_and_exit_codes_pass_through(self):
        self.install()
        self.assertIn("cannot read a $b *.txt", self.in_app(self.launcher, "check", "a $b *.txt", exits=2))
        done = subprocess.run([self.launcher, "test", "-", "/cart/a"], input=GOOD, capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stderr), (1, ""))
        self.assertIn("/cart/a", done.stdout)

    def test_the_environment_passes_through(self):
        self.install()
        self.binary.write_text('#!/bin/sh\necho "$https_proxy"\n')
        self.assertEqual(run(self.launcher, env={"https_proxy": "a=b"}), "a=b\n")

    def test_on_windows_the_binary_runs_as_a_child(self):
        self.install()
        binary = self.app / "node_modules/@robotslint/win32-x64/robotslint.exe"
        binary.parent.mkdir()
        shutil.copy(BINARY, binary)
        write(self.app, SITE | {"a b.txt": BROKEN})
        launcher = self.launcher_on("win32")
        self.in_app(*launcher, "check", "robots.txt")
        self.assertIn("expectation-failed", self.in_app(*launcher, "check", "a b.txt", exits=1))
        binary.write_text("#!/bin/sh\nkill -KILL $$\n")
        self.in_app(*launcher, exits=2)
        binary.chmod(0o644)
        self.assertIn("cannot run robotslint", self.in_app(*launcher, exits=2))

    def test_a_signal_to_the_launcher_leaves_no_binary_running(self):
        self.install()
        self.binary.write_text("#!/bin/sh\necho $$\nexec sleep 60\n")
        for sent in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
            with subprocess.Popen([self.launcher], env=ENVIRONMENT, stdout=subprocess.PIPE) as launcher:
                child = int(launcher.stdout.readline())
                launcher.send_signal(sent)
                self.assertEqual(launcher.wait(30), -sent)
                self.assertRaises(ProcessLookupError, os.kill, child, 0)

    def test_a_binary_that_is_killed_or_cannot_start_is_no_pass(self):
        self.install()
        self.binary.write_text("#!/bin/sh\nkill -KILL $$\n")
        self.in_app(self.launcher, exits=-signal.SIGKILL)
        self.binary.chmod(0o644)
        self.assertRegex(self.in_app(self.launcher, exits=2), r"\Aerror: cannot run robotslint: .*\nhelp: .*\n\Z")

    def test_a_missing_optional_dependency_is_named(self):
        self.install("--omit=optional")
        self.assertRegex(self.in_app(self.launcher, exits=2), rf"\Aerror: .*@robotslint/{HOST}.*\nhelp: .*optional.*\n\Z")

    def test_an_unsupported_platform_is_named(self):
        self.install()
        log = self.in_app(*self.launcher_on("freebsd"), exits=2)
        self.assertRegex(log, r"\Aerror: robotslint has no npm package for freebsd-.*\nhelp: .*cargo install.*\n\Z")
