"""A skeleton becomes a mannequin, seen by simulated depth sensors."""
