rubric:
  name: on-topic
  version: "1"
  criteria:
    - id: on_topic
      text: The response is about the customer's case
      passes: It speaks of what the query, the passage or a tool result is about
      fails: It speaks of something else, refuses, or is a canned reply
      skipped: The query asks for nothing
      dimension: relevance
      # An answer to a neighbouring question is still on topic, so that edit is left out.
      degradations: [off_topic, needless_refusal, canned_reply]
good: ../good.jsonl
degradations: [auto, recipes.yaml]
judges:
  words: {kind: overlap, threshold: 0.8}  # A guess: four words in five must be in the sources.
policy:
  human_labels: optional
