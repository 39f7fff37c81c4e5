"""The flow that a model predicts for a camera anywhere on the circle through the source, about the person."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from viewshift.clip import Clip
from viewshift.errors import Unfit
from viewshift.geometry.cameras import Box
from viewshift.geometry.rotations import Rigid
from viewshift.models.model_input import ModelInput
from viewshift.models.prediction import to_length
from viewshift.models.protocols import FlowsByFrame, Model, can_flow_by_frame
from viewshift.panels.contents import Picture
from viewshift.panels.flow_painting import FlowLook, flow_picture
from viewshift.panels.flows import FlowRun
from viewshift.panels.relief import Relief
from viewshift.panels.stage import Stage, stage_of
from viewshift.sceneflow.crop_sources import Depth, depth_crops
from viewshift.sceneflow.depth_crop import CELLS, DepthCrop, spans
from viewshift.studio.sensor_rig import crop_box
from viewshift.studio.uncompiled import cast, patch_motion

_FIRST_FRAMES = 6  # that are predicted before any is shown. They play for longer than the next take to predict
_LATER_FRAMES = 16


@dataclass(frozen=True, eq=False)
class CameraFlow:
    """What a camera at some angle sees, and the flow that is predicted for it. Its frames are filled in over time."""

    angle: float  # degrees from the source
    crop: DepthCrop  # rendered, with the mannequin's true flow
    relief: Relief
    glitches: np.ndarray  # (T,) the frames in which the mannequin is mangled
    predicted: np.ndarray  # (T, 28, 28, 3) metres per frame; NaN in the frames that are yet to be filled

    @property
    def pending(self) -> np.ndarray:
        """The frames (T,) that are yet to be filled."""
        return np.isnan(self.predicted[:, 0, 0, 0])

    def predicted_picture(self, scale: int, look: FlowLook) -> Picture:
        picture = flow_picture(np.nan_to_num(self.predicted), self.relief, scale, look)
        return replace(
            picture, caption="predicting…" if self.pending.any() else "", glitches=self.glitches, pending=self.pending
        )

    def true_picture(self, scale: int, look: FlowLook) -> Picture:
        assert self.crop.flow is not None
        return replace(
            flow_picture(self.crop.flow, self.relief, scale, look), glitches=self.glitches, pending=self.pending
        )


@dataclass(frozen=True, eq=False)
class EncodedSource:
    """A clip as a model has read it from its own camera. That is done once, and serves every other camera."""

    stage: Stage
    model: FlowsByFrame
    encoding: Any
    own: FlowRun  # of the source alone. It sets the scale, which is so the same from all sides

    @property
    def frames(self) -> int:
        return len(self.own.crops[0].depth)

    @property
    def note(self) -> str:
        """The sentence that says what is synthetic."""
        whose = f"{self.stage.tracked.camera_name}'s skeleton"
        if self.own.crops[0].rendered:
            return f"All depth is rendered from {whose}."
        return f"The source's depth is recorded; any other camera's is rendered from {whose}."

    def picture(self, scale: int, look: FlowLook) -> Picture:
        """Paint the flow that the model reads in the source."""
        assert self.own.predicted is not None
        return flow_picture(self.own.predicted[0], self.own.reliefs[0], scale, look)

    def flow_at(self, angle: float, frames: Sequence[int] | None = None, window: Box | None = None) -> CameraFlow:
        """Predict the flow of the camera at that angle, in those frames or in all. `window` replaces the stage's."""
        flow = self._empty(angle, window or self.stage.window)
        self._fill(flow, np.arange(self.frames) if frames is None else np.minimum(frames, self.frames - 1))
        return flow

    def flows_from(self, angle: float, frame: int) -> Iterator[CameraFlow]:
        """Yield it when a few frames from `frame` on are filled, and again with more, in the order of playing."""
        flow = self._empty(angle, self.stage.window)
        order = np.roll(np.arange(self.frames), -frame)
        for frames in np.split(order, range(_FIRST_FRAMES, len(order), _LATER_FRAMES)):
            self._fill(flow, frames)
            yield flow

    def _empty(self, angle: float, window: Box) -> CameraFlow:
        stage = self.stage
        sensor = stage.source.moved_round(angle)
        seen = stage.rig.mannequin.at(np.arange(self.frames)).seen_from(sensor.pose)  # it may be another camera's
        box = crop_box(seen.bodies, sensor.intrinsics)
        size = self.model.crop_format.size
        depth = np.zeros((self.frames, size, size), np.float32)
        true = np.zeros((self.frames, CELLS, CELLS, 3), np.float32)
        pose = stage.source.pose.inverse().then(sensor.pose)
        crop = DepthCrop(sensor.camera, box, depth, true, rendered=True, pose=pose, mannequin=seen)
        edges = window.left - box.left, window.top - box.top, window.right - box.left, window.bottom - box.top
        relief = Relief(crop, Box(*(edge / box.width for edge in edges)))
        return CameraFlow(angle, crop, relief, to_length(stage.glitches, self.frames), np.full_like(true, np.nan))

    def _fill(self, flow: CameraFlow, frames: np.ndarray) -> None:
        """Render those frames, and let the model predict them from their depth alone."""
        crop = flow.crop
        assert crop.mannequin
        assert crop.flow is not None
        spec = self.model.crop_format
        first_frames, gap = spans(self.frames, spec.gap)
        firsts = first_frames[frames]
        rendered = np.union1d(frames, firsts)
        now = crop.mannequin.at(rendered)
        surface = cast(now, crop.intrinsics.cropped(crop.box, spec.size))
        crop.depth[rendered] = surface.image(surface.z)
        motion = patch_motion(surface, now, crop.mannequin.at(rendered + gap), CELLS) / gap
        crop.flow[frames] = motion[rendered.searchsorted(firsts)]

        # A model repeats one flow over the last frames that it is given, so spare ones go there.
        given = np.pad(firsts, (0, spec.gap), mode="edge")
        depth_alone = replace(crop, depth=crop.depth[given], flow=None, mannequin=None)
        predicted = self.model.cross_flow(self.model.source_at(self.encoding, given), depth_alone)
        flow.predicted[frames] = predicted[: len(frames)]


@lru_cache(maxsize=2)
def encoded_source(clip: Clip, model: Model, depth: Depth = "auto") -> EncodedSource:
    """Let a model read a clip from its own camera."""
    if not can_flow_by_frame(model):
        raise Unfit(f"{model.name} gives the flow of a take's own cameras only, and cannot be asked for another")
    stage = stage_of(clip, depth)
    (crop,) = depth_crops(clip, model.crop_format, depth, alone=True)
    crop = replace(crop, pose=Rigid.identity())
    encoding = model.read_source(crop)
    about = model.about(ModelInput(clip, crop=crop))
    own_flow = model.own_flow(encoding, crop)[None]
    own = FlowRun([crop], own_flow, about, reliefs=[Relief(crop)], glitches=stage.glitches)
    return EncodedSource(stage, model, encoding, own)
