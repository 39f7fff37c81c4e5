"""A video's estimated joints, and placing them in the camera's space."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from viewshift.geometry.layouts import MEDIAPIPE33
from viewshift.geometry.smoothing import blurred, windows
from viewshift.pose.networks import JOINTS
from viewshift.pose.tracker import LOOK_EVERY, Sighting

FPS = 30  # of every clip that is made from a video, as the models were trained at this rate
# As a share of the picture's longer side. A video does not tell its own; this is between a webcam's and a phone's.
FOCAL_LENGTH = 0.72
DOUBT_FRAMES = 2  # a doubt about the faces in one frame holds for so many before and after it
LIMB_JOINTS = [j for part in ("shoulder", "elbow", "wrist", "hip", "knee", "ankle") for j in MEDIAPIPE33.pair(part)]
_POSE_SMOOTHING = 1.0  # frames
_DISTANCE_SMOOTHING = 8.0
_DISTANCES = (0.5, 30)  # metres
_FEWEST_LOOKS = 2  # that must find another person, before a video is said to have several


@dataclass(frozen=True, eq=False)
class Estimate:
    """What the networks gave for each frame of a video, at `FPS`. Pixels and joints are NaN where there is nobody."""

    size: np.ndarray  # (2,) the pictures' width and height
    times: np.ndarray  # (T,) seconds from the first frame to each one's picture; a slow video repeats its pictures
    pixels: np.ndarray  # (T, 33, 2)
    metres: np.ndarray  # (T, 33, 3) about the hips: x right, y down, z away
    visibility: np.ndarray  # (T, 33)
    is_head_sure: np.ndarray  # (T,) each as in `Sighting`
    may_have_others: np.ndarray
    has_others: np.ndarray

    @staticmethod
    def of(size: Sequence[int], times: Sequence[float], sightings: Sequence[Sighting]) -> "Estimate":
        poses = [sighting.pose for sighting in sightings]
        return Estimate(
            np.array(size),
            np.array(times) - times[0],
            np.array([pose.pixels if pose else np.full((JOINTS, 2), np.nan) for pose in poses], np.float32),
            np.array([pose.metres if pose else np.full((JOINTS, 3), np.nan) for pose in poses], np.float32),
            np.array([pose.visibility if pose else np.zeros(JOINTS) for pose in poses], np.float32),
            np.array([sighting.is_head_sure for sighting in sightings]),
            np.array([sighting.may_have_others for sighting in sightings]),
            np.array([sighting.has_others for sighting in sightings]),
        )

    @staticmethod
    def from_bytes(content: bytes) -> "Estimate":
        return Estimate(**np.load(io.BytesIO(content)))

    def to_bytes(self) -> bytes:
        content = io.BytesIO()
        np.savez(content, **{field.name: getattr(self, field.name) for field in fields(self)})
        return content.getvalue()

    @property
    def present(self) -> np.ndarray:
        return np.isfinite(self.metres[:, 0, 0])

    @property
    def is_outside(self) -> np.ndarray:
        """Tell (T, 33) which joints are out of the picture, so that the network has invented them."""
        return np.asarray(((self.pixels < 0) | (self.pixels > self.size)).any(-1))

    @property
    def has_several_people(self) -> bool:
        return len(np.unique(self.times[self.has_others])) >= _FEWEST_LOOKS

    def faces_are_placed(self) -> np.ndarray:
        """Tell (T,) in which frames the only face is surely where the estimated head is.

        Other people are only looked for now and then, so a doubt holds from the look before it to the look after.
        """
        if self.has_others.any():
            return np.zeros(len(self.times), bool)
        repeats = len(self.times) / len(np.unique(self.times))
        doubts = windows(self.may_have_others, round(2 * LOOK_EVERY * repeats)).any(-1)
        return np.logical_and(windows(self.is_head_sure, DOUBT_FRAMES).all(-1), ~doubts)

    @cached_property
    def joints(self) -> np.ndarray:
        """The smoothed joints (T, 33, 3) in metres from the camera: x right, y down, z away."""
        joints = np.full_like(self.metres, np.nan)
        edges = np.flatnonzero(np.diff(self.present, prepend=False, append=False))
        for start, stop in edges.reshape(-1, 2):  # each stretch with somebody in it
            run = slice(start, stop)
            rays = (self.pixels[run] - self.size / 2) / (FOCAL_LENGTH * self.size.max())
            trust = np.where(self.is_outside[run], 0, self.visibility[run]).clip(0.01)
            placed = self.metres[run] + _positions(self.metres[run], rays, trust)[:, None]
            times, firsts = np.unique(self.times[run], return_index=True)
            columns = placed[firsts].reshape(len(firsts), -1).T
            even = np.stack([np.interp(np.arange(start, stop) / FPS, times, column) for column in columns], 1)
            joints[run] = blurred(even, _POSE_SMOOTHING).reshape(placed.shape)
        return joints


def _positions(metres: np.ndarray, rays: np.ndarray, trust: np.ndarray) -> np.ndarray:
    """Find the hips' places (T, 3) that bring the limb joints nearest to their rays (T, 33, 2), in least squares.

    A joint is on its ray where x + X = ray * (z + Z), and likewise for y. The distance Z is the noisy one, so it is
    smoothed before X and Y are fitted.
    """
    metres, rays, trust = (values[:, LIMB_JOINTS] for values in (metres, rays, trust))
    shares = (trust / trust.sum(1, keepdims=True))[..., None]
    gaps = metres[..., :2] - rays * metres[..., 2:]
    mean_ray, mean_gap = (shares * rays).sum(1), (shares * gaps).sum(1)
    spread = rays - mean_ray[:, None]
    distances = (shares * spread * gaps).sum((1, 2)) / (shares * spread**2).sum((1, 2)).clip(1e-12)
    distances = blurred(distances.clip(*_DISTANCES), _DISTANCE_SMOOTHING)[:, None]
    return np.column_stack([mean_ray * distances - mean_gap, distances])
