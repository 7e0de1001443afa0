#!/usr/bin/env bash
# publish-npm.sh FOLDER: publishes what npm/pack.mts wrote there. After a failure, it can run again.
set -euo pipefail
cd "$1"

# The launcher comes last, so that nobody installs it before its binaries exist.
for tarball in ./platforms/*.tgz ./*.tgz; do
  manifest=$(tar -xzOf "$tarball" package/package.json)
  name=$(node -p 'JSON.parse(process.argv[1]).name' "$manifest")
  version=$(node -p 'JSON.parse(process.argv[1]).version' "$manifest")
  if [[ $(npm view "$name@$version" version 2>/dev/null) == "$version" ]]; then
    echo "$name@$version is published already."
    continue
  fi
  if [[ $version == *-* ]]; then tag=next; else tag=latest; fi
  npm publish --access public --tag "$tag" "$tarball"
done
