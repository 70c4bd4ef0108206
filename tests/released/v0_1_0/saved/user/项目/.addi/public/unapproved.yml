name: unapproved
description: Prints its name.
read-only: true
runs:
  using: composite
  steps:
    - run: echo unapproved
