"""3D scene flow: the RGB-D solver, the targets made with it, and the store of prepared clips."""
