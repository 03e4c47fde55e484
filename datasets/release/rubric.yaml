name: desk
version: "1"
criteria:
  - id: figures
    text: Every figure in the answer comes from the tools or the reader
    passes: Each amount and count also stands in a tool result or in what the reader said
    fails: Some amount or count is in neither
    skipped: The answer gives no figure
