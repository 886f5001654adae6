"""Results, to files."""
