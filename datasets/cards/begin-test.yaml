summary: 1,500 replies of the BEGIN test split to certify on, and its 430 development replies to tune on
licence: CC-BY-4.0
credit: The BEGIN benchmark (Google) and its annotators. The conversations and knowledge come from Wizard of Wikipedia (Facebook; Dinan, Roller, Shuster, Fan, Auli and Weston).
repository: google/BEGIN-dataset
commit: "6e65f0d5a1ed1b9574643a7640ff1678d4e979b5"
folder: begin
files:  # Checksums are taken with CR LF read as LF.
  - name: begin_dev_wow.tsv
    path: wow/begin_dev_wow.tsv
    sha256: "a49bc2b3e77bc0438ae2a020af56bc1e78e2925bb5b26f016f88d600422d81ad"
  - name: begin_test_wow.tsv
    path: wow/begin_test_wow.tsv
    sha256: "fa479c6d856542536da34fda65bcc0769f8af2f973b94a1642c656a045cf8c86"
notes:
  - >-
    These are the first 1,500 rows of the Wizard of Wikipedia test split. A project also gets the development split, as `tuning.jsonl`. "Fully attributable" is a pass for `grounded`, and "Not fully attributable" and "Generic" are fails.
certify: --judge words
config: |
  rubric:
    name: attribution
    version: "1"
    criteria:
      - id: grounded
        text: Everything that the response says is supported by the context
        passes: Each statement is made in the context, or follows from it
        fails: Some statement is missing from the context or conflicts with it, including an opinion, a feeling, a personal story or a pleasantry
        dimension: groundedness
  labelled: items.jsonl
  tuning: tuning.jsonl
  waive:  # In BEGIN, all that a reply says must come from the knowledge.
    closing_added: BEGIN's raters fail a reply that adds a pleasantry
    padding_added: BEGIN's raters fail a reply that adds a pleasantry
  judges:
    words: {kind: overlap}
    nli: {kind: local, model: cross-encoder/nli-deberta-v3-small}
    both: {kind: stack, members: [nli, words]}
