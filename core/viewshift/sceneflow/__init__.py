"""3D scene flow: the RGB-D solver, the targets made with it, and its colours."""
