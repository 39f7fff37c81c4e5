"""The charts. Each is a record with a `draw`, whose marks the window and the exported files both paint."""
