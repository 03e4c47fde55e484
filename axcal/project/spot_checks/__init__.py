"""The labels that spot checks drew: how they are stored, and what they say of each text."""
