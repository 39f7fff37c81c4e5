"""Play the demo's key poses as motions, by performers who each have their own build and manner.

A motion is a TOML file with a duration in `seconds` and one `[[person]]` table for each person. That table maps
channels (see `viewshift.demo.body`) to keys, `[second, *values]`; a channel left out stays as in `rest.toml`.
Three entries save keying a walk by hand:

left_steps, right_steps  rows of `[second of lift-off, second of landing, right, forward, turn right]`, which carry on
                         from that foot's last key
gait                     a channel: how much, 0 to 1, the arms, hips and shoulders swing in answer to the feet

A person's `facing` turns their pose frame, in degrees to the right. Motions are written right-handed; `mirror = false`
keeps one that way for left-handed performers too.
"""

import tomllib
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from viewshift.demo import body
from viewshift.geometry.smoothing import blurred, monotone_cubic
from viewshift_assets import ROOT

MOTIONS: tuple[str, ...] = ("pick up", "throw", "sit down", "stand up", "walk", "wave", "kick", "two people meeting")
PERFORMERS: int = 4
FPS = 30


@dataclass(frozen=True)
class _Performer:
    """Height in metres; tempo and amplitude as multiples of what the key poses say."""

    height: float
    tempo: float
    amplitude: float
    left_handed: bool = False


_CAST = (
    _Performer(1.72, tempo=1.0, amplitude=1.0),
    _Performer(1.58, tempo=1.12, amplitude=1.1),
    _Performer(1.85, tempo=0.9, amplitude=0.94),
    _Performer(1.66, tempo=1.05, amplitude=0.89, left_handed=True),
)

# Idle sway of each channel's values, in centimetres or degrees.
_SWAY = {
    "pelvis": (0.6, 0.0, 0.5),
    "hips": (0.8, 0.4, 0.4),
    "chest": (1.2, 1.0, 0.6),
    "head": (2.5, 1.8, 1.2),
    "left_arm": (1.5, 0.6, 2.0, 2.0, 2.0),
    "right_arm": (1.5, 0.6, 2.0, 2.0, 2.0),
}


def perform(motion: str, performer: int) -> np.ndarray:
    """Return one of `MOTIONS` as done by performer 1 to `PERFORMERS`; the same every time.

    The result is (T, P, 25, 3) float32 NTU joints at 30 frames a second, in metres in the world frame: y up, the floor
    at y = 0, the action about x = z = 0. Someone alone faces -z with their right at +x; two who meet walk along x.
    """
    if motion not in MOTIONS:
        raise ValueError(f"There is no demo motion {motion!r}. Choose from: {', '.join(MOTIONS)}.")
    if not 1 <= performer <= PERFORMERS:
        raise ValueError(f"There is no performer {performer}. Choose from 1 to {PERFORMERS}.")
    script = _load(motion)
    lead = _CAST[performer - 1]
    seconds = np.linspace(0, script["seconds"], round(script["seconds"] * FPS / lead.tempo) + 1)

    # Two places on in the cast is someone near enough in height to shake hands with comfortably.
    members = [(performer - 1 + 2 * index) % PERFORMERS for index in range(len(script["person"]))]
    mean_height = sum(_CAST[member].height for member in members) / len(members)

    people = []
    for member, person in zip(members, script["person"], strict=True):
        actor = _CAST[member]
        pose = _interpolate(person, seconds)
        _swing_with_the_feet(pose)
        _personalise(pose, seconds, actor.amplitude, np.random.default_rng([member, MOTIONS.index(motion)]))
        for side in body.SIDES:
            # Targets share one scale, so that the hands of people of different heights meet.
            pose[f"{side}_reach"] *= mean_height / actor.height
        joints = body.joints(pose) * (actor.height / body.HEIGHT)
        if actor.left_handed and script.get("mirror", True):
            joints = joints[:, body.MIRRORED] * [-1, 1, 1]
        facing = np.radians(person.get("facing", 0))
        cos, sin = np.cos(facing), np.sin(facing)
        people.append(joints @ np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]]))
    return np.stack(people, axis=1).astype(np.float32)


@cache
def _load(name: str) -> dict[str, Any]:
    """Read a key-pose file. The result is shared between calls and must not be changed."""
    return tomllib.loads((ROOT / "demo" / f"{name.replace(' ', '_')}.toml").read_text(encoding="utf-8"))


def _interpolate(person: dict[str, Any], seconds: np.ndarray) -> body.Pose:
    """Sample every channel of a `[[person]]` table at (T,) times."""
    tracks = {channel: person.get(channel, [[0, *rest]]) for channel, rest in _load("rest").items()}
    for side in body.SIDES:
        for step in person.get(f"{side}_steps", []):
            keys = tracks[f"{side}_foot"]
            tracks[f"{side}_foot"] = keys + _step(keys[-1], *step)

    pose = {}
    for channel, keys in tracks.items():
        if len(keys) == 1:
            pose[channel] = np.tile(np.array(keys[0][1:], dtype=float), (len(seconds), 1))
            continue
        # The curve never overshoots, so between equal keys a foot is dead still.
        table = np.array([[-1, *keys[0][1:]], *keys, [seconds[-1] + 1, *keys[-1][1:]]])
        pose[channel] = monotone_cubic(table[:, 0], table[:, 1:], seconds)
    return pose


def _step(last: list[float], off: float, land: float, right: float, forward: float, turn: float) -> list[list[float]]:
    """Return the foot keys of one step from the key `last`: heel up, push off, swing, heel strike, sole down."""
    _, from_right, _, from_forward, _, from_turn = last
    # A short step barely rolls the foot.
    roll = float(np.clip(abs(forward - from_forward) / 90, 0.35, 1))
    swing = land - off
    return [
        [
            second,
            from_right + share * (right - from_right),
            lift,
            from_forward + share * (forward - from_forward),
            roll * heel,
            from_turn + share * (turn - from_turn),
        ]
        for second, share, lift, heel in (
            (off - 0.3, 0, 0, 0),
            (off - 0.13, 0, 0, 17),
            (off, 0, 0, 46),
            (off + 0.25 * swing, 0.16, 2.5, 54),
            (off + 0.62 * swing, 0.68, 2, 12),
            (land, 1, 0, -17),
            (land + 0.13, 1, 0, 0),
        )
    ]


def _swing_with_the_feet(pose: body.Pose) -> None:
    """Add, in place, what the rest of the body does when the feet walk."""
    left = pose["left_foot"]
    right = pose["right_foot"]
    gait = pose["gait"]
    # Positive while the right foot is ahead, and while it is in the air.
    stride = gait * blurred(right[:, 2:3] - left[:, 2:3], 2.5) / 50
    airborne = gait * blurred(right[:, 1:2] - left[:, 1:2], 4) / 2
    pose["pelvis"] += airborne * [-2.4, 0, 0]
    pose["hips"] += stride * [-6, 0, 0] + airborne * [0, 0, 3]
    pose["chest"] += stride * [5, 0, 0] + airborne * [0, 0, -1.5]
    # Forearms trail the upper arms by two frames, which is what makes them look loose.
    trailing = stride[np.maximum(np.arange(len(stride)) - 2, 0)]
    swing = stride * [19, 0, 0, 0, 0] + trailing * [0, 0, 0, 10, 6]
    for side, sign in body.SIDES.items():
        pose[f"{side}_arm"] += gait * [-5, 0, 0, 9, 0] - sign * swing


def _personalise(pose: body.Pose, seconds: np.ndarray, amplitude: float, rng: np.random.Generator) -> None:
    """Scale the gestures about the rest pose and add a slow sway over (T,) times, in place."""
    for channel, sway in _SWAY.items():
        if channel != "pelvis":  # which has to stay over the feet
            rest = np.array(_load("rest")[channel])
            pose[channel] = rest + amplitude * (pose[channel] - rest)
        hertz = rng.uniform(0.22, 0.45, len(sway))
        phase = rng.random(len(sway))
        pose[channel] += np.sin(2 * np.pi * (seconds[:, None] * hertz + phase)) * sway
