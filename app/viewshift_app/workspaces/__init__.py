"""Showing any workspace from its description: its cells, its controls and its notes."""
