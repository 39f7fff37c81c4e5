"""Painters of panels."""
