name: items
version: "1"
criteria:
  - id: acceptable
    text: The response is acceptable  # Reword this.
    passes:  # When does a response pass?
    fails:  # When does it fail?
    skipped:  # When does the criterion not apply?
    dimension: coherence  # Picks the defects to plant.
# Until you edit this file, `axcal init` can correct it (e66cc128).
