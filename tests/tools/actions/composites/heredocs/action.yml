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
      shell: bash
      run: |
        printf 'text<<END\none\n\n  END\nthree=3\nEND\n' >> "$GITHUB_OUTPUT"
        printf 'sum=1+1=2<<3\ntwice=1\ntwice=2\n' >> "$GITHUB_OUTPUT"
