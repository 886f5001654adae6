"""The result folder: saving, loading, and review decisions."""
