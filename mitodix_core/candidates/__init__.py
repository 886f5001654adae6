"""Stage 1: the cells of each frame, and which of them change between frames."""
