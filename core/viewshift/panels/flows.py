"""The two rows of flow: true above predicted, on one scale."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from viewshift.clip import Clip
from viewshift.drawing.charts.bars import Scores
from viewshift.drawing.flow_colours import shared_scale, to_rgb
from viewshift.evaluation.metrics.squared_error import squares
from viewshift.geometry.cameras import Box
from viewshift.models.results import FlowPrediction
from viewshift.models.seen_parts import SeenParts
from viewshift.panels.camera_pictures import columns, unfilled
from viewshift.panels.contents import Flows, Picture, Shareable, Waiting
from viewshift.sceneflow.depth_crop import DepthCrop
from viewshift.sceneflow.prepared import NEEDS_COLOUR

ERROR = "The error is the squared error as a share of that of predicting no motion: 0 is perfect, 1 is no use."
PREDICTING = Waiting("Predicting…")
RENDERED_FLOW = "Rendered flow is exact for the mannequin, and includes the body tracker's jitter."
_NO_TARGET = "No target was given for this camera."


@dataclass(frozen=True, eq=False)
class FlowRun:
    """A model's flow for the cameras of a take, the source first. Each depth crop says whether it is rendered."""

    crops: Sequence[DepthCrop]
    predicted: np.ndarray | None  # (views, T, h, w, 3); None while the model runs
    model: str = ""  # its name, and what it was trained on
    scores: Scores | None = None
    swapped: str = ""  # another clip that the model read in place of the source
    has_depth: bool = True  # a user's model and stored results give flows alone
    parts: Sequence[SeenParts] = ()  # of each camera, if they were asked for and the model finds any

    @staticmethod
    def of(result: FlowPrediction, model: str) -> "FlowRun":
        """Make a run from the arrays of `predict`, which hold no depth."""
        crops = []
        cameras = zip(_camera_numbers(result.views), result.box, result.target, result.rendered_views, strict=True)
        for camera, box, target, rendered in cameras:
            flow = np.nan_to_num(target, posinf=0, neginf=0) if np.isfinite(target).any() else None
            lacks = _NO_TARGET if flow is None else ""
            no_depth = np.zeros((len(target), 0, 0))
            crops.append(DepthCrop(camera, Box(*box.tolist()), no_depth, flow, lacks, rendered=rendered))
        return FlowRun(crops, result.predicted, model, has_depth=False)

    @property
    def scale(self) -> int | None:
        """Millimetres per frame at full colour. It follows the true flow if there is one, so two models look alike."""
        flows = [view.flow for view in self.crops if view.flow is not None]
        if not flows and self.predicted is not None:
            flows = list(self.predicted)
        return shared_scale(flows) if flows else None


def no_flows(clip: Clip, message: str) -> Flows:
    """Put a message in every picture of both rows."""
    pictures = unfilled(clip, message)
    return Flows(pictures, pictures)


def flow_panels(clip: Clip, run: FlowRun, scale: int | None = None) -> Flows:
    """Colour each camera's true and predicted flow, or say why it has none. `scale` replaces the run's own."""
    scale = scale or run.scale
    cameras = list(columns(clip))
    if run.has_depth:
        true = unfilled(clip, Shareable("Another camera's flow needs its depth."))
    else:
        given = sorted(view.camera for view in run.crops)
        if not set(given) <= set(cameras):
            cameras = given
        true = dict.fromkeys(cameras, Picture(message=Shareable("No flow was given for this camera.")))
    predicted = dict(true)
    for index, view in enumerate(run.crops):
        if view.camera in cameras:
            true[view.camera] = _true_picture(run, view, scale)
            predicted[view.camera] = _predicted_picture(run, index, scale)
    is_rendered = run.has_depth and any(view.rendered and view.flow is not None for view in run.crops)
    return Flows(true, predicted, scale, run.model, run.scores, (RENDERED_FLOW,) if is_rendered else ())


def what_moves(view: DepthCrop) -> str:
    """Say in a few words what rendered flow is the motion of."""
    if view.posed_by is None:
        return "the mannequin"
    return f"C{view.posed_by:03d}'s skeleton"


def _camera_numbers(names: Sequence[str]) -> list[int]:
    """Read the numbers of a result's `views`, such as "C002". If a user's names have none, count them from 1."""
    matches = [re.fullmatch(r"\D*(\d{1,3})", name) for name in names]
    numbers = [int(match[1]) if match else 0 for match in matches]
    if 0 in numbers or len(set(numbers)) < len(numbers):
        return list(range(1, len(numbers) + 1))
    return numbers


def _true_picture(run: FlowRun, view: DepthCrop, scale: int | None) -> Picture:
    if view.lacks in (NEEDS_COLOUR, _NO_TARGET):  # any other reason may be the text of an error
        return Picture(message=Shareable(view.lacks))
    if view.flow is None or scale is None:
        return Picture(message=view.lacks or Waiting("Solving the true flow from colour and depth…"))
    detail = view.detail
    if not run.has_depth:
        caption = "as given"
    elif view.rendered:
        # It must fit one line of a small picture, or it covers the legs.
        caption = "mannequin" if view.posed_by is None else f"skeleton of C{view.posed_by:03d}"
        detail = f"The motion of {what_moves(view)}. {RENDERED_FLOW} {detail}"
    else:
        caption = "solved from colour and depth"
    return Picture(to_rgb(view.flow, scale), caption=caption, detail=detail, rendered=view.rendered)


def _predicted_picture(run: FlowRun, index: int, scale: int | None) -> Picture:
    if run.predicted is None or scale is None:
        return Picture(message=PREDICTING)
    source = run.crops[0]
    view = run.crops[index]
    flow = run.predicted[index, : len(view.depth)]
    if run.swapped:
        caption = "from another clip"
    elif view is source:
        caption = "own view"
    else:
        caption = f"from {source.camera_name}"
    sentences = []
    if run.has_depth:
        whose = f" of {run.swapped}" if run.swapped else ""
        sentences.append(f"From {'rendered' if source.rendered else 'real'} depth{whose}.")
        if view.rendered and not source.rendered:
            sentences.append("This camera's own depth is rendered from the source's skeleton.")
        if view.placed:
            sentences.append(view.placed)
    if view.flow is not None:
        error, zero = squares(flow, view.flow).sum((1, 2, 3))
        if zero:
            caption += f" · error {error / zero:.2f}"
            sentences.append(ERROR)
    return Picture(
        to_rgb(flow, scale),
        caption=caption,
        detail=" ".join(sentences),
        rendered=view.rendered or source.rendered,
        role="source" if view is source else "cross",
    )
