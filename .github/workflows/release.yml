# A tag such as v0.1.0 builds the archives and drafts a release. A maintainer reviews the draft and publishes it.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  archive:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      # Without install scripts the checkout brings no Node of its own, so the archive holds the official build.
      - run: npm ci --ignore-scripts
      - run: npm run archive
      - name: Check the version, and start the engine with an empty PATH
        run: |
          tar -xzf release/*.tar.gz -C "$RUNNER_TEMP"
          winddown() { env -i HOME="$RUNNER_TEMP" PATH=/nonexistent "$RUNNER_TEMP/winddown/bin/winddown" "$@"; }
          test "v$(winddown --version)" = "$GITHUB_REF_NAME"
          winddown list
          winddown engine status -o json | jq --exit-status .running
          winddown engine stop
      # Kubernetes publishes its API server for Linux alone.
      - name: Destroy from an archive
        if: runner.os == 'Linux' && runner.arch == 'X64'
        run: npx vitest run test/e2e/package/archive.test.ts
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.runner }}
          path: release/
          if-no-files-found: error
          compression-level: 0

  draft:
    needs: archive
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - run: npm ci --ignore-scripts
      - uses: actions/download-artifact@v7
        with:
          path: release
          merge-multiple: true
      - run: npm pack --pack-destination release
      - name: Write the krew manifest and the Homebrew formula
        run: |
          repository="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          npm run manifests -- --url "$repository/releases/download/$GITHUB_REF_NAME" --homepage "$repository"
      - run: gh release create "$GITHUB_REF_NAME" release/* --draft --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
