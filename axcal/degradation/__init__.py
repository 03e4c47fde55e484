"""Planting edits in good responses."""
