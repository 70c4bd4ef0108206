name: shells
description: Each shell's options, and templates.
outputs:
  result:
    description: What is compared.
    value: ${{ steps.a.outcome }} ${{ steps.b.outcome }} ${{ steps.c.outcome }} ${{ steps.d.outcome }} ${{ steps.e.outputs.v }} ${{ steps.f.outputs.v }}
runs:
  using: composite
  steps:
    - {id: a, shell: bash, run: false | true, continue-on-error: true}
    - {id: b, shell: sh, run: false | true, continue-on-error: true}
    - {id: c, shell: sh, run: false; true, continue-on-error: true}
    - {id: d, shell: "bash {0}", run: false; true, continue-on-error: true}
    - id: e
      shell: python3 {0}
      run: |
        import os
        print(f"v={6 * 7}", file=open(os.environ["GITHUB_OUTPUT"], "a"))
    - id: f
      shell: bash -u {0}
      run: echo "v=$-" >> "$GITHUB_OUTPUT"
