# shellcheck shell=bash
# Talks to the runner. Like every script here, it keeps to bash 3.2, which macOS ships.

# Ends the step with "could not check". The message is shown as text wherever it came from.
give_up() {
  local message indented escaped
  message=${1//$'\r'/}
  indented=${message//$'\n'/$'\n    '}
  printf '\n### robotslint could not check\n\n    %s\n\n' "$indented" >>"$GITHUB_STEP_SUMMARY"
  escaped=${message//'%'/%25}
  escaped=${escaped//$'\n'/%0A}
  printf '::error title=robotslint::%s\n' "$escaped"
  exit 2
}

set_output() {
  [[ $2 != *[$'\r\n']* ]] || give_up "the path for $1 holds a line break"
  printf '%s=%s\n' "$1" "$2" >>"$GITHUB_OUTPUT"
}

# A value from the table [package] of the action's Cargo.toml.
crate_field() {
  sed -n '/^\[package\]/,/^\[/s/^'"$1"' = "\(.*\)".*/\1/p' "$GITHUB_ACTION_PATH/Cargo.toml"
}

# An absolute path that programs outside Git Bash understand too.
absolute() {
  local path=$1
  [[ $path == /* || $path == [A-Za-z]:[\\/]* ]] || path=$PWD/$path
  if [[ $RUNNER_OS == Windows ]]; then cygpath --mixed "$path"; else printf '%s\n' "$path"; fi
}
