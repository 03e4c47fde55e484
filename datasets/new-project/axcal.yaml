# Paths are relative to this file.
rubric: rubric.yaml
good: good.jsonl  # Good responses, in which defects are planted. Replace them with your own.
# labelled: labelled.csv  # Real responses with people's labels; `certified` needs these.
judges:
  exact: {kind: checks, checks: {figures: {check: figures}}}
  # mini:
  #   kind: openai  # OpenAI, Azure OpenAI or any compatible server.
  #   model: NAME
  #   api_key_env: OPENAI_API_KEY
policy:
  level: basic  # Or standard, or strict. Each takes more labels than the one before.
  human_labels: optional  # Allows `provisional` without labels. Remove it once you have them.
