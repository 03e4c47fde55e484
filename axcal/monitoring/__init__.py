"""Graded runs over time, and what their spot checks show of the judge."""
