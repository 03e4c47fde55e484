"""A project's config, resolved down to its data."""
