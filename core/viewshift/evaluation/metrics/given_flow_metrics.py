"""The metrics of a flow model that is known only by its results, each of which holds the true flow too."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from viewshift.clip import Clip
from viewshift.data.catalogue import Problem
from viewshift.errors import UserError
from viewshift.evaluation.leakage import Copies
from viewshift.evaluation.metrics.baselines import ClipRows
from viewshift.evaluation.metrics.next_frame_error import next_frame_metrics, next_frame_scorer, take_by_take
from viewshift.evaluation.metrics.squared_error import PooledError, Scorer, squares, sums_row
from viewshift.geometry.cameras import Box
from viewshift.models.model_input import ModelInput
from viewshift.models.protocols import PredictsFlow
from viewshift.models.results import FlowPrediction
from viewshift.progress import Progress, tracked


def given_flow_metrics(
    model: PredictsFlow, test: Sequence[Clip], copies: Copies, problems: list[Problem], progress: Progress
) -> tuple[dict[str, Any], ClipRows]:
    """Pool each result's errors against its own `target`, and on the next frames of any real depth.

    The clips that cannot be used are added to `problems`.
    """
    against_target = {"cross_view": PooledError(), "reconstruction": PooledError()}
    on_next_frames = {"cross_view": PooledError(), "reconstruction": PooledError()}
    rendered = False
    rows: ClipRows = {}
    for clip in tracked(take_by_take(test), "Evaluating", progress):
        if clip in copies.found:
            problems.append(Problem(clip.name, f"{clip.name} is a copy of a training clip"))
            continue
        try:
            result = model.flow(ModelInput(clip))
            by_depth = _next_frame_scorers(clip, result)
        except UserError as error:
            problems.append(Problem(clip.name, str(error)))
            continue
        rendered |= result.rendered
        by_target = [partial(squares, target=true) if np.isfinite(true).all() else None for true in result.target]
        rows[clip] = {}
        for name, pooled, scorers in (("flow", against_target, by_target), ("next_frame", on_next_frames, by_depth)):
            cameras = zip(result.predicted, scorers, strict=True)
            own, *others = ([score(predicted)] if score else [] for predicted, score in cameras)
            pooled["reconstruction"].add_clip(own)
            rows[clip] |= sums_row(name, *pooled["cross_view"].add_clip(chain(*others)))
    figures = {name: one.as_metric() for name, one in against_target.items() if one.zero > 0}
    if figures:
        note = "The errors are over all the cameras that the results hold, against the true flow that they hold."
    else:
        note = "No errors against a true flow: the results hold none, as 'target'."
    return {"rendered": rendered, "figures": figures | next_frame_metrics(on_next_frames), "notes": [note]}, rows


def _next_frame_scorers(clip: Clip, result: FlowPrediction) -> list[Scorer | None]:
    """Give a scorer for each camera that is real, and whose result says which pixels it is of."""
    scorers = []
    for camera, corners, rendered in zip(result.views, result.box.tolist(), result.rendered_views, strict=True):
        box = Box(*corners)
        is_known = min(box.width, box.height) > 1
        scorers.append(next_frame_scorer(clip, camera, box) if is_known and not rendered else None)
    return scorers
