"""Training examples for the body-parts network: a motion from two cameras, with all that the studio knows of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from viewshift.geometry.cameras import Intrinsics
from viewshift.geometry.layouts import NTU25
from viewshift.geometry.rotations import Rigid, unit
from viewshift.models.body_parts.patches import Patches, find_patches
from viewshift.models.body_parts.spec import SIZE, BodyPartsSpec
from viewshift.models.card import FLOW_GAIN
from viewshift.sceneflow.depth_crop import CELLS
from viewshift.studio.mannequin import PART_JOINTS, Mannequin
from viewshift.studio.render import Surface, motion
from viewshift.studio.scene import TrainingScene
from viewshift.studio.variety import Variety

MOMENTS = 2  # frames of each motion that are learned from
_TO_FLOW_AXES = np.array([1, -1, 1], np.float32)  # y is up in a sensor's space, and down in a flow


class PairBatch(NamedTuple):
    """F frames, in pairs that show one moment from two cameras, and the truth about their N patches."""

    patches: Patches
    frame: np.ndarray  # (N,) which frame each patch is in
    flow: np.ndarray  # (N, 3) metres per frame times FLOW_GAIN
    shares: np.ndarray  # (N, 22) of the joints, and last of what is no body
    people: np.ndarray  # (N, 2) each person's share of the bodies in it
    pose: np.ndarray  # (N, 9) of that person: `to_centre`, `across` and `upward`, as in `network.PartGuesses`
    turn: np.ndarray  # (F, 3, 3) from the axes of a frame's partner to its own
    energy: np.ndarray  # (F,) the mean square of the flow of a frame's motion


@dataclass(frozen=True, eq=False)
class LabelledShot:
    """The moments of one motion from one camera."""

    depth: np.ndarray  # (moments, context, 112, 112) metres
    intrinsics: Intrinsics
    rotation: np.ndarray  # (3, 3) from the room to the axes of its flow
    truth: np.ndarray  # (moments, 28, 28, 3 + 21 + 1) patch means: the flow, the joints' shares, the second person's
    pose: np.ndarray  # (moments, 2, 3, 3) each person's centre, and their directions across and upward


@dataclass(frozen=True, eq=False)
class FilmedPairs:
    """A run's training motions, which are varied and filmed anew at each step."""

    mannequins: Sequence[Mannequin]
    spec: BodyPartsSpec
    variety: Variety
    seed: int

    def batch(self, examples: np.ndarray, step: int, _rng: np.random.Generator) -> PairBatch:
        """Film those motions. The draws for one depend on nothing else in the batch, so any process makes the same."""
        pairs = []
        for example in examples:
            rng = np.random.default_rng([self.seed, 2, step, example])
            partner = self.mannequins[int(rng.integers(len(self.mannequins)))]
            pairs.append(film(self.mannequins[example], partner, self.spec, self.variety, rng))
        return as_batch(pairs)


def film(
    mannequin: Mannequin, partner: Mannequin, spec: BodyPartsSpec, variety: Variety, rng: np.random.Generator
) -> tuple[LabelledShot, LabelledShot]:
    """Vary a motion that is given in the room, and film it with two sensors in random places."""
    apart = 3 * spec.gap  # so the moments share a frame of their contexts, and little else
    moments = spec.gap + apart * np.arange(MOMENTS)
    scene = TrainingScene.draw(mannequin, partner, int(moments[-1]) + 2 * spec.gap, variety, rng)
    # People face the sensors as a rule, but not always.
    middle = rng.uniform(-70, 70) if rng.random() < 0.85 else rng.uniform(-180, 180)
    first, second = scene.sensor_poses(middle + rng.uniform(25, 100) * np.array([-0.5, 0.5]), rng)
    return _shot(scene, scene.start + moments, first, spec, rng), _shot(scene, scene.start + moments, second, spec, rng)


def _shot(
    scene: TrainingScene, moments: np.ndarray, pose: Rigid, spec: BodyPartsSpec, rng: np.random.Generator
) -> LabelledShot:
    # The moments come first, so that their pixels are the first of the surface.
    contexts = moments[:, None] + spec.context
    frames = list(dict.fromkeys([*moments.tolist(), *contexts.ravel().tolist()]))
    rendering = scene.render(pose, np.array(frames), SIZE, rng)
    depth = rendering.depth[[[frames.index(frame) for frame in context] for context in contexts.tolist()]]

    surface = rendering.surface.first_frames(len(moments))
    now = rendering.seen.at(moments)
    flow = motion(surface, now, rendering.seen.at(moments + spec.gap)) * np.float32(FLOW_GAIN / spec.gap)
    truth = surface.patch_means(np.column_stack([flow, *_labels(surface, now)]), CELLS)
    return LabelledShot(depth, rendering.intrinsics, _TO_FLOW_AXES[:, None] * pose.rotation, truth, _poses(now))


def _labels(surface: Surface, mannequin: Mannequin) -> tuple[np.ndarray, np.ndarray]:
    """Give each pixel's (N, 21) shares, which blend its capsule's two ends, and whether it is the second person."""
    shares = mannequin.end_shares()
    capsule = surface.capsule % len(shares)
    along = surface.along[:, None]
    return (1 - along) * shares[capsule, 0] + along * shares[capsule, 1], mannequin.owners()[capsule].astype(np.float32)


def _poses(mannequin: Mannequin) -> np.ndarray:
    """Give `LabelledShot.pose`. Someone who is alone stands in both places."""
    joints = mannequin.joints * _TO_FLOW_AXES
    sides = joints[:, :, NTU25.pair("shoulder")] + joints[:, :, NTU25.pair("hip")]
    across = unit(sides[:, :, 1] - sides[:, :, 0])
    upward = unit(joints[:, :, NTU25.neck] - joints[:, :, NTU25.ankles].mean(2))
    poses = np.stack([joints[:, :, NTU25.centre], across, upward], 2)
    return poses[:, [0, -1]]


def as_batch(pairs: Sequence[tuple[LabelledShot, LabelledShot]]) -> PairBatch:
    """Join the shots of some motions. Frames 2i and 2i + 1 show the same moment."""
    frames = [(shot, moment) for pair in pairs for moment in range(MOMENTS) for shot in pair]
    patches = find_patches(
        np.stack([shot.depth[moment] for shot, moment in frames]), [shot.intrinsics for shot, _ in frames]
    )
    frame = patches.place // CELLS**2
    whole = np.stack([shot.truth[moment] for shot, moment in frames])
    flow, shares, second = np.split(whole.reshape(-1, whole.shape[-1])[patches.place], [3, 3 + PART_JOINTS], 1)

    body = shares.sum(1, keepdims=True)
    second = np.clip(second / np.maximum(body, 1e-6), 0, 1)
    shares = shares / np.maximum(body, patches.coverage[:, None])
    shares = np.column_stack([shares, np.maximum(1 - shares.sum(1), 0)])
    pose = np.stack([shot.pose[moment] for shot, moment in frames])[frame, (second[:, 0] > 0.5).astype(int)]
    pose[:, 0] -= patches.point

    rotations = np.stack([shot.rotation for shot, _ in frames]).astype(np.float32)
    turn = rotations @ rotations[np.arange(len(frames)) ^ 1].swapaxes(1, 2)
    energy = np.square(whole[..., :3]).reshape(len(pairs), -1).mean(1).repeat(2 * MOMENTS)
    people = np.column_stack([1 - second, second])
    return PairBatch(patches, frame, np.ascontiguousarray(flow), shares, people, pose.reshape(-1, 9), turn, energy)
