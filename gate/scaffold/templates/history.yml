# Measures each push to the default branch, and keeps the result on the branch perfgate-history.
name: <%.Workflow%>-history

on:
  push:
    branches: [main, master]

jobs:
  measure:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    # This job runs the package's code, so its token cannot write.
    permissions:
      contents: read
      pull-requests: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: <%.Uses%>
<%- if .Subdir%>
        with:
          repo: <%json .Subdir%>
          comment-key: <%json .Package%>
<%- end%>

  keep:
    needs: measure
    # A regression fails the job above, and is kept too.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      actions: read
      contents: write
      # Without this, a slowdown since the last release is told only in the job's summary.
      issues: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: <%.Uses%>
        with:
          mode: history
<%- if .Subdir%>
          repo: <%json .Subdir%>
          comment-key: <%json .Package%>
<%- end%>
