"""Running a trained body-parts network over the depth crops of a take."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor

from viewshift.geometry.rotations import Rigid, unit
from viewshift.geometry.smoothing import blurred
from viewshift.models.body_parts.bodies import FoundBodies, SourceMotion
from viewshift.models.body_parts.carry import carried_velocities
from viewshift.models.body_parts.network import BodyPartsNetwork, PartGuesses
from viewshift.models.body_parts.patches import Patches, find_patches
from viewshift.models.body_parts.people import Poses, joint_sums, match_cameras, tell_people_apart
from viewshift.models.body_parts.spec import SIZE
from viewshift.models.card import FLOW_GAIN, Card
from viewshift.models.devices import enough_memory
from viewshift.models.model_input import ModelInput
from viewshift.models.prediction import to_length
from viewshift.models.seen_parts import SeenParts
from viewshift.models.trained import TrainedFlowModel
from viewshift.sceneflow.depth_crop import CELLS, DepthCrop, spans

CHUNK = 16  # frames at once
SMOOTHING = 1.0  # frames. The network reads each frame by itself, so its errors flicker more than a body's speed does
LEAST_BODY = 0.1  # the share of a patch's depth that must be a body's. Any other patch is given no motion
_Y_DOWN = Rigid(np.diag([1.0, -1.0, 1.0]), np.zeros(3))  # between a sensor's axes and a flow's, either way


class BodyPartsModel(TrainedFlowModel[BodyPartsNetwork]):
    """Predicts other cameras' flow by carrying the source's motion over to the bodies that it finds in them."""

    def __init__(self, network: BodyPartsNetwork, card: Card) -> None:
        super().__init__(network, card)
        # A camera's parts do not depend on the source, so they serve its wrong-source control and its picture too.
        self._found: WeakKeyDictionary[DepthCrop, FoundBodies] = WeakKeyDictionary()
        self._sources: WeakKeyDictionary[DepthCrop, SourceMotion] = WeakKeyDictionary()

    def read_source(self, crop: DepthCrop) -> SourceMotion:
        source = self._sources.get(crop)
        if source is None:
            source = self._read_source(crop)
            self._sources[crop] = source
        return source

    def embed(self, inputs: Sequence[ModelInput]) -> np.ndarray:
        """Give (N, 126): how much each joint moves each way along the body's own three axes, over a clip."""
        return np.stack([_motion_profile(self.read_source(given.crop(self.crop_format))) for given in inputs])

    @torch.no_grad()
    @enough_memory()
    def _read_source(self, crop: DepthCrop) -> SourceMotion:
        chunks = self._chunks(crop, self.network.spec.context)
        guesses = [self.network.parts(patches) for patches in chunks]
        bodies, is_body = _pooled(chunks, guesses, len(crop.depth))
        self._found[crop] = bodies
        people = np.zeros((len(is_body), bodies.people.shape[1]), np.float32)
        people[is_body] = bodies.people
        of_chunks = self._tensor(people).split([len(patches.place) for patches in chunks])
        motions = [self.network.motion(*chunk) for chunk in zip(chunks, guesses, of_chunks, strict=True)]
        velocities = _joined([motion.joint_velocities for motion in motions]) / FLOW_GAIN
        flow = _joined([motion.flow for motion in motions])[is_body] / FLOW_GAIN
        with_partner = self._with_partner(bodies.frames)
        velocities = blurred(velocities[with_partner], SMOOTHING)
        # The patches' own reading has the detail, and the smoothed joints have less of a real sensor's noise.
        flow = (flow + bodies.spread(velocities)) / 2
        return SourceMotion(bodies, flow, velocities, crop.pose, with_partner)

    def loop_source(self, source: SourceMotion, frames: int) -> SourceMotion:
        return replace(source, frames=np.resize(source.frames, frames))

    def source_at(self, source: SourceMotion, frames: np.ndarray) -> SourceMotion:
        return replace(source, frames=source.frames[frames])

    def own_flow(self, source: SourceMotion, crop: DepthCrop) -> np.ndarray:
        return source.bodies.picture(source.flow)[source.frames]

    def cross_flow(self, source: SourceMotion, crop: DepthCrop) -> np.ndarray:
        bodies = self._bodies(crop)
        flow = bodies.picture(_velocities(source, bodies, crop) * bodies.shares.sum(1, keepdims=True))
        return to_length(flow[self._with_partner(len(flow))], len(source.frames))

    def seen_parts(self, source: SourceMotion, crop: DepthCrop) -> SeenParts:
        bodies = self._bodies(crop)
        velocities = _velocities(source, bodies, crop)
        sums = joint_sums(velocities, bodies.shares, bodies.people, bodies.place // CELLS**2, bodies.frames)
        poses = bodies.poses
        shares = bodies.picture(bodies.shares).astype(np.float16)
        return SeenParts(shares, poses.joints, poses.seen, sums / (poses.seen[..., None] + 1e-6))

    @torch.no_grad()
    @enough_memory()
    def _bodies(self, crop: DepthCrop) -> FoundBodies:
        """Find the parts in each frame by itself, so that nothing of a camera's own motion is used."""
        bodies = self._found.get(crop)
        if bodies is None:
            chunks = self._chunks(crop, (0,))
            bodies, _ = _pooled(chunks, [self.network.parts(patches) for patches in chunks], len(crop.depth))
            self._found[crop] = bodies
        return bodies

    def _with_partner(self, frames: int) -> np.ndarray:
        """For each frame, give the one whose flow it shows. The last frames have no later one to move to."""
        return spans(frames, self.network.spec.gap)[0]

    def _chunks(self, crop: DepthCrop, context: tuple[int, ...]) -> list[Any]:
        """Give `Patches` of tensors for each run of frames, with the other frames of their `context`."""
        frames = len(crop.depth)
        intrinsics = crop.intrinsics.cropped(crop.box, SIZE)
        contexts = np.clip(np.arange(frames)[:, None] + context, 0, frames - 1)
        chunks = []
        for start in range(0, frames, CHUNK):
            some = contexts[start : start + CHUNK]
            patches = find_patches(crop.depth[some], [intrinsics] * len(some))
            chunks.append(Patches._make(map(self._tensor, patches)))
        return chunks

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.network.damping.device)


def _velocities(source: SourceMotion, bodies: FoundBodies, crop: DepthCrop) -> np.ndarray:
    """Carry the source's motion to the bodies in a camera's crop: by where the two stood, or else seem to stand."""
    if source.pose is not None and crop.pose is not None:
        pose = _Y_DOWN.then(source.pose.inverse()).then(crop.pose).then(_Y_DOWN)
    else:
        pose = match_cameras(source.bodies.poses.at(source.frames), bodies.poses)
    return carried_velocities(source, bodies, pose)


def _motion_profile(source: SourceMotion) -> np.ndarray:
    """Pool the joints' velocities over frames and people, in axes that turn with each body."""
    across, upward = np.moveaxis(source.bodies.poses.directions, 2, 0)
    axes = unit(np.stack([across, upward, np.cross(across, upward)], 2))  # (T, P, 3, 3)
    velocities = source.joint_velocities @ axes.swapaxes(2, 3)
    each_way = np.maximum(np.concatenate([velocities, -velocities], -1), 0).mean((0, 1))
    return np.sqrt(each_way).ravel().astype(np.float32)  # the root keeps a walk from drowning the gestures


def _pooled(chunks: Sequence[Any], guesses: Sequence[PartGuesses], frames: int) -> tuple[FoundBodies, np.ndarray]:
    """Put the network's guesses about a whole clip together, and tell which of the chunks' patches show a body."""
    shares = _joined([guess.shares for guess in guesses])
    is_body = shares.sum(1) > LEAST_BODY

    def of_bodies(tensors: list[Tensor]) -> np.ndarray:
        return _joined(tensors)[is_body]

    place = of_bodies([patches.place + index * CHUNK * CELLS**2 for index, patches in enumerate(chunks)])
    points = of_bodies([patches.point for patches in chunks])
    shares = shares[is_body] * of_bodies([patches.coverage for patches in chunks])[:, None]
    centres = points + of_bodies([guess.to_centre for guess in guesses])
    directions = of_bodies([torch.cat([guess.across, guess.upward], 1) for guess in guesses])
    frame = place // CELLS**2
    people = tell_people_apart(centres, shares.sum(1), frame, frames)
    poses = Poses.of(points, directions, shares, people, frame, frames)
    return FoundBodies(place, points, centres, shares, people, poses), is_body


def _joined(tensors: list[Tensor]) -> np.ndarray:
    return torch.cat(tensors).cpu().numpy()
