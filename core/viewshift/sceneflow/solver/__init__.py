"""The scene-flow solver, with its hot steps for a CPU and for a GPU."""
