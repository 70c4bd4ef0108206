name: tolerance
description: continue-on-error.
outputs:
  result:
    description: What is compared.
    value: ${{ steps.a.outcome }} ${{ steps.a.conclusion }} ${{ steps.b.conclusion }} ${{ steps.c.outcome }} ${{ steps.d.outcome }}
runs:
  using: composite
  steps:
    - {id: a, shell: python, run: exit(1), continue-on-error: true}
    - {id: b, shell: python, run: exit(1), continue-on-error: "${{ 1 < 2 }}"}
    - {id: c, shell: python, run: pass, if: failure()}
    - {id: d, shell: python, run: pass}
