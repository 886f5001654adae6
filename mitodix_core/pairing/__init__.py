"""Stage 2: possible mother-daughters triplets, and what the pixels say about each."""
