#!/usr/bin/env bash
# Builds the action's own source into BUILD_FOLDER, unless a build that runs here was restored there.
set -euo pipefail
# shellcheck source=action/runner.sh
source "$GITHUB_ACTION_PATH/action/runner.sh"

binary=$BUILD_FOLDER/bin/robotslint
if ! "$binary" --version 2>/dev/null; then
  command -v cargo >/dev/null ||
    give_up "there is no release to download and no cargo to build with; install Rust, or set the input 'binary'"
  # From here, the checked repository's toolchain file and cargo settings do not apply.
  cd "$GITHUB_ACTION_PATH"
  cargo install --locked --force --path . --root "$BUILD_FOLDER" || give_up "the build failed; the log says why"
  set_output is-new true
fi
set_output binary "$binary"
