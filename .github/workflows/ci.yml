name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  tier:
    name: ${{ matrix.tier }}
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        include:
          - tier: quick
            targets: lint test
          - tier: regression
            targets: regress
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false

      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
          cache: pip

      # The tiers need different tools, and a cache cannot be added to, so each has its own.
      - name: Cache the simulators and other tools
        uses: actions/cache@v6
        with:
          path: |
            ~/.cache/samnet/tools
            ~/.cache/samnet/builds/verilator-runtime-*
          key: tools-${{ matrix.tier }}-${{ runner.os }}-${{ runner.arch }}-${{ hashFiles('flow/samnet_flow/tools/programs.py') }}

      - run: make ${{ matrix.targets }}

      - name: Keep the report, the JUnit XML and the logs of failures
        if: ${{ !cancelled() && matrix.tier == 'regression' }}
        uses: actions/upload-artifact@v7
        with:
          name: regression
          path: build/regress
