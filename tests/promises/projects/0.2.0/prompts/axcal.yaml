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
  ours:
    kind: openai
    model: freeform
    base_url: http://127.0.0.1:23113/v1
    api_key_env: STAND_IN_TOKEN
    system: ''
    prompt: faithful.txt
    verdict:
      pattern: 'Verdict: (\w+)'
      pass:
      - FAITHFUL
      fail:
      - UNFAITHFUL
  stated:
    kind: openai
    model: sure
    base_url: http://127.0.0.1:23113/v1
    api_key_env: STAND_IN_TOKEN
    confidence: stated
  flawed:
    kind: openai
    model: flawed
    base_url: http://127.0.0.1:23113/v1
    api_key_env: STAND_IN_TOKEN
