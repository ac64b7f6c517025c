name: release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          # go.mod names the oldest Go that will do, which lacks later fixes.
          go-version: "1.26"
          check-latest: true
          cache: false
      - run: .github/archives.sh "$GITHUB_REF_NAME" "$RUNNER_TEMP/archives"
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes "$RUNNER_TEMP"/archives/*
        env:
          GH_TOKEN: ${{ github.token }}
