name: shipping
version: '1'
criteria:
- id: grounded
  dimension: groundedness
  text: The response makes proper use of our guidelines.
  fails: It states something that the context does not.
