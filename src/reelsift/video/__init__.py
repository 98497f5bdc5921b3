"""Everything that reads a source video."""
