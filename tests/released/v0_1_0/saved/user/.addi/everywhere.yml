name: everywhere
description: Prints its name.
runs:
  using: composite
  steps:
    - run: echo everywhere
