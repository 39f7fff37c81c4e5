"""The two rows of flow: true above predicted, on one scale."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from viewshift.clip import Clip
from viewshift.drawing.flow_colours import shared_scale, to_rgb
from viewshift.evaluation.metrics.squared_error import squares
from viewshift.geometry.cameras import Box
from viewshift.models.results import FlowPrediction
from viewshift.panels.camera_pictures import columns
from viewshift.panels.contents import Flows, Picture, Scores
from viewshift.sceneflow.footage import Footage

ERROR = "The error is the squared error as a share of that of predicting no motion: 0 is perfect, 1 is no use."


@dataclass(frozen=True, eq=False)
class FlowRun:
    """A model's flow for the cameras of a take, the source first."""

    footage: Sequence[Footage]
    predicted: np.ndarray | None  # (views, T, h, w, 3); None while the model runs
    rendered: bool
    model: str = ""  # its name, and what it was trained on
    scores: Scores | None = None
    swapped: str = ""  # another clip that the encoder saw in place of the source

    @staticmethod
    def of(result: FlowPrediction, model: str) -> "FlowRun":
        """From the arrays alone, which hold no depth."""
        numbers = [int(found[1]) if (found := re.fullmatch(r"\D*(\d{1,3})", name)) else 0 for name in result.views]
        if 0 in numbers or len(set(numbers)) < len(numbers):
            numbers = list(range(1, len(numbers) + 1))
        footage = []
        for camera, box, target in zip(numbers, result.box, result.target, strict=True):
            flow = np.nan_to_num(target, posinf=0, neginf=0) if np.isfinite(target).any() else None
            lacks = "No target was given for this camera." * (flow is None)
            footage.append(Footage(camera, Box(*box.tolist()), np.zeros((len(target), 0, 0)), flow, lacks))
        return FlowRun(footage, result.predicted, result.rendered, model)

    @property
    def scale(self) -> int | None:
        """Of the true flow where there is one, so that two models are drawn alike."""
        flows = [view.flow for view in self.footage if view.flow is not None]
        flows = flows or ([] if self.predicted is None else list(self.predicted))
        return shared_scale(flows) if flows else None


def no_flows(clip: Clip, message: str) -> Flows:
    pictures = dict.fromkeys(columns(clip), Picture(message=message))
    return Flows(pictures, pictures)


def flow_panels(clip: Clip, run: FlowRun, scale: int | None = None) -> Flows:
    """`scale` replaces the run's own."""
    scale, rendered = scale or run.scale, run.rendered
    own = [view.camera for view in run.footage]
    cameras = list(columns(clip)) if set(own) <= set(columns(clip)) or run.footage[0].depth.size else sorted(own)
    absent = Picture(message="No depth from this camera. The model needs it to know where the person is in this view.")
    true = dict.fromkeys(cameras, Picture(message="No depth from this camera, so no true flow."))
    if not run.footage[0].depth.size:
        true = dict.fromkeys(cameras, absent := Picture(message="No flow was given for this camera."))
    guessed = dict.fromkeys(cameras, absent)
    for index, view in enumerate(run.footage):
        if (camera := view.camera) not in true:
            continue
        if view.flow is None or scale is None:
            true[camera] = Picture(message=view.lacks or "Solving the true flow from colour and depth…")
        else:
            caption = "exact" if rendered else "solved from colour and depth" if view.depth.size else "as given"
            true[camera] = Picture(to_rgb(view.flow, scale), caption=caption, detail=view.detail, rendered=rendered)
        guessed[camera] = Picture(message="Predicting…")
        if run.predicted is not None and scale is not None:
            guessed[camera] = _predicted(run, index, run.predicted[index, : len(view.depth)], scale)
    return Flows(true, guessed, scale, run.model, run.scores)


def _predicted(run: FlowRun, index: int, flow: np.ndarray, scale: int) -> Picture:
    view, depth = run.footage[index], "rendered" if run.rendered else "real"
    caption = "from another clip" if run.swapped else f"from C{run.footage[0].camera:03d}" if index else "own view"
    detail = f"From {depth} depth{f' of {run.swapped}' * bool(run.swapped)}. " * bool(view.depth.size)
    picture = Picture(to_rgb(flow, scale), "", caption, detail, run.rendered, role="cross" if index else "source")
    if view.flow is not None:
        error, zero = squares(flow, view.flow).sum((1, 2, 3))
        if zero:
            return replace(picture, caption=f"{caption} · error {error / zero:.2f}", detail=detail + ERROR)
    return picture
