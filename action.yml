name: robotslint
description: Lint robots.txt, and prove what a pull request or a deploy does to every URL.
branding:
  icon: shield
  color: green

inputs:
  command:
    description: "`check` before a deploy, or `verify` after it."
    default: check
  working-directory:
    description: Where to run. Every path but `binary` counts from here.
    default: .
  config:
    description: The expectations file. By default, each one below the working directory.
  source:
    description: The files or URLs to check, one a line. For `verify`, the file that was deployed.
  baseline:
    description: What `check` compares with in place of `live`, one file, URL or `git:REV` a line.
  base:
    description: "`auto` gives `check` the start of a pull request or merge group. `none` leaves it out."
    default: auto
  urls:
    description: For `check`, sitemaps or lists of known pages. For `verify`, the URLs to fetch. One a line.
  exclude:
    description: Paths to leave out of the search, one glob a line.
  header:
    description: "`Name: value`, one a line. Sent only to URLs in `source`, `baseline` and `urls`."
  fail-on:
    description: The lowest level that fails the step, `error` or `warning`.
    default: error
  offline:
    description: Whether `check` skips the live file and every other URL.
    default: "false"
  allow-changes:
    description: Whether `check` only warns of undeclared changes and an unreachable live file, as for a rollback.
    default: "false"
  wait:
    description: How long `verify` keeps trying while a cache serves the old file, such as `5m`.
  sarif-file:
    description: Where to write a SARIF report.
  binary:
    description: An installed robotslint, as a command or a path from the workspace.
  token:
    description: Reads the base commit when the checkout kept no credentials.
    default: ${{ github.token }}

outputs:
  exit-code:
    description: 0 when clean, 1 for findings, 2 when it could not check. With 2, the other outputs are empty.
    value: ${{ steps.run.outputs.exit-code || '2' }}
  errors:
    description: The number of errors.
    value: ${{ steps.run.outputs.errors }}
  warnings:
    description: The number of warnings.
    value: ${{ steps.run.outputs.warnings }}
  notes:
    description: The number of notes.
    value: ${{ steps.run.outputs.notes }}
  changed:
    description: "`true` when the file behaves differently from something it was compared with."
    value: ${{ steps.run.outputs.changed }}
  blocked-pages:
    description: How many known pages the change newly blocks for search crawlers. Empty when none were counted.
    value: ${{ steps.run.outputs.blocked-pages }}
  blocked-clicks:
    description: The clicks of those pages. Empty when no clicks are known.
    value: ${{ steps.run.outputs.blocked-clicks }}
  saved-requests:
    description: How many of the crawlers' logged requests the change newly blocks. Empty when no log was read.
    value: ${{ steps.run.outputs.saved-requests }}
  json-file:
    description: The absolute path of the JSON report.
    value: ${{ steps.run.outputs.json-file }}
  markdown-file:
    description: The absolute path of the Markdown report, which fits a pull request comment.
    value: ${{ steps.run.outputs.markdown-file }}
  html-file:
    description: The absolute path of the HTML report, one file to keep or to send.
    value: ${{ steps.run.outputs.html-file }}
  sarif-file:
    description: The absolute path of the SARIF report, if one was asked for.
    value: ${{ steps.run.outputs.sarif-file }}

runs:
  using: composite
  steps:
    - name: Find or download robotslint
      id: locate
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/locate.sh"
      env:
        INPUT_BINARY: ${{ inputs.binary }}

    - name: Restore an earlier build
      id: restore
      if: steps.locate.outputs.binary == ''
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        key: ${{ steps.locate.outputs.build-key }}
        path: ${{ steps.locate.outputs.build-folder }}

    - name: Build robotslint
      id: build
      if: steps.locate.outputs.binary == ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/build.sh"
      env:
        BUILD_FOLDER: ${{ steps.locate.outputs.build-folder }}

    # Saved now, since actions/cache saves nothing after a job that fails.
    - name: Save the build
      if: steps.build.outputs.is-new == 'true'
      uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        key: ${{ steps.locate.outputs.build-key }}
        path: ${{ steps.locate.outputs.build-folder }}

    - name: Run robotslint
      id: run
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/run.sh"
      env:
        BINARY: ${{ steps.locate.outputs.binary || steps.build.outputs.binary }}
        EVENT_BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
        EVENT_HEAD: ${{ github.event.pull_request.head.sha }}
        EVENT_STATE: ${{ github.event.pull_request.state }}
        INPUT_ALLOW_CHANGES: ${{ inputs.allow-changes }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_EXCLUDE: ${{ inputs.exclude }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_HEADER: ${{ inputs.header }}
        INPUT_OFFLINE: ${{ inputs.offline }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
        INPUT_SOURCE: ${{ inputs.source }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_URLS: ${{ inputs.urls }}
        INPUT_WAIT: ${{ inputs.wait }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
