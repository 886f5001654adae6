"""From an image and its masks or centres to a measured frame."""
