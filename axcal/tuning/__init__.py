"""Making a judge better on the tuning data."""
