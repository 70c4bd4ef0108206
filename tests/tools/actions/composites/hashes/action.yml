name: hashes
description: hashFiles.
outputs:
  result:
    description: What is compared.
    value: ${{ steps.a.outputs.v }}
runs:
  using: composite
  steps:
    - {shell: bash, run: mkdir -p locks/deep; echo 1 > locks/a.lock; echo 2 > locks/deep/b.lock}
    - id: a
      shell: bash
      run: echo "v=${{ hashFiles('locks/**/*.lock') }} [${{ hashFiles('*.none') }}]" >> "$GITHUB_OUTPUT"
