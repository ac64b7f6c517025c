name: <%.Workflow%>

on:
  pull_request:
    # A label can accept a slowdown, so a change of labels judges the same measurement again.
    types: [opened, synchronize, reopened, labeled, unlabeled]
  merge_group:
<%- if not .History%>
  push:
    branches: [main, master]
<%- end%>

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: ${{ github.workflow }}-${{ github.event.pull_request.number || github.run_id }}
  cancel-in-progress: ${{ github.event.action == 'synchronize' }}

jobs:
  <%.Workflow%>:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          # The measured code could read a token that was left in the checkout.
          persist-credentials: false
      - uses: <%.Uses%>
<%- if .Subdir%>
        with:
          repo: <%json .Subdir%>
          comment-key: <%json .Package%>
<%- end%>
