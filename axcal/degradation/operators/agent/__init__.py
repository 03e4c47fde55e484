"""Edits to an agent's transcript."""
