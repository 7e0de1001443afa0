# Copy to .github/workflows/robots.yml.
name: robots.txt

on:
  pull_request:
  merge_group:

permissions:
  contents: read

jobs:
  robotslint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: OWNER/robotslint@main
