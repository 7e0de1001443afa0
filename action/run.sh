#!/usr/bin/env bash
# Turns the inputs into one run of robotslint, and its reports into annotations, a summary and outputs.
set -euo pipefail
# shellcheck source=action/runner.sh
source "$GITHUB_ACTION_PATH/action/runner.sh"
# shellcheck source=action/git.sh
source "$GITHUB_ACTION_PATH/action/git.sh"
# shellcheck source=action/base.sh
source "$GITHUB_ACTION_PATH/action/base.sh"

# Adds each line of a value as one argument. The prefix, or an earlier `--`, keeps it from being an option.
add_lines() {
  local prefix=$1 line
  while read -r line; do
    line=${line%$'\r'}
    [[ $line != - ]] || give_up "a step has no standard input, so '-' names nothing; write to a file first"
    [[ -z $line ]] || arguments+=("$prefix$line")
  done <<<"$2"
}

add_switch() {
  case $2 in
    true) arguments+=("--$1") ;;
    false | '') ;;
    *) give_up "the input '$1' must be true or false" ;;
  esac
}

[[ $INPUT_COMMAND == check || $INPUT_COMMAND == verify ]] || give_up "the input 'command' must be check or verify"
[[ $INPUT_BASE == auto || $INPUT_BASE == none ]] || give_up "the input 'base' must be auto or none"
cd "$(absolute "$INPUT_WORKING_DIRECTORY")" 2>/dev/null ||
  give_up "the input 'working-directory' names no folder: $INPUT_WORKING_DIRECTORY"
trust_checkout

reports=$(absolute "$(mktemp -d "$RUNNER_TEMP/robotslint.XXXXXX")")
arguments=(
  "$INPUT_COMMAND" --color=always
  "--report=github=$reports/annotations" "--report=json=$reports/report.json" "--report=markdown=$reports/report.md"
  "--report=html=$reports/report.html" "--report=github-output=$reports/outputs"
)
# An input that the command lacks is passed all the same, to be refused and not ignored.
add_lines --against= "$INPUT_BASELINE"
add_lines --config= "$INPUT_CONFIG"
add_lines --exclude= "$INPUT_EXCLUDE"
add_lines --fail-on= "$INPUT_FAIL_ON"
add_lines --header= "$INPUT_HEADER"
add_lines --wait= "$INPUT_WAIT"
add_switch allow-changes "$INPUT_ALLOW_CHANGES"
add_switch offline "$INPUT_OFFLINE"
if [[ -n $INPUT_SARIF_FILE ]]; then
  # If this fails, robotslint says that it cannot write there.
  mkdir -p -- "$(dirname -- "$INPUT_SARIF_FILE")" 2>/dev/null || true
  arguments+=("--report=sarif=$INPUT_SARIF_FILE")
fi
if [[ $INPUT_COMMAND == check ]]; then
  if [[ $INPUT_BASE == auto ]] && is_proposed_change; then
    find_base
    arguments+=("--base=$base")
  fi
  add_lines --urls= "$INPUT_URLS"
  operands=$INPUT_SOURCE
else
  add_lines --source= "$INPUT_SOURCE"
  operands=$INPUT_URLS
fi
arguments+=(--)
add_lines '' "$operands"

status=0
# Git Bash would rewrite arguments that look like lists of paths, such as git:origin/main:./robots.txt.
MSYS2_ARG_CONV_EXCL='*' "$BINARY" "${arguments[@]}" 2>"$reports/stderr" || status=$?
cat "$reports/stderr"

if grep -qs '^::' "$reports/annotations"; then
  echo '::group::Annotations'
  grep '^::' "$reports/annotations"
  echo '::endgroup::'
fi
if ((status > 1)) || [[ ! -s $reports/report.json ]]; then
  reason=$(head -n 40 "$reports/stderr" | sed $'s/\033\\[[0-9;]*m//g')
  give_up "${reason:-$BINARY exited with $status and wrote no report}"
fi

{ echo && cat "$reports/report.md"; } >>"$GITHUB_STEP_SUMMARY"
cat "$reports/outputs" >>"$GITHUB_OUTPUT"
set_output json-file "$reports/report.json"
set_output markdown-file "$reports/report.md"
set_output html-file "$reports/report.html"
[[ -z $INPUT_SARIF_FILE ]] || set_output sarif-file "$(absolute "$INPUT_SARIF_FILE")"
set_output exit-code "$status"
exit "$status"
