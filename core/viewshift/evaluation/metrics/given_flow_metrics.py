"""The metrics of a flow model that is known only by its results, each of which holds the true flow too."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from viewshift.clip import Clip
from viewshift.data.catalogue import Problem
from viewshift.errors import UserError
from viewshift.evaluation.leakage import Copies
from viewshift.evaluation.metrics.baselines import metric
from viewshift.evaluation.metrics.pooled_flow_error import PooledError
from viewshift.models.model_input import ModelInput
from viewshift.models.protocols import PredictsFlow
from viewshift.progress import Progress, tracked


def given_flow_metrics(
    model: PredictsFlow, test: Sequence[Clip], copies: Copies, problems: list[Problem], progress: Progress
) -> dict[str, Any]:
    """Pool each result's errors against its own `target`. The clips that cannot be used are added to `problems`."""
    pooled = {"cross_view": PooledError(), "reconstruction": PooledError()}
    rendered = False
    for clip in tracked(test, "Evaluating", progress):
        if clip in copies.found:
            problems.append(Problem(clip.name, f"{clip.name} is a copy of a training clip"))
            continue
        try:
            result = model.flow(ModelInput(clip))
        except UserError as error:
            problems.append(Problem(clip.name, str(error)))
            continue
        rendered |= result.rendered
        cameras = list(zip(result.predicted, result.target, strict=True))
        for name, some in (("reconstruction", cameras[:1]), ("cross_view", cameras[1:])):
            pooled[name].add_clip((predicted, true) for predicted, true in some if np.isfinite(true).all())
    figures = {
        name: metric(one.relative, 1, "zero flow", median_clip=one.median_clip)
        for name, one in pooled.items()
        if one.zero > 0
    }
    if figures:
        note = "The errors are over all the cameras that the results hold, against the true flow that they hold."
    else:
        note = "No errors: the results hold no true flow, as 'target'."
    return {"rendered": rendered, "figures": figures, "notes": [note]}
