"""Drawing typed results."""
