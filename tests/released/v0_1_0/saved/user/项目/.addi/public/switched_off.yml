name: switched_off
description: Prints its name.
runs:
  using: composite
  steps:
    - run: echo switched_off
