# A fork's pull request cannot write its own comment. This workflow posts it
# from the artifact, and runs none of the fork's code.
name: perfgate-comment

on:
  workflow_run:
    workflows: ["perfgate"]
    types: [in_progress, completed]

permissions:
  actions: read
  contents: read
  pull-requests: write

concurrency: ${{ github.workflow }}-${{ github.event.workflow_run.id }}

jobs:
  comment:
    if: >-
      github.event.workflow_run.event == 'pull_request'
      && github.event.workflow_run.head_repository.full_name != github.repository
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      # This is the default branch, for its perfgate.toml.
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: OWNER/perfgate@REF
        with:
          mode: publish
