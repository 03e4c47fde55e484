rubric: rubric.yaml
labelled: day-0.jsonl
labels: day-0-labels.csv
degradations: []
policy: {level: basic}
judges:
  old: {kind: recorded, table: old.csv, version: 1}
