"""Finding the clips under some folders, naming them, and counting each once."""
