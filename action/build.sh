#!/usr/bin/env bash
# Builds the action's own source into BUILD_FOLDER, unless a build that runs here was restored there.
set -euo pipefail
# shellcheck source=action/runner.sh
source "$GITHUB_ACTION_PATH/action/runner.sh"

has_rust() {
  local found
  found=$(cargo --version 2>/dev/null | cut -d ' ' -f 2)
  printf '%s\n' "$1" "$found" | sort -CV
}

binary=$BUILD_FOLDER/bin/robotslint
if ! "$binary" --version 2>/dev/null; then
  # From here, the checked repository's toolchain file and cargo settings do not apply.
  cd "$GITHUB_ACTION_PATH"
  rust=$(crate_field rust-version)
  cargo=(cargo)
  if ! has_rust "$rust"; then
    # The job's other steps keep their default toolchain.
    rustup toolchain install "$rust" --profile minimal --no-self-update ||
      give_up "there is no release to download, and a build needs Rust $rust or later; install it, or set the input 'binary'"
    cargo=(rustup run "$rust" cargo)
  fi
  "${cargo[@]}" install --locked --force --path . --root "$BUILD_FOLDER" || give_up "the build failed; the log says why"
  set_output is-new true
fi
set_output binary "$binary"
