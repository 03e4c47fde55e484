criteria:
- id: grounded
  text: Die Antwort enth√§lt nur Belegtes ñ sonst nichts.
