"""Saving what is on the screen as a picture, a figure or a film."""
