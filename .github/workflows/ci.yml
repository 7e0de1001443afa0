name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    name: Lints, tests and packaging
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      # Newer toolchains bring new lints, and this one proves `rust-version`.
      - run: rustup toolchain install 1.100 --profile default && rustup default 1.100
      - uses: actions/setup-node@949feb2413d6458794dcd2491c4babbbce0c15c1 # v7.1.0
        with:
          node-version: 26
          package-manager-cache: false
      - run: bash .ci/run

  action:
    name: The Action on ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Check a site that must pass
        uses: ./ # zizmor: ignore[self-repository] a local action builds this checkout
        with:
          working-directory: examples/staging
          offline: true
      - name: Check a site that must fail
        id: shop
        uses: ./ # zizmor: ignore[self-repository] a local action builds this checkout
        continue-on-error: true
        with:
          working-directory: examples/shop
          baseline: old.txt
          base: none
      - name: Require findings and a change
        shell: bash
        run: test "$RESULT" = '1 true'
        env:
          RESULT: ${{ steps.shop.outputs.exit-code }} ${{ steps.shop.outputs.changed }}
