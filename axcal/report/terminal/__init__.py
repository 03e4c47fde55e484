"""Results as short accounts for a terminal."""
