name: path
description: The latest folder in GITHUB_PATH comes first.
outputs:
  result:
    description: What is compared.
    value: ${{ steps.a.outputs.v }}
runs:
  using: composite
  steps:
    - shell: python
      run: |
        import os, pathlib
        for name in ("first", "second"):
            (folder := pathlib.Path(os.environ["RUNNER_TEMP"], name)).mkdir()
            (folder / "which-one.cmd").write_text(f"@echo {name}")
            (folder / "which-one").write_text(f"#!/bin/sh\necho {name}")
            (folder / "which-one").chmod(0o755)
            print(folder, file=open(os.environ["GITHUB_PATH"], "a"))
    - id: a
      shell: python
      run: |
        import os
        print("v=" + os.popen("which-one").read().strip(), file=open(os.environ["GITHUB_OUTPUT"], "a"))
