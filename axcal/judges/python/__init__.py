"""Judges that are the user's own function."""
