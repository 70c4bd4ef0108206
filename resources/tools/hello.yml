name: hello
description: Greets someone. Say here what the tool does and when a model should use it.
# read-only: true      # Once you approve it, VS Code runs the tool without asking.
# timeout-minutes: 10
inputs:
  who:
    description: Whom to greet.
    required: true
    # code: true # Only for text that is meant to be run. Else a tool with eval, sh -c, make... takes one plain word.
  times:
    description: How often.
    type: number # string, number, boolean, or choice with a list of options
    default: 1
runs:
  using: composite
  steps:
    - shell: python # or bash, sh, pwsh, powershell, cmd, node, bun
      run: |
        for _ in range(${{ inputs.times }}):
            print("Hello, ${{ inputs.who }}!")
