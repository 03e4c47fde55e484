"""Recorded verdicts, measured against people's labels."""
