name: recent_commits
description: Lists the workspace's latest commits with author and date, optionally only those that touch one path.
read-only: true
timeout-minutes: 1
inputs:
  count:
    description: How many commits.
    type: number
    default: 10
  path:
    description: A file or folder, relative to the workspace.
    default: .
runs:
  using: composite
  steps:
    - run: git log -n ${{ inputs.count }} --date=short "--format=%h %ad %an %s" -- "${{ inputs.path }}"
