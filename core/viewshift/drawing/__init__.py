"""What the window and the exported files draw with alike: the orbit camera, its projection, and colours."""
