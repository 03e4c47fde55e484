# Paths are relative to this file.
rubric: rubric.yaml
good: "../../../pytest-of-root/pytest-99/popen-gw0/test_the_makers_own_samples_im1/items.jsonl"
policy:
  level: basic  # Fit for following trends and picking responses for people to read.
judges:
  baseline: {kind: overlap}  # Counts shared words. Put yours in its place.
  # mini:
  #   kind: openai  # OpenAI, Azure OpenAI or any compatible server.
  #   model: NAME
  #   api_key_env: OPENAI_API_KEY
# Until you edit this file, `axcal init` can correct it (1175f76a).
