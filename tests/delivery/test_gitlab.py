"""The script of the example's merge request job."""

import shutil

import yaml
from scratch import BINARY, PROJECT, SITE, UNDECLARED, Repository, Trial, on_path, run


class GitLab(Trial):
    def test_a_shallow_clone_is_compared_with_its_base_and_leaves_the_reports(self):
        job = yaml.safe_load((PROJECT / "examples/gitlab/.gitlab-ci.yml").read_text())["robots.txt"]
        origin, clone = Repository(self.scratch / "origin"), self.scratch / "clone"
        variables = on_path(self.scratch) | {"CI_MERGE_REQUEST_DIFF_BASE_SHA": origin.commit(SITE)}
        origin.commit({"robots.txt": UNDECLARED})
        run("git", "clone", "--depth=1", origin.folder.as_uri(), clone)
        shutil.copy(BINARY, self.scratch / "robotslint")
        run("sh", "-ec", "\n".join(job["script"]), cwd=clone, env=variables, exits=1)
        for report in job["artifacts"]["reports"].values():
            self.assertIn("undeclared-change", (clone / report).read_text())
