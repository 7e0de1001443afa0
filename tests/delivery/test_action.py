"""The Action, from its inputs and event to its log, summary and outputs."""

import json
import os
import re
import shutil
import unittest
from pathlib import Path

import yaml
from forge import AUTHORIZATION, TOKEN, Forge
from runner import ACTION, Runner, expand
from scratch import BINARY, BROKEN, CRATE, EXPECTATIONS, GOOD, HARMLESS, PROJECT, SITE, TARGET_NAME, UNDECLARED
from scratch import Trial, copy_project, on_path, run, write


class ActionTrial(Trial):
    def setUp(self):
        super().setUp()
        self.forge = self.enterContext(Forge(self.scratch / "forge"))
        self.origin = self.forge.repository
        self.runner = Runner(self.scratch, self.forge.url, TOKEN)
        self.workspace = self.runner.workspace

    def action(self, exits, **inputs):
        named = {name.replace("_", "-"): value for name, value in inputs.items()}
        return self.runner.job({"binary": BINARY} | named, exits)


class PullRequests(ActionTrial):
    def propose(self, files, *, start=SITE, meanwhile=None, event="pull_request", state="open"):
        """Returns the test merge. The event's base is from before `meanwhile` landed, as it can be."""
        self.start = self.origin.commit(start)
        self.origin.git("switch", "--create", "change")
        self.origin.commit(files)
        self.head = self.origin.commit({"unrelated": ""})
        self.origin.git("switch", "main")
        self.tip = self.origin.commit(meanwhile or {})
        self.origin.git("switch", "--create", "merge")
        self.origin.git("merge", "--no-ff", "--no-edit", "change")
        payload = {"base.sha": self.start, "head.sha": self.head, "state": state}
        self.runner.trigger(event, {f"pull_request.{name}": value for name, value in payload.items()})
        return self.origin.git("rev-parse", "HEAD")

    def check_out(self, commit, *options, **keywords):
        return self.forge.check_out(self.workspace, commit, "--depth=1", *options, **keywords)

    def test_a_breaking_change_is_annotated_summarised_and_counted(self):
        self.check_out(self.propose({"robots.txt": BROKEN}))
        result = self.action(1)
        self.assertRegex(result.annotations()[0], r"^::error file=robots.txt,line=3,.*expectation-failed")
        self.assertIn("| Disallow: /products", re.sub(r"\x1b\[[\d;]*m", "", result.log))
        markdown = Path(result.outputs["markdown-file"]).read_text()
        self.assertEqual(result.summary, "Earlier text.\n\n" + markdown)
        summary = json.loads(Path(result.outputs["json-file"]).read_text())["summary"]
        for name in ("errors", "warnings", "notes", "changed"):
            self.assertEqual(result.outputs[name], json.dumps(summary[name]))
        self.assertEqual([result.outputs[name] for name in ("exit-code", "changed", "sarif-file")], ["1", "true", ""])

    def test_a_harmless_change_passes(self):
        self.check_out(self.propose({"robots.txt": HARMLESS}))
        result = self.action(0)
        self.assertEqual([result.outputs[name] for name in ("exit-code", "errors", "changed")], ["0", "0", "false"])
        self.assertIn(self.tip[:12], result.log)

    def test_the_token_fetches_the_base_and_is_left_nowhere(self):
        clone = self.check_out(self.propose({"robots.txt": UNDECLARED}))
        result = self.action(1)
        self.assertEqual(result.findings(), {"undeclared-change": "error"})
        for secret in (TOKEN, AUTHORIZATION):
            self.assertNotIn(secret, result.log + result.summary + clone.git("config", "--list"))

    def test_kept_credentials_are_not_sent_twice(self):
        self.check_out(self.propose({"robots.txt": UNDECLARED}), keeps_credentials=True)
        self.assertIn("undeclared-change", self.action(1).findings())

    def test_a_base_that_cannot_be_fetched_is_not_a_pass(self):
        self.check_out(self.propose({"robots.txt": UNDECLARED}))
        self.assertIn("cannot fetch the base commit", self.action(2, token="").summary)

    def test_a_partial_clone_fetches_the_old_file_when_it_is_read(self):
        self.check_out(self.propose({"robots.txt": UNDECLARED}), "--filter=blob:none")
        self.assertIn("undeclared-change", self.action(1).findings())

    def test_a_partial_clone_that_cannot_fetch_the_old_file_is_not_a_pass(self):
        self.check_out(self.propose({"robots.txt": UNDECLARED}), "--filter=blob:none", "--depth=2")
        self.assertIn("git failed", self.action(2, token="").summary)

    def test_a_full_clone_needs_no_fetch_and_stays_full(self):
        clone = self.forge.check_out(self.workspace, self.propose({"robots.txt": UNDECLARED}))
        self.assertIn("undeclared-change", self.action(1, token="").findings())
        self.assertEqual(clone.git("rev-parse", "--is-shallow-repository"), "false")

    def test_what_landed_meanwhile_is_not_blamed_on_the_merge(self):
        self.check_out(self.propose({}, meanwhile={"robots.txt": UNDECLARED}))
        self.assertEqual(self.action(0).outputs["changed"], "false")

    def test_a_checkout_of_the_branch_is_compared_with_where_it_parted(self):
        self.propose({}, meanwhile={"robots.txt": UNDECLARED})
        self.runner.trigger("pull_request", {"pull_request.base.sha": self.tip})
        self.check_out(self.head)
        self.assertIn(self.start[:12], self.action(0).log)

    def test_a_change_in_an_early_commit_of_the_branch_is_seen(self):
        self.propose({"robots.txt": UNDECLARED})
        self.check_out(self.head)
        self.assertIn("undeclared-change", self.action(1).findings())

    def test_a_checkout_without_the_pull_request_is_not_a_pass(self):
        self.propose({"robots.txt": BROKEN}, event="pull_request_target")
        self.check_out(self.tip)
        self.assertIn("does not hold this pull request", self.action(2).summary)
        self.action(0, base="none")

    def test_a_merge_group_is_compared_with_its_base(self):
        self.check_out(self.propose({"robots.txt": UNDECLARED}))
        self.runner.context = {"github.token": TOKEN}
        self.runner.trigger("merge_group", {"merge_group.base_sha": self.tip})
        self.assertIn("undeclared-change", self.action(1).findings())

    def test_annotations_count_from_the_repository_wherever_it_is_checked_out(self):
        start = {f"web/{name}": text for name, text in SITE.items()}
        merge = self.propose({"web/robots.txt": UNDECLARED}, start=start)
        self.forge.check_out(self.workspace / "sub folder", merge, "--depth=1")
        result = self.action(1, working_directory="sub folder/web", sarif_file="out/robots.sarif")
        self.assertIn("file=web/robots.txt,line=3,", result.annotations()[0])
        self.assertEqual(result.outputs["sarif-file"], str(self.workspace / "sub folder/web/out/robots.sarif"))
        self.assertIn('"web/robots.txt"', Path(result.outputs["sarif-file"]).read_text())
        self.assertIn("working-directory", self.action(2).summary)

    @unittest.skipUnless(os.geteuid() == 0, "only root can give a folder away")
    def test_a_root_container_reads_a_checkout_of_another_owner_and_trusts_no_other(self):
        start = {f"web/{name}": text for name, text in SITE.items()}
        self.check_out(self.propose({"web/robots.txt": UNDECLARED}, start=start))
        outside = self.forge.check_out(self.scratch / "outside", self.head).folder
        run("chown", "-R", "1001", self.workspace, outside)
        self.assertIn("dubious ownership", run("git", "status", cwd=self.workspace, exits=128))
        self.assertIn("undeclared-change", self.action(1, working_directory="web").findings())
        (self.workspace / "link").symlink_to(outside)
        for folder in (outside, "link"):
            self.assertIn("dubious ownership", self.action(2, working_directory=folder).log)
        self.runner.trigger("push", {})
        self.assertIn("undeclared-change", self.action(1, baseline=f"git:{self.tip}").findings())

    def test_the_git_settings_of_the_job_are_kept(self):
        clone = self.check_out(self.propose({"robots.txt": UNDECLARED}))
        clone.git("remote", "set-url", "origin", "/mirror/site")
        setting = {"GIT_CONFIG_KEY_0": f"url.{self.forge.url}.insteadOf", "GIT_CONFIG_VALUE_0": "/mirror"}
        self.runner.variables |= setting | {"GIT_CONFIG_COUNT": "1"}
        self.assertIn("undeclared-change", self.action(1).findings())

    def test_drift_is_excused_on_a_pull_request_but_not_on_a_deploy(self):
        self.forge.files["/robots.txt"] = UNDECLARED.encode()
        self.check_out(self.propose({}, start=SITE | {"robotslint.yaml": f"live: {self.forge.url}\n{EXPECTATIONS}"}))
        self.assertIn("live-drift", self.action(0).findings())
        for event, state in [("push", ""), ("workflow_dispatch", ""), ("pull_request", "closed")]:
            with self.subTest(event):
                self.runner.trigger(event, {"pull_request.state": state})
                self.assertEqual(self.action(1).findings(), {"undeclared-change": "error"})


class Inputs(ActionTrial):
    def setUp(self):
        super().setUp()
        write(self.workspace, SITE | {"old.txt": UNDECLARED})

    def test_allow_changes_warns_and_fail_on_makes_that_fail(self):
        self.assertEqual(self.action(0, baseline="old.txt", allow_changes="true").outputs["warnings"], "1")
        self.action(1, baseline="old.txt", allow_changes="true", fail_on="warning")

    def test_offline_fetches_nothing(self):
        self.action(0, baseline=self.forge.url, offline="true")
        self.assertEqual(self.forge.requests, [])

    def test_urls_are_known_pages(self):
        write(self.workspace, {"pages.txt": "/cart/view\n"})
        self.assertIn("known-url-blocked", self.action(1, urls="pages.txt", fail_on="warning").findings())

    def test_the_pages_that_a_change_blocks_are_counted_only_when_pages_are_known(self):
        write(self.workspace, {"robots.txt": UNDECLARED, "old.txt": GOOD, "pages.txt": "/drafts/a\n/drafts/b\n/about\n"})
        for urls, expected in [("", ["", "", ""]), ("pages.txt", ["2", "", ""])]:
            outputs = self.action(1, baseline="old.txt", urls=urls).outputs
            self.assertEqual([outputs[name] for name in ("blocked-pages", "blocked-clicks", "saved-requests")], expected)

    def test_every_output_of_the_binary_is_an_output_of_the_action(self):
        run(BINARY, "check", "--report=github-output=outputs", cwd=self.workspace)
        written = dict(line.split("=") for line in (self.workspace / "outputs").read_text().splitlines())
        outputs = self.action(0).outputs
        self.assertEqual({name: outputs[name] for name in written}, written)
        files = {f"{report}-file" for report in ("json", "markdown", "html", "sarif")}
        self.assertEqual(outputs.keys() - written.keys(), {"exit-code", *files})

    def test_the_watch_of_a_hosted_site_fails_only_when_behaviour_changes(self):
        self.runner.trigger("schedule", {})
        (self.workspace / "robots.txt").unlink()
        hosted = f"robots: {self.forge.url}\nsnapshot: robots.snapshot.txt\n"
        write(self.workspace, {"robotslint.yaml": hosted + EXPECTATIONS, "robots.snapshot.txt": GOOD})
        self.forge.files["/robots.txt"] = HARMLESS.encode()
        self.action(0)
        self.forge.files["/robots.txt"] = UNDECLARED.encode()
        self.assertIn("snapshot-stale", self.action(1).findings())
        run(BINARY, "snapshot", cwd=self.workspace, env={"no_proxy": "127.0.0.1"})
        self.action(0)

    def test_a_watch_that_fails_leaves_the_table_of_sites_and_keeps_the_html_report(self):
        self.runner.trigger("schedule", {})
        write(self.workspace, {"shop/robots.txt": BROKEN, "shop/robotslint.yaml": EXPECTATIONS})
        result = self.action(1)
        self.assertRegex(result.summary, r"(?m)^\|.*shop")
        watch = yaml.safe_load((PROJECT / "examples/github/watch.yml").read_text())
        *_, check, keep = watch["jobs"]["robotslint"]["steps"]
        context = {f"steps.{check['id']}.outputs.{name}": value for name, value in result.outputs.items()}
        page = Path(expand(keep["with"]["path"], context)).read_text()
        self.assertRegex(page, r"(?i)\A<!doctype html>")
        self.assertIn("products", page)

    def test_exclude_leaves_a_site_out(self):
        write(self.workspace, {"old/robots.txt": BROKEN, "old/robotslint.yaml": EXPECTATIONS})
        self.action(1)
        self.action(0, exclude="old")

    def test_a_line_is_one_value_and_never_an_option_or_a_command(self):
        names = ["--help", "a b *.txt", "$(touch ran) `touch ran`;\"'"]
        write(self.workspace, dict.fromkeys(names, GOOD) | {"--fix x.yaml": EXPECTATIONS})
        result = self.action(0, source="\r\n".join(names) + "\n\n", config="--fix x.yaml", baseline="--help")
        checked = json.loads(Path(result.outputs["json-file"]).read_text())["checked"]
        self.assertEqual([(site["file"], site["config"]) for site in checked], [(name, "--fix x.yaml") for name in names])
        self.assertFalse((self.workspace / "ran").exists())

    def test_the_checked_file_cannot_write_workflow_commands_through_the_coloured_log(self):
        write(self.workspace, {"robots.txt": GOOD + "::debug::x\nDisallow: /products ##[debug]x\n"})
        log = self.action(1).log
        self.assertIn("debug", log)
        self.assertNotRegex(log, r"(?m)^\s*::debug|##\[")

    def test_verify_fetches_with_the_headers_and_compares(self):
        inputs = {"command": "verify", "urls": self.forge.url, "header": "X-One: 1\nX-Two: a secret"}
        self.forge.files["/robots.txt"] = UNDECLARED.encode()
        result = self.action(1, wait="1s", **inputs)
        self.assertIn("live-mismatch", result.findings())
        self.assertGreater(len(self.forge.requests), 1)
        self.assertEqual([self.forge.requests[0][1][name] for name in ("X-One", "X-Two")], ["1", "a secret"])
        self.assertNotIn("a secret", result.log + result.summary)
        self.action(0, source="old.txt", **inputs)

    def test_a_bad_input_gives_a_short_summary_and_no_results(self):
        for inputs, reason in [
            ({"command": "init"}, "check or verify"),
            ({"base": "main"}, "auto or none"),
            ({"offline": "yes"}, "true or false"),
            ({"wait": "5m"}, "--wait"),
            ({"source": "-"}, "standard input"),
            ({"source": "missing.txt"}, "cannot read missing.txt"),
            ({"working_directory": "missing\n::warning ::x"}, "names no folder"),
            ({"binary": "missing"}, "names no program"),
            ({"binary": "true"}, "wrote no report"),
        ]:
            with self.subTest(inputs):
                result = self.action(2, **inputs)
                self.assertRegex(result.summary, r"\AEarlier text.\n\n### robotslint could not check\n\n(    .*\n)+\n\Z")
                self.assertIn(reason, result.summary)
                self.assertEqual(len(result.annotations()), 1)
                self.assertEqual({name: value for name, value in result.outputs.items() if value}, {"exit-code": "2"})

    def test_a_mistake_in_the_expectations_is_annotated_at_its_line(self):
        write(self.workspace, {"robotslint.yaml": EXPECTATIONS.replace("must-allow", "must-alow")})
        result = self.action(2)
        self.assertIn("file=robotslint.yaml,line=3,", result.annotations()[0])
        self.assertIn("must-alow", result.summary)
        self.assertNotIn("\x1b", result.summary)

    def test_the_binary_is_a_command_or_a_path_from_the_workspace(self):
        (self.workspace / "tools").mkdir()
        (self.workspace / "tools/installed").symlink_to(BINARY)
        self.action(0, binary="tools/installed", working_directory="tools", source="../robots.txt")
        self.runner.variables |= on_path(self.workspace / "tools")
        self.action(0, binary="installed")

    def test_the_docs_list_every_input_and_output(self):
        docs = (PROJECT / "docs/ci.md").read_text()
        for part in ("inputs", "outputs"):
            table = docs.split(f"### {part.title()}\n")[1].split("\n#")[0]
            self.assertEqual(re.findall(r"^\| `([\w-]+)` \|", table, re.MULTILINE), list(ACTION[part]))


CARGO = """
if [[ $1 == --version ]]; then echo "cargo $RUST (0000000 2026-01-01)" && exit; fi
mkdir -p "${!#}/bin" && cp "$BUILT" "${!#}/bin/robotslint" && echo "$RUST" >>"$BUILDS"
"""
RUSTUP = """
case $1 in
  toolchain) touch "$RUNNER_TEMP/installed-$3" ;;
  run) [[ -e $RUNNER_TEMP/installed-$2 ]] && RUST=$2 "${@:3}" ;;
  *) exit 1 ;;
esac
"""


class Installing(ActionTrial):
    """cargo and rustup are scripts that note their calls here. test_packaging.py builds for real."""

    def setUp(self):
        super().setUp()
        write(self.workspace, SITE | {"robots.txt": BROKEN})
        self.home = copy_project(self.scratch / "_actions/owner/fork/some/branch")
        self.builds = self.scratch / "builds"
        self.builds.touch()
        self.set_program("cargo", CARGO)
        self.set_program("rustup", RUSTUP)
        self.runner.variables |= {"BUILT": str(BINARY), "BUILDS": str(self.builds), "RUST": CRATE["rust-version"] + ".0"}
        self.runner.variables |= on_path(self.scratch / "bin") | {"GITHUB_ACTION_PATH": str(self.home)}
        self.release = f"/owner/fork/releases/download/v{CRATE['version']}"

    def set_program(self, name, script):
        write(self.scratch / "bin", {name: f"#!/usr/bin/env bash\n{script}\n"})
        (self.scratch / "bin" / name).chmod(0o755)

    def publish(self, target="x86_64-unknown-linux-musl"):
        binary, dist = shutil.copy(BINARY, self.scratch / "robotslint"), self.scratch / "dist"
        run("bash", PROJECT / ".github/scripts/archive.sh", target, binary, dist)
        run("bash", "-c", "sha256sum robotslint-* >SHA256SUMS", cwd=dist)
        self.forge.files |= {f"{self.release}/{file.name}": file.read_bytes() for file in dist.iterdir()}

    def builds_after_a_job(self, exits=1):
        self.result = self.action(exits, binary="")
        return len(self.builds.read_text().split())

    def test_the_release_of_its_own_version_is_used(self):
        self.publish()
        self.assertEqual(self.builds_after_a_job(), 0)
        self.assertIn("expectation-failed", self.result.findings())

    def test_the_release_workflow_builds_what_the_action_asks_for(self):
        asked, built = (PROJECT / name for name in ("action/locate.sh", ".github/workflows/release.yml"))
        self.assertEqual(re.findall(TARGET_NAME, asked.read_text()), re.findall(TARGET_NAME, built.read_text()))

    def test_an_archive_that_does_not_match_its_checksum_stops_the_job(self):
        self.publish()
        self.forge.files[f"{self.release}/robotslint-x86_64-unknown-linux-musl.tar.gz"] += b"\0"
        self.assertEqual(self.builds_after_a_job(exits=2), 0)
        self.assertIn("does not match its checksum", self.result.summary)

    def test_an_archive_without_a_checksum_stops_the_job(self):
        self.publish()
        self.forge.files[f"{self.release}/SHA256SUMS"] = b""
        self.assertEqual(self.builds_after_a_job(exits=2), 0)
        del self.forge.files[f"{self.release}/SHA256SUMS"]
        self.assertEqual(self.builds_after_a_job(exits=2), 0)

    def test_with_no_release_it_builds_once_for_each_source_even_if_the_check_fails(self):
        self.assertEqual([self.builds_after_a_job(), self.builds_after_a_job()], [1, 1])
        write(self.home, {"src/main.rs": "// Changed.\n"})
        self.assertEqual(self.builds_after_a_job(), 2)

    def test_a_platform_with_no_release_builds(self):
        self.publish()
        self.runner.variables["RUNNER_ARCH"] = "ARM"
        self.assertEqual(self.builds_after_a_job(), 1)

    def test_a_local_action_builds_without_asking_for_a_release(self):
        self.runner.variables["GITHUB_ACTION_PATH"] = str(self.home.rename(self.scratch / "local"))
        self.assertEqual((self.builds_after_a_job(), self.forge.requests), (1, []))

    def test_rustup_brings_the_rust_that_the_build_needs_only_if_the_runner_has_an_older_one(self):
        needed = CRATE["rust-version"]
        for found, used in [("1.97.1", needed), ("", needed), (f"{needed}.0", f"{needed}.0"), ("1.1000.0", "1.1000.0")]:
            with self.subTest(found):
                shutil.rmtree(self.runner.cache, ignore_errors=True)
                self.runner.variables["RUST"] = found
                self.builds_after_a_job()
                self.assertEqual(self.builds.read_text().split()[-1], used)

    def test_a_runner_that_cannot_get_that_rust_is_told_its_version(self):
        self.set_program("cargo", "exit 127")
        self.set_program("rustup", "exit 127")
        self.assertIn(f"needs Rust {CRATE['rust-version']} or later", self.action(2, binary="").summary)

    def test_a_failed_build_is_not_a_pass_and_is_not_cached(self):
        self.runner.variables["BUILT"] = "/nowhere"
        self.assertIn("the build failed", self.action(2, binary="").summary)
        self.assertFalse(self.runner.cache.exists())
