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
  stacked:
    kind: stack
    tuned: true
    members:
    - kind: python
      scale: &id001
      - 0
      - 1
      threshold: 0.5
      function: scores:guarantee
    - kind: python
      scale: *id001
      threshold: 0.5
      function: scores:promise
  thrifty:
    kind: cascade
    tuned: true
    members:
    - kind: openai
      model: sure
      base_url: http://127.0.0.1:23112/v1
      api_key_env: STAND_IN_TOKEN
      confidence: stated
      price:
        input: 0.1
        output: 0.4
    - &id002
      kind: openai
      model: thorough
      base_url: http://127.0.0.1:23112/v1
      api_key_env: STAND_IN_TOKEN
      price:
        input: 2
        output: 8
  voted:
    kind: panel
    members:
    - *id002
    draws: 3
tuning: tuning.jsonl
