"""Judging models: on held-out data, and over a whole data set."""
