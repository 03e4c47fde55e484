"""Other tools' exports: one reader a tool, each giving `ExportRecord`s."""
