"""A mannequin and the three studio sensors that see it."""

from dataclasses import dataclass

import numpy as np

from viewshift.clip import Clip, nearest_view
from viewshift.data.io.images import MAX_FRAMES
from viewshift.errors import Unfit
from viewshift.geometry.cameras import BEARINGS, Box, Intrinsics, on_circle
from viewshift.geometry.floor import level
from viewshift.geometry.layouts import NTU25
from viewshift.geometry.rotations import Rigid, unit, yaw
from viewshift.studio.calibration import calibrate
from viewshift.studio.mannequin import Mannequin

MARGIN = 0.2  # metres kept in a crop beyond the joints


@dataclass(frozen=True)
class Sensor:
    """One of the studio's depth cameras."""

    camera: int
    pose: Rigid  # from the room to this sensor's space
    intrinsics: Intrinsics
    placed: str  # how its place was decided

    def moved_round(self, degrees: float, camera: int = 0) -> "Sensor":
        """Place another sensor that far round the middle of the room, at this one's height and distance."""
        pose = Rigid(yaw(degrees), np.zeros(3)).then(self.pose)
        return Sensor(camera, pose, Intrinsics(), f"placed on a circle, {degrees:+.0f}°")


@dataclass(frozen=True)
class SensorRig:
    """A mannequin in a room, and the sensors that stand about it."""

    mannequin: Mannequin  # in the room: y up, the floor at y = 0
    sensors: tuple[Sensor, ...]  # the source first, if it is among them
    source_camera: int = 1  # the camera whose skeleton poses the mannequin
    source_is_in_place: bool = True  # that camera stands where it really stood; centred data does not tell where


def cameras_of(clip: Clip) -> list[int]:
    """The three camera numbers that a clip is shown with: its own, its take's, and NTU's for the rest."""
    numbers = [one.camera or 1 for one in (clip, *clip.take)]
    return sorted(list(dict.fromkeys([*numbers, *BEARINGS]))[:3])


def place_sensors(clip: Clip) -> SensorRig:
    """Place the clip's own camera, and two others: where they stood if that is known well, else on a circle."""
    skeleton = clip.bodies()
    if skeleton.frames > MAX_FRAMES:
        raise Unfit(f"{clip.name} has {skeleton.frames} frames; the studio renders clips of up to {MAX_FRAMES}")
    mannequin = Mannequin.of(skeleton)
    room = level(mannequin.bodies, NTU25)
    own = clip.camera or 1
    is_in_place = bool(np.percentile(mannequin.bodies[:, NTU25.centre, 2], 10) > 0.8)
    if is_in_place:
        source = Sensor(own, room.inverse(), skeleton.intrinsics(), "the clip's own camera")
    else:  # the data was centred, so its camera is lost
        source = Sensor(own, on_circle(0, 3.2, 1.2), Intrinsics(), "placed in front: the data is centred")
    sensors = [source]
    bearings = dict(zip(cameras_of(clip), BEARINGS.values(), strict=True))
    for camera in [number for number in bearings if number != own]:
        calibration = calibrate(clip, camera)
        if calibration and calibration.sure:
            pose = source.pose.then(calibration.pose)
            placed = f"placed from {calibration.takes} takes, ±{calibration.doubt:.1f}°"
            sensors.append(Sensor(camera, pose, Intrinsics(), placed))
        else:
            sensors.append(source.moved_round(bearings[camera] - bearings[own], camera))
    if np.abs(mannequin.bodies).max() > 50:
        raise Unfit(f"{clip.name} has joints over 50 m away, which the studio cannot show; are they in metres?")
    return SensorRig(mannequin.seen_from(room), tuple(sensors), own, is_in_place)


def crop_box(bodies: np.ndarray, intrinsics: Intrinsics) -> Box:
    """The square of the depth image that holds these bodies (N, J, 3) throughout."""
    distance = max(float(np.median(bodies[..., 2])), 0.5)
    pixels = np.clip(intrinsics.project(bodies), [-100, -100], [intrinsics.width + 100, intrinsics.height + 100])
    return Box.around(pixels, MARGIN * intrinsics.focal / distance)


def headings(seen: Mannequin) -> np.ndarray:
    """Give the cosine and sine (T, 2) of the main actor's turn away from the sensor; zero where they are absent."""
    left, right = np.add(*(seen.joints[:, 0, NTU25.pair(part)] for part in ("shoulder", "hip"))).swapaxes(0, 1)
    return unit((right - left)[:, [0, 2]]) * seen.present[:, :1]


def view_of(seen: Mannequin) -> int:
    """Which of NTU's five views a sensor has of the main actor."""
    cosine, sine = headings(seen).mean(0)
    return nearest_view(np.degrees(np.arctan2(sine, cosine)))
