"""Skeleton classifiers that other programs trained: their cards, their input conventions and their files."""
