"""Stage 3: the table phase, which sees the whole movie and no pixels."""
