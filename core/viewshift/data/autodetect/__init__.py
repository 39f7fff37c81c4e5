"""Auto-detecting how a file holds its joints (layout, axes, up, unit), and the user's overrides of that."""
