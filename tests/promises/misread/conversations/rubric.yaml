name: shipping
version: '1'
criteria:
- id: grounded
  dimension: groundedness
  text: Each claim in the response is supported by the context.
  fails: It states something that the context does not.
