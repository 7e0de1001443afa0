"""The hooks, through the real pre-commit."""

import re
import shutil

import yaml
from scratch import BINARY, BROKEN, EXPECTATIONS, HARMLESS, PROJECT, SITE, UNDECLARED
from scratch import Repository, Trial, copy_project, on_path, run


class Hooks(Trial):
    def setUp(self):
        super().setUp()
        self.hooks = Repository(copy_project(self.scratch / "hooks"))
        self.revision = self.hooks.commit({})
        self.site = Repository(self.scratch / "site")
        self.variables = {"PRE_COMMIT_HOME": str(self.scratch / "store")}

    def try_installed(self, files, exits):
        (self.scratch / "bin").mkdir(exist_ok=True)
        shutil.copy(BINARY, self.scratch / "bin/robotslint")
        self.site.stage(files)
        command = ["pre-commit", "try-repo", self.hooks.folder, "robotslint-system"]
        return run(*command, cwd=self.site.folder, env=self.variables | on_path(self.scratch / "bin"), exits=exits)

    def test_a_first_commit_is_checked(self):
        self.assertIn("expectation-failed", self.try_installed(SITE | {"robots.txt": BROKEN}, 1))
        self.assertIn("Passed", self.try_installed(SITE, 0))

    def test_a_change_is_judged_against_head(self):
        self.site.commit(SITE)
        self.assertIn("undeclared-change", self.try_installed({"robots.txt": UNDECLARED}, 1))
        self.assertIn("git:HEAD:robots.txt", self.try_installed({"robots.txt": HARMLESS}, 0))

    def test_an_expectations_file_triggers_it_and_other_files_do_not(self):
        self.site.commit(SITE)
        self.assertIn("Skipped", self.try_installed({"notes.txt": ""}, 0))
        stricter = {"robotslint.yaml": EXPECTATIONS + "    must-block: [/private/]\n"}
        self.assertIn("expectation-failed", self.try_installed(stricter, 1))

    def test_the_names_that_trigger_it(self):
        pattern = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())[0]["files"]
        robots = "robots.txt a/robots.staging.txt robots-prod.txt staging.robots.txt robots.txt.live Robots.txt robot.txt"
        wanted = [*robots.split(), "robotslint.yaml", "a/robotslint.yml", "robotslint.staging.yaml"]
        others = ["robotics.txt", "robots.txt/route.ts", "robots/notes.txt", "requirements.txt", "robots.png"]
        self.assertEqual([name for name in wanted + others if re.search(pattern, name)], wanted)

    def test_the_example_config_builds_from_source_and_guards_git_commit(self):
        config = yaml.safe_load((PROJECT / "examples/pre-commit/.pre-commit-config.yaml").read_text())
        config["repos"][0] |= {"repo": str(self.hooks.folder), "rev": self.revision}
        self.site.commit(SITE | {".pre-commit-config.yaml": yaml.safe_dump(config)})
        where = {"cwd": self.site.folder, "env": self.variables}
        run("pre-commit", "install", **where)
        self.site.stage({"robots.txt": UNDECLARED})
        self.assertIn("undeclared-change", run("git", "commit", "--message=bad", exits=1, **where))
        self.site.stage({"robots.txt": HARMLESS})
        self.assertIn("Passed", run("git", "commit", "--message=good", **where))
