"""What a judge's mistakes have in common: failure modes, patterns and slices."""
