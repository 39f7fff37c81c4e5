"""A model and a clip give a result; measures say how good it is."""
