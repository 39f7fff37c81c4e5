"""The two rows of flow: true above predicted, on one scale."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from viewshift.clip import Clip
from viewshift.drawing.charts.bars import Scores
from viewshift.drawing.charts.legends import FlowKey
from viewshift.drawing.flow_colours import shared_scale
from viewshift.evaluation.metrics.squared_error import squares
from viewshift.geometry.cameras import Box
from viewshift.models.results import FlowPrediction
from viewshift.models.seen_parts import SeenParts
from viewshift.panels.camera_pictures import columns, unfilled
from viewshift.panels.contents import Picture, Shareable, Waiting
from viewshift.panels.flow_painting import FlowLook, FlowStyle, body_flow, flow_picture, restyled
from viewshift.panels.next_frame import NEXT_FRAME, NEXT_FRAME_LIMITS, OWN_VIEW, NextFrameError
from viewshift.panels.packing import is_waiting
from viewshift.panels.relief import Relief
from viewshift.sceneflow.depth_crop import CELLS, DepthCrop
from viewshift.sceneflow.prepared import NEEDS_COLOUR

ScaleName = FlowStyle | Literal["next frame"]
Scales = dict[ScaleName, int]

_PEAK = 2  # times a frame's root mean square error, which its worst patches reach
PATCHES = f"Values are of {CELLS}×{CELLS} patches."
PAINTED = f"Values are of {CELLS}×{CELLS} patches, blended over the person."
ERROR = "The error is the squared error as a share of that of predicting no motion: 0 is perfect, 1 is no use."
PREDICTING = Waiting("Predicting…")
MEASURING = Waiting("Measuring the error…")
RENDERED_FLOW = "Rendered flow is exact for the mannequin, and includes the body tracker's jitter."
_MAP = "The map has how far each patch lands from the later depth, in mm per frame."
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
    # By camera number, for those with real depth: the error of `predicted`, and for all but the source, that of the
    # flow which the model reads from the camera's own depth. The first is None until they are measured.
    next_frame: Mapping[int, NextFrameError] | None = None
    own_reading: Mapping[int, NextFrameError] = field(default_factory=dict)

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
    def scales(self) -> Scales:
        """Millimetres per frame at full colour: of flow in each style and of next-frame error, once there are any.

        Recorded cameras set them if there are any, and a tracker's glitches never do. They follow the true flow, and
        the error of no motion, so that two models look alike.
        """
        true = [(view, view.flow) for view in self.crops if view.flow is not None]
        predicted = [] if self.predicted is None else list(zip(self.crops, self.predicted, strict=True))
        recorded = [[(view, flow) for view, flow in some if not view.rendered] for some in (true, predicted)]
        values: defaultdict[ScaleName, list[np.ndarray]] = defaultdict(list)
        for view, flow in recorded[0] or recorded[1] or true or predicted:
            frames = np.arange(min(len(flow), len(view.depth)))
            if view.posed_by and self.glitches is not None and not self.glitches.all():
                frames = frames[~self.glitches[frames]]
            values["patches"].append(flow[frames])
            values["person"].append((body_flow(flow, view.depth) if self.reliefs else flow)[frames])
        for error in (self.next_frame or {}).values():
            values["next frame"].append(_PEAK * error.over_time[1, :, None] / 1000)
        return {name: shared_scale(own) for name, own in values.items()}

    def next_frame_figure(self, camera: int) -> str:
        """Write a camera's next-frame error, with its own reading beside a cross-view one; "" if it has none."""
        if not self.next_frame or camera not in self.next_frame:
            return ""
        own = f" (own view {self.own_reading[camera].relative:.2f})" if camera in self.own_reading else ""
        return f"{self.next_frame[camera].relative:.2f}{own}"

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
    scales: Scales = field(default_factory=dict)  # that suit the clip
    next_frame: dict[int, Picture] = field(default_factory=dict)  # the maps of that error, of cameras with real depth
    next_frame_scale: int | None = None
    _last_shown: dict[object, "Flows"] = field(default_factory=dict, init=False)  # every change of a window asks again

    def shown(self, look: FlowLook, scales: Scales | None = None) -> "Flows":
        """Draw them with that look. `scales` are those of other flows, which these are to be compared with."""
        scales = self.scales | (scales or {})
        names: tuple[ScaleName, ...] = (look.style, "next frame")
        scale, next_frame_scale = (look.scale(scales[name]) if name in scales else None for name in names)
        wanted = look, scale, next_frame_scale

        def row(pictures: dict[int, Picture], scale: int | None) -> dict[int, Picture]:
            return {camera: restyled(picture, look, scale) for camera, picture in pictures.items()}

        if wanted not in self._last_shown:
            self._last_shown.clear()
            self._last_shown[wanted] = replace(
                self,
                true=row(self.true, scale),
                predicted=row(self.predicted, scale),
                scale=scale,
                next_frame=row(self.next_frame, next_frame_scale),
                next_frame_scale=next_frame_scale,
            )
        return self._last_shown[wanted]

    def lacks_truth(self, camera: int) -> bool:
        """Tell whether a camera has a map of next-frame error to show, and will have no true flow."""
        return camera in self.next_frame and not (len(self.true[camera]) or is_waiting(self.true[camera].message))

    @property
    def predicted_with_errors(self) -> dict[int, Picture]:
        """The predictions, each with its next-frame error in its caption if it has no other, for want of the maps."""
        pictures = dict(self.predicted)
        for camera, error in self.next_frame.items():
            if self.lacks_truth(camera) and len(error):
                pictures[camera] = replace(pictures[camera], caption=f"error {error.caption}", detail=error.detail)
        return pictures

    @property
    def footnotes(self) -> list[str]:
        """All that a reader of a film must know of these pictures."""
        is_measured = any(map(self.lacks_truth, self.true))
        return [PATCHES if self.scales else "", *self.notes, f"{NEXT_FRAME} {OWN_VIEW}" if is_measured else ""]

    @property
    def next_frame_key(self) -> FlowKey:
        return FlowKey(self.next_frame_scale, of_error=True, about=_MAP)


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
    maps = {}
    for index, view in enumerate(run.crops):
        if view.camera in cameras:
            true[view.camera] = _true_picture(run, index)
            predicted[view.camera] = _predicted_picture(run, index)
            if (picture := _next_frame_picture(run, index)) is not None:
                maps[view.camera] = picture
    is_rendered = run.has_depth and any(view.rendered and view.flow is not None for view in run.crops)
    notes = (RENDERED_FLOW,) if is_rendered else ()
    flows = Flows(true, predicted, None, run.model, run.scores, notes, run.scales, maps)
    return flows.shown(FlowLook())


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
    detail = f"{PATCHES} {view.detail}" if run.has_depth else ""
    if not run.has_depth:
        caption = "as given"
    elif view.rendered:
        # It must fit one line of a small picture, or it covers the legs.
        caption = "mannequin" if view.posed_by is None else f"skeleton of C{view.posed_by:03d}"
        detail = f"The motion of {what_moves(view)}. {RENDERED_FLOW} {detail}"
    else:
        caption = "solved from colour and depth"
    return replace(run.picture(index, view.flow), caption=caption, detail=detail)


def _next_frame_picture(run: FlowRun, index: int) -> Picture | None:
    view = run.crops[index]
    if run.next_frame is None:
        return None if view.rendered else Picture(message=MEASURING)
    if view.camera not in run.next_frame:
        return None
    picture = run.picture(
        index, run.next_frame[view.camera].map(view, run.reliefs[index] if run.reliefs else None), from_source=True
    )
    return replace(
        picture, caption=run.next_frame_figure(view.camera), detail=f"{NEXT_FRAME} {NEXT_FRAME_LIMITS} {_MAP}"
    )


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
    sentences = [PATCHES] if run.has_depth else []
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
