rubric: rubric.yaml
labelled: sample.jsonl
labels: labels.csv
judges:
  exact:
    kind: checks
    checks:
      figures: {check: figures}
