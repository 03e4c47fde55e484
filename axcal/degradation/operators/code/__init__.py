"""Edits to code."""
