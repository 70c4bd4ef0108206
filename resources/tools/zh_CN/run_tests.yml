name: run_tests
description: 按项目所用的工具（npm、Cargo 或 pytest）运行工作区的测试。
timeout-minutes: 15
inputs:
  filter:
    description: 只运行名称包含这段文字的测试。在装有 npm 的 Windows 上只能填一个单词。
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
