"""Lineage: every cell linked through time, with the divisions as anchors."""
