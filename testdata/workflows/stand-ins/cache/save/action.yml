name: cache/save
description: Stands in for actions/cache/save. It adds the key to $CACHES/keys, and keeps the content of a lone folder.
inputs:
  path:
    description: The folders, one a line.
  key:
    description: The cache's key.
runs:
  using: composite
  steps:
    - shell: bash
      env:
        FOLDERS: ${{ inputs.path }}
        KEY: ${{ inputs.key }}
      run: |
        if [[ -d $FOLDERS ]]; then cp -R "$FOLDERS" "$CACHES/$KEY"; fi
        echo "$KEY" >>"$CACHES/keys"
