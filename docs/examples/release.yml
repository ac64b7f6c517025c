# Qualify a version before it is registered: run this workflow on the commit
# that bumps the version, and register that commit only if it passes.
# Once the release exists, it runs again and attaches its report.
name: perfgate-release

on:
  workflow_dispatch:
  release:
    types: [published]

permissions:
  contents: read

jobs:
  qualify:
    if: github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: OWNER/perfgate@REF
        with:
          profile: release

  attach:
    if: github.event_name == 'release'
    runs-on: ubuntu-latest
    timeout-minutes: 120
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: OWNER/perfgate@REF
        with:
          profile: release
          attach-to-release: true
