# Copy to .github/workflows/nightly.yml, and name your own suite in the last job.
# That job needs Stryker: npm install --save-dev @stryker-mutator/core@10
name: Nightly fuzzing
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
permissions:
  contents: read

jobs:
  fuzz:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with: { node-version: 26, cache: npm }
      - run: npm ci
      - uses: actions/cache/restore@v6
        with:
          path: &kept |
            reports/corpus
            reports/report.json
          key: &key quarrel-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: quarrel-
      # Status 1 is a finding, which the merge reports.
      - run: >-
          npx quarrel fuzz --shard ${{ matrix.shard }}/${{ strategy.job-total }} --seed ${{ github.run_id }}
          --time 20m --corpus reports/corpus --out reports || test $? -eq 1
      - uses: actions/upload-artifact@v7
        with: { name: "shard-${{ matrix.shard }}", path: reports/shard-*.json, overwrite: true }

  merge:
    needs: fuzz
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with: { node-version: 26, cache: npm }
      - run: npm ci
      - uses: actions/cache/restore@v6
        with: { path: *kept, key: *key, restore-keys: quarrel- }
      - uses: actions/download-artifact@v8
        with: { pattern: shard-*, path: shards }
      # The shards bring back what is worth keeping of last night's corpus.
      - run: |
          rm -rf reports/corpus
          npx quarrel merge shards --corpus reports/corpus --out reports
      - name: Publish the summary and collect new fixtures
        if: &merged ${{ !cancelled() && hashFiles('reports/summary.md') != '' }}
        run: |
          cat reports/summary.md >> "$GITHUB_STEP_SUMMARY"
          mkdir new-fixtures
          git ls-files -z --others test/regressions | xargs -0 -r cp --parents -t new-fixtures
      - uses: actions/cache/save@v6
        if: *merged
        with: { path: *kept, key: *key }
      - uses: actions/upload-artifact@v7
        if: *merged
        with: { name: new-fixtures, path: new-fixtures, if-no-files-found: ignore, overwrite: true }
      - uses: actions/upload-artifact@v7
        if: *merged
        with: { name: reports, path: reports/*.*, overwrite: true }

  mutate:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with: { node-version: 26, cache: npm }
      - run: npm ci
      - run: npx quarrel mutate --suite my-suite --out reports
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with: { name: mutation, path: reports/mutation, overwrite: true }
