name: cache/restore
description: Stands in for actions/cache/restore, with the caches that the stand-in for saving left in $CACHES.
inputs:
  path:
    description: The folders, one a line.
  key:
    description: Ignored, since perfgate's keys all start with its restore key.
  restore-keys:
    description: One prefix.
outputs:
  cache-matched-key:
    description: The newest key with that prefix.
    value: ${{ steps.restore.outputs.key }}
runs:
  using: composite
  steps:
    - id: restore
      shell: bash
      env:
        FOLDERS: ${{ inputs.path }}
        PREFIX: ${{ inputs.restore-keys }}
      run: |
        key=$(grep "^$PREFIX" "$CACHES/keys" | tail -n 1) || exit 0
        if [[ -d $CACHES/$key ]]; then cp -R "$CACHES/$key" "$FOLDERS"; fi
        echo "key=$key" >>"$GITHUB_OUTPUT"
