name: env
description: Where variables come from, and how long they last.
outputs:
  result:
    description: What is compared.
    value: ${{ steps.a.outputs.v }}|${{ steps.b.outputs.v }}|${{ steps.c.outputs.v }}
runs:
  using: composite
  steps:
    - id: a
      shell: bash
      env: {OWN: own}
      run: |
        printf 'LATER=later\nLINES_TWO<<E\na\nb\nE\n' >> "$GITHUB_ENV"
        echo "v=$OWN,$LATER,${{ env.OWN }}" >> "$GITHUB_OUTPUT"
    - id: b
      shell: bash
      run: echo "v=$OWN,$LATER,${{ env.LATER }},$(echo $LINES_TWO)" >> "$GITHUB_OUTPUT"
    - id: c
      shell: bash
      env: {LATER: "${{ env.LATER }}, overridden"}
      run: echo "v=$LATER" >> "$GITHUB_OUTPUT"
