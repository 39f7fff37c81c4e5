"""The clips and frames that a figure shows when the user names none."""

from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from viewshift.clip import Clip, ClipTable, Skeleton
from viewshift.data.catalogue import Catalogue
from viewshift.data.glitches import glitches, steady
from viewshift.errors import Unfit, UserError
from viewshift.sceneflow.recorded import has_depth

_TRIES = 24  # clips that are read before the search gives up
_SHORTLISTED = 100
_MOST_CANDIDATES = 400  # frames of a clip, among which those of a strip are chosen
_JITTER = 0.02  # metres. Added to each difference of frames, so that a root does not magnify the smallest
_NEARBY = 5  # frames, within which the posture is much the same


def fitting_clip(catalogue: Catalogue, of_flow: bool = False, one_camera: bool = False) -> Clip:
    """Pick a well-tracked clip that fills the figure, by its cameras and then its real pictures. No model has a say."""

    def fit(clip: Clip) -> tuple[int, bool]:
        """Count the cameras that the figure could show, and tell whether its pictures would be real."""
        if of_flow and has_depth(clip):
            return sum(map(has_depth, clip.take)), True
        if not clip.has("skeleton"):
            return 0, not of_flow and clip.has("colour")
        if of_flow:  # the studio stands in for every camera of a skeleton
            return 3, False
        cameras = 1 if one_camera else sum(one.has("skeleton") for one in clip.take)
        return cameras, clip.has("colour")

    ranked = sorted(_shortlist(catalogue.clips), key=fit, reverse=True)
    best = fit(ranked[0])
    if of_flow and has_depth(ranked[0]):
        return ranked[0]
    firsts: dict[str, Clip] = {}  # of each take
    for clip in _readable(ranked):
        if firsts and fit(clip) < best:
            break
        firsts.setdefault(clip.take_name, clip)
    readable = list(firsts.values()) or ranked[:1]
    return min(readable, key=lambda clip: max(map(_wobble, _readable(clip.take)), default=0))


def first_tracked(clips: Sequence[Clip]) -> Clip:
    """Give the first clip that has a skeleton to draw, or else the first of all."""
    return next(iter(_readable(clip for clip in clips if clip.has("skeleton"))), clips[0])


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


def well_tracked(skeleton: Skeleton, others: Sequence[Skeleton] = ()) -> np.ndarray:
    """List the frames that have no glitch, here or in `others` of the same take.

    Trackers fail most where people move most. So that the action is not skipped, a frame that is the best of those
    near it is kept too.
    """
    ratings = glitches(skeleton)
    for other in others:
        theirs = np.pad(glitches(other)[: len(ratings)], (0, max(len(ratings) - other.frames, 0)), constant_values=99)
        ratings = np.maximum(ratings, np.minimum(theirs, 99))
    near = np.clip(np.arange(len(ratings))[:, None] + np.arange(-_NEARBY, _NEARBY + 1), 0, len(ratings) - 1)
    return np.flatnonzero(np.isfinite(ratings) & (ratings <= np.maximum(ratings[near].min(1), 1)))


def _postures(skeleton: Skeleton) -> np.ndarray:
    """Give each frame's distances between the main actor's joints (T, N), which no view changes."""
    there = skeleton.present[:, 0]
    layout = skeleton.layout
    limbs = [joint for part in ("shoulder", "elbow", "hand", "hip", "knee", "foot") for joint in layout.pair(part)]
    joints = steady(skeleton.joints[there, 0])[:, [layout.head, *limbs]]
    postures = np.linalg.norm(joints[:, :, None] - joints[:, None], axis=-1).reshape(len(joints), -1)
    return postures[np.maximum(np.cumsum(there) - 1, 0)]  # a frame without the actor has the last that was seen


def telling_frame(skeleton: Skeleton, others: Sequence[Skeleton] = ()) -> int:
    """Find the frame whose posture is furthest from the first, of those that `others` of its take track well too."""
    frames = well_tracked(skeleton, others)
    postures = _postures(skeleton)[frames]
    return int(frames[np.square(postures - postures[0]).sum(1).argmax()])


def matching_frame(skeleton: Skeleton, reference: Skeleton, frame: int) -> int:
    """Find the well-tracked frame whose posture is most like that of `reference` at `frame`."""
    frames = well_tracked(skeleton)
    return int(frames[np.square(_postures(skeleton)[frames] - _postures(reference)[frame]).sum(1).argmin()])


def motion_frames(skeleton: Skeleton, count: int) -> list[int]:
    """Pick the frames that differ most, each from the one before, with a small discount for a tracker's glitches.

    The sum of the differences' square roots is what counts. So a steady motion is cut evenly, one that goes to and fro
    is caught where it turns, and waiting takes no room.
    """
    there = np.flatnonzero(skeleton.present[:, 0])
    every = 1 + len(there) // _MOST_CANDIDATES
    joints = steady(skeleton.joints[there, 0])[::every]
    frames = there[::every]
    trust = np.maximum(glitches(skeleton)[frames], 1) ** -0.06
    differences = _JITTER + np.array([np.linalg.norm(joints - one, axis=-1).mean(1) for one in joints])
    later = frames - frames[:, None]
    gains = np.where(later > 0, np.sqrt(differences) * np.outer(trust, trust) - 0.02 * later / len(there), -np.inf)
    best = np.zeros(len(frames))  # the gain of the best choice so far that ends in each frame
    choices = [[frame] for frame in frames.tolist()]
    for _ in range(min(count, len(frames)) - 1):
        totals = best[:, None] + gains
        best = totals.max(0)
        choices = [[*choices[before], frame] for before, frame in zip(totals.argmax(0), frames.tolist(), strict=True)]
    return choices[best.argmax()]


def off_glitches(frames: Sequence[int], ratings: np.ndarray) -> list[int]:
    """Move each of some rising frames to the nearest that has no glitch, or else to the best tracked.

    None goes further than 0.4 of the way to the next, so that they still cover the action.
    """
    moved = []
    for index, frame in enumerate(frames):
        back = int(0.4 * (frame - frames[index - 1])) if index else min(frame, _NEARBY)
        ahead = int(0.4 * (frames[index + 1] - frame)) if index + 1 < len(frames) else _NEARBY
        near = np.arange(frame - back, min(frame + ahead + 1, len(ratings)))
        moved.append(int(near[np.lexsort((np.abs(near - frame), np.maximum(ratings[near], 1)))[0]]))
    return moved


def spread(motion: np.ndarray, shares: np.ndarray) -> list[int]:
    """Find the frames by which these shares of the motion (T,) are done, each once and in order."""
    done = np.cumsum(motion + 1e-9)
    count = min(len(shares), len(motion))
    steps = np.arange(count)
    frames = np.searchsorted(done, shares[:count] * done[-1])
    return (np.minimum(np.maximum.accumulate(frames - steps), len(motion) - count) + steps).tolist()
