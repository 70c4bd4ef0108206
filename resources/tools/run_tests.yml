name: run_tests
description: Runs the workspace's tests with npm, Cargo or pytest, whichever the project uses.
timeout-minutes: 15
inputs:
  filter:
    description: Runs only the tests whose names contain this. On Windows with npm installed, one word.
runs:
  using: composite
  steps:
    - name: npm
      id: npm
      if: hashFiles('package.json')
      run: npm test -- ${{ inputs.filter }}
    - name: Cargo
      id: cargo
      if: hashFiles('Cargo.toml')
      run: cargo test -- ${{ inputs.filter }}
    - name: pytest
      if: steps.npm.outcome == 'skipped' && steps.cargo.outcome == 'skipped'
      run: pytest -q -k "${{ inputs.filter }}"
