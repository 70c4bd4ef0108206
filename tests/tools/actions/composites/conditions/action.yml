name: conditions
description: Conditions with and without braces.
inputs:
  mode: {description: d, default: Fast}
  empty: {description: d}
outputs:
  result:
    description: What is compared.
    value: ${{ steps.a.outcome }} ${{ steps.b.outcome }} ${{ steps.c.conclusion }} ${{ steps.d.outcome }} ${{ steps.e.outcome }}
runs:
  using: composite
  steps:
    - {id: a, shell: bash, run: "true", if: "inputs.mode == 'fast'"}
    - {id: b, shell: bash, run: "true", if: "${{ inputs.empty }}"}
    - {id: c, shell: bash, run: "true", if: false}
    - {id: d, shell: bash, run: "true", if: "steps.b.outcome == 'skipped' && !cancelled()"}
    - {id: e, shell: bash, run: "true", if: "env.GO == 'yes'", env: {GO: yes}}
