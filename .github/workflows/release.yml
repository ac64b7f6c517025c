# Run this on the commit to release. It makes the tag itself, since the tagged commit must hold the archives' checksums.
name: release

on:
  workflow_dispatch:
    inputs:
      version:
        description: The version, such as v1.2.0.
        required: true

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    env:
      VERSION: ${{ inputs.version }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0
        with:
          # go.mod names the oldest Go that will do, which lacks later fixes.
          go-version: "1.26"
          check-latest: true
          cache: false
      - name: Build the archives and tag their checksums
        env:
          # The binaries then name no folder of this runner.
          GOFLAGS: -trimpath
        run: |
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          .github/release.sh "$VERSION" "$RUNNER_TEMP/archives" "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$VERSION"
      - name: Publish the tag and the archives
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh auth setup-git
          git push origin "refs/tags/$VERSION"
          gh release create "$VERSION" --verify-tag --generate-notes "$RUNNER_TEMP"/archives/*
