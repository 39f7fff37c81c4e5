"""A classifier's results on a data set, with no model and no files."""

import numpy as np

from viewshift.evaluation.data_set_results import DataSetResults


def made_up_results(right, classes=2):
    """Clips c0, c1 and so on, in takes of three cameras. `right` says which of them the model gets right."""
    rows = np.arange(len(right))
    names = tuple(f"action {number}" for number in range(classes))
    results = DataSetResults.empty("made up", frozenset({"classify"}), names, len(rows))
    results.actions = list(enumerate(names, 1))
    results.views = ["C001", "C002", "C003"]
    results.name = np.array([f"c{row}" for row in rows])
    results.take, results.view = np.divmod(rows, 3)
    results.action = results.label = results.take % classes
    results.predicted = np.where(right, results.label, (results.label + 1) % classes)
    results.usable[:] = results.traced = results.knows_split = True
    results.looked = len(rows)
    return results
