"""Edits to what the assistant said."""
