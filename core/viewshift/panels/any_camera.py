"""The flow that a model predicts for a camera anywhere on the circle through the source, about the person."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from viewshift.clip import Clip
from viewshift.drawing.flow_colours import shared_scale, to_rgb
from viewshift.errors import Unfit, UserError
from viewshift.geometry.layouts import NTU25
from viewshift.geometry.rotations import Rigid
from viewshift.models.model_input import ModelInput
from viewshift.models.protocols import FlowsByFrame, Model, can_flow_by_frame
from viewshift.panels.contents import Bodies, Frustum, Picture, Ring, Scene3D
from viewshift.sceneflow.camera_placement import place_camera
from viewshift.sceneflow.crop_sources import Depth, depth_crops, rendered_crops, uses_studio
from viewshift.sceneflow.depth_crop import CELLS, DepthCrop, spans
from viewshift.studio.sensor_rig import Sensor, SensorRig, place_sensors

_FIRST_FRAMES = 8  # that are predicted before any is shown. They play for longer than the next take to predict
_LATER_FRAMES = 16
_CHEST = 0.9  # metres above the floor: the point towards which the cameras are drawn nearer
_LEAST_RADIUS = 1.2  # metres
_ASIDE = 32  # degrees from the source at which the scene is first seen, so that no camera covers the person


@dataclass(frozen=True, eq=False)
class Stage:
    """A clip's mannequin, with the source camera that others are placed from."""

    clip: Clip
    rig: SensorRig  # its only sensor is the source

    @property
    def source(self) -> Sensor:
        return self.rig.sensors[0]

    @cached_property
    def scene(self) -> Scene3D:
        """Show the people within a ring, on which the source stands."""
        mannequin = self.rig.mannequin
        joints = np.where(mannequin.present[..., None, None], mannequin.joints, np.nan)
        bodies = Bodies(joints, NTU25, (False,) * joints.shape[1], inferred=None, plain=True)
        reach = float(np.percentile(np.linalg.norm(mannequin.bodies[:, NTU25.centre, ::2], axis=1), 98))
        radius = max(_LEAST_RADIUS, reach + 0.8)
        x, height, z = self.source.pose.origin.tolist()
        zero = float(np.degrees(np.arctan2(-x, -z)))
        ring = Ring(radius, _CHEST + (height - _CHEST) * radius / max(float(np.hypot(x, z)), radius), zero)
        name = self.clip.camera_name
        source = Frustum(self.source.pose.rotation[None], ring.points(np.zeros(1)), "text", name, learned=False)
        return Scene3D(bodies, frusta=(source,), elevation=30, azimuth=zero + _ASIDE, floor=1.5 * radius, ring=ring)


@lru_cache(maxsize=2)
def stage_of(clip: Clip, depth: Depth) -> Stage:
    """Pose the mannequin by the clip's skeleton, or else by that of another camera that its depth can place."""
    if clip.has("skeleton"):
        rig = place_sensors(clip)
        if not uses_studio(clip, depth) and (clip.aligned or not rig.source_is_in_place):
            raise Unfit(f"The joints of {clip.name} were centred or turned, so no camera fits round its depth")
        return Stage(clip, replace(rig, sensors=rig.sensors[:1]))
    camera = clip.camera or 1
    for mate in clip.take:
        with suppress(UserError):
            rig = place_sensors(mate)
            placement = place_camera(mate, camera)
            if placement and placement.sure and rig.source_is_in_place and not mate.aligned:
                own = rig.sensors[0]
                source = replace(own, camera=camera, pose=own.pose.then(placement.pose))
                return Stage(clip, replace(rig, sensors=(source,)))
    raise Unfit(f"A new camera's depth is rendered from a skeleton, and {clip.name} has none")


def with_camera(stage: Stage, angle: float) -> Scene3D:
    """Add to a stage's scene the camera that stands that many degrees round from the source."""
    scene = stage.scene
    assert scene.ring
    rotation = stage.source.moved_round(angle).pose.rotation
    camera = Frustum(rotation[None], scene.ring.points(np.array([angle])), name=angle_text(angle), learned=False)
    return replace(scene, frusta=(*scene.frusta, camera), ring=replace(scene.ring, angle=angle))


def angle_text(angle: float) -> str:
    """Write an angle in whole degrees, with its sign."""
    return f"{angle:+.0f}°" if round(angle) else "0°"


@dataclass(frozen=True, eq=False)
class CameraFlow:
    """What a camera at some angle sees, and the flow that the model predicts for it."""

    angle: float  # degrees from the source
    crop: DepthCrop  # rendered, with the mannequin's true flow
    predicted: np.ndarray  # (T, 28, 28, 3) metres per frame; NaN in the frames that are yet to be predicted


@dataclass(frozen=True, eq=False)
class EncodedSource:
    """A clip as a model has read it from its own camera. That is done once, and serves every other camera."""

    stage: Stage
    model: FlowsByFrame
    about: str  # the model's name, and what it was trained on
    crop: DepthCrop
    encoding: Any
    own_flow: np.ndarray  # (T, 28, 28, 3), as the model reads it
    scale: int  # millimetres per frame at full colour, the same from all sides

    def __len__(self) -> int:
        return len(self.crop.depth)

    @property
    def note(self) -> str:
        """The sentence that says what is synthetic."""
        whose = f"C{self.stage.rig.source_camera:03d}'s skeleton"
        if self.crop.rendered:
            return f"All depth is rendered from {whose}."
        return f"The source's depth is recorded; the new camera's is rendered from {whose}."

    @cached_property
    def picture(self) -> Picture:
        """The source's depth, painted with the flow that the model reads in it."""
        return Picture(to_rgb(self.own_flow, self.scale))

    def pictures(self, flow: CameraFlow) -> tuple[Picture, Picture]:
        """Paint a camera's predicted flow, and the mannequin's true flow."""
        return Picture(to_rgb(np.nan_to_num(flow.predicted), self.scale)), Picture(to_rgb(flow.crop.flow, self.scale))

    def flow_at(self, angle: float, frames: range | None = None) -> CameraFlow:
        """Predict the flow of the camera at that angle, in those frames or in all."""
        flow = self._unpredicted(angle)
        return self._predicted(flow, np.array(range(len(self)) if frames is None else frames))

    def flows_from(self, angle: float, frame: int) -> Iterator[CameraFlow]:
        """Predict it for a few frames from `frame` on, and then for more each time, in the order in which they play."""
        flow = self._unpredicted(angle)
        order = np.roll(np.arange(len(self)), -frame)
        for frames in np.split(order, range(_FIRST_FRAMES, len(order), _LATER_FRAMES)):
            flow = self._predicted(flow, frames)
            yield flow

    def _unpredicted(self, angle: float) -> CameraFlow:
        rig = self.stage.rig
        sensor = self.stage.source.moved_round(angle)
        mannequin = rig.mannequin.at(np.arange(len(self)))  # two cameras of a take do not stop together
        spec = self.model.crop_format
        (crop,) = rendered_crops(replace(rig, mannequin=mannequin, sensors=(sensor,)), spec.size, spec.gap)
        crop = replace(crop, pose=self.stage.source.pose.inverse().then(sensor.pose))
        return CameraFlow(angle, crop, np.full((len(self), CELLS, CELLS, 3), np.nan, np.float32))

    def _predicted(self, flow: CameraFlow, frames: np.ndarray) -> CameraFlow:
        first_frames, gap = spans(len(self), self.model.crop_format.gap)
        # A model repeats one flow over the last frames that it is given, so spare ones go there.
        given = np.pad(first_frames[frames], (0, gap), mode="edge")
        crop = replace(flow.crop, depth=flow.crop.depth[given], flow=None)
        predicted = flow.predicted.copy()
        predicted[frames] = self.model.cross_flow(self.model.source_at(self.encoding, given), crop)[: len(frames)]
        return replace(flow, predicted=predicted)


@lru_cache(maxsize=2)
def encoded_source(clip: Clip, model: Model, depth: Depth = "auto") -> EncodedSource:
    """Let a model read a clip from its own camera."""
    if not can_flow_by_frame(model):
        raise Unfit(f"{model.name} gives the flow of a take's own cameras only, and cannot be asked for another")
    stage = stage_of(clip, depth)
    (crop,) = depth_crops(clip, model.crop_format, depth, alone=True)
    crop = replace(crop, pose=Rigid.identity())
    encoding = model.read_source(crop)
    own_flow = model.own_flow(encoding, crop)
    about = model.about(ModelInput(clip, crop=crop))
    return EncodedSource(stage, model, about, crop, encoding, own_flow, shared_scale([own_flow]))
