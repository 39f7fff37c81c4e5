"""Our own flow model, which passes motion from one camera to another through the parts of the body."""
