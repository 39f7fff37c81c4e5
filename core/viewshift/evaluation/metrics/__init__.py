"""The measures of a model, each beside its baseline."""
