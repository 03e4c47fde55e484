format: 1
rubric: rubric.yaml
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
  human_labels: optional
judges:
  mini:
    kind: openai
    model: judge
    base_url: http://127.0.0.1:23104/v1
    api_key_env: STAND_IN_TOKEN
good: good.jsonl
models:
  pen:
    kind: openai
    model: writer
    base_url: http://127.0.0.1:23104/v1
    api_key_env: STAND_IN_TOKEN
  eye:
    kind: openai
    model: checker
    base_url: http://127.0.0.1:23104/v1
    api_key_env: STAND_IN_TOKEN
rewrites:
  writer: pen
  checker: eye
variants: rewrites.jsonl
