"""The one table of verdicts beside their truth, and every figure that is read from it."""
