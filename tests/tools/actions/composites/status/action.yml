name: status
description: Status functions after a failure.
outputs:
  result:
    description: What is compared.
    value: ${{ steps.a.outputs.v }} ${{ steps.a.conclusion }} ${{ steps.b.outcome }} ${{ steps.c.outcome }} ${{ steps.d.outcome }} ${{ steps.e.outcome }} ${{ steps.f.outcome }}
runs:
  using: composite
  steps:
    - id: a
      shell: python
      run: |
        import os
        print("v=kept", file=open(os.environ["GITHUB_OUTPUT"], "a"))
        exit(2)
    - {id: b, shell: python, run: pass}
    - {id: c, shell: python, run: pass, if: failure()}
    - {id: d, shell: python, run: pass, if: always()}
    - {id: e, shell: python, run: pass, if: success() || cancelled()}
    - {id: f, shell: python, run: pass, if: 1 == 1}
