name: folders
description: working-directory and the action's own folder.
outputs:
  result:
    description: What is compared.
    value: ${{ steps.a.outputs.v }} ${{ steps.b.outputs.v }}
runs:
  using: composite
  steps:
    - {shell: bash, run: mkdir -p "made/a b"}
    - id: a
      shell: bash
      working-directory: made/${{ 'a b' }}
      run: echo "v=${PWD#"$GITHUB_WORKSPACE"}" >> "$GITHUB_OUTPUT"
    - id: b
      shell: bash
      working-directory: ${{ github.action_path }}
      run: echo "v=$(basename "$PWD")/$(ls "$GITHUB_ACTION_PATH")" >> "$GITHUB_OUTPUT"
