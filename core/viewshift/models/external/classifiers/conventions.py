"""Skeletons as each family of classifiers takes them: what its authors' converter and feeder do together.

Joints are (T, P, J, 3): frames, people, joints and coordinates. An absent person is all zeros.

- `st-gcn`: as the sensor saw it, padded with zeros to 300 frames.
- `2s-agcn`: centred on the first person's mid spine in every frame; the first frame's spine is turned to z and its
  shoulders to x; looped to 300 frames. For this and `st-gcn`, a longer clip is thinned.
- `ctr-gcn`: centred on the first frame's mid spine; the middle 95% is resized to 64 frames. `ctr-gcn-120` also gives a
  lone person twice.
- `ctr-gcn-ucla`: each coordinate is stretched to run from -1 to 1; 52 evenly spaced frames.
- `hpgnet`: each person is centred on their spine shoulder, with shoulders turned to x, in every frame; padded or
  resized to 200 frames. Its second input, the motion, is not turned.
- `pyskl`: centred as `ctr-gcn` and turned as `2s-agcn`; looped or thinned evenly to 100 frames.
- `sgn`: centred as `ctr-gcn`; one fixed draw of a body from each of 20 segments, with two people taking turns.

For a model of NTU, a clip is first resampled to 30 frames a second, and for `st-gcn` and `hpgnet` a centred clip is put
3.5 m before the sensor. The bone streams are known for `ntu25` and `kinect20`.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from viewshift.clip import Skeleton
from viewshift.data.formats.ntu import NTU
from viewshift.geometry.layout_record import Layout
from viewshift.geometry.layouts import convert, layout_named
from viewshift.models.external.classifiers.card import BONE_STARTS, ClassifierCard, Convention

Inputs = tuple[np.ndarray, ...]

_CONVERTED_FRAMES = 300  # what the converters pad a clip to, which is the longest of NTU
_USUAL_PLACE = np.array([0, 0, 3.5], np.float32)  # metres from the sensor: about where NTU's performers stand


def network_inputs(skeleton: Skeleton, card: ClassifierCard, fps: float = NTU.fps) -> Inputs:
    """Prepare a skeleton of any layout as the card says. The arrays are float32, of `card.input_shapes`.

    For a model of NTU, the clip is first made like NTU's: at its rate, and in front of the sensor if it was centred.
    """
    layout = layout_named(card.layout)
    recipe = CONVENTIONS[card.convention]
    joints = convert(skeleton.joints, skeleton.layout, layout) * skeleton.present[..., None, None]
    if card.is_of_ntu:
        joints = _at_rate(joints, NTU.fps / fps)
    joints = joints[:, _present(joints).any(0)]
    if card.is_of_ntu and recipe.sees_place and not skeleton.in_camera_space:
        first_body = joints[_present(joints)[:, 0].argmax(), 0]
        joints = _about(joints, layout.midpoint(first_body, layout.centre) - _USUAL_PLACE)
    inputs = recipe.prepare(joints, card)
    if card.joints:
        inputs = tuple(array[:, :, list(card.joints)] for array in inputs)
    return tuple(array.astype(np.float32, copy=False) for array in inputs)


def _st_gcn(joints: np.ndarray, card: ClassifierCard) -> Inputs:
    """Give the joints as the camera saw them, followed by empty frames."""
    joints = _thinned(_as_many_people(joints, card), card.frames)
    return (_stream(_padded(joints, card.frames), card),)


def _2s_agcn(joints: np.ndarray, card: ClassifierCard) -> Inputs:
    """Loop each person, centre every frame on the first person, and turn all as their first frame asks."""
    layout = layout_named(card.layout)
    joints = _as_many_people(_most_spread_first(joints, np.std), card)
    joints = np.stack([_looped(person, card.frames) for person in joints.swapaxes(0, 1)], 1)
    joints = _about(joints, layout.midpoint(joints[:, 0], layout.centre)[:, None, None])
    return (_stream(_upright(joints, layout), card),)


def _ctr_gcn(joints: np.ndarray, card: ClassifierCard) -> Inputs:
    """Centre the clip on where the first person begins, and resize its middle."""
    joints = _about_the_start(_as_many_people(_most_spread_first(joints, np.var), card), card)
    cut = int((1 - card.crop) * len(joints) / 2)
    return (_stream(_resized(joints[cut : len(joints) - cut], card.frames), card),)


def _ctr_gcn_120(joints: np.ndarray, card: ClassifierCard) -> Inputs:
    """Do as for NTU 60, but give a lone person twice, as the authors' converter for NTU 120 does."""
    if joints.shape[1] == 1:
        joints = joints.repeat(2, 1)
    return _ctr_gcn(joints, card)


def _ctr_gcn_ucla(joints: np.ndarray, card: ClassifierCard) -> Inputs:
    """Stretch each coordinate to run from -1 to 1 over the clip, and take evenly spaced frames."""
    joints = _as_many_people(joints, card)
    joints = joints[_present(joints).any(1)]
    present = _present(joints)
    points = joints[present].reshape(-1, 3)
    scaled = 2 * (joints - points.min(0)) / np.maximum(np.ptp(points, axis=0), 1e-6) - 1
    scaled *= present[..., None, None]
    return (_stream(scaled[np.linspace(0, len(joints) - 1, card.frames).astype(int)], card),)


def _pyskl(joints: np.ndarray, card: ClassifierCard) -> Inputs:
    """Centre and turn the clip by its first frame. Loop it if it is short, and thin it if it is long."""
    layout = layout_named(card.layout)
    joints = _most_spread_first(joints, np.var)
    present = _present(joints)
    order = np.lexsort((~present[present.any(1).argmax()], -present.sum(0)))  # who stays longest, then who begins
    joints = _as_many_people(joints[:, order], card)
    joints = joints[_present(joints)[:, 0]]
    joints = _about(joints, layout.midpoint(joints[0, 0], layout.centre))
    joints = _thinned(_stream(_upright(joints, layout), card), card.frames)
    return (joints[np.arange(card.frames) % len(joints)],)


def _hpgnet(joints: np.ndarray, card: ClassifierCard) -> Inputs:
    """Give each body about its own shoulders and facing one way; and the motion, as the camera saw it."""
    layout = layout_named(card.layout)
    frames = card.frames
    joints = _as_many_people(joints, card)
    between_shoulders = layout.joints.index("spine shoulder") if "spine shoulder" in layout.joints else layout.neck
    is_long = len(joints) > frames
    joints = _padded(joints, max(len(joints), frames, _CONVERTED_FRAMES))
    motion = np.diff(joints, axis=0, append=joints[-1:])  # so the last frame's step leads into the padding
    places = joints - layout.midpoint(joints, between_shoulders)[:, :, None]
    if is_long:  # it is resized with its padding
        places = _resized(places, frames)
        motion = _resized(motion, frames)
    places = places[:frames]
    left, right = layout.shoulders
    across = places[:, :, right] - places[:, :, left]
    cosine = across[..., 0] / (np.hypot(across[..., 0], across[..., 2]) + 1e-4)
    # The authors choose the direction of the turn once for each person, from the whole clip.
    sine = np.sqrt(np.maximum(1 - cosine**2, 0)) * np.where(across[..., 2].sum(0) >= 0, -1, 1)
    cosine = cosine[..., None]
    sine = sine[..., None]
    x, y, z = np.moveaxis(places, -1, 0)
    turned = np.stack([cosine * x - sine * z, y, sine * x + cosine * z], -1)
    return turned, motion[:frames]


def _sgn(joints: np.ndarray, card: ClassifierCard) -> Inputs:
    """Centre the clip as CTR-GCN does, let two people's bodies take turns, and draw a body from each equal segment.

    The draw is the same for every clip. Evenly spaced frames would often show only one of the two people.
    """
    joints = _about_the_start(_most_spread_first(joints, np.var)[:, :2], card)
    bodies = joints[_present(joints)][:, None]
    bodies = _padded(bodies, max(len(bodies), card.frames))
    length = len(bodies) // card.frames  # of a segment. What is left over at the end is never drawn
    offsets = (length * np.random.RandomState(0).random(card.frames)).astype(int)  # NumPy keeps this stream fixed
    return (_stream(bodies[length * np.arange(card.frames) + offsets], card),)


class Recipe(NamedTuple):
    """A convention's steps, and the settings that its authors use unless told otherwise."""

    prepare: Callable[[np.ndarray, ClassifierCard], Inputs]
    frames: int
    people: int = 2
    crop: float = 1
    axes: str = "NCTVM"  # of the network's input: clips, coordinates, frames, joints, people. Brackets merge axes
    sees_place: bool = False  # the input depends on where the sensor is


CONVENTIONS: dict[Convention, Recipe] = {
    "st-gcn": Recipe(_st_gcn, 300, sees_place=True),
    "2s-agcn": Recipe(_2s_agcn, 300),
    "ctr-gcn": Recipe(_ctr_gcn, 64, crop=0.95),
    "ctr-gcn-120": Recipe(_ctr_gcn_120, 64, crop=0.95),
    "ctr-gcn-ucla": Recipe(_ctr_gcn_ucla, 52, people=1),
    "hpgnet": Recipe(_hpgnet, 200, sees_place=True),
    "pyskl": Recipe(_pyskl, 100, axes="NMTVC"),
    "sgn": Recipe(_sgn, 20, people=1, axes="NT(MVC)"),
}


def _stream(joints: np.ndarray, card: ClassifierCard) -> np.ndarray:
    """Turn joints into bones, or into the change up to the next frame, or both, as the card's stream asks."""
    if card.takes_bones:
        joints = joints - joints[:, :, list(BONE_STARTS[card.layout])]
    if card.takes_motion:
        joints = np.diff(joints, axis=0, append=joints[-1:])
    return joints


def _present(joints: np.ndarray) -> np.ndarray:
    """Tell which bodies of (..., J, 3) are there."""
    return np.asarray(joints.any((-2, -1)))


def _as_many_people(joints: np.ndarray, card: ClassifierCard) -> np.ndarray:
    """Keep the first people, or add absent ones."""
    joints = joints[:, : card.people]
    return np.pad(joints, ((0, 0), (0, card.people - joints.shape[1]), (0, 0), (0, 0)))


def _most_spread_first(joints: np.ndarray, spread: Callable[..., np.ndarray]) -> np.ndarray:
    """Order the people by the spread of all their joints in all their frames, summed over x, y and z."""
    spreads = [spread(person[_present(person)].reshape(-1, 3), axis=0).sum() for person in joints.swapaxes(0, 1)]
    return joints[:, np.argsort(np.negative(spreads), kind="stable")]


def _about(joints: np.ndarray, origin: np.ndarray) -> np.ndarray:
    """Move the origin. Those who are absent stay zeros."""
    return (joints - origin) * _present(joints)[..., None, None]


def _about_the_start(joints: np.ndarray, card: ClassifierCard) -> np.ndarray:
    """Drop the frames without a body, and move the origin to where the first person's centre is at first."""
    layout = layout_named(card.layout)
    joints = joints[_present(joints).any(1)]
    first_frame = _present(joints)[:, 0].argmax()
    return _about(joints, layout.midpoint(joints[first_frame, 0], layout.centre))


def _upright(joints: np.ndarray, layout: Layout) -> np.ndarray:
    """Turn the first body's spine to z, and then its shoulders to x, each by the shortest way."""
    body = joints[0, 0].astype(float)
    left, right = layout.shoulders
    spine = layout.midpoint(body, layout.spine_top) - body[list(layout.spine_base)].mean(0)
    to_z = _shortest_turn(spine, np.array([0, 0, 1]))
    to_x = _shortest_turn(to_z @ (body[right] - body[left]), np.array([1, 0, 0]))
    return joints @ (to_x @ to_z).T.astype(np.float32)


def _shortest_turn(direction: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Give the rotation of a direction onto a unit vector. Like the authors', it is none if they are in line."""
    axis = np.cross(direction, target)
    if np.abs(axis).sum() < 1e-6:
        return np.eye(3)
    angle = np.arctan2(np.linalg.norm(axis), direction @ target)
    cross = np.cross(np.eye(3), axis / np.linalg.norm(axis))
    return np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross


def _looped(person: np.ndarray, frames: int) -> np.ndarray:
    """Repeat one person's frames (T, J, 3) up to that length. One who comes late is moved to the start."""
    present = _present(person)
    if present.any():
        person = person[: np.flatnonzero(present)[-1] + 1] if present[0] else person[present]
    person = _thinned(person, frames)
    return person[np.arange(frames) % len(person)]


def _thinned(joints: np.ndarray, frames: int) -> np.ndarray:
    """Take evenly spaced frames of a clip that is longer than that, beginning with its first."""
    return joints[np.arange(frames) * len(joints) // frames] if len(joints) > frames else joints


def _padded(joints: np.ndarray, frames: int) -> np.ndarray:
    """Add empty frames up to that length."""
    return np.pad(joints, ((0, frames - len(joints)), (0, 0), (0, 0), (0, 0)))


def _at_rate(joints: np.ndarray, ratio: float) -> np.ndarray:
    """Interpolate to `ratio` times as many frames. Where someone comes or goes, the nearest frame stands for them."""
    frames = max(round(len(joints) * ratio), 1)
    if frames == len(joints):
        return joints
    nearest = joints[((np.arange(frames) + 0.5) * len(joints) / frames).astype(int)]
    if not nearest.any():  # the only frames with a body would be dropped
        return joints
    is_in_both = _resized(_present(joints)[..., None, None], frames) > 1 - 1e-6
    return np.where(is_in_both, _resized(joints, frames), nearest)


def _resized(joints: np.ndarray, frames: int) -> np.ndarray:
    """Interpolate to that length as a picture is resized: a frame stands for the middle of its span of time."""
    times = ((np.arange(frames) + 0.5) * len(joints) / frames - 0.5).clip(0, len(joints) - 1)
    before = times.astype(int)
    after = np.minimum(before + 1, len(joints) - 1)
    share = (times - before)[:, None, None, None]
    return joints[before] * (1 - share) + joints[after] * share
