"""From evidence to a status, with no file read or call made."""
