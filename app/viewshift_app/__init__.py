"""The viewshift window."""
