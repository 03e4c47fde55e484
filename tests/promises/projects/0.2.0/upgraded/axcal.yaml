format: 1
rubric: rubric.yaml
labelled: labelled.jsonl
degradations: []
repeats: 2
policy:
  min_tpr: 0.4
  min_tnr: 0.4
  min_accuracy: 0.4
  min_consistency: 0.4
  min_kappa: 0.1
  min_tpr_subtle: 0.1
  max_error_rate: 0.1
judges:
  plain:
    kind: openai
    model: flawed
    base_url: http://127.0.0.1:23101/v1
    api_key_env: STAND_IN_TOKEN
    params:
      temperature: 0
    price:
      input: 0.4
      output: 1.6
  tailored:
    kind: openai
    model: judge
    base_url: http://127.0.0.1:23101/v1
    api_key_env: STAND_IN_TOKEN
    system: system.txt
    prompt: 'Check this answer.

      {{ context }}

      {{ response }}

      '
    structured_output: false
    max_input_tokens: 3500
  rated:
    kind: openai
    model: rater
    base_url: http://127.0.0.1:23101/v1
    api_key_env: STAND_IN_TOKEN
    scale:
    - 1
    - 5
    threshold: tuned
  panel:
    kind: panel
    members:
    - plain
    - tailored
    - kind: overlap
labels: labels.jsonl
tuning: tuning.jsonl
models:
  author:
    kind: openai
    model: author
    base_url: http://127.0.0.1:23101/v1
    api_key_env: STAND_IN_TOKEN
