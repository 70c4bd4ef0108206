name: hashes
description: hashFiles.
outputs:
  result:
    description: What is compared.
    value: ${{ steps.a.outputs.v }}
runs:
  using: composite
  steps:
    - shell: python
      run: |
        import os
        os.makedirs("locks/deep")
        open("locks/a.lock", "wb").write(b"1\n")
        open("locks/deep/b.lock", "wb").write(b"2\n")
    - id: a
      shell: python
      run: |
        import os
        found = "${{ hashFiles('locks/**/*.lock') }} [${{ hashFiles('*.none') }}]"
        print("v=" + found, file=open(os.environ["GITHUB_OUTPUT"], "a"))
