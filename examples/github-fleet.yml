# Audits the servers of a client's configuration on three machines, and merges
# the recordings into one report.
name: rootaudit fleet
on:
  schedule:
    - cron: "0 5 * * 1"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  audit:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: rootaudit/rootaudit@main
        continue-on-error: true # the merged report decides
        with:
          args: --mcp-config .mcp.json --seed ${{ github.run_number }}
          shard: ${{ matrix.shard }}/3
      - uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.shard }}
          path: rootaudit-out/recording.jsonl
          if-no-files-found: error
  report:
    needs: audit
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/setup-go@v7
        with:
          go-version: "1.26"
          check-latest: true
          cache: false
      - uses: actions/download-artifact@v8
      - run: go install github.com/rootaudit/rootaudit/cmd/rootaudit@main
      - run: rootaudit report --format markdown shard-1 shard-2 shard-3 >>"$GITHUB_STEP_SUMMARY"
