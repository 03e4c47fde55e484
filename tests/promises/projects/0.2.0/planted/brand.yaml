format: 1
recipes:
- dimension: groundedness
  severity: moderate
  name: rival_named
  operator: add
  options:
    texts:
    - We guarantee it is cheaper at {another shop|a rival store}.
- dimension: groundedness
  severity: moderate
  name: depot_moved
  function: my_edits:move
