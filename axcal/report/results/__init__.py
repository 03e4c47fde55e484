"""What each command returns, with the view of it that people read."""
