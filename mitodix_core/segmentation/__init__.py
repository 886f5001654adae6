"""A nuclear segmentation: the masks where none are given, and a second opinion where they are."""
