"""Training and evaluating several settings over seeds and folds, for a table."""
