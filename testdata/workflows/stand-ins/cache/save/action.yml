name: cache/save
description: Stands in for the remote action, which act fetches even for a step that it skips.
runs:
  using: composite
  steps:
    - shell: bash
      run: echo "cache/save must not run in this test" && exit 1
