format: 1
rubric: rubric.yaml
labelled: labelled.csv
degradations: []
repeats: 2
policy:
  level: basic
judges:
  mine:
    kind: python
    function: my_judge:judge
    depends_on:
    - policy.txt
  earlier:
    kind: recorded
    table: recorded.csv
