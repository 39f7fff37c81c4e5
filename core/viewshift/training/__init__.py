"""One training loop, a task for each model, and the run folder."""
