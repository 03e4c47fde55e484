"""The edits that recipes name."""
