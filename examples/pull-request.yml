# Compares the functions that a pull request affects with their versions on its base branch.
# Copy this file to .github/workflows/.
name: Behavior

on: pull_request

permissions:
  contents: read

jobs:
  diff:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      # The checked-out commit merges the pull request, and its first parent is the base branch.
      - uses: actions/checkout@v7
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 26
          cache: npm
      - run: npm ci
      - run: npx quarrel diff --base HEAD^1 --time 60s --out "$RUNNER_TEMP/quarrel"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: quarrel-report
          path: ${{ runner.temp }}/quarrel
