"""What the window shows and remembers. Widgets watch it and ask it for changes."""
