name: inputs
description: Inputs, defaults and their spellings.
inputs:
  who: {description: d, default: World}
  Mixed-Case: {description: d, default: no}
  clock: {description: d, default: 22:22}
  version: {description: d, default: 1.10}
  unset: {description: d}
  system: {description: d, default: "${{ runner.os }}"}
outputs:
  result:
    description: What is compared.
    value: ${{ steps.a.outputs.v }}
runs:
  using: composite
  steps:
    - id: a
      shell: python
      run: |
        import os
        given = "${{ inputs.who }} ${{ inputs.mixed-case }} ${{ inputs.clock }} ${{ inputs.version }}"
        others = "[${{ inputs.unset }}] ${{ inputs.system == runner.os }}"
        print("v=" + given, others, file=open(os.environ["GITHUB_OUTPUT"], "a"))
