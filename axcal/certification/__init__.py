"""Running judges on a project's evidence."""
