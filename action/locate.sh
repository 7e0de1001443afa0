#!/usr/bin/env bash
# Outputs `binary`, from the input or from this version's release. With neither, outputs where a build belongs.
set -euo pipefail
# shellcheck source=action/runner.sh
source "$GITHUB_ACTION_PATH/action/runner.sh"

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -c 1-64
}

download() {
  curl --fail --silent --show-error --location --retry 2 --connect-timeout 10 --max-time 120 \
    --output "$1" "$release/$1"
}

if [[ -n $INPUT_BINARY ]]; then
  binary=$(type -P -- "$INPUT_BINARY") || give_up "the input 'binary' names no program: $INPUT_BINARY"
  set_output binary "$(absolute "$binary")"
  exit
fi

case $RUNNER_OS-$RUNNER_ARCH in
  Linux-X64) target=x86_64-unknown-linux-musl ;;
  Linux-ARM64) target=aarch64-unknown-linux-musl ;;
  macOS-X64) target=x86_64-apple-darwin ;;
  macOS-ARM64) target=aarch64-apple-darwin ;;
  Windows-X64) target=x86_64-pc-windows-msvc ;;
  *) target= ;;
esac

# The runner unpacks an action into _actions/OWNER/NAME/REF, whereas `github.action_repository` can name
# another action when they nest. A local action has no such path, so it is built as it stands.
home='/_actions/([^/]+/[^/]+)/'
if [[ -n $target && ${GITHUB_ACTION_PATH//\\//} =~ $home ]]; then
  release=$GITHUB_SERVER_URL/${BASH_REMATCH[1]}/releases/download/v$(crate_field version)
  archive=robotslint-$target.tar.gz
  cd "$(mktemp -d "$RUNNER_TEMP/robotslint.XXXXXX")"
  if download "$archive"; then
    download SHA256SUMS || give_up "cannot download $release/SHA256SUMS, so $archive is not run"
    grep -qxF "$(sha256 <"$archive")  $archive" SHA256SUMS ||
      give_up "$release/$archive does not match its checksum, so it is not run"
    tar -xzf "$archive"
    set_output binary "$(absolute robotslint)"
    exit
  fi
  echo "Cannot download $release/$archive, so a build from source is used."
fi

cd "$GITHUB_ACTION_PATH"
sources=$(find Cargo.toml Cargo.lock src -type f | LC_ALL=C sort | while read -r file; do
  echo "$file" && cat "$file"
done | sha256)
# A build is tied to the C library of its runner image.
key=robotslint-$RUNNER_OS-$RUNNER_ARCH-${ImageOS:-other}-${sources:0:16}
set_output build-key "$key"
set_output build-folder "$(absolute "$RUNNER_TEMP/$key")"
