"""Models from outside viewshift: users' objects and Python files, stored results, and other programs' classifiers."""
