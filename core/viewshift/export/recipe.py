"""Reading the recipe that a saved figure carries. docs/figures.md gives users this module's name, so it stays."""

from viewshift.export.figure.recipe import read_recipe

__all__ = ["read_recipe"]
