name: Judge gate
on: [pull_request]
permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      # Committed responses are gated as they are. Running the agent again would make a new release.
      - if: ${{ hashFiles('responses/this-release.jsonl') == '' }}
        run: ./run-agent.sh > responses/this-release.jsonl
      # Replace OWNER with the account that hosts your copy of axcal, and pin a commit.
      - uses: OWNER/axcal@main
        with:
          config: evals
          require: certified
          min-level: standard
          junit: axcal.xml
          # Without these three it only verifies. For a smoke test, add `judge-only: true`.
          items: responses/this-release.jsonl
          baseline-items: responses/last-release.jsonl
          min-pass-rate: "0.85"
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
