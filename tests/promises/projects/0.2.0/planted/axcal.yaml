format: 1
rubric: rubric.yaml
degradations:
- auto
- brand.yaml
repeats: 1
policy:
  min_tpr: 0
  min_tnr: 0
  min_accuracy: 0
  min_consistency: 0
  min_kappa: 0
  min_tpr_subtle: 0
  max_error_rate: 0
  human_labels: optional
judges:
  mini:
    kind: openai
    model: judge
    base_url: http://127.0.0.1:23116/v1
    api_key_env: STAND_IN_TOKEN
good: good.jsonl
variants_per_severity: 6
seed: 3
