- &hook
  id: robotslint
  name: robotslint
  description: Check robots.txt against its expectations and against HEAD. Builds robotslint from source.
  language: rust
  entry: robotslint check --offline --base HEAD
  # An expectations file and its robots.txt are checked together, whichever of them changed.
  pass_filenames: false
  files: '(?i)(^|/)(([^/]+[._-])?robots?([._-][^/]+)?\.txt(\.[^/]+)?|robotslint(\.[^/]+)?\.ya?ml)$'
  types: []
  types_or: [file, symlink]
  # Once the commit is made, HEAD is no longer where the change starts.
  stages: [pre-commit, pre-merge-commit, manual]
  # Otherwise the warnings of a run that passes are hidden.
  verbose: true
  minimum_pre_commit_version: 3.2.0

- <<: *hook
  id: robotslint-system
  description: Check robots.txt against its expectations and against HEAD. Uses the robotslint on PATH.
  language: system
