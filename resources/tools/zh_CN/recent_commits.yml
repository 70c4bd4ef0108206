name: recent_commits
description: 列出工作区最近的提交及其作者和日期，也可以只看涉及某个路径的提交。
read-only: true
timeout-minutes: 1
inputs:
  count:
    description: 列出多少条提交。
    type: number
    default: 10
  path:
    description: 文件或文件夹，路径相对于工作区。
    default: .
runs:
  using: composite
  steps:
    - run: git log -n ${{ inputs.count }} --date=short "--format=%h %ad %an %s" -- "${{ inputs.path }}"
