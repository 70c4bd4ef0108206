name: nested-failure
description: A local action's failure is that step's.
outputs:
  result:
    description: What is compared.
    value: ${{ steps.a.outcome }} ${{ steps.a.conclusion }} ${{ steps.b.outputs.v }}
runs:
  using: composite
  steps:
    - {id: a, uses: ./status, continue-on-error: true, env: {PASSED: down}}
    - id: b
      shell: python
      run: |
        import os
        print("v=[" + os.getenv("PASSED", "") + "]", file=open(os.environ["GITHUB_OUTPUT"], "a"))
