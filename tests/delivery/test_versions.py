"""What users and workflows are told to install is what the manifests require."""

import re
import unittest

from scratch import CRATE, NODE_VERSION, PROJECT, run

PLACES = [".github", "examples", "npm", "README.md", "docs/ci.md", "docs/install.md"]


def named(pattern):
    files = run("git", "ls-files", *PLACES, cwd=PROJECT).splitlines()
    return {version for file in files for version in re.findall(pattern, (PROJECT / file).read_text())}


class Versions(unittest.TestCase):
    def test_rust(self):
        pattern = r'(?:Rust\s|rust:|rustup [a-z ]+|language_version: ")(1\.\d+)'
        self.assertEqual(named(pattern), {CRATE["rust-version"]})

    def test_node(self):
        self.assertEqual(named(r'(?:Node\.js\s|node-version: |"@types/node": ")(\d+)'), {NODE_VERSION})
