name: test

on:
  push:
  pull_request:
  schedule:
    - cron: "0 5 * * 1"

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0  # a test runs the first release, to open what it stores
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: With the pinned versions
        if: github.event_name != 'schedule'
        run: .ci/run
      # So that a change in fastai is seen here before a learner meets it.
      - name: With the newest releases
        if: github.event_name == 'schedule'
        run: CONSTRAINTS= .ci/run
