"""The two rows of flow: true above predicted, on one scale."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from viewshift.clip import Clip
from viewshift.drawing.charts.bars import Scores
from viewshift.drawing.flow_colours import shared_scale
from viewshift.evaluation.metrics.squared_error import squares
from viewshift.geometry.cameras import Box
from viewshift.models.results import FlowPrediction
from viewshift.models.seen_parts import SeenParts
from viewshift.panels.camera_pictures import columns, unfilled
from viewshift.panels.contents import Picture, Shareable, Waiting
from viewshift.panels.flow_painting import FlowLook, FlowStyle, body_flow, flow_picture, restyled
from viewshift.panels.relief import Relief
from viewshift.sceneflow.depth_crop import CELLS, DepthCrop
from viewshift.sceneflow.prepared import NEEDS_COLOUR

PAINTED = f"Flow is of {CELLS}×{CELLS} patches, blended over the person."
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
    reliefs: Sequence[Relief] = ()  # of each camera, if there is depth
    glitches: np.ndarray | None = None  # (T,) bool: the frames in which the rendered cameras' skeleton is broken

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

    @cached_property
    def scales(self) -> dict[FlowStyle, int]:
        """Millimetres per frame at full colour, for each style. It is empty while there is no flow.

        Recorded cameras set it if there are any, and a tracker's glitches never do. It follows the true flow where
        there is one, so that two models look alike.
        """
        flows = [(view, view.flow) for view in self.crops if view.flow is not None]
        predicted = [] if self.predicted is None else list(zip(self.crops, self.predicted, strict=True))
        recorded = [[(view, flow) for view, flow in some if not view.rendered] for some in (flows, predicted)]
        flows = recorded[0] or recorded[1] or flows or predicted
        if not flows:
            return {}
        styles: dict[FlowStyle, list[np.ndarray]] = {"patches": [], "person": []}
        for view, flow in flows:
            flow = flow[: len(view.depth)]
            frames = np.arange(len(flow))
            if view.posed_by and self.glitches is not None and not self.glitches.all():
                frames = frames[~self.glitches[frames]]
            styles["patches"].append(flow[frames])
            styles["person"].append((body_flow(flow, view.depth) if self.reliefs else flow)[frames])
        return {style: shared_scale(own) for style, own in styles.items()}

    def picture(self, index: int, values: np.ndarray, from_source: bool = False) -> Picture:
        """Draw a flow or an error of the camera `crops[index]`, which may have been predicted from the source."""
        views = [self.crops[index], *self.crops[:from_source]]
        return replace(
            flow_picture(values, self.reliefs[index] if self.reliefs else None, self.scales["person"]),
            rendered=any(view.rendered for view in views),
            glitches=self.glitches if any(view.posed_by for view in views) else None,
        )


@dataclass(frozen=True, eq=False)
class Flows:
    """The true and the predicted scene flow of a take as pictures, by camera number."""

    true: dict[int, Picture]
    predicted: dict[int, Picture]
    scale: int | None = None  # mm per frame at full colour
    model: str = ""  # its name, and what it was trained on
    scores: Scores | None = None  # of a model that has an action classifier
    notes: tuple[str, ...] = ()  # what a reader of an export must know of the true flow
    scales: dict[FlowStyle, int] = field(default_factory=dict)  # that suit each style

    def shown(self, look: FlowLook, scale: int | None = None) -> "Flows":
        """Draw them with that look. `scale` is that of other flows, which these are to be compared with."""
        if not self.scales:
            return self
        scale = scale or look.scale(self.scales[look.style])
        true, predicted = (
            {camera: restyled(picture, look, scale) for camera, picture in row.items()}
            for row in (self.true, self.predicted)
        )
        return replace(self, true=true, predicted=predicted, scale=scale)


def no_flows(clip: Clip, message: str) -> Flows:
    """Put a message in every picture of both rows."""
    pictures = unfilled(clip, message)
    return Flows(pictures, pictures)


def flow_panels(clip: Clip, run: FlowRun) -> Flows:
    """Paint each camera's true and predicted flow, or say why it has none."""
    given = sorted(view.camera for view in run.crops)
    every_camera = not set(given) <= set(columns(clip))
    cameras = list(columns(clip, every_camera))
    if run.has_depth:
        true = unfilled(clip, Shareable("Another camera's flow needs its depth."), every_camera)
    else:
        if not set(given) <= set(cameras):
            cameras = given
        true = dict.fromkeys(cameras, Picture(message=Shareable("No flow was given for this camera.")))
    predicted = dict(true)
    for index, view in enumerate(run.crops):
        if view.camera in cameras:
            true[view.camera] = _true_picture(run, index)
            predicted[view.camera] = _predicted_picture(run, index)
    is_rendered = run.has_depth and any(view.rendered and view.flow is not None for view in run.crops)
    notes = (RENDERED_FLOW,) if is_rendered else ()
    return Flows(true, predicted, run.scales.get("person"), run.model, run.scores, notes, run.scales)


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


def _true_picture(run: FlowRun, index: int) -> Picture:
    view = run.crops[index]
    if view.lacks in (NEEDS_COLOUR, _NO_TARGET):  # any other reason may be the text of an error
        return Picture(message=Shareable(view.lacks))
    if view.flow is None:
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
    return replace(run.picture(index, view.flow), caption=caption, detail=detail)


def _predicted_picture(run: FlowRun, index: int) -> Picture:
    if run.predicted is None:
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
    return replace(
        run.picture(index, flow, from_source=True),
        caption=caption,
        detail=" ".join(sentences),
        role="source" if view is source else "cross",
    )
