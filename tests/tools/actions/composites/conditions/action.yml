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
    - {id: a, shell: python, run: pass, if: "inputs.mode == 'fast'"}
    - {id: b, shell: python, run: pass, if: "${{ inputs.empty }}"}
    - {id: c, shell: python, run: pass, if: false}
    - {id: d, shell: python, run: pass, if: "steps.b.outcome == 'skipped' && !cancelled()"}
    - {id: e, shell: python, run: pass, if: "env.GO == 'yes'", env: {GO: yes}}
