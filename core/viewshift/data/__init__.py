"""Readers for each data set, the catalogue of a folder, and the splits."""
