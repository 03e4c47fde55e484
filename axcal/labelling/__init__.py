"""Getting labels from people."""
