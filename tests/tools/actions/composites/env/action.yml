name: env
description: Where variables come from, and how long they last.
outputs:
  result:
    description: What is compared.
    value: ${{ steps.a.outputs.v }}|${{ steps.b.outputs.v }}|${{ steps.c.outputs.v }}
runs:
  using: composite
  steps:
    - id: a
      shell: python
      env: {OWN: own}
      run: |
        import os
        print("LATER=later\nLINES_TWO<<E\na\nb\nE", file=open(os.environ["GITHUB_ENV"], "a"))
        print("v=" + os.environ["OWN"], os.getenv("LATER", ""), "${{ env.OWN }}", sep=",", file=open(os.environ["GITHUB_OUTPUT"], "a"))
    - id: b
      shell: python
      run: |
        import os
        seen = [os.getenv("OWN", ""), os.environ["LATER"], "${{ env.LATER }}", os.environ["LINES_TWO"].replace("\n", " ")]
        print("v=" + ",".join(seen), file=open(os.environ["GITHUB_OUTPUT"], "a"))
    - id: c
      shell: python
      env: {LATER: "${{ env.LATER }}, overridden"}
      run: |
        import os
        print("v=" + os.environ["LATER"], file=open(os.environ["GITHUB_OUTPUT"], "a"))
