"""Running a trained body-parts network over the footage of a take."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor

from viewshift.geometry.rotations import unit
from viewshift.geometry.smoothing import blurred
from viewshift.models.body_parts.network import BodyPartsNetwork, PartGuesses
from viewshift.models.body_parts.patches import Patches, find_patches
from viewshift.models.body_parts.people import Poses, match_cameras, tell_people_apart
from viewshift.models.body_parts.spec import SIZE
from viewshift.models.card import FLOW_GAIN, Card
from viewshift.models.devices import enough_memory
from viewshift.models.model_input import ModelInput
from viewshift.models.prediction import to_length
from viewshift.models.seen_parts import SeenParts
from viewshift.models.trained import TrainedFlowModel
from viewshift.sceneflow.footage import CELLS, Footage, spans

CHUNK = 16  # frames at once
SMOOTHING = 1.0  # frames. The network reads each frame by itself, so its errors flicker more than a body's speed does


@dataclass(frozen=True, eq=False)
class FoundBodies:
    """The body parts in one camera's T frames, for the N patches that have depth."""

    place: np.ndarray  # (N,) index into the flattened (T, 28, 28)
    shares: np.ndarray  # (N, 21) the share of the patch that each joint covers
    people: np.ndarray  # (N, P) each person's share of that
    poses: Poses

    def picture(self, values: np.ndarray) -> np.ndarray:
        """Lay out (N, C) values as (T, 28, 28, C), with zeros where there is no depth."""
        frames = len(self.poses.joints)
        picture = np.zeros((frames * CELLS**2, values.shape[1]), np.float32)
        picture[self.place] = values
        return picture.reshape(frames, CELLS, CELLS, -1)

    def flow(self, joint_velocities: np.ndarray) -> np.ndarray:
        """Give the flow (T, 28, 28, 3) of these bodies when their joints move at (T, P, 21, 3)."""
        of_frame = joint_velocities[self.place // CELLS**2]
        of_person = (self.shares[:, None, None] @ of_frame)[:, :, 0]
        return self.picture((self.people[..., None] * of_person).sum(1))


@dataclass(frozen=True, eq=False)
class SourceMotion:
    """All that the model takes from the source camera. Velocities are metres per frame: right, down and away."""

    poses: Poses
    joint_velocities: np.ndarray  # (T, P, 21, 3)
    flow: np.ndarray  # (T, 28, 28, 3)


class BodyPartsModel(TrainedFlowModel[BodyPartsNetwork]):
    """Predicts other cameras' flow by carrying the source's joint velocities over to their body parts."""

    def __init__(self, network: BodyPartsNetwork, card: Card) -> None:
        super().__init__(network, card)
        # A camera's parts do not depend on the source, so they serve its wrong-source control and its picture too.
        self._found: WeakKeyDictionary[Footage, FoundBodies] = WeakKeyDictionary()
        self._sources: WeakKeyDictionary[Footage, SourceMotion] = WeakKeyDictionary()

    def read_source(self, footage: Footage) -> SourceMotion:
        source = self._sources.get(footage)
        if source is None:
            source = self._read_source(footage)
            self._sources[footage] = source
        return source

    def embed(self, inputs: Sequence[ModelInput]) -> np.ndarray:
        """Give (N, 126): how much each joint moves each way along the body's own three axes, over a clip."""
        return np.stack([_motion_profile(self.read_source(given.footage(self.footage_format))) for given in inputs])

    @torch.no_grad()
    @enough_memory()
    def _read_source(self, footage: Footage) -> SourceMotion:
        chunks = self._chunks(footage, self.network.spec.context)
        guesses = [self.network.parts(patches) for patches in chunks]
        bodies = _pooled(chunks, guesses, len(footage.depth))
        self._found[footage] = bodies
        people = self._tensor(bodies.people).split([len(patches.place) for patches in chunks])
        motions = [self.network.motion(*chunk) for chunk in zip(chunks, guesses, people, strict=True)]
        velocities = _joined([motion.joint_velocities for motion in motions]) / FLOW_GAIN
        flow = bodies.picture(_joined([motion.flow for motion in motions]) / FLOW_GAIN)
        with_partner = self._with_partner(len(flow))
        velocities = blurred(velocities[with_partner], SMOOTHING)
        # The patches' own reading has the detail, and the smoothed joints have less of a real sensor's noise.
        flow = (flow + bodies.flow(velocities)) / 2
        return SourceMotion(bodies.poses, velocities, flow[with_partner])

    def loop_source(self, source: SourceMotion, frames: int) -> SourceMotion:
        looped = np.arange(frames) % len(source.flow)
        everyone = list(range(source.joint_velocities.shape[1]))
        return SourceMotion(source.poses.pick(looped, everyone), source.joint_velocities[looped], source.flow[looped])

    def own_flow(self, source: SourceMotion, footage: Footage) -> np.ndarray:
        return source.flow

    def cross_flow(self, source: SourceMotion, footage: Footage) -> np.ndarray:
        bodies = self._bodies(footage)
        flow = bodies.flow(_carried_over(source, bodies))
        return to_length(flow[self._with_partner(len(flow))], len(source.flow))

    def seen_parts(self, source: SourceMotion, footage: Footage) -> SeenParts:
        bodies = self._bodies(footage)
        return SeenParts(
            bodies.picture(bodies.shares).astype(np.float16),
            bodies.poses.joints,
            bodies.poses.seen,
            _carried_over(source, bodies),
        )

    @torch.no_grad()
    @enough_memory()
    def _bodies(self, footage: Footage) -> FoundBodies:
        """Find the parts in each frame by itself, so that nothing of a camera's own motion is used."""
        bodies = self._found.get(footage)
        if bodies is None:
            chunks = self._chunks(footage, (0,))
            bodies = _pooled(chunks, [self.network.parts(patches) for patches in chunks], len(footage.depth))
            self._found[footage] = bodies
        return bodies

    def _with_partner(self, frames: int) -> np.ndarray:
        """For each frame, give the one whose flow it shows. The last frames have no later one to move to."""
        return spans(frames, self.network.spec.gap)[0]

    def _chunks(self, footage: Footage, context: tuple[int, ...]) -> list[Any]:
        """Give `Patches` of tensors for each run of frames, with the other frames of their `context`."""
        frames = len(footage.depth)
        intrinsics = footage.intrinsics.cropped(footage.box, SIZE)
        contexts = np.clip(np.arange(frames)[:, None] + context, 0, frames - 1)
        chunks = []
        for start in range(0, frames, CHUNK):
            some = contexts[start : start + CHUNK]
            patches = find_patches(footage.depth[some], [intrinsics] * len(some))
            chunks.append(Patches._make(map(self._tensor, patches)))
        return chunks

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.network.damping.device)


def _carried_over(source: SourceMotion, bodies: FoundBodies) -> np.ndarray:
    """Give the source's joint velocities (T, P, 21, 3) for another camera's frames, people and axes."""
    rotation, who = match_cameras(source.poses, bodies.poses)
    return to_length(source.joint_velocities[:, who] @ rotation.T, len(bodies.poses.joints))


def _motion_profile(source: SourceMotion) -> np.ndarray:
    """Pool the joints' velocities over frames and people, in axes that turn with each body."""
    across, upward = np.moveaxis(source.poses.directions, 2, 0)
    axes = unit(np.stack([across, upward, np.cross(across, upward)], 2))  # (T, P, 3, 3)
    velocities = source.joint_velocities @ axes.swapaxes(2, 3)
    each_way = np.maximum(np.concatenate([velocities, -velocities], -1), 0).mean((0, 1))
    return np.sqrt(each_way).ravel().astype(np.float32)  # the root keeps a walk from drowning the gestures


def _pooled(chunks: Sequence[Any], guesses: Sequence[PartGuesses], frames: int) -> FoundBodies:
    """Put the network's guesses about a whole clip together, and tell its people apart."""
    place = _joined([patches.place + index * CHUNK * CELLS**2 for index, patches in enumerate(chunks)])
    points = _joined([patches.point for patches in chunks])
    coverage = _joined([patches.coverage for patches in chunks])
    shares = _joined([guess.shares for guess in guesses]) * coverage[:, None]
    centres = points + _joined([guess.to_centre for guess in guesses])
    directions = _joined([torch.cat([guess.across, guess.upward], 1) for guess in guesses])
    frame = place // CELLS**2
    people = tell_people_apart(centres, shares.sum(1), frame, frames)
    return FoundBodies(place, shares, people, Poses.of(points, directions, shares, people, frame, frames))


def _joined(tensors: list[Tensor]) -> np.ndarray:
    return torch.cat(tensors).cpu().numpy()
