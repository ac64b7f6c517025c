name: upload-artifact
description: Stands in for actions/upload-artifact, by copying the files to $RESULTS/NAME.
inputs:
  name:
    description: The artifact's name.
  path:
    description: The files and folders, one a line.
  overwrite:
    description: Ignored.
outputs:
  artifact-url:
    description: An address for the artifact.
    value: ${{ steps.copy.outputs.url }}
runs:
  using: composite
  steps:
    - id: copy
      shell: bash
      env:
        NAME: ${{ inputs.name }}
        PATHS: ${{ inputs.path }}
      run: |
        mkdir "$RESULTS/$NAME"
        while read -r path; do
          if [[ -e $path ]]; then cp -R "$path" "$RESULTS/$NAME"; fi
        done <<<"$PATHS"
        echo "url=$GITHUB_SERVER_URL/artifacts/$NAME" >>"$GITHUB_OUTPUT"
