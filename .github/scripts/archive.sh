#!/usr/bin/env bash
# archive.sh TARGET BINARY FOLDER: packs a binary and the licence under the name that the Action downloads.
set -euo pipefail
target=$1 binary=$2 folder=$3
project=$(cd "$(dirname "$0")/../.." && pwd)

mkdir -p "$folder"
tar -czf "$folder/robotslint-$target.tar.gz" -C "$(dirname "$binary")" "$(basename "$binary")" -C "$project" LICENSE
