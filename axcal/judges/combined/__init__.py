"""Judges that are made of other judges."""
