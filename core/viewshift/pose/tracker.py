"""Following one person through a video, and watching for anyone else."""

from dataclasses import dataclass

import numpy as np

from viewshift.pose.networks import BlazePose, Crop, Detection, Pose

HEAD = slice(0, 11)  # the nose, eyes, ears and mouth
LOOK_EVERY = 5  # pictures between two looks for other people: by turns in the whole picture and around the person
_FOUND = 0.5  # the detector's score for a person
_SUSPECTED = 0.25  # and for something that may be one
_SURE = 0.9  # the presence of a person, and the visibility of their head, that let a face be placed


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
        if pose is None or not since_look:
            crop = pose.crop if pose and looks % 2 else Crop.whole(picture)
            found = self._networks.detect(picture, crop, _SUSPECTED)
        if pose is None:
            largest_first = sorted(found, key=lambda detection: -detection.crop.side)
            pose = next(filter(None, (self._confirmed(picture, detection) for detection in largest_first)), None)
        self._pose = pose
        if pose is None:
            return Sighting(None)
        others = [detection for detection in found if not _is_head_of(detection, pose)]
        poses = filter(None, (self._confirmed(picture, detection) for detection in others))
        is_head_sure = min(pose.presence, pose.visibility[HEAD].min()) >= _SURE
        return Sighting(pose, bool(is_head_sure), bool(others), any(_are_apart(pose, other) for other in poses))

    def _confirmed(self, picture: np.ndarray, detection: Detection) -> Pose | None:
        """Estimate a detected person's joints. The detector's crop is rough, so a second pass refines it."""
        rough = self._networks.pose(picture, detection.crop) if detection.score >= _FOUND else None
        return self._networks.pose(picture, rough.crop) if rough else None


def _is_head_of(detection: Detection, pose: Pose) -> bool:
    return bool(np.linalg.norm(detection.face - pose.pixels[HEAD].mean(0)) < 0.6 * detection.face_size)


def _are_apart(one: Pose, other: Pose) -> bool:
    """Whether two poses are of two people, and not two estimates of one."""
    return bool(np.linalg.norm(one.pixels[HEAD].mean(0) - other.pixels[HEAD].mean(0)) > 0.08 * one.crop.side)
