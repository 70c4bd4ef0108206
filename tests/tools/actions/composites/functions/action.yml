name: functions
description: Functions and coercions.
inputs:
  json: {description: d, default: '[{"n": "a", "k": 1}, {"n": "b", "k": 2.5}]'}
outputs:
  result:
    description: What is compared.
    value: >-
      ${{ join(fromJSON(inputs.json).*.n, '+') }} ${{ fromJSON(inputs.json)[1].k }} ${{ format('{{{0}}}', 'x') }}
      ${{ contains('Hello', 'ELL') }} ${{ '' || 'fallback' }} ${{ '1' == 1 }} ${{ toJSON('a"b') }} ${{ 0xff }}
runs:
  using: composite
  steps:
    - {shell: python, run: pass}
