"""A person's corrections of a result."""
