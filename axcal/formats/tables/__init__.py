"""Tables, one file a format."""
