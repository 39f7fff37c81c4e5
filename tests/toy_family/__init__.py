"""The least that a family can be: a linear classifier of how far each joint moves. It gives scores and nothing else."""
