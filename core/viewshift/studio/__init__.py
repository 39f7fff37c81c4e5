"""A skeleton becomes a mannequin, seen by virtual depth sensors."""
