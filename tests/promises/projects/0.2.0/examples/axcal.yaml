format: 1
rubric: rubric.yaml
degradations: []
repeats: 1
judges:
  exact:
    kind: checks
    checks:
      grounded:
        check: pattern
        forbid: guarantee
examples: examples.csv
