"""Rotations, cameras, joint layouts and the fixed view schemes."""
