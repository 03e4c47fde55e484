"""Conversations, one file a shape."""
