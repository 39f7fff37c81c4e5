"""Following one person through a video, and watching for anyone else."""

import threading
from dataclasses import dataclass
from functools import cache

import numpy as np

from viewshift.geometry.layouts import MEDIAPIPE33
from viewshift.pose.networks import BlazePose, Crop, Detection, Pose

HEAD = slice(0, 11)  # the nose, eyes, ears and mouth
LOOK_EVERY = 5  # pictures between two looks for other people: by turns in the whole picture and around the person
_FOUND = 0.5  # the detector's score for a person
_SUSPECTED = 0.25  # and for something that may be one
_SURE = 0.9  # the presence of a person, and the visibility of their head, that let a face be placed
# As shares of the side of a person's crop. The detector puts a face rather low, and lower in a fall.
_HEAD_RADIUS, _BESIDE_HEAD, _OWN_FACE = 0.085, 0.1, 0.15
_LOOKING = threading.Lock()
_shared_networks = cache(BlazePose)


@dataclass(frozen=True, eq=False)
class Sighting:
    """What one picture shows."""

    pose: Pose | None
    is_head_sure: bool = False
    may_have_others: bool = False  # the detector has found something apart from this person's head
    has_others: bool = False  # and the landmark network agrees that it is a person


class Tracker:
    """Give it a video's pictures in order. It starts with the largest person, and keeps to them until they are lost."""

    def __init__(self) -> None:
        self._networks = BlazePose()
        self._pose: Pose | None = None
        self._pictures = 0

    def __call__(self, picture: np.ndarray) -> Sighting:
        looks, since_look = divmod(self._pictures, LOOK_EVERY)
        self._pictures += 1
        pose = self._networks.pose(picture, self._pose.crop) if self._pose else None
        found = []
        if pose and not since_look and looks % 2:
            found = self._networks.detect(_without_head(picture, pose.pixels, pose.crop), pose.crop, _SUSPECTED)
        elif pose is None or not since_look:
            found = self._networks.detect(picture, Crop.whole(picture), _SUSPECTED)
        if pose is None:
            largest_first = sorted(found, key=lambda detection: -detection.crop.side)
            pose = next(filter(None, (self._confirmed(picture, detection) for detection in largest_first)), None)
        self._pose = pose
        if pose is None:
            return Sighting(None)
        others = [detection for detection in found if _from_head(detection.face, pose.pixels, pose.crop) > _OWN_FACE]
        poses = filter(None, (self._confirmed(picture, detection) for detection in others))
        heads = (other.pixels[HEAD].mean(0) for other in poses)
        has_others = any(_from_head(head, pose.pixels, pose.crop) > _HEAD_RADIUS for head in heads)
        is_head_sure = min(pose.presence, pose.visibility[HEAD].min()) >= _SURE
        return Sighting(pose, bool(is_head_sure), bool(others), has_others)

    def _confirmed(self, picture: np.ndarray, detection: Detection) -> Pose | None:
        """Estimate a detected person's joints. The detector's crop is rough, so a second pass refines it."""
        rough = self._networks.pose(picture, detection.crop) if detection.score >= _FOUND else None
        return self._networks.pose(picture, rough.crop) if rough else None


def may_show_another_face(picture: np.ndarray, pixels: np.ndarray) -> bool:
    """Look for a second face on and around the person whose joints are at `pixels` (33, 2). Any thread may call it.

    The detector misses about one such face in five, so it also looks at the picture's mirror image.
    """
    mirrored = pixels * [-1, 1] + [picture.shape[1], 0]
    return _finds_another_face(picture, pixels) or _finds_another_face(picture[:, ::-1], mirrored)


def _finds_another_face(picture: np.ndarray, pixels: np.ndarray) -> bool:
    hips = pixels[MEDIAPIPE33.hips].mean(0)
    up = pixels[HEAD].mean(0) - hips
    reach = np.linalg.norm(pixels - hips, axis=1).max()
    crop = Crop.upright(hips, hips + reach * up / max(np.linalg.norm(up), 1e-6))
    with _LOOKING:
        found = _shared_networks().detect(_without_head(picture, pixels, crop), crop, _SUSPECTED)
    return any(_from_head(detection.face, pixels, crop) > _BESIDE_HEAD for detection in found)


def _without_head(picture: np.ndarray, pixels: np.ndarray, crop: Crop) -> np.ndarray:
    """Paint over a person's head. The detector favours one face, and would miss that of a child in their arms."""
    import cv2

    middle = pixels[HEAD].mean(0).round().astype(int).tolist()
    return cv2.circle(picture.copy(), middle, round(_HEAD_RADIUS * crop.side), (128, 128, 128), -1)


def _from_head(point: np.ndarray, pixels: np.ndarray, crop: Crop) -> float:
    """Measure how far a point is from a person's head, as a share of the side of their crop."""
    return float(np.linalg.norm(point - pixels[HEAD].mean(0)) / crop.side)
