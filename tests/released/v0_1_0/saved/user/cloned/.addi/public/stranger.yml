name: stranger
description: Prints its name.
runs:
  using: composite
  steps:
    - run: echo stranger
