"""The orbit camera, through which a 3D scene is looked at. The window and every file use this one projection."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from viewshift.geometry.rotations import Rigid, from_angles, wrapped
from viewshift.panels.contents import Frustum, Scene3D

THROUGH = 56.0  # degrees: the field when looking through a camera, about a Kinect's


@dataclass(frozen=True)
class OrbitCamera:
    """A camera `distance` metres from `centre`, facing it. At zero angles it looks along +z, as a sensor does."""

    azimuth: float = 0  # degrees
    elevation: float = 10
    distance: float = 4.5
    centre: tuple[float, float, float] = (0, 0.85, 0)
    roll: float = 0
    field: float = 30  # degrees, from the top of the picture to the bottom

    @property
    def pose(self) -> Rigid:
        """The transform from the scene's coordinates to the camera's."""
        roll, aim = from_angles(np.radians([[0, 0, self.roll], [self.elevation, self.azimuth, 0]]))
        rotation = roll @ aim
        return Rigid(rotation, self.centre - self.distance * rotation[2])

    def focal(self, height: float) -> float:
        """Give the focal length in pixels, for a picture of that height."""
        return float(height / 2 / np.tan(np.radians(self.field) / 2))

    def turned(self, azimuth: float, elevation: float = 0) -> "OrbitCamera":
        return replace(self, azimuth=self.azimuth + azimuth, elevation=max(-89, min(self.elevation + elevation, 89)))

    def zoomed(self, factor: float) -> "OrbitCamera":
        return replace(self, distance=max(0.3, min(self.distance / factor, 100)))

    def panned(self, right: float, up: float) -> "OrbitCamera":
        """Move the camera so that the scene shifts by these shares of the picture's height."""
        shift = np.array([right, up, 0]) @ self.pose.rotation * self.distance / self.focal(1)
        return replace(self, centre=tuple((self.centre - shift).tolist()))


def through(frustum: Frustum, frame: int) -> OrbitCamera:
    """Give the view through a drawn camera. It orbits about the point of its axis that is nearest to the person."""
    at = min(frame, len(frustum.position) - 1)
    rotation, position = frustum.rotation[at].astype(float), frustum.position[at]
    forward = rotation[2]
    elevation, azimuth = np.arcsin(np.clip(-forward[1], -1, 1)), np.arctan2(forward[0], forward[2])
    rest = rotation @ from_angles(np.array([elevation, azimuth, 0])).T
    distance = max(float((OrbitCamera().centre - position) @ forward), 0.5)
    angles = np.degrees([azimuth, elevation, np.arctan2(rest[0, 1], rest[0, 0])]).tolist()
    return OrbitCamera(
        angles[0], angles[1], distance, tuple((position + distance * forward).tolist()), angles[2], THROUGH
    )


def between(start: OrbitCamera, end: OrbitCamera, share: float) -> OrbitCamera:
    """Give the camera at a share, 0 to 1, of a flight that goes the short way round the scene and eases in and out."""
    eased = float(np.clip(share, 0, 1) ** 2 * (3 - 2 * np.clip(share, 0, 1)))

    def mix(a: float, b: float) -> float:
        return a + eased * (b - a)

    def angle(a: float, b: float) -> float:
        return a + eased * wrapped(b - a)

    x, y, z = map(mix, start.centre, end.centre)
    return OrbitCamera(
        azimuth=angle(start.azimuth, end.azimuth),
        elevation=mix(start.elevation, end.elevation),
        distance=mix(start.distance, end.distance),
        centre=(x, y, z),
        roll=angle(start.roll, end.roll),
        field=mix(start.field, end.field),
    )


def home(scenes: Iterable[Scene3D], aspect: float, margin: float = 0.2) -> OrbitCamera:
    """Place a camera at the first scene's angle, so that all scenes stay in view with `margin` metres to spare.

    `aspect` is a picture's width over its height.
    """
    shown = [scene for scene in scenes if len(scene)]
    if not shown:
        return OrbitCamera()
    points = np.concatenate([part.reshape(-1, 3) for scene in shown for part in _extent(scene)]).astype(float)
    points = points[np.isfinite(points).all(1)]
    if not len(points):
        return OrbitCamera()
    camera = OrbitCamera(shown[0].azimuth, shown[0].elevation)
    rotation = camera.pose.rotation
    seen = points @ rotation.T
    middle = (seen.min(0) + seen.max(0)) / 2
    slopes = np.array([max(aspect, 0.1), 1]) / (2 * camera.focal(1))  # of the edges of the view
    if shown[0].whole_room:  # what is near needs more room than what is far
        widening = seen[:, 2:] * slopes
        middle[:2] = ((seen[:, :2] - widening).max(0) + (seen[:, :2] + widening).min(0)) / 2
    elif shown[0].floor:  # the person stays in the middle, where an orbit turns about them
        middle = rotation @ [0, (middle @ rotation)[1], 0]
    reach = (np.abs(seen - middle)[:, :2] + margin) / slopes
    distance = float((reach.max(1) - (seen - middle)[:, 2]).max())
    return replace(camera, distance=distance, centre=tuple((middle @ rotation).tolist()))


def _extent(scene: Scene3D) -> list[np.ndarray]:
    every = 1 + len(scene) // 300
    parts = [frustum.position[::every] for frustum in scene.frusta]
    if scene.bodies:
        # Someone who sits is drawn no larger than someone who stands.
        parts += [scene.bodies.points[::every, ~np.array(scene.bodies.faint)], np.array([[0, 0, 0], [0, 1.6, 0]])]
    if scene.ring:
        parts.append(scene.ring.points(np.arange(0, 360, 15), np.array([[0], [scene.ring.height]])))
    if scene.cloud:
        parts.append(scene.cloud.points[:: 1 + len(scene) // 16, ::4])
    return parts
