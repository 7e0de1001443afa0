- &hook
  id: robotslint
  name: robotslint
  description: Check the staged robots.txt against its expectations and against HEAD. Builds robotslint from source.
  language: rust
  entry: robotslint check --staged
  # No pattern of names would catch a deletion or a link's target, so robotslint finds what changed.
  always_run: true
  pass_filenames: false
  # Once the commit is made, HEAD is no longer where the change starts.
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0

- <<: *hook
  id: robotslint-system
  description: Check the staged robots.txt against its expectations and against HEAD. Uses the robotslint on PATH.
  language: system

- <<: *hook
  id: robotslint-wheel
  description: Check the staged robots.txt against its expectations and against HEAD. Installs the published wheel.
  language: python
  # pre-commit hands these to pip, and prek to uv. pypi/backend.py reads the setting.
  additional_dependencies: [--config-settings=robotslint=published]
