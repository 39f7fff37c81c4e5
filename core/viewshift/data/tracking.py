"""From the bodies a sensor reported to the people who were there. Nothing here may know the action: it is the label.

Joints that the sensor lost are filled in. Files write them as 0 0 0, which is the sensor's own place.

1. Each body ID is a track. In files without IDs (converted NTU, PKU-MMD, MSR) each slot is one, so two people who swap
   slots stay swapped.
2. Tracks that never share a frame are joined if they are within 0.6 m where they meet.
3. The surest track, by length, height and share of tracked joints, is a person. Another is a ghost if it is brief (at
   most 11 frames and half the person's), squat (wider than 0.8 of its height in 70% of its frames), or small (under
   0.67 of the person's height, and tracked no better). The first two rules are the VA-LSTM authors'.
4. The other tracks are joined wherever they do not overlap, and the two that move most are kept. All cameras of a take
   follow the first one's order. In 2s-AGCN's files the main actor is the one that the file is centred on.

Those steps are for NTU, PKU-MMD, MSRDailyActivity3D and N-UCLA's per-frame files. Other data keeps its own order,
unless it has more than two people. A body of zeros or NaN is absent, and its frame stays, to keep step with the video.

A lost joint is hung from a neighbour by a bone interpolated from other frames. If a bone is then still 1.5 times the
body's longest, the whole body is interpolated. `Skeleton.lost` marks these joints. `Skeleton.inferred` marks those with
a Kinect's state below 2, or a score below 0.5.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from viewshift.clip import Skeleton
from viewshift.data.limits import MAX_BODY_IDS
from viewshift.errors import BadFile
from viewshift.geometry.anatomy import bone_lengths
from viewshift.geometry.layout_record import Layout
from viewshift.geometry.rotations import angle_of, rigid_fit

MAX_PEOPLE = 2
Body = tuple[int, bytes]  # its frame and its ID, as text: NTU's are too long for a float

_WITHIN_BODY = 0.5  # metres: every joint has another nearer than this
_STRETCH = 1.5  # times the body's longest bone


@dataclass(frozen=True, eq=False)
class Track:
    """The frames and joints of one body ID."""

    frames: np.ndarray  # (N,) rising
    values: np.ndarray  # (N, J, 3) metres, or (N, J, 7) with the depth and colour pixels
    layout: Layout
    inferred: np.ndarray | None = None  # (N, J) bool, if the sensor tells which joints it guessed

    @property
    def trust(self) -> float:
        """The share of joints that the sensor tracked and did not infer."""
        return 1.0 if self.inferred is None else float((~self.inferred).mean())

    @cached_property
    def joints(self) -> np.ndarray:
        """The joints with lost ones filled in: their leap to the sensor would pass for height and for motion."""
        return repaired(self.values[..., :3], self.frames, self.layout)[0]

    @property
    def height(self) -> float:
        return float(np.percentile(np.ptp(self.joints[..., 1], axis=1), 75))

    def joined(self, other: "Track") -> "Track":
        frames = np.concatenate([self.frames, other.frames])
        order = np.argsort(frames)
        inferred = None
        if self.inferred is not None and other.inferred is not None:
            inferred = np.concatenate([self.inferred, other.inferred])[order]
        return Track(frames[order], np.concatenate([self.values, other.values])[order], self.layout, inferred)


def people_from_tracks(tracks: list[Track], frames: int, layout: Layout) -> Skeleton:
    """Join tracks whose ID changed, drop ghosts, and put the one who moves most first."""
    tracks = _join(tracks, reach=0.6)
    people = tracks
    if len(tracks) > 1:
        surest = max(tracks, key=lambda track: track.trust * track.height * len(track.frames))
        people = [track for track in tracks if track is surest or not _is_ghost(track, surest)]
    ghosts = len(tracks) - len(people)
    people = _join(people, reach=np.inf)
    if len(people) > 1:
        people.sort(key=lambda track: -float(track.joints.var(0).sum()))
    ghosts += len(people[MAX_PEOPLE:])
    people = people[:MAX_PEOPLE]

    values = np.full((frames, len(people), len(layout.joints), 7), np.nan, np.float32)
    values[..., :3] = 0
    present = np.zeros((frames, len(people)), bool)
    inferred = np.zeros(values.shape[:3], bool)
    for person, track in enumerate(people):
        values[track.frames, person, :, : track.values.shape[-1]] = track.values
        present[track.frames, person] = True
        if track.inferred is not None:
            inferred[track.frames, person] = track.inferred
    skeleton = Skeleton(values[..., :3].copy(), present, layout, ghosts=ghosts)
    if any(track.values.shape[-1] > 3 for track in people):
        skeleton = replace(skeleton, depth_pixels=values[..., 3:5], colour_pixels=values[..., 5:])
    # A converter that knows no confidences writes zeros for them, so a clip without one tracked joint tells nothing.
    if any(track.inferred is not None and track.trust > 0 for track in people):
        skeleton = replace(skeleton, inferred=inferred)
    return _with_lost_filled(skeleton)


def _with_lost_filled(skeleton: Skeleton) -> Skeleton:
    """Lost joints are marked and put beside their neighbours. Their places in the pictures stay unknown."""
    if np.count_nonzero(skeleton.joints) == skeleton.present.sum() * skeleton.joints.shape[2] * 3:
        return skeleton
    joints = skeleton.joints.copy()
    lost = np.zeros(joints.shape[:3], bool)
    for person, here in enumerate(skeleton.present.T):
        body = joints[here, person]
        joints[here, person], lost[here, person] = repaired(body, np.flatnonzero(here), skeleton.layout)
    if not lost.any():
        return skeleton
    depth_pixels, colour_pixels = (
        None if pixels is None else np.where(lost[..., None], np.nan, pixels)
        for pixels in (skeleton.depth_pixels, skeleton.colour_pixels)
    )
    return replace(
        skeleton,
        joints=joints,
        depth_pixels=depth_pixels,
        colour_pixels=colour_pixels,
        lost=lost,
        as_stored=skeleton.joints,
        inferred=None if skeleton.inferred is None else skeleton.inferred | lost,
    )


def inferred_by(confidence: np.ndarray) -> np.ndarray | None:
    """Tell which joints a tracker guessed, from its confidence in each. Gives None if the values say nothing.

    A Kinect gives a state, which is 2 or more for a joint that it saw. Other trackers give a score from 0 to 1.
    """
    confidence = np.nan_to_num(confidence)
    highest = confidence.max(initial=0)
    if highest <= 0:
        return None
    return confidence < (2 if highest >= 2 else 0.5)


def as_float32(values: np.ndarray) -> np.ndarray:
    """Copy values as float32. One that is not finite, or absurd in any unit, becomes NaN."""
    with np.errstate(over="ignore", invalid="ignore"):
        copy = np.array(values, np.float32, order="C")
        copy[~(np.abs(copy) < 1e9)] = np.nan
    return copy


def found(joints: np.ndarray) -> np.ndarray:
    """Tell which bodies of (..., J, 3) are there. Files mark an absent one with zeros or NaN."""
    return np.isfinite(joints).all((-2, -1)) & joints.any((-2, -1))


def people_from_bodies(
    path: Path,
    frames: int,
    bodies: Sequence[Body],
    values: np.ndarray,
    layout: Layout,
    inferred: np.ndarray | None = None,
) -> Skeleton:
    """Find the people among each frame's bodies: `values` (N, J, 3 or 7), of which `inferred` (N, J) are guesses."""
    values = as_float32(values)
    rows_of: dict[bytes, dict[int, int]] = defaultdict(dict)
    for row, (frame, name) in enumerate(bodies):
        while frame in rows_of[name]:  # converters write one ID for everyone
            name += b"+"
        rows_of[name][frame] = row
    if len(rows_of) > MAX_BODY_IDS:
        raise BadFile(path, f"has {len(rows_of):,} body IDs; a clip has at most {MAX_BODY_IDS}")
    real = found(values[..., :3])
    tracks = []
    for where in rows_of.values():
        when = np.array(list(where))
        rows = np.array(list(where.values()))
        kept = real[rows]
        if kept.any():
            guesses = None if inferred is None else inferred[rows[kept]]
            tracks.append(Track(when[kept], values[rows[kept]], layout, guesses))
    return people_from_tracks(tracks, frames, layout)


def people_from_slots(joints: np.ndarray, layout: Layout, inferred: np.ndarray | None = None) -> Skeleton:
    """Find the people in slots (T, P, J, 3) that may have ghosts among them."""
    present = found(joints)
    tracks = [
        Track(np.flatnonzero(here), joints[here, slot], layout, None if inferred is None else inferred[here, slot])
        for slot, here in enumerate(present.T)
        if here.any()
    ]
    return people_from_tracks(tracks, len(joints), layout)


def people_as_given(joints: np.ndarray, layout: Layout, inferred: np.ndarray | None = None) -> Skeleton:
    """Make a skeleton of slots (T, P, J, 3) that are known to be people, and keep their order."""
    joints = as_float32(joints)
    present = found(joints)
    if inferred is not None:
        inferred = inferred & present[..., None]
    skeleton = Skeleton(np.where(present[..., None, None], joints, 0), present, layout, inferred=inferred)
    return _with_lost_filled(skeleton.only(np.flatnonzero(present.any(0)).tolist()))


def ordered_like(skeleton: Skeleton, reference: Skeleton) -> Skeleton:
    """Put two people in the order that another camera of the take has them. Noise can tip who moves most."""
    frames = min(skeleton.frames, reference.frames)
    common = np.flatnonzero(skeleton.present[:frames].all(1) & reference.present[:frames].all(1))
    if skeleton.people != 2 or reference.people != 2 or not len(common):
        return skeleton

    def misfit(candidate: Skeleton) -> tuple[bool, float]:
        ours = candidate.joints[common]
        theirs = reference.joints[common]
        fit = rigid_fit(ours, theirs)
        # Two people who face each other also fit when swapped, but only from the far side of the room.
        return bool(angle_of(fit.rotation) > 120), float(np.linalg.norm(fit(ours) - theirs, axis=-1).mean())

    return min(skeleton, skeleton.only([1, 0]), key=misfit)


def _join(tracks: list[Track], reach: float) -> list[Track]:
    """Add each track to the nearest longer one that is absent throughout it, if that is within `reach` metres."""
    joined: list[Track] = []
    for track in sorted(tracks, key=lambda track: -len(track.frames)):
        gaps = {i: _gap(track, t) for i, t in enumerate(joined) if not np.isin(track.frames, t.frames).any()}
        if gaps and min(gaps.values()) <= reach:
            nearest = min(gaps, key=lambda i: gaps[i])
            joined[nearest] = joined[nearest].joined(track)
        else:
            joined.append(track)
    return joined


def _gap(a: Track, b: Track) -> float:
    """Metres between two tracks where they are closest in time."""
    after = np.searchsorted(b.frames, a.frames)
    near = np.clip([after - 1, after], 0, len(b.frames) - 1)
    side, i = np.unravel_index(np.abs(b.frames[near] - a.frames).argmin(), near.shape)
    return float(np.linalg.norm(a.joints[i].mean(0) - b.joints[near[side, i]].mean(0)))


def _is_ghost(track: Track, person: Track) -> bool:
    """The VA-LSTM authors' two rules (brief, or squat), and one for the narrow chairs that those miss."""
    extent = np.ptp(track.joints, axis=1)
    squat = (extent[:, 0] > 0.8 * extent[:, 1]).mean() >= 0.7
    small = track.height < 0.67 * person.height and track.trust < person.trust + 0.05
    return bool(len(track.frames) <= min(11, len(person.frames) // 2) or squat or small)


def repaired(body: np.ndarray, frames: np.ndarray, layout: Layout) -> tuple[np.ndarray, np.ndarray]:
    """A body (N, J, 3), seen in `frames` (N,), with estimates for its lost joints; and which (N, J) those are."""
    lost = _lost_in(body, layout)
    if not lost.any():
        return body, lost
    body = _hung_from_neighbours(body, frames, lost, layout)
    whole = ~lost.any(1)
    if not whole.any():
        return body, lost
    # A Kinect drags other joints towards the lost ones. Nothing in such a frame can be trusted.
    longest = bone_lengths(body, layout).max(1)
    torn = longest > _STRETCH * longest[whole].max()
    if torn.any():
        body[torn] = _interpolated(frames[torn], frames[whole], body[whole])
        lost[torn] = True
    return body, lost


def _lost_in(body: np.ndarray, layout: Layout) -> np.ndarray:
    """(N, J): which joints of a body (N, J, 3) are lost. The joint that the data was centred on is zero, not lost."""
    lost = ~np.asarray(body.any(-1))
    if not lost[:1].any():
        return lost
    distances = np.where(lost, np.inf, np.linalg.norm(body, axis=-1))
    is_at_origin = distances.min(1) < _WITHIN_BODY
    if is_at_origin[0]:
        origin = layout.centre if lost[0, layout.centre] else lost[0].argmax()
        lost[is_at_origin & np.logical_and.accumulate(lost[:, origin]), origin] = False
    return lost


def _hung_from_neighbours(body: np.ndarray, frames: np.ndarray, lost: np.ndarray, layout: Layout) -> np.ndarray:
    """The body (N, J, 3), seen in `frames` (N,), with each `lost` joint hung from a neighbour.

    The bone between the two is interpolated from the frames that have it. One that no frame has gets no length.
    """
    body = body.copy()
    placed = ~lost
    inwards = [(child, parent) for parent, child in reversed(layout.bones)]
    for anchor, joint in (*layout.bones, *inwards, *layout.bones):
        wanted = placed[:, anchor] & ~placed[:, joint]
        if not wanted.any():
            continue
        body[wanted, joint] = body[wanted, anchor]
        seen = ~lost[:, anchor] & ~lost[:, joint]
        if seen.any():
            bone = body[seen, joint] - body[seen, anchor]
            body[wanted, joint] += _interpolated(frames[wanted], frames[seen], bone)
        placed[wanted, joint] = True
    return body


def _interpolated(wanted: np.ndarray, frames: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The `values` (N, ...) of `frames` at the `wanted` frames. The first and the last are held beyond the ends."""
    columns = [np.interp(wanted, frames, column) for column in values.reshape(len(frames), -1).T]
    return np.stack(columns, 1).reshape(len(wanted), *values.shape[1:])
