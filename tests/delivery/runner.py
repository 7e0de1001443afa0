"""Runs the steps of action.yml as GitHub's runner would, so that its wiring is tested with its scripts."""

import json
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import yaml
from scratch import PROJECT, run

ACTION = yaml.safe_load((PROJECT / "action.yml").read_text())


def evaluate(expression, context):
    """The part of GitHub's expressions that action.yml uses: names, strings, `==` and `||`."""
    if "||" in expression:
        return next(filter(None, (evaluate(part, context) for part in expression.split("||"))), "")
    if "==" in expression:
        left, right = expression.split("==")
        return evaluate(left, context) == evaluate(right, context)
    name = expression.strip()
    assert re.fullmatch(r"'[^']*'|[\w.-]+", name), f"unsupported expression: {name}"
    return name[1:-1] if name.startswith("'") else context.get(name, "")


def expand(text, context):
    return re.sub(r"\$\{\{(.*?)}}", lambda found: evaluate(found[1], context), text)


@dataclass
class Result:
    status: int
    log: str
    summary: str
    outputs: dict

    def annotations(self):
        return re.findall(r"^::(?:error|warning) .*", self.log, re.MULTILINE)

    def findings(self):
        report = json.loads(Path(self.outputs["json-file"]).read_text())
        return {found["rule"]: found["level"] for found in report["findings"]}


class Runner:
    def __init__(self, folder, server_url, token):
        self.workspace, self.temp, self.cache = folder / "work space", folder / "_temp", folder / "cache"
        self.workspace.mkdir()
        self.context = {"github.token": token}
        self.variables = {
            "GITHUB_ACTION_PATH": str(PROJECT),
            "GITHUB_EVENT_NAME": "push",
            "GITHUB_OUTPUT": str(self.temp / "output"),
            "GITHUB_SERVER_URL": server_url,
            "GITHUB_STEP_SUMMARY": str(self.temp / "summary"),
            "GITHUB_WORKSPACE": str(self.workspace),
            "RUNNER_ARCH": "X64",
            "RUNNER_OS": "Linux",
            "RUNNER_TEMP": str(self.temp),
            "no_proxy": "127.0.0.1",
        }

    def trigger(self, event, payload):
        self.variables["GITHUB_EVENT_NAME"] = event
        self.context |= {f"github.event.{name}": value for name, value in payload.items()}

    def job(self, inputs, exits):
        shutil.rmtree(self.temp, ignore_errors=True)
        self.temp.mkdir()
        (self.temp / "summary").write_text("Earlier text.\n")
        assert inputs.keys() <= ACTION["inputs"].keys()
        context, log, status = dict(self.context), "", 0
        for name, declared in ACTION["inputs"].items():
            context[f"inputs.{name}"] = str(inputs.get(name, expand(declared.get("default", ""), context)))
        for step in ACTION["runs"]["steps"]:
            if status or not evaluate(step.get("if", "'always'"), context):
                continue
            if "uses" in step:
                self.use_cache(step, context)
            else:
                done = self.run_script(step, context)
                log, status = log + done.stdout, done.returncode
        assert status == exits, f"the action exited with {status}:\n{log}"
        outputs = {name: expand(output["value"], context) for name, output in ACTION["outputs"].items()}
        return Result(status, log, (self.temp / "summary").read_text(), outputs)

    def run_script(self, step, context):
        assert "${{" not in step["run"], "values reach the shell through the environment only"
        (self.temp / "output").write_text("")
        variables = self.variables | {name: expand(value, context) for name, value in step["env"].items()}
        done = run("bash", "-eo", "pipefail", "-c", step["run"], cwd=self.workspace, env=variables, exits=None)
        for line in (self.temp / "output").read_text().splitlines():
            name, value = line.split("=", 1)
            context[f"steps.{step['id']}.outputs.{name}"] = value
        return done

    def use_cache(self, step, context):
        entry, path = self.cache / expand(step["with"]["key"], context), expand(step["with"]["path"], context)
        action = step["uses"].split("@")[0]
        source, destination = {"actions/cache/restore": (entry, path), "actions/cache/save": (path, entry)}[action]
        if Path(source).exists() and not Path(destination).exists():
            shutil.copytree(source, destination)
