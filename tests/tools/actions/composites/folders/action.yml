name: folders
description: working-directory and the action's own folder.
outputs:
  result:
    description: What is compared.
    value: ${{ steps.a.outputs.v }} ${{ steps.b.outputs.v }}
runs:
  using: composite
  steps:
    - {shell: python, run: import os; os.makedirs("made/a b")}
    - id: a
      shell: python
      working-directory: made/${{ 'a b' }}
      run: |
        import os
        below = os.getcwd().removeprefix(os.environ["GITHUB_WORKSPACE"])
        print("v=" + below.replace(os.sep, "/"), file=open(os.environ["GITHUB_OUTPUT"], "a"))
    - id: b
      shell: python
      working-directory: ${{ github.action_path }}
      run: |
        import os
        files = os.listdir(os.environ["GITHUB_ACTION_PATH"])
        print("v=" + os.path.basename(os.getcwd()), *files, sep="/", file=open(os.environ["GITHUB_OUTPUT"], "a"))
