"""Data sets, their files, and what is done to the images before a net sees them."""
