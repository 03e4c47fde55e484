format: 1
rubric: rubric.yaml
labelled: labelled.jsonl
degradations: []
repeats: 1
policy:
  level: basic
  looks: any
judges:
  mini:
    kind: openai
    model: hasty
    base_url: http://127.0.0.1:23115/v1
    api_key_env: STAND_IN_TOKEN
