"""Files and threads: plumbing with no biology in it."""
