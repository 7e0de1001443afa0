# A tag vVERSION makes a draft release, and publishes to npm and PyPI. A manual run only builds.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: release-${{ github.ref }}

defaults:
  run:
    shell: bash

jobs:
  build:
    name: Build ${{ matrix.target }}
    strategy:
      matrix:
        include:
          - { target: x86_64-unknown-linux-musl, runner: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-musl, runner: ubuntu-24.04-arm }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    env:
      TARGET: ${{ matrix.target }}
      BINARY: target/${{ matrix.target }}/dist/robotslint${{ matrix.suffix }}
      CC_x86_64_unknown_linux_musl: musl-gcc
      CC_aarch64_unknown_linux_musl: musl-gcc
      # Spares users the Visual C++ runtime. The musl targets are static already.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes musl-tools
      - run: rustup toolchain install 1.100 --profile minimal --target "$TARGET" && rustup default 1.100
      - run: cargo build --profile dist --locked --target "$TARGET"
      - name: Try the binary
        run: '"$BINARY" check --offline --config examples/staging/robotslint.yaml'
      # The Action looks for its release under the version in Cargo.toml.
      - name: Require the tag to be the version
        if: github.ref_type == 'tag'
        run: test "$("$BINARY" --version)" = "robotslint ${GITHUB_REF_NAME#v}"
      - run: bash .github/scripts/archive.sh "$TARGET" "$BINARY" dist
      - name: Build the wheel
        run: |
          options=(--profile dist --target "$TARGET" --out dist)
          # A static binary serves both C libraries.
          if [[ $RUNNER_OS == Linux ]]; then options+=(--compatibility manylinux_2_17 musllinux_1_1); fi
          pipx run --spec "$(grep -o '^maturin==[0-9.]*' .ci/requirements.txt)" maturin build "${options[@]}"
      - uses: actions/upload-artifact@cf430e030ddbb5b0abf93d22962f4752f3646cd9 # v7.0.2
        with:
          name: build-${{ matrix.target }}
          path: dist
          if-no-files-found: error

  pack:
    name: Pack for npm
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@9000827ccba6bdab643e8b6fd33ac0654aef8333 # v8.0.2
        with:
          pattern: build-*
          merge-multiple: true
          path: dist
      - uses: actions/setup-node@949feb2413d6458794dcd2491c4babbbce0c15c1 # v7.1.0
        with:
          node-version: 26
          package-manager-cache: false
      - run: node npm/pack.mts dist tarballs
      - name: Try the tarballs
        run: | # zizmor: ignore[adhoc-packages] these are the files that were just packed
          npm install --prefix "$RUNNER_TEMP" --offline ./tarballs/*.tgz ./tarballs/platforms/*-linux-x64-*.tgz
          "$RUNNER_TEMP/node_modules/.bin/robotslint" check --offline --config examples/staging/robotslint.yaml
      - uses: actions/upload-artifact@cf430e030ddbb5b0abf93d22962f4752f3646cd9 # v7.0.2
        with:
          name: npm
          path: tarballs
          if-no-files-found: error

  draft:
    name: Draft the release
    if: github.event_name == 'push'
    needs: pack
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write # to create the release
    steps:
      - uses: actions/download-artifact@9000827ccba6bdab643e8b6fd33ac0654aef8333 # v8.0.2
        with:
          pattern: build-*
          merge-multiple: true
      - run: sha256sum robotslint-* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes robotslint-* SHA256SUMS
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}

  # Neither registry takes a version back, so give the environment `release` a required reviewer.
  npm:
    name: Publish to npm
    needs: draft
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    environment: release
    permissions:
      contents: read
      id-token: write # for trusted publishing, which needs no stored token
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-node@949feb2413d6458794dcd2491c4babbbce0c15c1 # v7.1.0
        with:
          node-version: 26
          package-manager-cache: false
      - uses: actions/download-artifact@9000827ccba6bdab643e8b6fd33ac0654aef8333 # v8.0.2
        with:
          name: npm
          path: tarballs
      - run: bash .github/scripts/publish-npm.sh tarballs

  pypi:
    name: Publish to PyPI
    needs: draft
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    environment: release
    permissions:
      id-token: write # for trusted publishing
    steps:
      - uses: actions/download-artifact@9000827ccba6bdab643e8b6fd33ac0654aef8333 # v8.0.2
        with:
          pattern: build-*
          merge-multiple: true
      - run: pipx run --spec twine==7.0.0 twine upload --skip-existing --non-interactive ./*.whl
