name: ci

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    # Nightly gives early notice, and does not hold up a change.
    continue-on-error: ${{ matrix.julia == 'nightly' }}
    strategy:
      fail-fast: false
      matrix:
        julia: ["1.10", "1.12", "1.13", nightly]
    env:
      PERFGATE_TEST_REQUIRE_PACKAGES: "1"
      PERFGATE_TEST_LONG: "1"
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
          # The linter needs the first release, to tell which lines are new.
          fetch-depth: 0
      - uses: actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0
        with:
          go-version-file: go.mod
      - uses: julia-actions/setup-julia@fa02766e078afaaf09b14210362cee14137e6a32 # v3.0.2
        with:
          version: ${{ matrix.julia }}
      - name: Allow the network namespace in which act is tested
        run: sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/setup registry
      - run: .ci/run

  # The Action as a user runs it, with real nested actions, on a package with a planted slowdown.
  action:
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: git apply --directory=testdata/demo testdata/demo/slowdown.patch
      - uses: ./
        id: gate
        continue-on-error: true
        with:
          repo: testdata/demo
          baseline: HEAD
          candidate: working-tree
          comment: false
          comment-key: ${{ matrix.os }}
      - name: Check that the slowdown was caught and the report uploaded
        env:
          OUTCOME: ${{ steps.gate.outcome }}
          VERDICT: ${{ steps.gate.outputs.verdict }}
          REPORT: ${{ steps.gate.outputs.report-html }}
          ARTIFACT: ${{ steps.gate.outputs.artifact-url }}
        run: |
          set -x
          test "$OUTCOME $VERDICT" = "failure regressed"
          test -s "$REPORT"
          test -n "$ARTIFACT"
