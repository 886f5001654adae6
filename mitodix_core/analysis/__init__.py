"""What is the same for every method: the last decision, lineage, biology and evaluation."""
