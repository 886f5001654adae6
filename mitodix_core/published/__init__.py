"""The symmetry method of Gilad et al. (2019)."""
