name: path
description: The latest folder in GITHUB_PATH comes first.
outputs:
  result:
    description: What is compared.
    value: ${{ steps.a.outputs.v }}
runs:
  using: composite
  steps:
    - shell: bash
      run: |
        for name in first second; do
          mkdir -p "$RUNNER_TEMP/$name"
          printf '#!/bin/sh\necho %s\n' $name > "$RUNNER_TEMP/$name/which-one"
          chmod +x "$RUNNER_TEMP/$name/which-one"
          echo "$RUNNER_TEMP/$name" >> "$GITHUB_PATH"
        done
    - {id: a, shell: bash, run: 'echo "v=$(which-one)" >> "$GITHUB_OUTPUT"'}
