"""What `monitor` returns and draws, and what other commands say of spot checks."""
