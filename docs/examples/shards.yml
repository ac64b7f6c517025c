# Spread the workloads over four runners. Both sides of a comparison are always
# measured on the same one. Make the job `perfgate` the required check.
name: perfgate

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]
  merge_group:
  push:
    branches: [main, master]

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: ${{ github.workflow }}-${{ github.event.pull_request.number || github.run_id }}
  cancel-in-progress: ${{ github.event.action == 'synchronize' }}

jobs:
  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: OWNER/perfgate@REF
        with:
          shard: ${{ matrix.shard }}/${{ strategy.job-total }}

  perfgate:
    needs: shard
    # A skipped job would count as a passed check, so this one always runs.
    if: always()
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          pattern: perfgate-shard-*
          path: ${{ runner.temp }}/shards
      - uses: OWNER/perfgate@REF
        with:
          mode: merge
          shards: ${{ runner.temp }}/shards
