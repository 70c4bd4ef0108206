name: nested
description: Local actions have their own inputs and step ids.
inputs:
  who: {description: d, default: outer}
outputs:
  result:
    description: What is compared.
    value: ${{ steps.a.outputs.result }}|${{ steps.b.outputs.result }}|${{ inputs.who }}
runs:
  using: composite
  steps:
    - id: a
      uses: ./inputs
      with: {who: "${{ inputs.who }} one", unset: set}
    - {id: b, uses: ./inputs}
