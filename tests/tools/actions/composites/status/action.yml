name: status
description: Status functions after a failure.
outputs:
  result:
    description: What is compared.
    value: ${{ steps.a.outputs.v }} ${{ steps.a.conclusion }} ${{ steps.b.outcome }} ${{ steps.c.outcome }} ${{ steps.d.outcome }} ${{ steps.e.outcome }} ${{ steps.f.outcome }}
runs:
  using: composite
  steps:
    - {id: a, shell: bash, run: 'echo v=kept >> "$GITHUB_OUTPUT"; exit 2'}
    - {id: b, shell: bash, run: "true"}
    - {id: c, shell: bash, run: "true", if: failure()}
    - {id: d, shell: bash, run: "true", if: always()}
    - {id: e, shell: bash, run: "true", if: success() || cancelled()}
    - {id: f, shell: bash, run: "true", if: 1 == 1}
