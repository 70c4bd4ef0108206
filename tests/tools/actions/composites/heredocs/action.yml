name: heredocs
description: Entries in GITHUB_OUTPUT.
outputs:
  result:
    description: What is compared.
    value: ${{ steps.a.outputs.text }}|${{ steps.a.outputs.sum }}|${{ steps.a.outputs.twice }}|${{ steps.a.outputs.none }}
runs:
  using: composite
  steps:
    - id: a
      shell: python
      run: |
        import os
        print("text<<END\none\n\n  END\nthree=3\nEND", file=open(os.environ["GITHUB_OUTPUT"], "a"))
        print("sum=1+1=2<<3\ntwice=1\ntwice=2", file=open(os.environ["GITHUB_OUTPUT"], "a"))
