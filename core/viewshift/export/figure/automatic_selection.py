"""The clips and frames that a figure shows when the user names none."""

from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from viewshift.clip import Clip, Skeleton
from viewshift.data.catalogue import Catalogue
from viewshift.data.clip_table import ClipTable
from viewshift.errors import Unfit, UserError
from viewshift.export.settings import FigureKind
from viewshift.sceneflow.recorded import has_depth

_TRIES = 24  # clips that are read before the search gives up
_SHORTLISTED = 100


def fitting_clip(kind: FigureKind, catalogue: Catalogue) -> Clip:
    """Pick a well-tracked clip that fills the figure, by its cameras and then its real pictures. No model has a say."""

    def fit(clip: Clip) -> tuple[int, bool]:
        """Count the cameras that the figure could show, and tell whether its pictures would be real."""
        if kind == "flow" and has_depth(clip):
            return sum(map(has_depth, clip.take)), True
        if not clip.has("skeleton"):
            return 0, kind != "flow" and clip.has("colour")
        if kind == "flow":  # the studio stands in for every camera of a skeleton
            return 3, False
        cameras = 1 if kind == "strip" else sum(one.has("skeleton") for one in clip.take)
        return cameras, clip.has("colour")

    ranked = sorted(_shortlist(catalogue.clips), key=fit, reverse=True)
    best = fit(ranked[0])
    if kind == "flow" and has_depth(ranked[0]):
        return ranked[0]
    firsts: dict[str, Clip] = {}  # of each take
    for clip in _readable(ranked):
        if firsts and fit(clip) < best:
            break
        firsts.setdefault(clip.take_name, clip)
    readable = list(firsts.values()) or ranked[:1]
    return min(readable, key=lambda clip: max(map(_wobble, _readable(clip.take)), default=0))


def _shortlist(clips: ClipTable) -> ClipTable:
    """Keep the first clips of each camera with each set of modalities. Making every `Clip` of NTU takes seconds."""
    kept = np.zeros(len(clips), bool)
    for modalities in np.unique(clips.modalities):
        for camera in np.unique(clips.camera):
            alike = (clips.modalities == modalities) & (clips.camera == camera)
            kept[np.flatnonzero(alike)[:_SHORTLISTED]] = True
    return clips.where(kept)


def _wobble(clip: Clip) -> float:
    """Give the whole per cent by which its bones vary in length. A tracker that guesses at limbs stretches them."""
    skeleton = clip.bodies()
    ends = skeleton.joints[skeleton.present[:, 0], 0][:, np.array(skeleton.layout.bones)]
    lengths = np.linalg.norm(ends[:, :, 0] - ends[:, :, 1], axis=-1)
    return round(100 * float(lengths.std(0).sum() / max(lengths.mean(0).sum(), 1e-6)))


def companions(clip: Clip, catalogue: Catalogue, count: int) -> list[Clip]:
    """List the clip and its take's other cameras, made up to `count` with other performers of the same action."""
    chosen = [clip, *_readable(one for one in clip.take if one is not clip)]
    if clip.label is not None and len(chosen) < count:
        labelled = catalogue.clips.where(catalogue.clips.label == clip.label)
        others_first = labelled.at(np.argsort(labelled.performer == clip.performer, kind="stable"))
        alike = (one for one in others_first if one.dataset == clip.dataset and one not in clip.take)
        chosen += islice(_readable(alike), count - len(chosen))
    return chosen


def skeleton_faults(clips: Iterable[Clip]) -> list[str]:
    """Name the cause for each of these clips that has a skeleton file, but no body that can be drawn."""
    faults = []
    for clip in clips:
        if clip.has("skeleton"):
            try:
                clip.bodies()
            except UserError as fault:
                faults.append(str(fault))
    return faults


def _readable(clips: Iterable[Clip]) -> Iterable[Clip]:
    for clip in islice(clips, _TRIES):
        try:
            clip.bodies()
        except UserError:
            continue
        yield clip


def checked(frames: Sequence[int], length: int, clip: Clip) -> list[int]:
    """Check a user's frame numbers, which start at 1, against the clip's length, and count them from 0."""
    if max(frames) > length:
        raise Unfit(f"frames: {clip.name} has {length} frames, so no frame {max(frames)}")
    return [frame - 1 for frame in frames]


def _postures(skeleton: Skeleton) -> tuple[np.ndarray, np.ndarray]:
    """Give the frames that have the main actor, and the distances between joints in each, which no view changes."""
    frames = np.flatnonzero(skeleton.present[:, 0])
    layout = skeleton.layout
    limbs = [joint for part in ("shoulder", "elbow", "hand", "hip", "knee", "foot") for joint in layout.pair(part)]
    joints = _steady(skeleton.joints[frames, 0])[:, [layout.head, *limbs]]
    return frames, np.linalg.norm(joints[:, :, None] - joints[:, None], axis=-1).reshape(len(frames), -1)


def _steady(joints: np.ndarray) -> np.ndarray:
    """Take the median of five frames, which drops a tracker's jumps."""
    near = np.clip(np.arange(len(joints))[:, None] + np.arange(-2, 3), 0, len(joints) - 1)
    return np.median(joints[near], 1)


def telling_frame(skeleton: Skeleton) -> int:
    """Find the frame whose posture is furthest from the first."""
    frames, postures = _postures(skeleton)
    return int(frames[np.square(postures - postures[0]).sum(1).argmax()])


def matching_frame(skeleton: Skeleton, reference: Skeleton, frame: int) -> int:
    """Find the frame whose posture is most like that of `reference` at `frame`."""
    frames, postures = _postures(skeleton)
    reference_frames, reference_postures = _postures(reference)
    wanted = reference_postures[np.abs(reference_frames - frame).argmin()]
    return int(frames[np.square(postures - wanted).sum(1).argmin()])


def motion_frames(skeleton: Skeleton, count: int) -> list[int]:
    """Pick frames with equally much motion from each to the next, so that waiting takes no room."""
    frames = np.flatnonzero(skeleton.present[:, 0])
    joints = _steady(skeleton.joints[frames, 0])
    speed = np.linalg.norm(np.diff(joints, axis=0, prepend=joints[:1]), axis=-1).mean(1)
    return frames[spread(np.maximum(speed - np.percentile(speed, 15), 0), np.linspace(0.02, 0.98, count))].tolist()


def spread(motion: np.ndarray, shares: np.ndarray) -> list[int]:
    """Find the frames by which these shares of the motion (T,) are done, each once and in order."""
    done = np.cumsum(motion + 1e-9)
    count = min(len(shares), len(motion))
    steps = np.arange(count)
    frames = np.searchsorted(done, shares[:count] * done[-1])
    return (np.minimum(np.maximum.accumulate(frames - steps), len(motion) - count) + steps).tolist()
