"""Training examples for the cross-view network: a short window of a take, as each of its cameras saw it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from viewshift.geometry.cameras import BEARINGS
from viewshift.geometry.rotations import Rigid
from viewshift.models.cross_view.inputs import encoder_input, network_input
from viewshift.models.cross_view.settings import EncoderSettings
from viewshift.models.cross_view.spec import FlowSpec
from viewshift.sceneflow.depth_crop import CELLS, DepthCrop
from viewshift.sceneflow.prepared import Prepared
from viewshift.studio.mannequin import Mannequin
from viewshift.studio.render import colour_frames, motion
from viewshift.studio.scene import TrainingScene
from viewshift.studio.sensor_rig import headings, view_of
from viewshift.training.rendered_motions import variety_of


@dataclass(frozen=True, eq=False)
class CameraFrames:
    """N frames of a window, from one camera."""

    moments: np.ndarray  # (N,) which frames of the window
    depth: np.ndarray  # (N, 1, size, size), as the network takes it
    flow: np.ndarray | None  # (N, 28, 28, 3) metres per frame
    headings: np.ndarray | None  # (N, 2), where the studio knows them


@dataclass(frozen=True, eq=False)
class TrainingWindow:
    """A few frames of a take from its source camera, and some of the same moments from other cameras."""

    pictures: np.ndarray  # (W, C, size, size): what the encoder sees
    view: int | None  # of the source; index into VIEWS
    source: CameraFrames
    others: list[CameraFrames]


def rendered_window(
    mannequin: Mannequin,
    partner: Mannequin,
    spec: FlowSpec,
    settings: EncoderSettings,
    others: int,
    rng: np.random.Generator,
) -> TrainingWindow:
    """Vary a motion that is given in the room, and film it with a source and some other sensors in random places.

    The `partner` may join it as a second person.
    """
    steps = np.arange(spec.window) * spec.step
    scene = TrainingScene.draw(mannequin, partner, int(steps[-1]) + spec.gap, variety_of(settings), rng)

    def film(pose: Rigid, offsets: np.ndarray, colour: bool = False) -> tuple[DepthCrop, np.ndarray]:
        times = scene.start + offsets
        shot = scene.render(pose, times, spec.size, rng)
        now = shot.seen.at(times)
        flow = shot.surface.patch_means(motion(shot.surface, now, shot.seen.at(times + spec.gap)) / spec.gap, CELLS)
        pictures = np.stack(list(colour_frames(now, shot.intrinsics, pose.inverse()))) if colour else None
        return DepthCrop(0, shot.box, shot.depth, flow, colour=pictures, view=view_of(shot.seen)), headings(now)

    bearings = rng.uniform(-70, 70) + rng.uniform(0.6, 1.1) * rng.normal(rng.permutation(list(BEARINGS.values())), 6)
    first, *poses = scene.sensor_poses(bearings, rng)
    offsets, own, later = _distinct_frames(steps, steps + _change_gap(spec))
    source, heading = film(first, offsets, spec.input == "colour")
    shots = []
    for pose in poses[:others]:
        moments = _moments(spec, settings, rng)
        crop, theirs = film(pose, steps[moments])
        shots.append(CameraFrames(moments, network_input(crop.depth), crop.flow, theirs))
    return _window(spec, source, own, later, heading[own], shots)


def recorded_window(
    take: Sequence[Prepared], view: int | None, spec: FlowSpec, settings: EncoderSettings, rng: np.random.Generator
) -> TrainingWindow:
    """Cut a window from a take's cameras, the source first. They start together, so it ends with the shortest."""
    last = min(map(len, take)) - 1
    steps = np.arange(spec.window) * spec.step
    frames = np.minimum(rng.integers(0, max(0, last - steps[-1] - spec.gap), endpoint=True) + steps, last)
    wanted, own, later = _distinct_frames(frames, np.minimum(frames + _change_gap(spec), last))
    source = take[0].read(wanted)
    shots = []
    for camera in take[1:]:
        moments = _moments(spec, settings, rng)
        crop = camera.read(frames[moments])
        shots.append(CameraFrames(moments, network_input(crop.depth), crop.flow, None))
    return _window(spec, replace(source, view=view), own, later, None, shots)


def _change_gap(spec: FlowSpec) -> int:
    """Give how much later the frame is whose change the encoder sees; 0 if it sees none."""
    return spec.gap if spec.change else 0


def _distinct_frames(frames: np.ndarray, later: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """List once each frame that is in `frames` or `later`, and give the places of those two in that list."""
    wanted, index = np.unique([*frames, *later], return_inverse=True)
    return wanted, index[: len(frames)], index[len(frames) :]


def _window(
    spec: FlowSpec,
    source: DepthCrop,
    own: np.ndarray,
    later: np.ndarray,
    heading: np.ndarray | None,
    others: list[CameraFrames],
) -> TrainingWindow:
    pictures = encoder_input(spec, source, own, later)
    depth = pictures[:, :1] if spec.input == "depth" else network_input(source.depth[own])
    flow = None if source.flow is None else source.flow[own]
    return TrainingWindow(pictures, source.view, CameraFrames(np.arange(len(own)), depth, flow, heading), others)


def _moments(spec: FlowSpec, settings: EncoderSettings, rng: np.random.Generator) -> np.ndarray:
    """Choose the frames of a window to decode for another camera. Neighbouring frames teach nearly the same."""
    return rng.permutation(spec.window)[: settings.decoded or None]
