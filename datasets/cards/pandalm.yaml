summary: 999 pairs with three people's and two judges' verdicts
licence: Apache-2.0
credit: PandaLM (WeOpenML) and its three annotators.
repository: WeOpenML/PandaLM
commit: "3871806e72b4832f815ecafd24d3503c73403f48"
files:  # Checksums are taken with CR LF read as LF.
  - name: testset-v1.json
    path: data/testset-v1.json
    sha256: "cc154f9067c7382d7ea86f8f246511a5e1ac87e1fddd845c5938d789505b07a4"
  - name: pandalm-7b-testset-v1.json
    path: data/pandalm-7b-testset-v1.json
    sha256: "9a40b62a7bb2aa87ca77eb8bfcb51539b5a62f974ce91678d30e834d65ed0a7e"
  - name: gpt-3.5-turbo-testset-v1.json
    path: data/gpt-3.5-turbo-testset-v1.json
    sha256: "4c00aa7b3eeae504050a037422ba6f5b0a2ee041680f47bb77b8a4b549b128e3"
notes:
  - >-
    Each verdict is 1, 2, `tie` or `unreadable`. Pairs that answer one instruction are one group.
  - >-
    Six responses are JSON booleans in the source, and are given as text. The judges' own reference answers are left out.
agree: --judge pandalm-7b --human majority --group group
config: |
  rubric:
    name: pandalm
    criteria:
      - {id: better, text: The better response to the instruction, pairwise: true}
  labelled: items.jsonl
  labels: labels.jsonl
  stop_early: false
  judges:
    pandalm-7b: {kind: recorded, table: verdicts.jsonl, columns: {verdict: pandalm-7b}}
    gpt-3.5-turbo: {kind: recorded, table: verdicts.jsonl, columns: {verdict: gpt-3.5-turbo}}
