name: my-agent
version: "1"  # Raise it whenever the wording changes.
criteria:
  - id: figures
    text: Every figure in the response occurs in its sources
    passes: Each number in the response is in the context, the query or a tool result
    fails: The response gives a figure that is in none of them
    skipped: The response gives no figure
    dimension: groundedness
    degradations: [figure_far, figure_changed, figure_near]
  # A criterion like this one needs a model: add one under `judges` in axcal.yaml.
  # - id: grounded
  #   text: Every claim in the response is supported by its sources
  #   passes: Each claim is stated in the sources or follows from them
  #   fails: Some claim is missing from the sources or conflicts with them
  #   skipped: The response makes no claim
  #   dimension: groundedness
