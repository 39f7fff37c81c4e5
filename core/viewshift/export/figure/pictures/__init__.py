"""The figures that are tables of pictures and 3D views."""
