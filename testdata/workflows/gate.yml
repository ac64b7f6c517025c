name: gate

on: pull_request

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: OWNER/perfgate@REF
        id: gate
        with:
          dry-run: false
          plots: branch
          explain: false
          binary: ${{ vars.BINARY }}
          advisor-key: ${{ secrets.ADVISOR_KEY }}
          # No load on the machine makes the same code twice as slow.
          limit: time=100%
      - if: always()
        env:
          OUTPUTS: ${{ toJSON(steps.gate.outputs) }}
        run: printenv OUTPUTS >"$RESULTS/outputs.json"
