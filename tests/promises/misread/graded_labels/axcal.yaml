format: 1
rubric: rubric.yaml
labelled: labelled.jsonl
degradations: []
repeats: 1
policy:
  min_tpr: 0.4
  min_tnr: 0.4
  min_accuracy: 0.4
  min_consistency: 0.4
  min_kappa: 0.1
  min_tpr_subtle: 0.1
  max_error_rate: 0.1
judges:
  a:
    kind: checks
    checks:
      grounded:
        check: pattern
        forbid: guarantee
labels: labels.csv
