"""What to show, as plain data, and the functions that build it from clips and models."""
