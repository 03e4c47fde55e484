"""Judges that ask a chat model."""
