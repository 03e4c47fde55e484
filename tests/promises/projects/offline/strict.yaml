format: 1
rubric: rubric.yaml
labelled: labelled.csv
degradations: []
repeats: 1
policy:
  min_tpr: 0.99
judges:
  strict:
    kind: overlap
tuning: 0.3
