"""The two networks, their cards and their checkpoint files."""
